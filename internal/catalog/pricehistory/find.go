package pricehistory

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/shopwren/shopwren/internal/catalog/search"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
)

// ErrNoMatch is returned when no offer matches, or when the owner of the matching offer's shop has opted out.
var ErrNoMatch = errors.New("no product matches")

// Selection is one or more offers of one product. Listed offers precede unlisted ones.
type Selection struct {
	Listing *model.Listing
	Offers  []model.Offer
}

// FindByKey selects the variant that key names, or all variants if it names none, in the first market that has any.
func (s *Service) FindByKey(ctx context.Context, key model.ProductKey) (Selection, error) {
	listing, err := s.catalog.GetListing(ctx, key.Shop, key.Product)
	if err != nil {
		return Selection{}, err
	}

	var selection Selection

	for _, view := range slices.Concat([]*model.Listing{listing}, listing.Markets) {
		selection = selectOffers(view, func(offer *model.Offer) bool { return key.Variant == "" || offer.ID == key.Variant })
		if len(selection.Offers) > 0 {
			break
		}
	}

	return requireVisible(selection)
}

// FindByQuery selects the best hit that contains all terms of text. The caller synchronizes the search index first.
func (s *Service) FindByQuery(ctx context.Context, text string) (Selection, error) {
	result, err := s.searcher.Search(ctx, search.Query{Text: text, Limit: 1})
	if err != nil {
		return Selection{}, err
	}

	if len(result.Hits) == 0 || result.Partial {
		return Selection{}, ErrNoMatch
	}

	hit := result.Hits[0]

	return requireVisible(Selection{Listing: hit.Listing, Offers: []model.Offer{*hit.Offer}})
}

// FindByURL selects the named shop's offers whose URL is rawURL. If there is none, it selects all offers of the product
// whose URL is rawURL without the query string, to which shops and browsers add arbitrary parameters.
func (s *Service) FindByURL(ctx context.Context, shopName, rawURL string) (Selection, error) {
	shop, err := s.catalog.GetShop(ctx, shopName)
	if err != nil {
		return Selection{}, err
	}

	productNumbers, err := s.catalog.ListProductNumbers(ctx, shop.ID)
	if err != nil {
		return Selection{}, err
	}

	pageURL, _, _ := strings.Cut(rawURL, "#")
	pageURL, _, _ = strings.Cut(pageURL, "?")
	pageURL = normalizePageURL(pageURL)

	var selection Selection
	err = s.catalog.ForEachListingBatch(ctx, productNumbers, catalogstore.WithoutDescription, func(batch []*model.Listing) error {
		for _, listing := range slices.Concat(slices.Collect(model.GroupByMarket(batch))...) {
			exactMatch := selectOffers(listing, func(offer *model.Offer) bool { return listing.OfferURL(offer) == rawURL })

			switch {
			case len(exactMatch.Offers) > 0:
				selection = exactMatch
			case selection.Listing == nil && listing.URL != "" && normalizePageURL(listing.URL) == pageURL:
				selection = selectOffers(listing, func(*model.Offer) bool { return true })
			}
		}

		return nil
	})
	if err != nil {
		return Selection{}, err
	}

	return requireVisible(selection)
}

// normalizePageURL removes the parts by which links to one page differ: the scheme, "www." and a trailing slash.
func normalizePageURL(pageURL string) string {
	for _, prefix := range []string{"https://", "http://", "www."} {
		pageURL = strings.TrimPrefix(pageURL, prefix)
	}

	return strings.TrimSuffix(pageURL, "/")
}

// SelectMarket returns the same variants in the market with the given country code, which may be dropped.
func (s *Service) SelectMarket(ctx context.Context, selection Selection, code string) (Selection, error) {
	country, err := config.ParseCountry(code)
	if err != nil {
		return Selection{}, err
	}

	// A listing from the search index has only one market.
	listing, err := s.catalog.GetListing(ctx, selection.Listing.Shop.Name, selection.Listing.ID)
	if err != nil {
		return Selection{}, err
	}

	market := listing.Shop.FindMarket(country)
	if market == nil {
		return Selection{}, fmt.Errorf("shop %s has no market %s", listing.Shop.Name, country)
	}

	selection = selectOffers(listing.InMarket(market), func(offer *model.Offer) bool {
		return slices.ContainsFunc(selection.Offers, func(selected model.Offer) bool { return selected.Number == offer.Number })
	})
	if len(selection.Offers) == 0 {
		return Selection{}, fmt.Errorf("%q was never offered in market %s", listing.Title, country)
	}

	return selection, nil
}

func selectOffers(listing *model.Listing, matches func(*model.Offer) bool) Selection {
	var listed, unlisted []model.Offer
	for _, offer := range listing.Offers {
		if offer.IsAbsent || !matches(&offer) {
			continue
		}

		if offer.Listed {
			listed = append(listed, offer)
		} else {
			unlisted = append(unlisted, offer)
		}
	}

	return Selection{Listing: listing, Offers: slices.Concat(listed, unlisted)}
}

func requireVisible(selection Selection) (Selection, error) {
	if len(selection.Offers) == 0 || selection.Listing.Shop.IsExcluded() {
		return Selection{}, ErrNoMatch
	}

	return selection, nil
}
