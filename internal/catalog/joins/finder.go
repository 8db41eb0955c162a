package joins

import (
	"context"
	"errors"
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/catalog/match"
	"github.com/shopwren/shopwren/internal/catalog/search"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
	"github.com/shopwren/shopwren/internal/storage/db"
)

const maxSearchHitCount = 10

// CatalogStore reads products, items and groups.
type CatalogStore interface {
	GetShop(ctx context.Context, name string) (*model.Shop, error)
	GetListing(ctx context.Context, shopName, productID string) (*model.Listing, error)
	ListListings(ctx context.Context, numbers []uint32, depth catalogstore.LoadDepth) ([]*model.Listing, error)
	ListProductsByURLSuffix(ctx context.Context, shopID int64, suffix string) (*roaring.Bitmap, error)
	ListMatchOffers(ctx context.Context, matchID string) ([]catalogstore.MatchedOffer, error)
	GetProductGroup(ctx context.Context, id string) (*model.ProductGroup, error)
}

// Searcher searches all shops.
type Searcher interface {
	Search(ctx context.Context, query search.Query) (search.Result, error)
}

// Finder looks up the offers and products that the operator can join or split.
type Finder struct {
	Catalog  CatalogStore
	Searcher Searcher
}

// Query has several readings of the operator's input. The first that finds a product applies.
type Query struct {
	GroupID string
	Item    string // a match ID or an offer key in that group, which is listed first
	Product model.ProductKey
	ShopURL string // the address of the product at its shop
	Text    string
}

// Candidate is a product group with one offer of each item.
type Candidate struct {
	Product    *model.Listing
	Items      []match.MatchedOffer
	IsComplete bool // false if Items has only those that Product sells
}

// GetOffer returns the offer of key, or the product's first if key has no variant. The product need not be public.
func (f *Finder) GetOffer(ctx context.Context, key model.ProductKey) (match.MatchedOffer, error) {
	notFound := apperr.NotFound.Errorf("there is no offer %q", key)
	if text := key.Shop + key.Product; !utf8.ValidString(text) || strings.ContainsRune(text, 0) {
		return match.MatchedOffer{}, notFound
	}

	listing, err := f.Catalog.GetListing(ctx, key.Shop, key.Product)
	if errors.Is(err, db.ErrNotFound) {
		return match.MatchedOffer{}, notFound
	}

	if err != nil {
		return match.MatchedOffer{}, err
	}

	offer := match.SelectOffer(listing, key.Variant)
	if offer.Offer == nil {
		return match.MatchedOffer{}, notFound
	}

	return offer, nil
}

// ListItemPeers returns the other offers of the item of offer.
func (f *Finder) ListItemPeers(ctx context.Context, offer match.MatchedOffer) ([]match.MatchedOffer, error) {
	if offer.Offer.MatchID == "" {
		return nil, nil
	}

	members, err := f.Catalog.ListMatchOffers(ctx, offer.Offer.MatchID)

	return slices.DeleteFunc(members, func(member match.MatchedOffer) bool { return member.Key() == offer.Key() }), ignoreNotFound(err)
}

// ListGroupProducts returns nothing for an unknown or empty groupID.
func (f *Finder) ListGroupProducts(ctx context.Context, groupID string) ([]*model.Listing, error) {
	group, err := f.Catalog.GetProductGroup(ctx, groupID)
	if err != nil {
		return nil, ignoreNotFound(err)
	}

	return group.Listings, nil
}

func ignoreNotFound(err error) error {
	if errors.Is(err, db.ErrNotFound) || errors.Is(err, apperr.NotFound) {
		return nil
	}

	return err
}

// FindCandidates returns the groups that query finds, without the item of own.
func (f *Finder) FindCandidates(ctx context.Context, own match.MatchedOffer, query Query) ([]Candidate, error) {
	named, err := f.findNamedOffer(ctx, query)
	if err != nil {
		return nil, err
	}

	if named.Listing != nil {
		query.GroupID = named.Listing.ProductGroupID
		query.Item = formatItemKey(named)
	}

	products, err := f.ListGroupProducts(ctx, query.GroupID)
	if err != nil {
		return nil, err
	}

	if products == nil {
		return f.searchCandidates(ctx, own, query.Text)
	}

	items := listItems(products, own)
	if index := slices.IndexFunc(items, func(item match.MatchedOffer) bool { return formatItemKey(item) == query.Item }); index > 0 {
		items = slices.Concat(items[index:index+1], items[:index], items[index+1:])
	}

	return []Candidate{{Product: products[0], Items: items, IsComplete: true}}, nil
}

// findNamedOffer returns the zero value unless the query's Product or ShopURL names a product.
func (f *Finder) findNamedOffer(ctx context.Context, query Query) (match.MatchedOffer, error) {
	offer, err := f.GetOffer(ctx, query.Product)
	if !errors.Is(err, apperr.NotFound) {
		return offer, err
	}

	shopURL, parseErr := model.ParseShopURL(query.ShopURL)
	if parseErr != nil {
		return match.MatchedOffer{}, nil //nolint:nilerr // the input is then searched as text
	}

	products, err := f.listProductsAtURL(ctx, shopURL.Name, shopURL.URL)
	if err != nil || len(products) != 1 {
		return match.MatchedOffer{}, ignoreNotFound(err)
	}

	return match.SelectOffer(products[0], ""), nil
}

// listProductsAtURL compares only the last segment of the path, because a link may lead through a collection or a locale.
func (f *Finder) listProductsAtURL(ctx context.Context, shopName string, address *url.URL) ([]*model.Listing, error) {
	shop, err := f.Catalog.GetShop(ctx, shopName)
	if err != nil {
		return nil, err
	}

	path := strings.TrimRight(address.EscapedPath(), "/")

	numbers, err := f.Catalog.ListProductsByURLSuffix(ctx, shop.ID, path[max(strings.LastIndexByte(path, '/'), 0):])
	if err != nil || numbers.GetCardinality() != 1 {
		return nil, err
	}

	return f.Catalog.ListListings(ctx, numbers.ToArray(), catalogstore.WithoutDescription)
}

func (f *Finder) searchCandidates(ctx context.Context, own match.MatchedOffer, text string) ([]Candidate, error) {
	if text == "" {
		return nil, nil
	}

	result, err := f.Searcher.Search(ctx, search.Query{Text: text, Collapse: true, Limit: maxSearchHitCount})
	if errors.Is(err, search.ErrInvalidQuery) {
		return nil, nil
	}

	if err != nil {
		return nil, err
	}

	numbers := make([]uint32, len(result.Hits))
	for i, hit := range result.Hits {
		numbers[i] = hit.Listing.Number
	}

	products, err := f.Catalog.ListListings(ctx, numbers, catalogstore.WithoutDescription)

	var candidates []Candidate

	for i, product := range products {
		if product.ProductGroupID != "" {
			candidates = append(candidates, Candidate{Product: product, Items: listItems(products[i:i+1], own)})
		}
	}

	return candidates, err
}

func formatItemKey(offer match.MatchedOffer) string {
	if offer.Offer.MatchID != "" {
		return offer.Offer.MatchID
	}

	return model.ProductKey{Shop: offer.Listing.Shop.Name, Product: offer.Listing.ID, Variant: offer.Offer.ID}.String()
}

// listItems returns one offer of each item of products, except that of own. It prefers the offers of other shops,
// because a join requires two.
func listItems(products []*model.Listing, own match.MatchedOffer) []match.MatchedOffer {
	var items []match.MatchedOffer
	indexByKey := map[string]int{}
	ownKey := formatItemKey(own)

	for _, product := range products {
		for i := range product.ListedOffers() {
			offer := match.MatchedOffer{Listing: product, Offer: &product.Offers[i]}
			key := formatItemKey(offer)

			index, isListed := indexByKey[key]

			switch {
			case key == ownKey:
			case !isListed:
				indexByKey[key] = len(items)
				items = append(items, offer)
			case items[index].Listing.Shop.ID == own.Listing.Shop.ID:
				items[index] = offer
			}
		}
	}

	return items
}
