package watchlist_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/shopwren/shopwren/internal/storage/db"
	"github.com/shopwren/shopwren/internal/storage/storetest"
	"github.com/shopwren/shopwren/internal/web/webtest"
)

func TestPasswordProtectedProductHasNoName(t *testing.T) {
	f := newFixture(t, shopsTOML)
	f.crawlShop("a.test", newWhey("20"), newOats("6"))

	v := f.newVisitor()
	v.addItem(oatsKey)

	oats, err := f.Store.Catalog.GetListing(t.Context(), "a.test", "oats")
	storetest.RequireNoError(t, err)
	storetest.RequireNoError(t, f.Store.Catalog.WithholdProduct(t.Context(), db.Lease{}, oats.Shop.ID, oats.Number))

	v.getPage("/watchlist").expectText(200, "!Oats")

	const path = "/api/v1/baskets/optimize"
	body := strings.NewReader(`{"items": [{"shop": "a.test", "variant_id": "oats"}]}`)
	request := httptest.NewRequestWithContext(t.Context(), http.MethodPost, path, body)
	request.Header.Set("Content-Type", "application/json")
	webtest.CheckResponse(t, path, f.SendRequest(request), http.StatusNotFound, "!Oats")
}
