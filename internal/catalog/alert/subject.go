package alert

import (
	"cmp"
	"context"
	"errors"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/catalog/listing"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/model"
)

// Subject is the product or item of a watch.
type Subject struct {
	Title            string         // empty if the site may no longer name it
	Offer            *listing.Offer // the cheapest; nil if it is delisted
	IsLowestPrice    bool           // Offer is the item's cheapest buyable one in all shops
	IsVariantUnknown bool           // Title lacks the watched variant, which is no longer stored
}

// GetSubject returns the subject of watch, which must not be a search.
func (s *Service) GetSubject(ctx context.Context, site config.Site, watch config.Watch) (Subject, error) {
	siteView := s.NewWatchView(site, watch)

	subject, err := findListedSubject(ctx, siteView, watch)
	if err != nil && !errors.Is(err, apperr.NotFound) {
		return Subject{}, err
	}

	if subject.Offer != nil {
		return subject, siteView.LoadGroupNames(ctx, []*listing.Product{subject.Offer.Product})
	}

	if watch.ProductID == "" {
		return Subject{}, nil
	}

	name, err := siteView.GetProductName(ctx, model.ProductKey{Shop: watch.Shops[0], Product: watch.ProductID, Variant: watch.VariantID})
	if errors.Is(err, apperr.NotFound) {
		return Subject{}, nil
	}

	return Subject{Title: formatOfferTitle(name.Title, name.VariantName), IsVariantUnknown: watch.VariantID != "" && !name.HasVariant}, err
}

func findListedSubject(ctx context.Context, siteView *listing.SiteView, watch config.Watch) (Subject, error) {
	if watch.IsItem() {
		item, err := loadWatchedItem(ctx, siteView, watch)
		if err != nil || len(item.offers) == 0 {
			return Subject{}, err
		}

		// The oldest offer names the item, so that the title does not follow prices.
		oldest := item.offers[0]

		title := formatOfferTitle(oldest.Product.Title, oldest.Name)

		return Subject{Title: title, Offer: cmp.Or(item.lowest, oldest), IsLowestPrice: item.lowest != nil}, nil
	}

	product, offer, err := siteView.FindByKey(ctx, model.ProductKey{Shop: watch.Shops[0], Product: watch.ProductID, Variant: watch.VariantID})
	if err != nil {
		return Subject{}, err
	}

	if offer == nil {
		return Subject{Title: formatOfferTitle(product.Title, ""), Offer: product.BestOffer()}, nil
	}

	return Subject{Title: formatOfferTitle(product.Title, offer.Name), Offer: offer}, nil
}
