package match

import (
	"context"
	"errors"
	"strings"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
	"github.com/shopwren/shopwren/internal/storage/db"
)

// MatchedOffer is an offer together with its product.
type MatchedOffer = catalogstore.MatchedOffer

// ListOffers returns the offers of a match or of a product group, or an apperr.NotFound error if id is unknown.
// It follows the redirect of a merged ID.
func (m *Matcher) ListOffers(ctx context.Context, id string) ([]MatchedOffer, error) {
	listOffers := m.stores.Catalog.ListMatchOffers
	if strings.HasPrefix(id, catalogstore.GroupIDPrefix) {
		listOffers = m.listGroupOffers
	}

	offers, err := listOffers(ctx, id)
	if errors.Is(err, db.ErrNotFound) {
		return nil, apperr.NotFound.Errorf("%w", err)
	}

	return offers, err
}

// GetProductGroup returns a group with a title that names no size or flavor. It follows the redirect of a merged ID.
func (m *Matcher) GetProductGroup(ctx context.Context, id string) (*model.ProductGroup, error) {
	group, err := m.stores.Catalog.GetProductGroup(ctx, id)
	if err != nil {
		return nil, err
	}

	group.Title = FormatGroupTitle(group.Title, group.Brand)

	return group, nil
}

func (m *Matcher) listGroupOffers(ctx context.Context, groupID string) ([]MatchedOffer, error) {
	group, err := m.GetProductGroup(ctx, groupID)
	if err != nil {
		return nil, err
	}

	var offers []MatchedOffer
	for _, listing := range group.Listings {
		for i := range listing.ListedOffers() {
			offers = append(offers, MatchedOffer{Listing: listing, Offer: &listing.Offers[i]})
		}
	}

	return offers, nil
}
