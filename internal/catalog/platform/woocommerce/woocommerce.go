// Package woocommerce reads the Store API of a WooCommerce shop.
package woocommerce

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"iter"
	"net/http"
	"net/url"

	"github.com/zeebo/xxh3"

	"github.com/shopwren/shopwren/internal/catalog/platform"
	"github.com/shopwren/shopwren/internal/catalog/platform/jsonlist"
	"github.com/shopwren/shopwren/internal/crawler/policy"
	"github.com/shopwren/shopwren/internal/model"
)

// fingerprintVersion is part of every fingerprint. Increment it when the same responses yield different products.
const fingerprintVersion = "2"

const productListName = "WooCommerce product list"

// Adapter reads WooCommerce shops. Its root is that of the WordPress REST API: /wp-json/ or /?rest_route=/.
type Adapter struct{}

// Name implements platform.Adapter.
func (Adapter) Name() string { return "woocommerce" }

// DetectRoot implements platform.Adapter.
func (a Adapter) DetectRoot(homePage *platform.Response) *url.URL {
	if homePage.ContainsAny("/plugins/woocommerce/", `content="WooCommerce`, "woocommerce-no-js", "woocommerce_params") {
		return cmp.Or(findAdvertisedRoot(homePage), a.GuessRoot(homePage.URL))
	}

	if homePage.ContainsAny("woocommerce") {
		return findAdvertisedRoot(homePage)
	}

	return nil
}

// GuessRoot implements platform.Adapter.
func (Adapter) GuessRoot(origin *url.URL) *url.URL {
	return platform.BuildOriginURL(origin).JoinPath("wp-json/")
}

// ReadCatalog implements platform.Adapter.
func (Adapter) ReadCatalog(ctx context.Context, source platform.Source) iter.Seq2[platform.Batch, error] {
	return func(yield func(platform.Batch, error) bool) {
		reader := &catalogReader{
			client:   &restClient{fetcher: source.Fetcher, root: source.Root},
			homePage: source.HomePage,
			info:     platform.ExtractShopInfo(source.HomePage),
		}

		reader.collector = platform.NewCollector(source, reader.summarize, yield)
		reader.passwordFilter = newPasswordFilter(reader.client, reader.collector)
		reader.variations = newVariationReader(reader.client, reader.collector)

		err := reader.readCatalog(ctx)
		reader.collector.Finish(err)
	}
}

// catalogReader is the state of one crawl.
type catalogReader struct {
	client         *restClient
	homePage       *platform.Response // may be nil
	collector      *platform.Collector
	productPages   paginator
	variations     *variationReader
	passwordFilter *passwordFilter
	hashInput      []byte

	info             model.ShopInfo
	mayHavePageShift bool
	finishedLists    []platform.Pagination // the product lists that were read to their end
	variationErr     error                 // of the first product that was skipped for an omitted variation
}

func (r *catalogReader) summarize() platform.Summary {
	info := r.info
	info.Currency = r.productPages.Currency

	return platform.Summary{Info: info, Root: r.client.root, MayHavePageShift: r.mayHavePageShift}
}

func (r *catalogReader) readCatalog(ctx context.Context) error {
	hasHomePage := r.homePage != nil
	if hasHomePage {
		// The Store API responds normally in this mode, so only the home page shows it.
		if r.homePage.ContainsAny("woo-coming-soon-page") {
			return platform.Errorf(platform.CauseShopClosed,
				`%s shows WooCommerce's "coming soon" page; it can be read once its owner opens it`, r.homePage.URL.Host)
		}

		r.client.root = cmp.Or(findAdvertisedRoot(r.homePage), r.client.root)
	}

	if err := r.readVisibleProductsWithFallback(ctx); err != nil {
		return err
	}

	hasMissingProducts := r.collector.HasMissingProducts()
	if hasMissingProducts || hasHomePage {
		if err := r.readPartiallyVisibleProducts(ctx, hasMissingProducts); err != nil {
			return err
		}
	}

	// Setting a password does not change a product's entry in the list, so unchanged products need the check too.
	if hasHomePage && r.countEncounteredProducts() > 0 {
		r.passwordFilter.loadProtectedIDs(ctx)
	}

	if hasHomePage {
		r.fetchShopInfo(ctx)
	}

	return r.checkListOrder()
}

// checkListOrder runs after all lists, because a product that one of them lacks may be in another.
func (r *catalogReader) checkListOrder() error {
	for i := range r.finishedLists {
		if err := r.finishedLists[i].CheckOrder(r.collector.HasMissingProducts); err != nil {
			return err
		}
	}

	return r.variationErr
}

// readVisibleProductsWithFallback retries at /?rest_route=/ if the product list does not exist under /wp-json/.
func (r *catalogReader) readVisibleProductsWithFallback(ctx context.Context) error {
	root := r.client.root
	canFallBack := canFallBackToRestRoute(root, r.homePage)

	err := r.readVisibleProducts(ctx)
	if !canFallBack || !platform.HasCause(err, platform.CauseNotFound) {
		return err
	}

	r.client.root = buildRestRouteRoot(root)

	fallbackErr := r.readVisibleProducts(ctx)
	if isListUnavailable(fallbackErr) {
		r.client.root = root
		return err
	}

	return fallbackErr
}

// isListUnavailable reports whether err shows that a list does not exist or is disallowed.
func isListUnavailable(err error) bool {
	return platform.HasCause(err, platform.CauseNotFound) || errors.Is(err, platform.ErrDisallowed)
}

func (r *catalogReader) readVisibleProducts(ctx context.Context) error {
	// Without the filter, the list includes the products that the owner has hidden.
	r.productPages = newPaginator(r.client, r.collector, productListName, "catalog_visibility=visible")

	for !r.productPages.isDone {
		if err := r.readPage(ctx); err != nil {
			return err
		}
	}

	return nil
}

func (r *catalogReader) readPage(ctx context.Context) error {
	// A cached page may contain a product that has since been found to be protected.
	page, err := r.productPages.fetchNextPage(ctx, len(r.passwordFilter.protectedIDs) > 0)
	if r.productPages.PageNumber > 1 {
		r.mayHavePageShift = true
	}

	if err != nil {
		return err
	}

	if r.productPages.isDone {
		r.finishedLists = append(r.finishedLists, r.productPages.Pagination)
	}

	// If a request for variations fails, the products that were collected before it are still yielded.
	collectErr := r.collector.CollectPage(ctx, page, func() error { return r.collectProducts(ctx, page) })

	if err := r.passwordFilter.dropProtectedItems(ctx); err != nil {
		return err
	}

	if err := r.collector.FlushPage(); err != nil {
		return err
	}

	return collectErr
}

// collectProducts adds the simple products of a page first, because a request for variations invalidates the page's body.
func (r *catalogReader) collectProducts(ctx context.Context, page *platform.ListPage) error {
	var variableProducts []jsonlist.Element

	clonedBytes := 0

	for _, element := range page.Entries {
		if r.passwordFilter.skipIfProtected(element) {
			page.IsUncacheable = true
			continue
		}

		if len(listVariationReferences(element)) == 0 {
			r.addProduct(element, nil)
			continue
		}

		page.IsUncacheable = true // a variation can change while its parent does not
		variableProducts = append(variableProducts, element.Clone())
		clonedBytes += len(element.Raw)
	}

	if err := r.collector.ReserveMemory(clonedBytes); err != nil {
		return err
	}
	defer r.collector.ReleaseMemory(clonedBytes)

	return r.addVariableProducts(ctx, variableProducts)
}

func (r *catalogReader) addVariableProducts(ctx context.Context, elements []jsonlist.Element) error {
	for _, element := range elements {
		if r.collector.HasSeen(element.FindScalar("id")) {
			continue
		}

		variations, err := r.variations.takeVariations(ctx, listVariationReferences(element), r.productPages.Currency)

		switch {
		case errors.Is(err, errVariationOmitted):
			r.variationErr = cmp.Or(r.variationErr, err)
			r.collector.AddMalformed(element.FindScalar("id"), errVariationOmitted)
		case err != nil:
			return err
		default:
			r.addProduct(element, variations)
		}
	}

	return nil
}

func listVariationReferences(parent jsonlist.Element) []jsonlist.Element {
	list := jsonlist.FindMember(parent.Raw, "variations")
	references, _ := jsonlist.Split(list.Raw) // a malformed list is reported when the parent is decoded

	return references
}

func (r *catalogReader) addProduct(element jsonlist.Element, variations []variation) {
	r.hashInput = append(r.hashInput[:0], fingerprintVersion...)
	r.hashInput = append(r.hashInput, r.client.root.Host...)
	r.hashInput = append(r.hashInput, element.Raw...)

	for _, variation := range variations {
		r.hashInput = variation.appendHashInput(r.hashInput)
	}

	r.collector.Add(element.FindScalar("id"), xxh3.Hash(r.hashInput), func() (model.Product, error) {
		var decoded product
		if err := element.Decode(&decoded); err != nil {
			return model.Product{}, err
		}

		return decoded.toModel(r.client.root, variations)
	})
}

// fetchShopInfo replaces the title and description from the home page with the site name and tagline of WordPress.
// It ignores all failures.
func (r *catalogReader) fetchShopInfo(ctx context.Context) {
	response, err := r.client.get(ctx, "", "_fields=name,description", policy.HTML)
	if err != nil || response.Status != http.StatusOK {
		return
	}

	objectStart := max(0, bytes.IndexByte(response.Body, '{')) // PHP warnings may precede it
	apiIndex := jsonlist.Element{Raw: response.Body[objectStart:]}

	r.info.Title = cmp.Or(platform.SanitizeEscapedLine(apiIndex.FindScalar("name")), r.info.Title)
	r.info.Description = cmp.Or(platform.SanitizeEscapedLine(apiIndex.FindScalar("description")), r.info.Description)
}
