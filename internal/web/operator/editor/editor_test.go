package editor_test

import (
	"net/http"
	"net/url"
	"strconv"
	"testing"

	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/storetest"
	"github.com/shopwren/shopwren/internal/web/webtest"
)

func newSignedInFixture(t *testing.T) fixture {
	f := newFixture(t)
	f.SignInOperator()

	return f
}

func TestOnlyOperatorSeesPanelAndItIsNotCached(t *testing.T) {
	f := newFixture(t)
	f.EnableOperator()
	f.ExpectResponse(senchaPage+"quantity", http.StatusOK, `!id="edit"`, `!/operator`, `!editor\.`)

	f.SignInOperator()
	response := f.SendGet("/product/a.test/1?variant=250g")
	webtest.CheckResponse(t, "panel", response, http.StatusOK, `id="edit"`, `250 g</strong><span class="hint">from the variant’s name`, settingsPage)

	if cacheControl := response.Header().Get("Cache-Control"); cacheControl != "no-store" {
		t.Errorf("got Cache-Control %q, expected no-store", cacheControl)
	}
}

func TestResetOfOneOfferKeepsCorrectionOfOtherVariants(t *testing.T) {
	f := newSignedInFixture(t)
	f.ExpectResponse(senchaPage+"quantity", http.StatusOK, `value="100 g"`, `!reset-fact`)

	page := f.loadForm(senchaPage+"quantity", "save-fact").submit("value=60 pcs&scope=product")
	f.ExpectResponse(page, http.StatusOK, `badge warn">corrected`)
	f.ExpectResponse(senchaPage+"quantity", http.StatusOK, `value="60 pcs"`)

	f.loadForm(senchaPage+"quantity", "reset-fact").submit("value=60 pcs&scope=offer&reset=1")
	f.ExpectResponse(senchaPage+"quantity", http.StatusOK, `value="100 g"`)
	f.ExpectResponse("/product/a.test/1?variant=250g&edit=quantity", http.StatusOK, `value="60 pcs"`)
}

func TestQuantityExamplesOfEachLanguageAreAccepted(t *testing.T) {
	f := newSignedInFixture(t)

	for _, value := range []string{"60 Stück", "60 adet", "60 pièces", "60 unidades", "60 pezzi", "60 stuks"} {
		f.loadForm(senchaPage+"quantity", "save-fact").submit("value=" + value)
		f.ExpectResponse(senchaPage+"quantity", http.StatusOK, `value="60 pcs"`)
	}
}

func TestNumbersAreReadInOperatorsLanguage(t *testing.T) {
	f := newSignedInFixture(t)

	page := f.loadForm("/de"+senchaPage+"nutrition", "save-fact").submit("protein=20,5&fat=0&energy=")
	f.ExpectResponse(page, http.StatusOK, `Eiweiß \(g\): 20,5 · Fett \(g\): 0<`)
}

func TestInvalidInputIsExplainedAndKept(t *testing.T) {
	f := newSignedInFixture(t)

	for _, test := range []struct{ page, marker, fields, expected string }{
		{senchaPage + "quantity", "save-fact", "value=viel", `Menge mit Einheit.*value="viel"`},
		{senchaPage + "gtin", "save-fact", "value=4006381333932", `Prüfziffer.*value="4006381333932"`},
		{senchaPage + "nutrition", "save-fact", "protein=80&fat=50", `möglich sind.*value="80"`},
		{senchaPage + "split", "split-group", "product=a.test/1&product=b.test/1", `nicht alle`},
		{senchaPage + "join&find=oolong", `name="item"`, "item=a.test/2/2", `aus einem Shop`},
		{"/operator/catalog/brands", `name="aliases"`, "name=Acme&aliases=***", `jede mit einem Buchstaben.*\*\*\*`},
		{settingsPage, `id="markets"`, "markets=Atlantis", `Ländercodes an.*value="Atlantis"`},
		{settingsPage, `id="market-"`, "shipping=-3&feed=https://a.test/new.xml", `jeden Betrag.*value="-3".*new.xml`},
		{settingsPage, `id="affiliate"`, "affiliate_url=https://network.test/", `ohne Leerzeichen`},
		{settingsPage, `id="affiliate"`, "affiliate=https://a.test/?ref%3Dus", `Name=Wert`},
		{settingsPage, `id="feed-format"`, "feed_columns=title=Name", `bekannten Feldern`},
		{settingsPage, `id="add-coupon"`, "code=TEA&percent=200&ends=2026-07-01", `role="alert"[^<]*99.*value="TEA"`},
	} {
		response := f.loadForm("/de"+test.page, test.marker).send(test.fields)
		webtest.CheckResponse(t, test.fields, response, http.StatusBadRequest, test.expected)
	}

	if entries, err := f.Audit.List(t.Context(), 0, 10); err != nil || len(entries) > 0 {
		t.Errorf("got the log entries %v and error %v, expected none", entries, err)
	}
}

func TestStaleFormDoesNotOverwrite(t *testing.T) {
	f := newSignedInFixture(t)

	for _, test := range []struct{ page, marker, newer, stale string }{
		{senchaPage + "servings", "save-fact", "value=40", "value=50"},
		{"/operator/catalog/brands", `name="aliases"`, "name=Acme&aliases=AC", "name=ACME&aliases=ME"},
		{settingsPage, `id="market-"`, "shipping=3", "shipping=5"},
		{settingsPage, `id="add-coupon"`, "code=TEA&percent=5&ends=2026-07-01", "code=TEA&percent=9&ends=2026-07-01"},
	} {
		staleForm := f.loadForm(test.page, test.marker)
		f.loadForm(test.page, test.marker).submit(test.newer)
		webtest.CheckResponse(t, test.stale, staleForm.send(test.stale), http.StatusConflict)
	}
}

func TestHiddenProductsCanBeFoundAndShownAgain(t *testing.T) {
	f := newSignedInFixture(t)

	page := f.loadForm(senchaPage+"open", "hide-item").submit("hide=item")
	f.ExpectResponse(page, http.StatusOK, `This product is hidden`, `show-product`)
	f.loadForm("/product/c.test/x%2F1", "hide-product").submit("hide=product")

	f.ExpectResponse("/operator/catalog", http.StatusOK, `products/a.test/1"`, `products/b.test/1"`, `Harvest &lt;b&gt;`)
	f.ExpectResponse("/operator/catalog?q=SENCHA", http.StatusOK, `products/b.test/1"`, `!products/c.test`)
	f.ExpectResponse("/operator/catalog?q=%25", http.StatusOK, `Nothing was found`)

	f.loadForm("/operator/catalog", "c.test").submit("")
	f.ExpectResponse("/product/c.test/x%2F1", http.StatusOK)
	f.ExpectResponse("/operator/products/c.test/unknown", http.StatusNotFound)
}

func TestOtherProductIsFoundByWordsOrAddress(t *testing.T) {
	f := newSignedInFixture(t)

	groupID := observer{App: f.App, t: t}.getListing("d.test", "1").ProductGroupID

	for _, query := range []string{
		"smoked tea",
		"https://prices.example/de/p/old-title/" + groupID + "?market=DE#offers",
		"prices.example/product/d.test/1?variant=1",
		"https://www.d.test/collections/tea/products/1/?utm_source=mail",
	} {
		f.ExpectResponse(senchaPage+"join&find="+url.QueryEscape(query), http.StatusOK, `name="group" value="d.test/1"`, `name="item" value="d.test/1/1"`)
	}

	f.ExpectResponse(senchaPage+"join", http.StatusOK, `name="item" value="b.test/1/250g"`, `!name="group"`, `!name="item" value="b.test/1/100g"`)
	f.ExpectResponse(senchaPage+"join&find="+url.QueryEscape("https://prices.example/p/x/g999"), http.StatusOK, `Nothing was found`)
}

func TestPreviewShowsHitsWithoutSaving(t *testing.T) {
	f := newSignedInFixture(t)

	for query, expected := range map[string]string{
		"words=green+tea":                                     `Offers: 4 · Products: 2 · Shops: 2`,
		"words=sen":                                           `Offers: 0 `,
		"words=tea+brightleaf":                                `Offers: 0 `,
		"words=250g&shop=https://www.b.test":                  `Offers: 1 .*Sencha Green Tea – 250 g`,
		"words=morningside%0Aoolong":                          `Offers: 2 `,
		"unit=kg&min_quantity=0.05":                           `Offers: 1 .*Oolong Tea Sample`,
		"unit=kg&currency=eur&min_unit_price=40&category=tea": `Offers: 2 `,
		"unit=kg&currency=usd&min_unit_price=40":              `Offers: 0 `,
	} {
		f.ExpectResponse("/operator/catalog/exclusions?preview=1&"+query, http.StatusOK, expected)
	}

	for _, query := range []string{"unit=kg", "shop=unknown.test", "category=bicycles", "unit=kg&max_unit_price=5", "unit=kg&min_quantity=x"} {
		f.ExpectResponse("/operator/catalog/exclusions?preview=1&"+query, http.StatusBadRequest, `role="alert"`, `!id="preview"`)
	}

	f.ExpectResponse("/product/a.test/2", http.StatusOK, `!does not compare`)
}

func TestRuleAppliesToNewProductsUntilItIsRemoved(t *testing.T) {
	f := newSignedInFixture(t)
	f.loadForm("/operator/catalog/exclusions?words=sample&preview=1", `id="preview"`).submit("")

	storetest.SeedCrawl(t, f.Store, "e.test", f.Store.DB.Now(), newProduct("1", "Acme", "Matcha", "Sample 5 g", "30 g"))
	storetest.RequireNoError(t, f.UpdateDerivedData(t.Context()))
	f.ExpectResponse("/product/e.test/1?variant=Sample5g", http.StatusOK, `does not compare`)
	f.ExpectResponse("/product/e.test/1?variant=30g", http.StatusOK, `!does not compare`)

	f.loadForm("/operator/catalog/exclusions", "exclusions/remove").submit("")
	f.ExpectResponse("/product/e.test/1?variant=Sample5g", http.StatusOK, `!does not compare`)
}

func TestConfigurationFileWins(t *testing.T) {
	f := newSignedInFixture(t)

	// These were stored before the file had them.
	stored := model.OperatorSettings{
		Shipping:     map[string]model.StoredShipping{"": {Cost: model.ParseAmount("1")}},
		AffiliateURL: "https://stored.test/?to={url}",
	}

	storetest.RequireNoError(t, f.Store.Catalog.SetOperatorSettings(t.Context(), "d.test", stored))
	storetest.RequireNoError(t, f.Store.Catalog.SaveOperatorBrand(t.Context(), "acme", &model.Brand{Name: "Acme", Aliases: []string{"QF Tea", "Morningside"}}))
	storetest.RequireNoError(t, f.UpdateDerivedData(t.Context()))

	const page = "/operator/shops/d.test/settings"

	f.ExpectResponse(page, http.StatusOK, `value="7.00"[^>]*disabled`, `value="ref=file"[^>]*disabled`, `FILE5`, `file sets this`, `!stored.test`)
	f.ExpectResponse("/operator/catalog/brands?name=qf+tea", http.StatusOK, `file sets this`, `the file decides`)
	f.ExpectResponse("/operator/catalog/exclusions", http.StatusOK, `&gt; 20 kg</strong> <span class="badge">configuration file`, `!exclusions/remove`)
	f.ExpectResponse("/product/d.test/1", http.StatusOK, `product-brand">Quillfeather`, `7\.00`)
	f.ExpectResponse("/product/c.test/x%2F1", http.StatusOK, `product-brand">Morningside`)

	for _, test := range []struct{ page, marker, fields string }{
		{page, `id="market-"`, "shipping=2"},
		{page, `id="affiliate"`, "affiliate=ref%3Dus"},
		{page, `id="feed-format"`, "feed_currency=USD"},
		{page, `id="add-coupon"`, "code=file5&percent=9&ends=2026-07-01"},
		{"/operator/catalog/brands", `name="aliases"`, "name=Quill&aliases=quillfeather"},
	} {
		webtest.CheckResponse(t, test.fields, f.loadForm(test.page, test.marker).send(test.fields), http.StatusConflict, `role="alert"[^<]*file sets this`)
	}

	f.loadForm(page, `id="market-"`).submit("feed=https://d.test/feed.xml")
}

func TestShippingAndFeedBelongToOneMarket(t *testing.T) {
	f := newSignedInFixture(t)
	f.loadForm(settingsPage, `id="markets"`).submit("markets=DE GB")
	f.loadForm(settingsPage, `id="market-GB"`).submit("shipping=3.95&feed=https://a.test/gb.xml")

	f.ExpectResponse(settingsPage, http.StatusOK, `id="market-GB".*value="3.95".*gb.xml`, `!3\.95.*id="market-GB"`, `!gb\.xml.*id="market-GB"`)
}

func TestStoredShippingAndAffiliateLinkReachSearchAndDisclosure(t *testing.T) {
	f := newSignedInFixture(t)

	const searchPath = "/api/v1/search?q=sencha&sort=total_price"

	f.ExpectResponse(searchPath, http.StatusOK, `!"total_price":"`)

	f.loadForm("/operator/shops/b.test/settings", `id="market-"`).submit("shipping=2.50")
	f.loadForm("/operator/shops/b.test/settings", `id="affiliate"`).submit("affiliate=ref%3Dus")
	storetest.RequireNoError(t, f.Index.Sync(t.Context()))

	f.ExpectResponse(searchPath, http.StatusOK, `"shop":"b.test".*"total_price":"11.50".*"shop":"a.test"`, `ref=us`)
	f.ExpectResponse("/product/b.test/1", http.StatusOK, `class="disclosure"`)
}

func TestPreviewStatesItsProductLimit(t *testing.T) {
	f := newSignedInFixture(t)

	products := make([]model.Product, 2001)
	for i := range products {
		products[i] = storetest.NewProduct(strconv.Itoa(i), "Postcard", "2")
	}

	storetest.SeedCrawl(t, f.Store, "e.test", f.Store.DB.Now(), products...)

	const previewPath = "/operator/catalog/exclusions?preview=1&words=postcard"
	f.ExpectResponse(previewPath+"&shop=e.test", http.StatusOK, `Products: 2,000 `, `first 2,000 products`, `all=1[^"]*words=postcard`)
	f.ExpectResponse(previewPath, http.StatusOK, `first 2,000 products`)
	f.ExpectResponse(previewPath+"&all=1", http.StatusOK, `Products: 2,001 `, `!first 2,000`)
	f.ExpectResponse(previewPath+"&shop=a.test", http.StatusOK, `Products: 0 `, `!first 2,000`)
}

func TestPanelLinksToPriceHistory(t *testing.T) {
	f := newSignedInFixture(t)
	f.ExpectResponse("/product/a.test/2", http.StatusOK, `href="/en/operator/shops/a.test/history\?product=2"`)
	f.ExpectResponse("/operator/shops/a.test/history?product=2", http.StatusOK)
}
