package index

import (
	"slices"
	"strings"

	"github.com/shopwren/shopwren/internal/catalog/search/index/segment"
	"github.com/shopwren/shopwren/internal/model"
)

// AttributeKinds names the attributes that can be filtered by, in the order of [segment.OfferAttributes].
var AttributeKinds = [segment.MaxOfferAttributes]string{"flavor", "origin", "roast", "process"}

const attributeKindSeparator = ":"

// FormatAttributeName returns the name under which a value of AttributeKinds[kindIndex] is indexed.
func FormatAttributeName(kindIndex int, value string) string {
	return AttributeKinds[kindIndex] + attributeKindSeparator + model.SanitizeLine(value)
}

// SplitAttributeName is the inverse of [FormatAttributeName].
func SplitAttributeName(name string) (kindIndex int, value string) {
	kind, value, _ := strings.Cut(name, attributeKindSeparator)
	return slices.Index(AttributeKinds[:], kind), value
}

// ListOfferAttributes returns the indexed names of the attribute values of one offer of listing.
func ListOfferAttributes(listing *model.Listing, offer *model.Offer) segment.OfferAttributes {
	return ListAttributeNames(listing.Facts.ResolveAttributes(offer))
}

// ListAttributeNames returns the indexed names of the values of attributes.
func ListAttributeNames(attributes model.DerivedAttributes) segment.OfferAttributes {
	names := segment.OfferAttributes{attributes.Flavor, attributes.Origin, attributes.Roast, attributes.Process}
	for kindIndex, value := range names {
		if value != "" {
			names[kindIndex] = FormatAttributeName(kindIndex, value)
		}
	}

	return names
}

// BuildOfferDetails returns the details of one offer of listing.
func BuildOfferDetails(listing *model.Listing, offer *model.Offer) segment.OfferDetails {
	return segment.OfferDetails{Shipping: offer.StatedShippingTerms(), Divisors: offer.ComputePriceDivisors(listing.Facts.Nutrition)}
}

// addOfferDetails adds the details and attributes of the listed offers of view to market, a part of document.
func addOfferDetails(document *segment.Document, market *segment.MarketDocument, view *model.Listing) {
	offers := view.ListedOffers()

	for i := range offers {
		attributes := ListOfferAttributes(view, &offers[i])
		market.OfferAttributes = append(market.OfferAttributes, attributes)
		market.OfferDetails = append(market.OfferDetails, BuildOfferDetails(view, &offers[i]))

		for _, name := range attributes {
			if name != "" {
				document.FilterTerms = appendIfNotRecent(document.FilterTerms, formatFilterTerm(attributeFilterPrefix, name))
			}
		}
	}
}
