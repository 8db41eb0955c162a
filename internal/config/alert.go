package config

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/shopwren/shopwren/internal/model"
)

// The values of Watch.Kind.
const (
	AlertBelow  = "below"
	AlertDrop   = "drop"
	AlertStock  = "stock"
	AlertNew    = "new"
	AlertDigest = "digest"
)

// Watches also come from public forms, so their size is limited.
const (
	maxWatchFilterValues = 20 // shops, brands, categories and attribute values together
	maxWatchTextBytes    = 1000
)

// Watch is the condition of an alert. It applies to one product of one shop, to one item in any shop, or to the results of a search.
// The JSON field names are a stored format.
type Watch struct {
	Kind        string         `toml:"kind" json:"kind"`
	TargetPrice Amount         `toml:"below" json:"below,omitzero"`
	Currency    model.Currency `toml:"currency" json:"currency,omitempty"`

	Shops     []string `toml:"shops" json:"shops,omitempty"`
	ProductID string   `toml:"product" json:"product,omitempty"`
	VariantID string   `toml:"variant" json:"variant,omitempty"`

	// Either of these makes it the watch of an item. With AnyShop, that is the item of the product's variant.
	MatchID string `toml:"match" json:"match,omitempty"`
	AnyShop bool   `toml:"any_shop" json:"any_shop,omitempty"`

	Query      string   `toml:"query" json:"query,omitempty"`
	Brands     []string `toml:"brands" json:"brands,omitempty"`
	Categories []string `toml:"categories" json:"categories,omitempty"`
	Market     string   `toml:"market" json:"market,omitempty"`

	// These filters apply to the offer that triggers the alert, not to other offers of its product.
	MinPrice           Amount `toml:"min_price" json:"min_price,omitzero"`
	MaxPrice           Amount `toml:"max_price" json:"max_price,omitzero"`
	Size               string `toml:"size" json:"size,omitempty"`
	MinDiscountPercent int    `toml:"discount" json:"discount,omitempty"`

	Flavors   []string `toml:"flavors" json:"flavors,omitempty"`
	Origins   []string `toml:"origins" json:"origins,omitempty"`
	Roasts    []string `toml:"roasts" json:"roasts,omitempty"`
	Processes []string `toml:"processes" json:"processes,omitempty"`
}

// Alert is a Watch on one site, in one language. Only the operator's alerts have a Name and Channels.
type Alert struct {
	Name string `toml:"name" json:"name,omitempty"`
	Watch
	Collection string   `toml:"collection" json:"collection,omitempty"` // empty for all shops
	Language   string   `toml:"language" json:"language,omitempty"`
	Channels   []string `toml:"channels" json:"channels,omitempty"` // empty for all channels
}

// IsItem reports whether the watch applies to one item in any shop.
func (w *Watch) IsItem() bool {
	return w.MatchID != "" || w.AnyShop
}

// IsSearch reports whether the watch applies to the results of a search.
func (w *Watch) IsSearch() bool {
	return w.ProductID == "" && !w.IsItem()
}

// AllowedKinds returns the valid values of Kind, which depend on whether a search is watched.
func (w *Watch) AllowedKinds() []string {
	if !w.IsSearch() {
		return []string{AlertBelow, AlertDrop, AlertStock}
	}

	return []string{AlertNew, AlertDrop, AlertBelow, AlertStock, AlertDigest}
}

// Validate normalizes the watch in place, and returns an error that lists every invalid field.
func (w *Watch) Validate() error {
	if err := w.validateSize(); err != nil {
		return err
	}

	w.Kind = strings.ToLower(w.Kind)
	w.Query = model.SanitizeLine(w.Query)

	var errs errorList
	for i, shop := range w.Shops {
		shopURL, err := model.ParseShopURL(shop)
		errs.add(err)

		w.Shops[i] = shopURL.Name
	}

	if w.Market != "" {
		var market Market
		errs.add(market.UnmarshalText([]byte(w.Market)))
	}

	if !slices.Contains(w.AllowedKinds(), w.Kind) {
		errs.addf("kind: %q is not one of %s", w.Kind, strings.Join(w.AllowedKinds(), ", "))
	}

	errs.add(w.validatePrices())

	if w.Size != "" && model.ParseSizeRange(w.Size).Unit == "" {
		errs.addf("size: %q is not a range such as 250-500g", w.Size)
	}

	if w.MinDiscountPercent < 0 || w.MinDiscountPercent > 100 {
		errs.addf("discount: %d is not a percentage from 0 to 100", w.MinDiscountPercent)
	}

	errs.add(w.validateSubject())

	return errs.join()
}

func (w *Watch) validateSubject() error {
	var errs errorList
	if w.ProductID != "" && (len(w.Shops) != 1 || w.hasSearchFilters()) {
		errs.addf("product: requires exactly one shop and no search filters")
	}

	if w.VariantID != "" && w.ProductID == "" {
		errs.addf("variant: requires a product")
	}

	if w.AnyShop && w.ProductID == "" && w.MatchID == "" {
		errs.addf("any_shop: requires a product")
	}

	if w.MatchID != "" && w.ProductID == "" && (len(w.Shops) > 0 || w.hasSearchFilters()) {
		errs.addf("match: cannot be combined with shops or search filters")
	}

	return errs.join()
}

func (w *Watch) validateSize() error {
	filterValues := slices.Concat(w.Shops, w.Brands, w.Categories, w.listAttributeValues())

	textBytes := len(w.ProductID) + len(w.VariantID) + len(w.MatchID) + len(w.Query)
	for _, value := range filterValues {
		textBytes += len(value)
	}

	if len(filterValues) > maxWatchFilterValues || textBytes > maxWatchTextBytes {
		return fmt.Errorf("an alert may have at most %d shops, brands, categories and attribute values, and %d bytes of text", maxWatchFilterValues, maxWatchTextBytes)
	}

	return nil
}

func (w *Watch) validatePrices() error {
	rawCurrency := string(w.Currency)
	hasCurrency := rawCurrency != ""
	w.Currency = model.ParseCurrency(rawCurrency)

	var errs errorList
	if hasCurrency && w.Currency == "" {
		errs.addf("currency: %q is not a currency code such as EUR", rawCurrency)
	}

	if w.Kind == AlertBelow && (!w.TargetPrice.IsPositive() || !hasCurrency) {
		errs.addf("below: requires a price above zero and its currency")
	}

	if w.Kind != AlertBelow && w.TargetPrice.IsKnown() {
		errs.addf("below: only an alert of kind %q has a target price", AlertBelow)
	}

	if w.hasPriceRange() && !hasCurrency {
		errs.addf("currency: required with min_price or max_price")
	}

	if w.MinPrice.IsGreaterThan(w.MaxPrice.Amount) {
		errs.addf("min_price: must not be above max_price")
	}

	return errs.join()
}

func (w *Watch) hasPriceRange() bool {
	return w.MinPrice.IsKnown() || w.MaxPrice.IsKnown()
}

func (w *Watch) listAttributeValues() []string {
	return slices.Concat(w.Flavors, w.Origins, w.Roasts, w.Processes)
}

func (w *Watch) hasSearchFilters() bool {
	return w.Query != "" || len(w.Brands) > 0 || len(w.Categories) > 0 || len(w.listAttributeValues()) > 0 ||
		w.hasPriceRange() || w.Size != "" || w.MinDiscountPercent != 0
}

// Validate normalizes an operator's alert in place, and returns an error that lists every invalid field.
func (a *Alert) Validate() error {
	var errs errorList
	errs.add(a.Watch.Validate())

	if a.IsItem() && a.Currency == "" && a.Market == "" {
		errs.addf("currency: an item in any shop requires a currency or a market")
	}

	if a.Collection != "" {
		collection, err := NormalizeCollectionName(a.Collection)
		errs.add(err)

		a.Collection = collection
	}

	a.Language = strings.ToLower(cmp.Or(a.Language, "en"))
	errs.add(validateIdentifier(a.Name))

	if err := errs.join(); err != nil {
		return fmt.Errorf("alert %q: %w", a.Name, err)
	}

	return nil
}

func (c *Config) validateAlerts() error {
	var errs errorList
	seenNames := map[string]bool{}

	for i := range c.Alerts {
		alert := &c.Alerts[i]
		errs.add(alert.Validate())

		if err := c.ValidateLanguage(alert.Language); err != nil {
			errs.addf("alert %q: %w", alert.Name, err)
		}

		if seenNames[alert.Name] {
			errs.addf("duplicate alert name %q", alert.Name)
		}

		seenNames[alert.Name] = true
	}

	return errs.join()
}
