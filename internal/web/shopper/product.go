package shopper

import (
	"cmp"
	"errors"
	"html/template"
	"net/url"
	"slices"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/catalog/listing"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/web/httpx"
)

type productView struct {
	*listing.Comparison
	FullTitle   string // with the brand
	ItemName    string
	Breadcrumbs []optionLink // the ancestors of the page
	Details     productDetails

	SizeChoices, OptionChoices []choiceView
	OptionKind                 string // "flavor", "grind" or "option"

	Featured *offerRow
	// CheaperOffer costs less than Featured with shipping, and LowerPriceOffer before shipping. Either may be nil.
	CheaperOffer, LowerPriceOffer *offerView
	OfferLists                    []offerList // the first is in the page's currency; empty if Featured is the only offer
	AllOffersPath, ComparePath    string

	OtherShops        []*offerRow // one for each shop that lacks the selected item, up to maxInitialOffers
	OtherShopCount    int
	AllOtherShopsPath string

	History *historyView

	Markets, CurrencyLinks []optionLink
	MissingMarket          string // the shopper's market, if the page shows another
	LinkMarket             string // the parameter "market" with which other pages show this page's market; empty if they do anyway
	IsOfferDelisted        bool   // the URL names a product that its shop no longer lists
	JSONLD                 []any
	Editor                 template.HTML // empty unless the operator is signed in

	baseURL pageURL // with the parameters that every link to another item keeps
}

func (r *pageRequest) showProductGroup() error {
	r.applyMarket()

	group, err := r.siteView.GetProductGroup(r.Context(), r.PathValue("id"))
	if err != nil {
		return err
	}

	if requestedPath := "/p/" + url.PathEscape(r.PathValue("slug")) + "/" + r.PathValue("id"); requestedPath != group.PagePath() {
		return r.redirectToCanonicalPath(group.PagePath())
	}

	comparison, err := r.compareOffers(group, r.pageURL.Get("item"), r.selectProductMarket())
	if err != nil {
		return err
	}

	return r.renderProduct(&productView{Comparison: comparison})
}

// showProduct shows the page of a product's group, with one of the product's offers selected.
func (r *pageRequest) showProduct() error {
	r.applyMarket()

	key := model.ProductKey{Shop: r.PathValue("shop"), Product: r.PathValue("id")}

	product, err := r.siteView.GetProduct(r.Context(), key.Shop, key.Product)
	if errors.Is(err, apperr.NotFound) {
		return r.showProductOutsideMarket(key)
	}

	if err != nil {
		return err
	}

	return r.showListedProduct(product, r.selectProductMarket())
}

// showProductOutsideMarket shows a product that its shop sells only in other markets, or else no longer.
func (r *pageRequest) showProductOutsideMarket(key model.ProductKey) error {
	marketCode, err := r.siteView.FindMarketCode(r.Context(), key, r.selectProductMarket())
	if err != nil {
		return err
	}

	if marketCode == "" {
		return r.showDelistedProduct(key)
	}

	r.siteView, err = r.siteView.WithMarketCode(marketCode)
	if err != nil {
		return err
	}

	product, err := r.siteView.GetProduct(r.Context(), key.Shop, key.Product)
	if err != nil {
		return err
	}

	return r.showListedProduct(product, marketCode)
}

// showDelistedProduct shows the other shops of the group that the product of key was in.
func (r *pageRequest) showDelistedProduct(key model.ProductKey) error {
	key.Variant = r.pageURL.Get("variant")

	group, itemKey, err := r.siteView.GetGroupOfDelistedProduct(r.Context(), key)
	if err != nil {
		return err
	}

	comparison, err := r.compareOffers(group, itemKey, r.selectProductMarket())
	if err != nil {
		return err
	}

	return r.renderProduct(&productView{Comparison: comparison, IsOfferDelisted: true})
}

func (r *pageRequest) showListedProduct(product *listing.Product, marketCode string) error {
	group, err := r.siteView.GetGroupOfProduct(r.Context(), product)
	if err != nil {
		return err
	}

	requestedOffer := product.FindOffer(r.pageURL.Get("variant"))

	comparison, err := r.compareOffers(group, cmp.Or(requestedOffer, product.BestOffer()).Key(), marketCode)
	if err != nil {
		return err
	}

	comparison.IsItemUnlisted = r.pageURL.Has("variant") && requestedOffer == nil

	return r.renderProduct(&productView{Comparison: comparison})
}

func (r *pageRequest) compareOffers(group *listing.ProductGroup, item, marketCode string) (*listing.Comparison, error) {
	currency := model.ParseCurrency(r.pageURL.Get("currency"))
	request := listing.ComparisonRequest{Item: item, MarketCode: marketCode, Currency: currency}

	return r.siteView.CompareOffers(r.Context(), group, request)
}

// selectProductMarket returns the code of the market that applyMarket selects, or "" for all markets.
func (r *pageRequest) selectProductMarket() string {
	for _, code := range []string{r.pageURL.Get("market"), r.ResolveMarketCode()} {
		if market, err := r.Site.ResolveMarket(code); err == nil && code != allMarkets {
			return market.Code
		}
	}

	return ""
}

func (r *pageRequest) renderProduct(page *productView) error {
	comparison := page.Comparison

	page.baseURL = r.pageURL.withOnlyParameters("market", "days")
	page.baseURL.Path = comparison.PagePath()

	err := r.applyPageMarket(page)
	if err != nil {
		return err
	}

	page.FullTitle = listing.FormatFullTitle(comparison.GroupName)
	page.ItemName = r.formatItemName(comparison.Selected)

	page.Details, err = r.buildProductDetails(comparison)
	if err != nil {
		return err
	}

	page.History, err = r.buildHistoryView(comparison, page.buildItemURL(comparison.Selected))
	if err != nil {
		return err
	}

	if err := r.addOfferRows(page); err != nil {
		return err
	}

	r.addChoices(page)
	r.addMarketLinks(page)
	r.addProductMetadata(page)

	if renderEditor := r.extensions.RenderEditor; renderEditor != nil {
		product := page.Featured.Product

		page.Editor, err = renderEditor(r.Request, model.ProductKey{Shop: product.Shop.Name, Product: product.ID, Variant: page.Featured.ID})
		if err != nil {
			return err
		}
	}

	return r.Render("product", page)
}

// buildItemURL returns the URL of the page with item selected.
func (v *productView) buildItemURL(item *listing.Item) pageURL {
	if v.ID == "" {
		return v.baseURL.withParameter("variant", item.Reference.ID)
	}

	itemURL := v.baseURL.withParameter("item", item.Key)
	if len(v.Currencies) > 1 {
		itemURL = itemURL.withParameter("currency", string(item.Reference.Currency))
	}

	return itemURL
}

// addProductMetadata sets the breadcrumbs, and what search engines read.
func (r *pageRequest) addProductMetadata(page *productView) {
	canonicalURL := pageURL{Path: page.PagePath(), Values: url.Values{}}

	isDefaultMarket := len(r.Site.Markets) > 0 && page.MarketCode == r.Site.Markets[0].Code
	if r.pageURL.Has("market") && page.MissingMarket == "" && !isDefaultMarket {
		canonicalURL = canonicalURL.withParameter("market", page.MarketCode)
	}

	r.CanonicalPath = canonicalURL.String()
	r.NoIndex = page.Featured.Product.NotGoods
	r.OpenGraph = httpx.OpenGraph{Type: "product", ImagePath: page.Details.ImagePath}

	for i, category := range page.Details.Categories {
		page.Details.Categories[i] = page.addLinkMarket(category)
	}

	page.Breadcrumbs = []optionLink{{Page: "/", Text: r.Site.Title}}
	if len(page.Details.Categories) > 0 {
		page.Breadcrumbs = append(page.Breadcrumbs, page.Details.Categories[0])
	}

	if page.Brand != "" {
		page.Breadcrumbs = append(page.Breadcrumbs, page.addLinkMarket(buildBrandLink(page.Brand)))
	}

	trail := slices.Concat(page.Breadcrumbs, []optionLink{{Page: r.CanonicalPath, Text: page.Title}})
	page.JSONLD = []any{r.buildProductJSONLD(page), r.buildBreadcrumbJSONLD(trail)}
}
