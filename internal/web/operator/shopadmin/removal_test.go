package shopadmin_test

import (
	"net/http"
	"testing"
)

func TestRemovedShopCanBeRestoredOrErased(t *testing.T) {
	f := newCrawledFixture(t)
	f.ExpectResponse(shopPath+"/remove", http.StatusOK, "30 days")
	f.submitForm(shopPath+"/remove", nil, http.StatusSeeOther)
	f.ExpectResponse(shopsPath, http.StatusOK, "/operator/removed", "!a.test/pause")
	f.ExpectRedirect(shopPath, http.StatusSeeOther, "/en/operator/removed?name=a.test&skip=0&state=")
	f.ExpectResponse("/operator/removed", http.StatusOK, "a.test/restore")

	f.submitForm(shopPath+"/restore", nil, http.StatusSeeOther)
	f.ExpectResponse(shopsPath, http.StatusOK, "6 products")

	// A page that was opened before the restore must not erase the shop.
	f.submitForm(shopPath+"/purge", nil, http.StatusNotFound)

	f.undoLastChange()
	f.ExpectResponse(shopPath+"/purge", http.StatusOK, "cannot be undone")
	f.submitForm(shopPath+"/purge", nil, http.StatusSeeOther)
	f.submitForm(shopPath+"/restore", nil, http.StatusNotFound)

	if _, err := f.Store.Catalog.GetListing(t.Context(), "a.test", "1"); err == nil {
		t.Error("the product exists after the purge")
	}
}
