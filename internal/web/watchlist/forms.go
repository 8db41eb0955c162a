package watchlist

import (
	"cmp"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/catalog/basket"
	"github.com/shopwren/shopwren/internal/catalog/listing"
	"github.com/shopwren/shopwren/internal/model"
)

// Each form sets a state and increments nothing, so sending it twice changes nothing more.

// addItem adds the item of the offer in the field "item". The list takes the market in which the visitor saw that offer.
func (r *pageRequest) addItem() error {
	own := r.loadOwnList()

	offer, marketCode, err := r.findPostedOffer()
	if errors.Is(err, apperr.NotFound) {
		return r.renderRefusal(own, http.StatusNotFound, r.T("watchlist.error.not_listed"))
	}

	if err != nil {
		return err
	}

	items, err := r.siteView.ResolveCheapestItems(r.Context(), []listing.ItemRef{offer.ItemRef()}, marketCode)
	if err != nil {
		return err
	}

	item := items[0]
	isNew := own.findEntry(item.Ref) == nil
	isMarketChanged := len(own.entries) > 0 && own.marketCode != marketCode

	if err := own.addEntries(entry{ref: item.Ref, quantity: 1}); err != nil {
		return r.renderRefusal(own, http.StatusConflict, r.T("watchlist.error.full", "Limit", maxEntries))
	}

	own.setMarket(marketCode)

	added := own.findEntry(item.Ref)
	if isNew {
		added.recordAddition(item, r.getMarketCurrency(own), r.Now())
	}

	r.saveOwnList(own)

	parameters := url.Values{addedParameter: {added.formatID()}}
	if isMarketChanged {
		parameters.Set(marketChangedParameter, "true")
	}

	return r.Redirect(listPath + "?" + parameters.Encode())
}

// findPostedOffer returns the offer in the posted market, else in the visitor's. If that lacks it, marketCode is the
// one that the offer's page shows.
func (r *pageRequest) findPostedOffer() (offer *listing.Offer, marketCode string, err error) {
	key, err := model.ParseProductKey(r.PostFormValue("item"))
	if err != nil || key.Variant == "" {
		return nil, "", apperr.NotFound
	}

	preferredCode := r.normalizeMarketCode(cmp.Or(r.PostFormValue("market"), r.ResolveMarketCode()))

	marketCode, err = r.siteView.FindMarketCode(r.Context(), key, preferredCode)
	if err != nil {
		return nil, "", err
	}

	view, err := r.siteView.WithMarketCode(marketCode)
	if err != nil {
		return nil, "", err
	}

	_, offer, err = view.FindByKey(r.Context(), key)

	return offer, marketCode, err
}

// updateList saves the quantities, whichever button sent the form, and then applies that button.
func (r *pageRequest) updateList() error {
	own := r.loadOwnList()
	own.entries = slices.DeleteFunc(own.entries, func(current entry) bool { return current.formatID() == r.PostFormValue("remove") })

	if r.PostForm.Has("market") {
		own.setMarket(r.normalizeMarketCode(r.PostFormValue("market")))
	}

	if !r.applyQuantities(own) {
		return r.renderRefusal(own, http.StatusBadRequest, r.T("watchlist.error.quantity", "Limit", basket.MaxQuantity))
	}

	r.saveOwnList(own)

	if r.PostForm.Has("order") {
		return r.Redirect(orderPath)
	}

	return r.Redirect(listPath)
}

// applyQuantities applies the valid quantities, and reports whether all were. An entry that the form lacks is unchanged.
func (r *pageRequest) applyQuantities(own *list) bool {
	areAllValid := true

	for i := range own.entries {
		field := own.entries[i].formatID()
		if !r.PostForm.Has(field) {
			continue
		}

		quantity, err := strconv.Atoi(strings.TrimSpace(r.PostFormValue(field)))
		if err != nil || quantity < 0 || quantity > basket.MaxQuantity {
			areAllValid = false
			continue
		}

		own.entries[i].quantity = quantity
	}

	return areAllValid
}

// copySharedList adds the items that the visitor's list lacks. Its other entries and its market stay as they are.
func (r *pageRequest) copySharedList() error {
	shared, err := r.parseList(r.FormValue(sharedListParameter))
	if err != nil {
		return r.renderBrokenLink()
	}

	own := r.loadOwnList()
	if len(own.entries) == 0 {
		own.setMarket(shared.marketCode)
	}

	shared.setMarket(own.marketCode)

	items, err := shared.resolveItems(r.Context(), r.siteView.ResolveCheapestItems)
	if err != nil {
		return err
	}

	for i := range shared.entries {
		shared.entries[i].recordAddition(items[i], r.getMarketCurrency(own), r.Now())
	}

	if err := own.addEntries(shared.entries...); err != nil {
		return r.renderRefusal(own, http.StatusConflict, r.T("watchlist.error.full", "Limit", maxEntries))
	}

	r.saveOwnList(own)

	return r.Redirect(listPath)
}
