package merchantfeed

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/shopwren/shopwren/internal/extract/price"
	"github.com/shopwren/shopwren/internal/model"
)

const (
	maxPriceBytes    = 50
	numberCharacters = "0123456789.,' \u00a0\u202f"
)

// installmentOptionCurrencies are those of the countries where Google defines price as the full price even beside an installment.
var installmentOptionCurrencies = []model.Currency{"ARS", "BRL", "CLP", "COP", "MXN", "PEN"}

// parseAmountField parses a price. The item's currency field applies if the price names no currency.
func (i *feedItem) parseAmountField(field itemField) (model.Amount, model.Currency) {
	return parseMoney(i.fields[field], model.ParseCurrency(i.fields[fieldCurrency]))
}

func (i *feedItem) computePriceState(now time.Time) (state model.PriceState, isBackorder bool) {
	regularPrice, currency := i.parseAmountField(fieldRegularPrice)
	salePrice, saleCurrency := parseMoney(i.fields[fieldSalePrice], currency)
	stock, isBackorder := i.computeStock()
	isSaleActive, isPeriodValid := isWithinPeriod(i.fields[fieldSaleDates], now)

	// Without a sale, some exports set the sale price to 0 or to the regular price.
	hasSale := salePrice.IsPositive() && regularPrice.IsGreaterThan(salePrice) && saleCurrency == currency

	switch {
	case hasSale && !isPeriodValid: // either price may apply
		return model.NewPriceState(model.Amount{}, model.Amount{}, currency, stock), isBackorder
	case i.isDownPayment(regularPrice, currency) && (!hasSale || i.isDownPayment(salePrice, currency)):
		return model.NewPriceState(model.Amount{}, model.Amount{}, currency, stock), isBackorder
	case hasSale && isSaleActive:
		return model.NewPriceState(salePrice, regularPrice, currency, stock), isBackorder
	}

	compareAtPrice, compareAtCurrency := parseMoney(i.fields[fieldCompareAtPrice], currency)
	if compareAtCurrency != currency {
		compareAtPrice = model.Amount{}
	}

	return model.NewPriceState(regularPrice, compareAtPrice, currency, stock), isBackorder
}

// isDownPayment reports whether amount may be only what is due at checkout. Google defines price that way beside a
// subscription_cost, and in most countries beside an installment.
func (i *feedItem) isDownPayment(amount model.Amount, currency model.Currency) bool {
	const roundingTolerance = 0.01

	hasNumber := func(field itemField) bool { return strings.ContainsAny(i.fields[field], "123456789") }

	if hasNumber(fieldSubscriptionCost) {
		return true
	}

	if !hasNumber(fieldInstallment) {
		return false
	}

	plan := parseGroupEntry(i.fields[fieldInstallment])
	monthCount, _ := strconv.Atoi(plan[subMonths]) // 0 if invalid
	monthlyAmount, _ := parseMoney(plan[subAmount], currency)
	downPayment, _ := parseMoney(plan[subDownPayment], currency)
	total := downPayment.Float() + float64(monthCount)*monthlyAmount.Float()

	switch {
	case monthCount <= 0 || !monthlyAmount.IsPositive():
		return true
	case downPayment.IsKnown() || slices.Contains(installmentOptionCurrencies, currency):
		// Interest can raise the total above the full price.
		return !amount.IsGreaterThan(downPayment) && downPayment.IsKnown() || amount.Float() < total/2
	default:
		return math.Abs(amount.Float()-total) > roundingTolerance*total
	}
}

// parseMoney parses Google's format, such as "12.90 EUR", and the localized formats that Google also accepts.
// defaultCurrency applies if text names no currency.
func parseMoney(text string, defaultCurrency model.Currency) (model.Amount, model.Currency) {
	if text == "" || len(text) > maxPriceBytes || strings.Contains(text, "-") {
		return model.Amount{}, defaultCurrency
	}

	isNotDigit := func(char rune) bool { return char < '0' || char > '9' }
	symbol := strings.Trim(text, numberCharacters)
	number := strings.TrimFunc(text, func(char rune) bool { return isNotDigit(char) && char != '.' })

	currency := cmp.Or(model.ParseCurrency(symbol), defaultCurrency)
	if symbol != "" && model.ParseCurrency(symbol) == "" {
		// Beside other text, as in "#DIV/0!", only a number with a currency is an amount.
		mention := price.Parse(text, price.CurrencyHints{})
		if mention.Symbol == "" {
			return model.Amount{}, defaultCurrency
		}

		currency = resolveSymbol(mention.Symbol, defaultCurrency)
	}

	// In "1.299", the period can be a decimal point or a thousands separator.
	integerPart, fractionPart, _ := strings.Cut(number, ".")
	if len(integerPart) <= 3 && len(fractionPart) == 3 && currency.Decimals() != 3 {
		return model.Amount{}, currency
	}

	amount := price.ParseDecimal(number)
	if !amount.IsKnown() {
		amount = price.Parse(text, price.CurrencyHints{}).Amount
	}

	return amount, currency
}

// resolveSymbol returns defaultCurrency if symbol can denote it. Only a code and the euro sign need no such hint.
func resolveSymbol(symbol price.Symbol, defaultCurrency model.Currency) model.Currency {
	switch {
	case symbol == "€":
		return "EUR"
	case defaultCurrency != "" && symbol.IsCompatibleWith(defaultCurrency):
		return defaultCurrency
	default:
		return model.ParseCurrency(string(symbol))
	}
}

// isWithinPeriod reports whether now is in an ISO 8601 interval "start/end". An empty period contains all times.
func isWithinPeriod(period string, now time.Time) (isWithin, isValid bool) {
	if strings.Trim(period, "/ ") == "" {
		return true, true
	}

	start, end, isValid := parsePeriod(period)

	return !now.Before(start) && !now.After(end), isValid
}

// findNextTransition returns the time from which isWithinPeriod may have another result than at now, or zero.
func findNextTransition(period string, now time.Time) time.Time {
	if period == "" {
		return time.Time{}
	}

	start, end, _ := parsePeriod(period)

	switch {
	case now.Before(start):
		return start
	case !now.After(end):
		return end
	default:
		return time.Time{}
	}
}

func parsePeriod(period string) (start, end time.Time, isValid bool) {
	const endOfDay = 24*time.Hour - time.Second

	startText, endText, _ := strings.Cut(period, "/")
	start, hasStart := parseTimestamp(startText, 0)
	end, hasEnd := parseTimestamp(endText, endOfDay)

	return start, end, hasStart && hasEnd
}

// parseTimestamp parses an ISO 8601 timestamp. The zone defaults to UTC, and the time to defaultTimeOfDay.
func parseTimestamp(text string, defaultTimeOfDay time.Duration) (time.Time, bool) {
	text = strings.TrimSpace(text)

	date, err := time.Parse(time.DateOnly, text)
	if err == nil {
		return date.Add(defaultTimeOfDay), true
	}

	text = strings.Replace(text, " ", "T", 1)

	for _, timeLayout := range [...]string{"15:04", "15:04:05"} {
		for _, zoneLayout := range [...]string{"Z0700", "Z07:00", "Z07", ""} {
			timestamp, err := time.Parse("2006-01-02T"+timeLayout+zoneLayout, text)
			if err == nil {
				return timestamp, true
			}
		}
	}

	return time.Time{}, false
}
