package export

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"time"

	"golang.org/x/text/width"

	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
)

// The indexes of the cells of a history row, in the order of the fields of HistoryRow.
const (
	shopColumn = iota
	productIDColumn
	variantIDColumn
	priceColumn
	compareAtPriceColumn
	currencyColumn
	stockColumn
	fromColumn
	untilColumn
	marketColumn // the only optional one
)

// importRow is one parsed row of a history file.
type importRow struct {
	lineNumber int
	shopName   string
	catalogstore.ImportedInterval
	hasMarket bool  // false if the file lacks the column, as those of the first release do
	err       error // set if the row is invalid
}

// parseRow parses cells as they were exported, or as a spreadsheet application saved them again.
func parseRow(lineNumber int, cells []string, separator decimalSeparator) importRow {
	shopURL, shopErr := model.ParseShopURL(cells[shopColumn])
	productIDErr := validateID("product_id", cells[productIDColumn])
	variantIDErr := validateID("variant_id", cells[variantIDColumn])
	price, priceErr := parseMoney("price", cells[priceColumn], separator)
	compareAtPrice, compareAtPriceErr := parseMoney("was", cells[compareAtPriceColumn], separator)
	currency, currencyErr := parseCurrency(cells[currencyColumn])
	stock, stockErr := parseStock(cells[stockColumn])
	from, fromErr := parseTime("from", cells[fromColumn])
	until, untilErr := parseTime("until", cells[untilColumn])

	market, marketErr := parseMarket(cells)

	firstErr := cmp.Or(shopErr, marketErr, productIDErr, variantIDErr, priceErr, compareAtPriceErr, currencyErr, stockErr, fromErr, untilErr)
	if firstErr != nil {
		return importRow{lineNumber: lineNumber, err: firstErr}
	}

	if until.Before(from) {
		err := fmt.Errorf("until %q is before from %q", cells[untilColumn], cells[fromColumn])
		return importRow{lineNumber: lineNumber, err: err}
	}

	return importRow{
		lineNumber: lineNumber,
		shopName:   shopURL.Name,
		hasMarket:  len(cells) > marketColumn,
		Market:     market,
		ProductID:  cells[productIDColumn],
		VariantID:  cells[variantIDColumn],
		PriceState: model.NewPriceState(price, compareAtPrice, currency, stock),
		From:       from,
		Until:      until,
	}
}

var scientificNotationPattern = regexp.MustCompile(`^\d[.,]\d+E\+\d+$`)

func validateID(columnName, id string) error {
	switch {
	case id == "":
		return fmt.Errorf("%s is empty", columnName)
	case strings.Contains(id, "E+") && scientificNotationPattern.MatchString(id):
		return fmt.Errorf("invalid %s %s: a spreadsheet has rounded it; open the export with that column as text", columnName, id)
	default:
		return nil
	}
}

func parseMarket(cells []string) (string, error) {
	if len(cells) <= marketColumn || cells[marketColumn] == "" {
		return "", nil
	}

	return config.ParseCountry(width.Fold.String(cells[marketColumn]))
}

func parseCurrency(cell string) (model.Currency, error) {
	currency := model.ParseCurrency(width.Fold.String(cell))
	if currency == "" && cell != "" {
		return "", fmt.Errorf("invalid currency %q: expected a code such as EUR", cell)
	}

	return currency, nil
}

func parseStock(cell string) (model.Stock, error) {
	if cell == "" {
		return model.StockUnknown, nil
	}

	for _, stock := range []model.Stock{model.InStock, model.OutOfStock, model.StockUnknown} {
		if strings.EqualFold(width.Fold.String(cell), stock.String()) {
			return stock, nil
		}
	}

	return 0, fmt.Errorf("invalid stock %q: expected in, out or unknown", cell)
}

var timeLayouts = buildTimeLayouts()

// buildTimeLayouts omits dates with slashes before the year: 1/2/2027 is in January or February, depending on the
// country.
func buildTimeLayouts() []string {
	// Each date layout ends with the separator that precedes the time of day.
	dateLayouts := []string{"2006-01-02T", "2006-01-02 ", "2006/1/2 ", "2.1.2006 ", "2 Jan 2006 ", "Jan 2, 2006 "}
	clockLayouts := []string{"15:04:05Z07:00", "15:04:05Z0700", "15:04:05Z07", "15:04:05 UTC", "15:04:05", "15:04"}

	var layouts []string
	for _, dateLayout := range dateLayouts {
		for _, clockLayout := range clockLayouts {
			layouts = append(layouts, dateLayout+clockLayout)
		}

		layouts = append(layouts, dateLayout[:len(dateLayout)-1])
	}

	return layouts
}

// parseTime interprets a time without a zone as UTC, the zone of the export.
func parseTime(columnName, cell string) (time.Time, error) {
	upperCell := strings.ToUpper(cell)
	for _, layout := range timeLayouts {
		parsed, err := time.Parse(layout, upperCell)
		if err == nil && parsed.Unix() > 0 {
			return parsed, nil
		}
	}

	return time.Time{}, fmt.Errorf("invalid or ambiguous %s %q: expected a time such as 2027-01-31T18:00:00Z", columnName, cell)
}
