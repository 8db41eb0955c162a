package ucp

import (
	"slices"
	"strings"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/catalog/listing"
	"github.com/shopwren/shopwren/internal/model"
)

// maxSelectedOptions bounds "selected" and "preferences". No platform has as many options.
const maxSelectedOptions = 20

type (
	selectedOption struct {
		Name  string `json:"name"`
		Label string `json:"label"`
	}
	productOption struct {
		Name   string        `json:"name"`
		Values []optionValue `json:"values"`
	}
	// optionValue describes the variants that have this value and the selected values of the other options.
	optionValue struct {
		Label     string `json:"label"`
		Exists    bool   `json:"exists"`
		Available bool   `json:"available"`
	}
)

func (s selectedOption) isEqual(other selectedOption) bool {
	return strings.EqualFold(s.Name, other.Name) && strings.EqualFold(s.Label, other.Label)
}

func listOptions(offer *listing.Offer) []selectedOption {
	var options []selectedOption
	for _, value := range offer.ListOptionValues() {
		options = append(options, selectedOption{Name: value.Name, Label: value.Value})
	}

	return options
}

func validateSelection(request *productRequest) error {
	if len(request.Selected) > maxSelectedOptions || len(request.Preferences) > maxSelectedOptions {
		return apperr.Invalid.Errorf("selected and preferences may have at most %d entries each", maxSelectedOptions)
	}

	for i, option := range request.Selected {
		isRepeated := slices.ContainsFunc(request.Selected[:i], func(earlier selectedOption) bool {
			return strings.EqualFold(earlier.Name, option.Name)
		})
		if isRepeated {
			return apperr.Invalid.Errorf("selected: option %q occurs more than once", option.Name)
		}
	}

	return nil
}

// narrowOffers returns the offers that match the request's selection, and the selection that remains after relaxation.
// Options are applied in order of preference, and one that would leave no offer is dropped.
func narrowOffers(offers []*listing.Offer, request *productRequest) ([]*listing.Offer, []selectedOption) {
	rankOption := func(option selectedOption) int {
		rank := slices.IndexFunc(request.Preferences, func(name string) bool { return strings.EqualFold(name, option.Name) })
		if rank < 0 {
			return len(request.Preferences)
		}

		return rank
	}

	requested := slices.SortedStableFunc(slices.Values(request.Selected), func(a, b selectedOption) int {
		return rankOption(a) - rankOption(b)
	})

	var applied []selectedOption
	for _, option := range requested {
		matching := slices.DeleteFunc(slices.Clone(offers), func(offer *listing.Offer) bool {
			return !slices.ContainsFunc(listOptions(offer), option.isEqual)
		})
		if len(matching) > 0 {
			offers = matching
			applied = append(applied, option)
		}
	}

	// The response has the shop's spelling and order.
	effective := slices.DeleteFunc(listOptions(offers[0]), func(option selectedOption) bool {
		return !slices.ContainsFunc(applied, option.isEqual)
	})

	return offers, effective
}

// buildProductOptions returns the values of each option, with their availability relative to selected.
func buildProductOptions(offers []*listing.Offer, selected []selectedOption) []productOption {
	var options []productOption
	valueIndexes := map[selectedOption]int{}

	for _, offer := range offers {
		offerOptions := listOptions(offer)

		for _, option := range offerOptions {
			optionIndex := slices.IndexFunc(options, func(known productOption) bool { return known.Name == option.Name })
			if optionIndex < 0 {
				optionIndex = len(options)
				options = append(options, productOption{Name: option.Name})
			}

			values := &options[optionIndex].Values
			if _, isKnown := valueIndexes[option]; !isKnown {
				valueIndexes[option] = len(*values)
				*values = append(*values, optionValue{Label: option.Label})
			}

			hasConflict := slices.ContainsFunc(selected, func(other selectedOption) bool {
				return other.Name != option.Name && !slices.Contains(offerOptions, other)
			})
			if !hasConflict {
				value := &(*values)[valueIndexes[option]]
				value.Exists = true
				value.Available = value.Available || offer.Price.IsPositive() && offer.Stock != model.OutOfStock
			}
		}
	}

	return options
}
