package locale

import (
	"math"

	"golang.org/x/text/number"

	"github.com/shopwren/shopwren/internal/model"
)

// UnitSystem selects the units in which quantities and unit prices are displayed. Stored values are always metric.
type UnitSystem int

// The unit systems.
const (
	MetricUnits UnitSystem = iota
	USUnits
	// USUnitsForUSD is USUnits for an offer in US dollars, and MetricUnits otherwise. See [Locale.ForCurrency].
	USUnitsForUSD
)

// The exact definitions, from NIST Handbook 44, appendix C.
const (
	ouncesPerPound           = 16
	GramsPerOunce            = 453.59237 / ouncesPerPound
	MillilitersPerFluidOunce = 29.5735295625
)

// WithUnits returns a copy of l that displays the given units.
func (l *Locale) WithUnits(units UnitSystem) *Locale {
	variant := *l
	variant.units = units

	return &variant
}

// ForCurrency returns the locale that displays the quantity of an offer in currencyCode.
func (l *Locale) ForCurrency(currencyCode model.Currency) *Locale {
	if l.units == USUnitsForUSD && currencyCode == "USD" {
		return l.WithUnits(USUnits)
	}

	return l
}

// UsesUSUnits reports whether l displays pounds, ounces and fluid ounces.
func (l *Locale) UsesUSUnits() bool { return l.units == USUnits }

// FormatQuantity formats a net quantity in the most readable unit, such as "2.5 kg" or "12 oz".
func (l *Locale) FormatQuantity(quantity model.Quantity) string {
	const minOunces = 0.01

	switch {
	case quantity.Unit == model.UnitCount:
		return l.translateCommon("items", "Count", int(quantity.Amount))
	case l.UsesUSUnits() && convertToOunces(quantity) >= minOunces:
		return l.formatOunces(convertToOunces(quantity), quantity.Unit)
	case quantity.Amount >= 1000:
		return l.FormatNumber(quantity.Amount/1000) + "\u00a0" + quantity.Unit.PriceUnit()
	case quantity.Amount >= 100:
		return l.FormatNumber(math.Round(quantity.Amount)) + "\u00a0" + string(quantity.Unit)
	default:
		return l.FormatNumber(quantity.Amount) + "\u00a0" + string(quantity.Unit)
	}
}

// convertToOunces converts a weight to ounces, or a volume to fluid ounces. An American label rounds its metric
// amount, as in "12 oz (340 g)" and "5 lb (2.27 kg)", so an amount that close to a round one is restored to it.
func convertToOunces(quantity model.Quantity) float64 {
	const (
		absoluteTolerance = 0.5 // in grams or milliliters
		relativeTolerance = 0.0015
	)

	baseUnitsPerOunce := GramsPerOunce
	if quantity.Unit == model.UnitMilliliter {
		baseUnitsPerOunce = MillilitersPerFluidOunce
	}

	ounces := quantity.Amount / baseUnitsPerOunce
	step := 1.0

	if ounces > 2*ouncesPerPound {
		step = ouncesPerPound / 2
	}

	rounded := math.Round(ounces/step) * step
	deviation := math.Abs(rounded-ounces) * baseUnitsPerOunce

	if rounded > 0 && deviation <= max(absoluteTolerance, relativeTolerance*quantity.Amount) {
		return rounded
	}

	return ounces
}

func (l *Locale) formatOunces(ounces float64, unit model.Unit) string {
	// Labels say "18 oz", not "1.13 lb".
	isWholeOunces := ounces == math.Trunc(ounces) && math.Mod(ounces, ouncesPerPound/2) != 0
	if unit == model.UnitGram && ounces >= ouncesPerPound && !isWholeOunces {
		return l.FormatNumber(ounces/ouncesPerPound) + "\u00a0lb"
	}

	decimals := 1

	switch {
	case ounces < 0.1:
		decimals = 3
	case ounces < 2:
		decimals = 2
	}

	amount := l.printer.Sprint(number.Decimal(ounces, number.MaxFractionDigits(decimals)))
	if unit == model.UnitMilliliter {
		return amount + "\u00a0fl\u00a0oz"
	}

	return amount + "\u00a0oz"
}

// FormatPriceUnit returns the unit that a unit price refers to, such as "kg", "lb" or "item".
func (l *Locale) FormatPriceUnit(unit model.Unit) string {
	switch {
	case unit == model.UnitCount:
		return l.translateCommon("item")
	case !l.UsesUSUnits():
		return unit.PriceUnit()
	case unit == model.UnitGram:
		return "lb"
	default:
		return "fl\u00a0oz"
	}
}

// FormatUnitPrice formats the unit price of quantity at price, such as "€24.90/kg" or "$12.40/lb".
// It returns "" if quantity is nil or price is not positive.
func (l *Locale) FormatUnitPrice(price model.Amount, currencyCode model.Currency, quantity *model.Quantity) string {
	amount, suffix := l.FormatUnitPriceParts(price, currencyCode, quantity)
	return amount + suffix
}

// FormatUnitPriceParts is like FormatUnitPrice, but returns the amount and the suffix, such as "/lb", separately.
func (l *Locale) FormatUnitPriceParts(price model.Amount, currencyCode model.Currency, quantity *model.Quantity) (amount, suffix string) {
	offerLocale := l.ForCurrency(currencyCode)

	unitPrice := offerLocale.computeUnitPrice(price, currencyCode, quantity)
	if !unitPrice.IsKnown() {
		return "", ""
	}

	return l.FormatMoney(unitPrice, currencyCode), "/" + offerLocale.FormatPriceUnit(quantity.Unit)
}

// computeUnitPrice starts from the pack's price, because converting the price per kilogram would round twice.
func (l *Locale) computeUnitPrice(price model.Amount, currencyCode model.Currency, quantity *model.Quantity) model.Amount {
	// The factor keeps the precision of a fraction of an ounce, since ScaleByRatio rounds its operands to four decimals.
	const precisionFactor = 10_000

	if quantity == nil || quantity.Unit == model.UnitCount || !l.UsesUSUnits() {
		return quantity.UnitPrice(price, currencyCode)
	}

	ouncesPerPriceUnit := 1.0
	if quantity.Unit == model.UnitGram {
		ouncesPerPriceUnit = ouncesPerPound
	}

	return price.ScaleByRatio(ouncesPerPriceUnit*precisionFactor, convertToOunces(*quantity)*precisionFactor, currencyCode)
}
