package index

import (
	"github.com/shopwren/shopwren/internal/catalog/search/index/segment"
	"github.com/shopwren/shopwren/internal/model"
)

// documentFormatVersion must be incremented when the stored fields or the output of PopulateDocument change, so that
// old files are rebuilt.
const documentFormatVersion = 8

// The stored fields of a document are the part of a listing that a hit can show. Reading them is several times faster
// than reading the database rows. They omit the description, tags, images, delisted offers, item facts and the
// texts of the product page. The same functions encode and decode them, so the two directions cannot diverge.

// encodeStoredFields reuses the memory of buffers.
func encodeStoredFields(buffers segment.StoredFields, listing *model.Listing) segment.StoredFields {
	stored := *listing
	stored.Offers = listing.ListedOffers()

	return encodeFields(buffers, func(c *codec) { c.codeListing(&stored) })
}

// decodeStoredFields decodes the output of encodeStoredFields. It does not set the listing's Number and Shop.
func decodeStoredFields(fields segment.StoredFields, listing *model.Listing) {
	newDecoder(fields).codeListing(listing)
}

func (c *codec) codeListing(listing *model.Listing) {
	c.codeIdentifier(&listing.ID, "")
	c.codeIdentifier(&listing.ProductGroupID, "")
	c.codeStrings(&listing.Title, &listing.Brand, &listing.Page.Thumbnail)
	c.codeURL(&listing.URL, listing.Title)
	c.codeRepeatedString(&listing.CanonicalBrand, listing.Brand)
	c.codeRepeatedString(&listing.Facts.Brand, listing.Brand)
	c.codeTime(&listing.AddedAt, unixEpoch)
	codeSlice(c, &listing.Categories, (*codec).codeString)
	codeSlice(c, &listing.Options, (*codec).codeString)
	codeSlice(c, &listing.Attributes, (*codec).codeAttribute)
	c.codeOffers(&listing.Offers, nil, &model.Offer{ID: listing.ID, Since: listing.AddedAt})
	codeOptional(c, &listing.Rating, (*codec).codeRating)
	codeOptional(c, &listing.Page.Rating, (*codec).codeRating)
	c.codeFacts(&listing.Facts)
}

func (c *codec) codeFacts(facts *model.Facts) {
	c.codeStrings(&facts.Snippet, (*string)(&facts.BrandSource), (*string)(&facts.NutritionSource))
	codeSlice(c, &facts.Categories, (*codec).codeString)
	c.codeSharedSource(&facts.CategoriesSource)
	codeSlice(c, &facts.ShadowedCategories, (*codec).codeString)
	codeSlice(c, &facts.ExcludedCollections, (*codec).codeString)
	c.codeBool(&facts.NotGoods)
	c.codeDerivedAttributes(&facts.SharedAttributes)
	codeOptional(c, &facts.Rating, (*codec).codeRating)
	codeOptional(c, &facts.Nutrition, (*codec).codeNutrition)
}

// codeOffers takes the references of each offer from the previous one, which is initial for the first. The fields that
// are the same in all markets refer to the offer at the same index of firstMarketOffers, if there is one.
func (c *codec) codeOffers(offers *[]model.Offer, firstMarketOffers []model.Offer, initial *model.Offer) {
	codeSliceLength(c, offers)

	var template linkTemplate

	previous := initial

	for i := range *offers {
		offer := &(*offers)[i]

		similar := previous
		if i < len(firstMarketOffers) {
			similar = &firstMarketOffers[i]
		}

		codeInteger(c, &offer.Number, i)
		c.codeVariant(offer, similar)
		c.codeLink(offer, &template)
		c.codePriceState(offer, previous)
		c.codeOfferFacts(&offer.Facts)

		previous = offer
	}
}

func (c *codec) codeVariant(offer, reference *model.Offer) {
	c.codeIdentifier(&offer.ID, reference.ID)
	c.codeIdentifier(&offer.SKU, reference.SKU)
	c.codeIdentifier(&offer.GTIN, reference.GTIN)
	c.codeIdentifier(&offer.Facts.GTIN, reference.Facts.GTIN)
	c.codeIdentifier(&offer.MatchID, reference.MatchID)
	c.codeVariantName(&offer.Name, reference.Name)
}

func (c *codec) codePriceState(offer, reference *model.Offer) {
	c.codeRepeatedString((*string)(&offer.Currency), string(reference.Currency))
	c.codeAmount(&offer.Price, reference.Price)
	c.codeAmount(&offer.CompareAtPrice, reference.CompareAtPrice)
	c.codeAmount(&offer.ShippingCost, reference.ShippingCost)
	codeInteger(c, &offer.Stock, reference.Stock)
	c.codeBool(&offer.Backorder)
	c.codeBool(&offer.Listed)
	c.codeBool(&offer.Relisted)
	c.codeTime(&offer.Since, reference.Since)

	if c.codeFlag(offer.SeenAt.Equal(offer.Since)) {
		offer.SeenAt = offer.Since
	} else {
		c.codeTime(&offer.SeenAt, reference.SeenAt)
	}
}

func (c *codec) codeOfferFacts(facts *model.OfferFacts) {
	// The GTIN is coded with the variant.
	if !c.codeFlag(*facts != model.OfferFacts{GTIN: facts.GTIN}) {
		return
	}

	c.codeStrings((*string)(&facts.GTINSource), (*string)(&facts.Exclusion))
	codeOptional(c, &facts.Quantity, (*codec).codeQuantity)
	c.codeSharedSource(&facts.QuantitySource)
	c.codeServings(facts)
	codeOptional(c, &facts.Reduction, (*codec).codeReduction)
	codeOptional(c, &facts.Terms, (*codec).codeTerms)
	c.codeDerivedAttributes(&facts.Attributes)
	c.codeNutrients(facts)
}

// codeSharedSource takes one bit, and drops every source but another shop.
func (c *codec) codeSharedSource(source *model.FactSource) {
	if c.codeFlag(source.IsShared()) && !c.isEncoding {
		*source = model.SourceItem
	}
}

// codeNutrients takes one bit if the offer has no nutrition facts of its own.
func (c *codec) codeNutrients(facts *model.OfferFacts) {
	if c.codeFlag(facts.Nutrition != nil || facts.ProteinTotalG != 0 || facts.CreatineTotalG != 0) {
		codeOptional(c, &facts.Nutrition, (*codec).codeNutrition)
		c.codeSharedSource(&facts.NutritionSource)
		c.codeFloat(&facts.ProteinTotalG)
		c.codeFloat(&facts.CreatineTotalG)
	}
}

// codeServings takes one bit if no servings are stated.
func (c *codec) codeServings(facts *model.OfferFacts) {
	c.codeString((*string)(&facts.ServingsSource))

	if facts.ServingsSource != "" {
		c.codeFloat(&facts.Servings)
	}
}

// codeDerivedAttributes takes one bit if all attributes are unknown, as they are for most goods.
func (c *codec) codeDerivedAttributes(attributes *model.DerivedAttributes) {
	if c.codeFlag(*attributes != model.DerivedAttributes{}) {
		c.codeStrings(&attributes.Flavor, &attributes.Origin, &attributes.Roast, &attributes.Process, &attributes.Grind)
		c.codeBool(&attributes.IsIsolate)
	}
}

func (c *codec) codeAttribute(attribute *model.Attribute) {
	c.codeStrings(&attribute.Name, &attribute.Value)
}

func (c *codec) codeRating(rating *model.Rating) {
	c.codeFloat(&rating.Value)
	codeOptional(c, &rating.Count, func(c *codec, count *int) { codeInteger(c, count, 0) })
}

func (c *codec) codeNutrition(nutrition *model.Nutrition) {
	codeOptional(c, &nutrition.ServingG, (*codec).codeFloat)
	codeOptional(c, &nutrition.ProteinG, (*codec).codeFloat)
	codeOptional(c, &nutrition.FatG, (*codec).codeFloat)
	codeOptional(c, &nutrition.CarbohydrateG, (*codec).codeFloat)
	codeOptional(c, &nutrition.EnergyKcal, (*codec).codeFloat)
}

func (c *codec) codeQuantity(quantity *model.Quantity) {
	c.codeFloat(&quantity.Amount)
	c.codeString((*string)(&quantity.Unit))
}

func (c *codec) codeReduction(reduction *model.PriceReduction) {
	c.codeAmounts(&reduction.Price, &reduction.PriorLow)
	c.codeTime(&reduction.StartedAt, unixEpoch)
	c.codeTime(&reduction.ExpiresAt, reduction.StartedAt)
}

func (c *codec) codeTerms(terms *model.PurchaseTerms) {
	c.codeAmounts(&terms.Price, &terms.SubscriptionPrice, &terms.ShippingCost, &terms.FreeShippingThreshold)
	c.codeString((*string)(&terms.Currency))
	c.codeBool(&terms.IsSubscriptionOnly)
	codeInteger(c, &terms.MinQuantity, 0)
}
