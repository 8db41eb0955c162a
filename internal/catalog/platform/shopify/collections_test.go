package shopify

import (
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/shopwren/shopwren/internal/catalog/platform"
	"github.com/shopwren/shopwren/internal/catalog/platform/platformtest"
)

// largeShop has a feed whose window ends after products 1 and 2. Each collection is one page, or a status.
type largeShop struct {
	statedCount    string
	collectionList string
	pagesByHandle  map[string]string
}

func buildPage(ids ...int) string {
	var products []string
	for _, id := range ids {
		products = append(products, buildProductJSON(id))
	}

	return buildFeedJSON(products...)
}

func (s largeShop) handleRequest(w http.ResponseWriter, r *http.Request) {
	isFirstPage := r.URL.Query().Get("page") == "1"
	handle := strings.TrimSuffix(strings.TrimPrefix(r.URL.Path, "/collections/"), "/products.json")
	body, isCollection := s.pagesByHandle[handle]

	switch {
	case r.URL.Path == "/collections.json" && s.collectionList != "":
		body = `{"collections":[` + s.collectionList + `]}` // the same for each page number
	case isCollection && !isFirstPage:
		body = buildFeedJSON()
	case !isCollection:
		meta := `{"published_products_count":` + s.statedCount + `}`
		fakeShop{pages: []string{buildPage(1, 2), "400"}, cookies: []string{"EUR"}, meta: meta}.handleRequest(w, r)

		return
	}

	if status, err := strconv.Atoi(body); err == nil {
		w.WriteHeader(status)
	}

	_, _ = io.WriteString(w, body)
}

// crawlInto returns the collections that it requested, once for each page.
func (s largeShop) crawlInto(t *testing.T, recorder *platformtest.Recorder) ([]string, error) {
	fetcher := &platformtest.FakeFetcher{Handler: s.handleRequest}
	source := platform.Source{Fetcher: fetcher, Root: platformtest.MustParseURL(testOrigin)}
	_, err := recorder.Crawl(t.Context(), Adapter{}, source)

	var handles []string

	for _, request := range fetcher.Requests {
		if rest, isCollection := strings.CutPrefix(request, "/collections/"); isCollection {
			handle, _ := url.PathUnescape(strings.Split(rest, "/")[0])
			handles = append(handles, handle)
		}
	}

	return handles, err
}

func TestProductsPastTheWindowAreReadByCollection(t *testing.T) {
	const collectionList = `{"handle":"mugs","products_count":2},{"handle":"thé","products_count":3},{"handle":"sale","products_count":1},
		{"handle":"empty","products_count":0},{"handle":"..","products_count":9},{"handle":"a/../../cart","products_count":9},{"products_count":9}`

	const limitMessage = "so others may exist"

	tests := map[string]struct {
		statedCount, mugsPage string
		expectedHandles       string
		expectedProductCount  int
		expectedError         string
	}{
		"window has all":         {"2", buildPage(4, 5), "", 2, ""},
		"count is reached":       {"5", buildPage(4, 5), "thé mugs", 5, ""},
		"rest is only in all":    {"6", buildPage(4, 5), "thé mugs sale all", 6, ""},
		"count is not reached":   {"7", buildPage(4, 5), "thé mugs sale all all", 6, "gave 6 of the 7"},
		"count is unknown":       {"null", buildPage(4, 5), "thé mugs sale all all", 6, limitMessage},
		"count is capped":        {"25001", buildPage(4, 5), "thé mugs sale all all", 6, "gave 6, " + limitMessage},
		"collection was deleted": {"6", "404", "thé mugs sale all all", 5, limitMessage},
		"collection fails":       {"6", "503", "thé mugs sale all all", 5, "collection mugs could not be read"},
		"shop is closed":         {"6", "402", "thé mugs", 4, "is closed"},
	}

	for name, test := range tests {
		shop := largeShop{
			statedCount:    test.statedCount,
			collectionList: collectionList,
			pagesByHandle:  map[string]string{"thé": buildPage(2, 3, 4), "mugs": test.mugsPage, "sale": buildPage(1), "all": buildPage(1, 6)},
		}

		var recorder platformtest.Recorder

		handles, err := shop.crawlInto(t, &recorder)
		if strings.Join(handles, " ") != test.expectedHandles || recorder.ChangedCount != test.expectedProductCount {
			t.Errorf("%s: got %d products from %q, expected %d from %q",
				name, recorder.ChangedCount, handles, test.expectedProductCount, test.expectedHandles)
		}

		if (err == nil) != (test.expectedError == "") || err != nil && !strings.Contains(err.Error(), test.expectedError) {
			t.Errorf("%s: got error %v, expected %q", name, err, test.expectedError)
		}
	}
}

func TestMissingProductIsSearchedDespiteReachedCount(t *testing.T) {
	shop := largeShop{collectionList: `{"handle":"mugs","products_count":1}`, pagesByHandle: map[string]string{"mugs": buildPage(3)}}

	var recorder platformtest.Recorder

	for _, shop.statedCount = range []string{"3", "2"} {
		if handles, err := shop.crawlInto(t, &recorder); err != nil || !slices.Equal(handles, []string{"mugs"}) {
			t.Errorf("count %s: got requests for %q and error %v, expected one for mugs", shop.statedCount, handles, err)
		}
	}
}

func TestCollectionsWithoutNewProductsAreLimited(t *testing.T) {
	shop := largeShop{statedCount: "9", pagesByHandle: map[string]string{}}

	var entries []string

	for i := range pageSize {
		entries = append(entries, fmt.Sprintf(`{"handle":"c%d"}`, i))
		shop.pagesByHandle[fmt.Sprint("c", i)] = buildPage(1)
	}

	shop.collectionList = strings.Join(entries, ",")

	handles, err := shop.crawlInto(t, &platformtest.Recorder{})
	platformtest.AssertCause(t, err, platform.CausePaginationLimit)

	if len(handles) != maxPagesWithoutNewProduct {
		t.Errorf("got %d requests, expected %d", len(handles), maxPagesWithoutNewProduct)
	}
}

func FuzzCollectionList(f *testing.F) {
	f.Add(`{"handle":"mugs","products_count":2},{"handle":"%2e%2e","products_count":"x"}`)

	f.Fuzz(func(t *testing.T, collectionList string) {
		shop := largeShop{statedCount: "9", collectionList: collectionList}
		fetcher := &platformtest.FakeFetcher{Handler: shop.handleRequest}
		source := platform.Source{Fetcher: fetcher, Root: platformtest.MustParseURL(testOrigin)}

		if _, err := new(platformtest.Recorder).Crawl(t.Context(), Adapter{}, source); err == nil {
			t.Error("got a complete crawl of 2 out of 9 products")
		}

		for _, request := range fetcher.Requests[slices.Index(fetcher.Requests, "/meta.json")+1:] {
			segments := strings.Split(platformtest.MustParseURL(request).Path, "/")
			if segments[1] != collectionListFile && (len(segments) != 4 || segments[1] != "collections") {
				t.Errorf("got a request for %q, expected only collections", request)
			}
		}
	})
}
