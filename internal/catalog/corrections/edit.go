package corrections

import (
	"context"
	"errors"
	"maps"
	"strings"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/audit"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
	"github.com/shopwren/shopwren/internal/storage/db"
)

// Edit sets or deletes the correction of one field.
type Edit struct {
	Key   model.ProductKey // Variant selects the item; otherwise it is ignored unless Field is per variant
	Field model.CorrectionField
	// Value is empty to restore the derived value. Without a variant, that also deletes the corrections of all variants.
	Value string
	// WholeItem extends the edit to the offers of the same item in all shops.
	WholeItem bool
}

// productEdit is an edit of one product.
type productEdit struct {
	model.Correction
	listing *model.Listing
}

func (e productEdit) getKey() catalogstore.CorrectionKey {
	return catalogstore.CorrectionKey{Product: e.listing.Number, Field: e.Field}
}

// Apply makes edits in order, as one logged change. If one is invalid, it makes none.
func (s *Service) Apply(ctx context.Context, edits []Edit) error {
	_, err := s.applyEdits(ctx, edits)
	return err
}

func (s *Service) applyEdits(ctx context.Context, edits []Edit) (hasChanged bool, err error) {
	productEdits, err := s.resolveEdits(ctx, edits)
	if err != nil || len(productEdits) == 0 {
		return false, err
	}

	err = s.log.Record(ctx, describeChange(productEdits), func(ctx context.Context) error {
		stored, err := s.catalog.GetCorrectionValues(ctx, collectProducts(productEdits))
		if err != nil {
			return err
		}

		changed := computeChangedValues(stored, productEdits)
		hasChanged = len(changed) > 0

		return s.catalog.ReplaceCorrections(ctx, changed)
	})
	if err != nil {
		return false, err
	}

	return hasChanged, s.updateDerivedData(ctx)
}

// ListOverwritable returns the stored values by variant ID that an edit of field can overwrite, for each offer of the
// item of key.
func (s *Service) ListOverwritable(ctx context.Context, key model.ProductKey, field model.CorrectionField) ([]map[string]string, error) {
	productEdits, err := s.resolveEdit(ctx, Edit{Key: key, Field: field, WholeItem: true})
	if err != nil {
		return nil, err
	}

	stored, err := s.catalog.GetCorrectionValues(ctx, collectProducts(productEdits))

	var values []map[string]string
	for _, edit := range productEdits {
		if valuesByVariant := stored[edit.getKey()]; valuesByVariant != nil {
			values = append(values, valuesByVariant)
		}
	}

	return values, err
}

func (s *Service) resolveEdits(ctx context.Context, edits []Edit) ([]productEdit, error) {
	var productEdits []productEdit

	for _, edit := range edits {
		resolved, err := s.resolveEdit(ctx, edit)
		if err != nil {
			return nil, err
		}

		productEdits = append(productEdits, resolved...)
	}

	for _, edit := range productEdits {
		if edit.Value == "" {
			continue
		}

		if err := s.validator.ValidateCorrection(ctx, edit.listing, edit.Correction); err != nil {
			return nil, err
		}
	}

	return productEdits, nil
}

// resolveEdit returns the edit of the named product, followed by those of its item's other offers.
func (s *Service) resolveEdit(ctx context.Context, edit Edit) ([]productEdit, error) {
	listing, err := s.catalog.GetListing(ctx, edit.Key.Shop, edit.Key.Product)
	if errors.Is(err, db.ErrNotFound) {
		return nil, apperr.NotFound.Errorf("%w", err)
	}

	if err != nil {
		return nil, err
	}

	newEdit := func(listing *model.Listing, variantID string) productEdit {
		if !edit.Field.IsPerVariant() {
			variantID = ""
		}

		return productEdit{listing: listing, Field: edit.Field, VariantID: variantID, Value: model.SanitizeLine(edit.Value)}
	}

	productEdits := []productEdit{newEdit(listing, edit.Key.Variant)}
	if !edit.WholeItem {
		return productEdits, nil
	}

	peers, err := s.listItemPeers(ctx, listing, edit.Key)
	for _, peer := range peers {
		productEdits = append(productEdits, newEdit(peer.Listing, peer.Offer.ID))
	}

	return productEdits, err
}

// listItemPeers returns the other products' offers of the item of key.
func (s *Service) listItemPeers(ctx context.Context, listing *model.Listing, key model.ProductKey) ([]catalogstore.MatchedOffer, error) {
	if key.Variant == "" && len(listing.ListedOffers()) > 1 {
		return nil, apperr.Invalid.Errorf("%s has %d variants: specify one to select its item, such as %s",
			key, len(listing.ListedOffers()), listing.Offers[0].ID)
	}

	offer := listing.FindOffer(key.Variant)
	if offer == nil {
		return nil, apperr.NotFound.Errorf("product %s of %s has no variant %q", key.Product, key.Shop, key.Variant)
	}

	if offer.MatchID == "" {
		return nil, nil
	}

	members, err := s.catalog.ListMatchOffers(ctx, offer.MatchID)
	if err != nil && !errors.Is(err, db.ErrNotFound) {
		return nil, err
	}

	var peers []catalogstore.MatchedOffer
	for _, member := range members {
		if member.Key() != (catalogstore.OfferKey{Product: listing.Number, Offer: offer.Number}) {
			peers = append(peers, member)
		}
	}

	return peers, nil
}

func collectProducts(edits []productEdit) *roaring.Bitmap {
	products := roaring.New()
	for _, edit := range edits {
		products.Add(edit.listing.Number)
	}

	return products
}

// computeChangedValues returns the values that differ from stored after edits.
func computeChangedValues(stored catalogstore.CorrectionValues, edits []productEdit) catalogstore.CorrectionValues {
	changed := catalogstore.CorrectionValues{}

	for _, edit := range edits {
		key := edit.getKey()
		if changed[key] == nil {
			changed[key] = map[string]string{}
			maps.Copy(changed[key], stored[key])
		}

		edit.applyTo(changed[key])
	}

	maps.DeleteFunc(changed, func(key catalogstore.CorrectionKey, values map[string]string) bool {
		return maps.Equal(values, stored[key])
	})

	return changed
}

func (e productEdit) applyTo(valuesByVariant map[string]string) {
	if e.Value != "" {
		valuesByVariant[e.VariantID] = e.Value
		return
	}

	if e.VariantID == "" {
		clear(valuesByVariant)
		return
	}

	if _, hasOwnValue := valuesByVariant[e.VariantID]; !hasOwnValue && e.listing.FindOffer(e.VariantID) == nil {
		return
	}

	// The other variants keep a correction of the whole product.
	if sharedValue, ok := valuesByVariant[""]; ok {
		for i := range e.listing.Offers {
			if variantID := e.listing.Offers[i].ID; valuesByVariant[variantID] == "" {
				valuesByVariant[variantID] = sharedValue
			}
		}
	}

	delete(valuesByVariant, "")
	delete(valuesByVariant, e.VariantID)
}

// describeChange names the first product, and the field and value of the last edit.
func describeChange(edits []productEdit) audit.Change {
	first := edits[0]
	last := edits[len(edits)-1]
	change := audit.Change{Action: "correction.set", Shop: first.listing.Shop.Name, Subject: first.listing.Title}

	switch {
	case first.Field != last.Field && last.Value == "":
		change.Action = "correction.clear"
	case last.Field == model.HiddenField && (strings.EqualFold(last.Value, "yes") || strings.EqualFold(last.Value, "true")):
		change.Action = "product.hide"
	case last.Field == model.HiddenField:
		change.Action = "product.show"
	case last.Value == "":
		change.Action = "correction.clear"
		change.Detail = string(last.Field)
	default:
		change.Detail = string(last.Field) + " = " + last.Value
	}

	for _, edit := range edits {
		change.Targets = append(change.Targets, audit.Target{Kind: auditKind, ID: formatTargetID(edit.getKey())})
	}

	return change
}
