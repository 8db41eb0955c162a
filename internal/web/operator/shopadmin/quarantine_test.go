package shopadmin_test

import (
	"net/http"
	"net/url"
	"testing"
)

func TestOnlyTheShownResultIsAccepted(t *testing.T) {
	f := newCrawledFixture(t)
	shownID := f.quarantinePrices(100)

	f.ExpectResponse(quarantinePath, http.StatusOK, `href="https://a.test/products/product-2-2".*?€2.00.*?€200.00`, "tenfold", shownID)
	f.ExpectResponse("/fr"+shopsPath, http.StatusOK, "6 produits sur 6", "attend votre décision", `quarantine\?shop=a.test`)

	latestID := f.quarantinePrices(1000)
	f.submitForm(quarantinePath+"/a.test", url.Values{"decision": {"accept"}, "result": {shownID}}, http.StatusConflict, "another result")
	f.submitForm(quarantinePath+"/a.test", url.Values{"decision": {"delete"}, "result": {latestID}}, http.StatusBadRequest)
	f.submitForm(quarantinePath+"/a.test", url.Values{"decision": {"accept"}, "result": {latestID}}, http.StatusSeeOther)

	f.ExpectResponse(quarantinePath, http.StatusOK, "No result is waiting")
	f.ExpectResponse(shopPath+"/history?product=2", http.StatusOK, "€2,000.00", "!€200.00")
	f.ExpectResponse(shopPath, http.StatusOK, "accepted by the operator")
}

func TestRejectedResultNeedsNoAttentionUntilUndo(t *testing.T) {
	f := newCrawledFixture(t)
	f.submitForm(quarantinePath+"/a.test", url.Values{"decision": {"reject"}, "result": {f.quarantinePrices(2)}}, http.StatusSeeOther)
	f.crawlShop()
	f.ExpectResponse(quarantinePath, http.StatusOK, "No result is waiting", "You rejected")

	f.undoLastChange()
	f.ExpectResponse(quarantinePath, http.StatusOK, "!No result is waiting", "!You rejected")
}

func TestStruckIntervalLeavesTheLowUntilItIsRestored(t *testing.T) {
	const historyPath = shopPath + "/history"

	f := newCrawledFixture(t)
	f.crawlWrongPrice()

	assertLow := func(expected string) {
		t.Helper()

		if err := f.UpdateDerivedData(t.Context()); err != nil {
			t.Fatal(err)
		}

		listing, err := f.Store.Catalog.GetListing(t.Context(), "a.test", "2")
		if err != nil {
			t.Fatal(err)
		}

		timeline, err := f.PriceHistory.GetTimeline(t.Context(), listing, &listing.Offers[0])
		if err != nil || timeline.Discount.AllTimeLow.String() != expected {
			t.Errorf("got the low %s and error %v, expected %s", timeline.Discount.AllTimeLow, err, expected)
		}
	}

	assertLow("0.77")
	f.ExpectResponse(historyPath+"?product=https://a.test/products/product-2-2", http.StatusOK, `€0.77.*?value="2026-06-01T13:00:00Z"`)
	f.ExpectResponse(historyPath+"?product=unknown", http.StatusOK, "no product with that link")

	interval := url.Values{"product": {"2"}, "variant": {"2"}, "from": {"2026-06-01T13:00:00Z"}, "until": {"2026-06-01T13:00:00Z"}}
	f.submitForm(historyPath, interval, http.StatusSeeOther)
	f.submitForm(historyPath, interval, http.StatusBadRequest, "no prices")
	f.submitForm(historyPath, url.Values{"from": {"2026-06-02"}, "until": {"2026-06-01"}}, http.StatusBadRequest, "in this order")
	f.crawlShop()
	f.ExpectResponse(historyPath+"?product=2", http.StatusOK, "!€0.77", "Struck out.*1 offer")
	assertLow("2.00")

	f.submitForm(historyPath+"/revert", url.Values{"strike": {"1"}}, http.StatusSeeOther)
	assertLow("0.77")
}

func TestStalePageCannotAcceptRejectedResult(t *testing.T) {
	f := newCrawledFixture(t)
	actionPath := quarantinePath + "/a.test?result=" + f.quarantinePrices(100)

	f.submitForm(actionPath, url.Values{"decision": {"reject"}}, http.StatusSeeOther)
	f.submitForm(actionPath, url.Values{"decision": {"accept"}}, http.StatusConflict, "rejected in the meantime")
	f.submitForm("/de"+actionPath, url.Values{"decision": {"accept"}}, http.StatusConflict, "inzwischen abgelehnt")
	f.ExpectResponse(quarantinePath, http.StatusOK, "You rejected", "&amp;rejected=true")

	f.submitForm(actionPath+"&rejected=true", url.Values{"decision": {"accept"}}, http.StatusSeeOther)
	f.ExpectResponse(shopPath+"/history?product=2", http.StatusOK, "€200.00")

	// Change 2 is the rejection, which the acceptance has replaced.
	f.submitForm("/operator/changes/2/undo", nil, http.StatusConflict, "has changed since")
}

func TestQuarantineShowsRoundedFactor(t *testing.T) {
	f := newCrawledFixture(t)
	f.quarantinePrices(10004)
	f.ExpectResponse(quarantinePath, http.StatusOK, "one factor, 10000<")
}

func TestHistoryFindsProductByCopiedLink(t *testing.T) {
	f := newCrawledFixture(t)

	for _, link := range []string{
		"https://www.a.test/products/product-2-2?utm_source=mail", "a.test/products/product-2-2/", "http://a.test/products/product-2-2#reviews",
	} {
		f.ExpectResponse(shopPath+"/history?product="+url.QueryEscape(link), http.StatusOK, "€2.00", "!no product with that link")
	}

	f.ExpectResponse(shopPath+"/history?product=b.test/products/product-2-2", http.StatusOK, "no product with that link")
}
