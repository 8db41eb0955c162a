// Package listing decides what the public may see of shops and products. Pages, the API, MCP and alerts show only
// what a [SiteView] returns.
//
// A view contains the listed products of its site's public shops. For an unclaimed shop it returns a snippet and
// never the description, and with brief listings only the name, price, stock, link, categories and snippet. Its
// links may be affiliate links, which never affect a search. For anything that a view does not
// contain, its methods return apperr.NotFound.
package listing

import (
	"context"
	"log/slog"
	"time"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/shopwren/shopwren/internal/catalog/search"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
	"github.com/shopwren/shopwren/internal/storage/ownershipstore"
)

// Catalog reads shops, products and price history.
type Catalog interface {
	GetShop(ctx context.Context, name string) (*model.Shop, error)
	ListShops(ctx context.Context) ([]*model.Shop, error)
	SelectWithheldProducts(ctx context.Context, products *roaring.Bitmap) (*roaring.Bitmap, error)
	ListCoupons(ctx context.Context, shopNames []string) ([]model.Coupon, error)
	GetLastSeen(ctx context.Context, shopIDs []int64) (map[int64]catalogstore.LastSeen, error)

	GetListing(ctx context.Context, shopName, productID string) (*model.Listing, error)
	ListMatchPrices(ctx context.Context, matchIDs []string) (map[string][]catalogstore.MemberPrice, error)
	FindOffersByVariant(ctx context.Context, shopName string, keys []model.ProductKey, limit int) ([][]catalogstore.OfferKey, error)
	ForEachListingBatch(ctx context.Context, numbers *roaring.Bitmap, depth catalogstore.LoadDepth, visit func([]*model.Listing) error) error

	GetProductGroup(ctx context.Context, id string) (*model.ProductGroup, error)
	GetGroupNames(ctx context.Context, ids []string) (map[string]model.GroupName, error)
	ListGroupMembers(ctx context.Context, ids []string) (map[string][]uint32, error)
	FindMembersWithGroupName(ctx context.Context, ids []string) (map[string][]catalogstore.GroupMember, error)
	ListGroupMemberNames(ctx context.Context, ids []string) (map[string][]catalogstore.GroupMember, error)
	GetLastGroupID(ctx context.Context, product uint32) (string, error)
	ResolveMatchIDs(ctx context.Context, matchIDs []string) (map[string]string, error)
	ListProductsOutsideGroup(ctx context.Context, id string, matchIDs []string) (*roaring.Bitmap, error)
	ListOffersByMatch(ctx context.Context, matchIDs []string) (map[string][]catalogstore.MatchedOffer, error)

	GetHistories(ctx context.Context, listings []*model.Listing) (map[uint32]catalogstore.History, error)
	GetOfferHistories(ctx context.Context, offers []catalogstore.MatchedOffer) ([]catalogstore.History, error)
	GetMarketObservations(ctx context.Context, marketIDs []int64) (map[int64]catalogstore.Observations, error)
	GetObservations(ctx context.Context, shopID int64, since time.Time) (catalogstore.Observations, error)

	GetThumbnail(ctx context.Context, hash string) ([]byte, error)
	ListShopsByThumbnail(ctx context.Context, hash string) ([]*model.Shop, error)
}

// Organizations reads what the owner of a claimed shop has entered.
type Organizations interface {
	GetOrganization(ctx context.Context, domain string) (ownershipstore.Organization, error)
}

// Searcher runs queries against the search index.
type Searcher interface {
	Search(ctx context.Context, query search.Query) (search.Result, error)
	Suggest(ctx context.Context, query search.Query) ([]string, error)
	FindMatchingProducts(ctx context.Context, query search.Query) (search.Matches, error)
}

// Clock returns the current time.
type Clock interface {
	Now() time.Time
}

// Dependencies are the collaborators of a [Service].
type Dependencies struct {
	Catalog       Catalog
	Organizations Organizations
	Searcher      Searcher
	Clock         Clock
	Logger        *slog.Logger // receives errors in the exchange rate file; may be nil
}

// Service creates views of the sites of one installation.
type Service struct {
	catalog       Catalog
	organizations Organizations
	searcher      Searcher
	clock         Clock
	settings      *config.Config
	exchangeRates *exchangeRateCache
}

// New returns a Service.
func New(dependencies Dependencies, settings *config.Config) *Service {
	return &Service{
		catalog:       dependencies.Catalog,
		organizations: dependencies.Organizations,
		searcher:      dependencies.Searcher,
		clock:         dependencies.Clock,
		settings:      settings,
		exchangeRates: &exchangeRateCache{path: settings.Web.ExchangeRatesFile, logger: dependencies.Logger},
	}
}
