package identity

import (
	"slices"

	"github.com/shopwren/shopwren/internal/model"
)

// variantRecord is a stored or observed variant.
type variantRecord struct {
	*model.Variant

	name     string // normalized
	isListed bool
}

var variantRules = []rule[variantRecord]{
	{listVariantSKUAndName, acceptAny[variantRecord]},
	{listVariantName, acceptAny[variantRecord]},
	{listVariantSKU, isSameWithSKU},
	{listVariantID, isSameWithVariantID},
}

// ReassignOfferIDs sets the ID of each stored offer to that of the corresponding observed variant, and retires an
// ID that now belongs to another variant. It modifies stored, and returns the new ID by each changed ID.
// Absent offers follow the others in stored, and their changes are not returned.
func ReassignOfferIDs(productID string, stored []model.Offer, observed []model.Variant) map[string]string {
	firstAbsent := slices.IndexFunc(stored, func(offer model.Offer) bool { return offer.IsAbsent })
	if firstAbsent < 0 {
		return reassignIDs(productID, stored, observed)
	}

	newIDs := reassignIDs(productID, stored[:firstAbsent], observed)

	// Another market may translate a variant's name, so an equal ID suffices. The rest are paired by SKU and name.
	storedIDs := make(map[string]bool, len(stored))
	for i := range stored {
		storedIDs[stored[i].ID] = true
	}

	observedIDs := make(map[string]bool, len(observed))
	for i := range observed {
		observedIDs[observed[i].ID] = true
	}

	absent := stored[firstAbsent:]
	unpairedCount := 0

	for i := range absent {
		if !observedIDs[absent[i].ID] {
			absent[i], absent[unpairedCount] = absent[unpairedCount], absent[i]
			unpairedCount++
		}
	}

	unpaired := slices.DeleteFunc(slices.Clone(observed), func(variant model.Variant) bool { return storedIDs[variant.ID] })
	reassignIDs(productID, absent[:unpairedCount], unpaired)

	return newIDs
}

func reassignIDs(productID string, stored []model.Offer, observed []model.Variant) map[string]string {
	if len(stored) == 0 || len(observed) == 0 || hasSameVariants(stored, observed) {
		return nil
	}

	storedRecords := make([]variantRecord, len(stored))
	for i := range stored {
		storedRecords[i] = variantRecord{Variant: &stored[i].Variant, name: normalizeName(stored[i].Name), isListed: stored[i].Listed}
	}

	observedRecords := make([]variantRecord, len(observed))
	observedIDs := make(map[string]bool, len(observed))

	for i := range observed {
		observedRecords[i] = variantRecord{Variant: &observed[i], name: normalizeName(observed[i].Name)}
		observedIDs[observed[i].ID] = true
	}

	pairs := pairRecords(storedRecords, observedRecords, variantRules, func(record *variantRecord) bool { return record.isListed })

	pairProductOffer(productID, stored, observed, pairs)

	pairedIDs := make([]string, len(stored))
	for observedIndex, storedIndex := range pairs {
		pairedIDs[storedIndex] = observed[observedIndex].ID
	}

	newIDs := map[string]string{}

	for i, id := range pairedIDs {
		offer := &stored[i]
		if id == "" && observedIDs[offer.ID] {
			id = FormatRetiredID(offer.ID, offer.Number)
		}

		if id != "" && id != offer.ID {
			newIDs[offer.ID] = id
			offer.ID = id
		}
	}

	return newIDs
}

// hasSameVariants reports whether stored begins with the observed variants, as it does after a change of price or stock.
func hasSameVariants(stored []model.Offer, observed []model.Variant) bool {
	prefix := stored[:min(len(stored), len(observed))]

	return slices.EqualFunc(prefix, observed, func(offer model.Offer, variant model.Variant) bool {
		return offer.ID == variant.ID && offer.Name == variant.Name && offer.SKU == variant.SKU
	})
}

func listVariantID(record *variantRecord) []string  { return []string{record.ID} }
func listVariantSKU(record *variantRecord) []string { return []string{record.SKU} }

func listVariantSKUAndName(record *variantRecord) []string {
	if record.SKU == "" {
		return nil
	}

	return []string{record.SKU + "\n" + record.name}
}

// listVariantName also returns a key for the empty name, which a product without options has.
func listVariantName(record *variantRecord) []string { return []string{"name " + record.name} }

func isSameWithSKU(stored, observed *variantRecord) bool {
	isSameID := stored.ID == observed.ID && hasIndependentSKU(stored.Variant)
	return isSameID || isRenamedVariant(stored, observed)
}

func isSameWithVariantID(stored, observed *variantRecord) bool {
	hasSKUConflict := hasIndependentSKU(stored.Variant) && hasIndependentSKU(observed.Variant) && stored.SKU != observed.SKU
	if hasSKUConflict {
		return stored.name != "" && stored.name == observed.name
	}

	// When a product gains options, any of them may take over the ID of its only variant.
	if (stored.name == "") != (observed.name == "") {
		return stored.Price == observed.Price
	}

	return isRenamedVariant(stored, observed)
}

// isRenamedVariant reports whether a similar name or an unchanged price confirms a shared ID or SKU.
func isRenamedVariant(stored, observed *variantRecord) bool {
	return isSimilarName(stored.name, observed.name) || stored.Price == observed.Price
}
