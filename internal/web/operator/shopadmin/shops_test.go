package shopadmin_test

import (
	"bytes"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/shopwren/shopwren/internal/catalog/shops"
	"github.com/shopwren/shopwren/internal/fakeweb"
	"github.com/shopwren/shopwren/internal/storage/storetest"
	"github.com/shopwren/shopwren/internal/web/webtest"
)

func (f *fixture) uploadList(content string, expectedStatus int, patterns ...string) {
	f.t.Helper()

	var body bytes.Buffer

	form := multipart.NewWriter(&body)
	file, err := form.CreateFormFile("file", "shops.csv")
	storetest.RequireNoError(f.t, err)

	_, err = io.WriteString(file, content)
	storetest.RequireNoError(f.t, err)
	storetest.RequireNoError(f.t, form.Close())

	request := httptest.NewRequestWithContext(f.t.Context(), http.MethodPost, shopsPath, &body)
	request.Header.Set("Content-Type", form.FormDataContentType())

	webtest.CheckResponse(f.t, shopsPath, f.SendRequest(request), expectedStatus, patterns...)
}

func TestUploadedListHasAResultForEachRow(t *testing.T) {
	f := newFixture(t)
	f.submitForm(shopsPath, url.Values{"shops": {"known.test\r\nremoved.test"}}, http.StatusOK, "Added: 2")
	f.submitForm(shopsPath+"/removed.test/remove", nil, http.StatusSeeOther)

	const list = "\ufeffShops for tea\r\nShop;Market;Catalog Host\r\n" +
		"https://www.B.test/cart;DE;backend.test\r\n" +
		"known.test;;\r\nremoved.test;;\r\nb.test;;\r\n\r\n" +
		"<b>;;\r\nc.test;Mars;\r\nd.test;;backend.test\r\n"

	f.uploadList(list, http.StatusOK,
		"Added: 1", "Restored: 1", "Already known: 1", "Repeated: 1", "Skipped: 1", "Not added: 3",
		`>8</td>\s*<td>&lt;b&gt;`, "is not a country", "would both list", "!<td><b>")
	f.ExpectResponse(shopsPath, http.StatusOK, `All <b>3<`, "Product list from backend.test")

	f.undoLastChange()
	f.ExpectResponse(shopsPath, http.StatusOK, `All <b>1<`, "known.test")
}

func TestUnusableListAddsNothing(t *testing.T) {
	f := newFixture(t)
	f.submitForm(shopsPath, url.Values{"shops": {" "}}, http.StatusBadRequest, "choose a file")
	f.submitForm("/fr"+shopsPath, url.Values{"shops": {"bonjour"}}, http.StatusBadRequest, "aucune boutique")
	f.submitForm(shopsPath, url.Values{"shops": {"a.test"}, "collection": {"!"}}, http.StatusBadRequest, "collection name")
	f.uploadList(strings.Repeat("a.test\n", shops.MaxListRows+1), http.StatusBadRequest, "more than 10000 rows")
	f.ExpectResponse(shopsPath, http.StatusOK, "!a.test")
}

func TestShopListIsFilteredAndPaged(t *testing.T) {
	var names []string
	for i := range 60 {
		names = append(names, fmt.Sprintf("shop%02d.test", i))
	}

	f := newFixture(t)
	f.submitForm(shopsPath, url.Values{"shops": {strings.Join(names, "\n")}}, http.StatusOK)
	f.submitForm(shopsPath+"/shop59.test/pause", nil, http.StatusSeeOther)
	f.submitForm(shopsPath+"/unknown.test/pause", nil, http.StatusNotFound)

	f.ExpectResponse(shopsPath, http.StatusOK, "shop59.test/resume.*shop00.test/pause", "!shop49.test", "skip=50")
	f.ExpectResponse(shopsPath+"?skip=50", http.StatusOK, "shop49.test", "!shop48.test", "!skip=100")
	f.ExpectResponse(shopsPath+"?state=paused", http.StatusOK, "shop59.test/resume", "!shop00.test")
	f.ExpectResponse(shopsPath+"?name=P03", http.StatusOK, "shop03.test", "!shop04.test")
}

func TestFailureIsCountedAndExplainedInThePagesLanguage(t *testing.T) {
	f := newCrawledFixture(t)
	f.site.Override("/products.json*", fakeweb.Status(http.StatusBadGateway))
	f.crawlShop()

	for _, path := range []string{shopsPath, shopPath} {
		f.ExpectResponse("/de"+path, http.StatusOK, "antwortete mit 502", "automatisch wiederholt", "!try again", "!retried")
	}

	shopCount, err := f.CrawlSchedule.CountShopsNeedingAttention(t.Context())
	if err != nil || shopCount != 1 {
		t.Errorf("got %d shops that need attention and error %v, expected 1", shopCount, err)
	}
}

func TestRequestedCrawlShowsProgressUntilItIsLogged(t *testing.T) {
	f := newFixture(t)
	f.submitForm(shopsPath, url.Values{"shops": {"a.test"}}, http.StatusOK)
	f.submitForm(shopPath+"/crawl", nil, http.StatusSeeOther)

	if response := f.SendGet(shopPath); response.Header().Get("Refresh") == "" || !strings.Contains(response.Body.String(), "<progress") {
		t.Error("the page of a shop with a requested crawl has no progress bar, or does not refresh")
	}

	f.runRequestedCrawl()
	f.ExpectResponse(shopPath, http.StatusOK, "Crawl log.*Complete.*6 products", "!<progress", "a.test/settings")

	f.Config.ContactEmail = ""
	f.submitForm(shopPath+"/crawl", nil, http.StatusConflict, "--contact")
}

func TestAddedRowsShowTheirCollection(t *testing.T) {
	f := newFixture(t)
	form := url.Values{"shops": {"shop,collection\na.test,Cofee\nb.test,"}, "collection": {"tea"}}
	f.submitForm(shopsPath, form, http.StatusOK, `a.test</a> <span class="badge plain">cofee<`, `b.test</a> <span class="badge plain">tea<`)
}
