package watchlist

import (
	"hash/crc32"
	"slices"
	"time"

	"github.com/shopwren/shopwren/internal/catalog/listing"
	"github.com/shopwren/shopwren/internal/model"
)

// snapshot is the state of an item at one time. The zero value means that none was recorded.
type snapshot struct {
	status   listing.ItemStatus
	price    model.Amount // the lowest, if the item is available
	shopHash uint16       // of the shop with that price
}

func hashShopName(offer *listing.Offer) uint16 {
	return uint16(crc32.ChecksumIEEE([]byte(offer.Product.Shop.Name)))
}

// recordState sets e.latest, and returns the buyable offers of item with the best first.
// An empty marketCurrency means that the list has no market.
func (e *entry) recordState(item *listing.ResolvedItem, marketCurrency model.Currency) []*listing.Offer {
	if currency := e.selectCurrency(item, marketCurrency); currency != e.currency {
		e.discardPrices()
		e.currency = currency
	}

	offers, status := item.ListBuyableOffers(e.currency)
	e.latest = snapshot{status: status}

	if len(offers) > 0 {
		// A shop that only ties with the previous one does not replace it.
		tiedIndex := slices.IndexFunc(offers, func(offer *listing.Offer) bool {
			return offer.Price == offers[0].Price && hashShopName(offer) == e.baseline.shopHash
		})
		if tiedIndex > 0 {
			offers[0], offers[tiedIndex] = offers[tiedIndex], offers[0]
		}

		e.latest.price = offers[0].Price
		e.latest.shopHash = hashShopName(offers[0])
	}

	if e.baseline.status == "" {
		e.baseline = e.latest
	}

	return offers
}

// recordAddition starts the entry's record of prices with the current state of item.
func (e *entry) recordAddition(item *listing.ResolvedItem, marketCurrency model.Currency, now time.Time) {
	e.discardPrices()
	e.recordState(item, marketCurrency)
	e.addedAt = now
	e.addedPrice = e.latest.price
}

// selectCurrency prefers the market's currency, then the entry's while any shop uses it.
func (e *entry) selectCurrency(item *listing.ResolvedItem, marketCurrency model.Currency) model.Currency {
	hasEntryCurrency := func(offer *listing.Offer) bool { return offer.Currency == e.currency }

	switch {
	case marketCurrency != "":
		return marketCurrency
	case item.NamedOffer == nil || e.currency != "" && slices.ContainsFunc(item.Offers, hasEntryCurrency):
		return e.currency
	default:
		return item.NamedOffer.Currency
	}
}

// change is one difference between two snapshots.
type change struct {
	Name       string // the last part of a message ID
	Tone       string // a class of site.css, or empty
	Difference model.Amount
	OldPrice   model.Amount
}

func listChanges(before, after snapshot) []change {
	switch {
	case before.status == after.status && after.status == listing.ItemAvailable:
		return listPriceChanges(before, after)
	case before.status == after.status:
		return nil
	case after.status != listing.ItemAvailable:
		return []change{{Name: string(after.status), Tone: "warn"}}
	case before.status == listing.ItemOutOfStock:
		return []change{{Name: "back_in_stock", Tone: "good"}}
	default:
		return []change{{Name: "available_again", Tone: "good"}}
	}
}

func listPriceChanges(before, after snapshot) []change {
	var changes []change

	increase := after.price.Units() - before.price.Units()
	if increase < 0 {
		changes = append(changes, change{Name: "price_down", Tone: "good", Difference: model.AmountFromUnits(-increase), OldPrice: before.price})
	} else if increase > 0 {
		changes = append(changes, change{Name: "price_up", Tone: "bad", Difference: model.AmountFromUnits(increase), OldPrice: before.price})
	}

	if before.shopHash != after.shopHash {
		changes = append(changes, change{Name: "other_shop"})
	}

	return changes
}
