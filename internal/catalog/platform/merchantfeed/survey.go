package merchantfeed

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/shopwren/shopwren/internal/catalog/platform"
	"github.com/shopwren/shopwren/internal/catalog/platform/jsonlist"
	"github.com/shopwren/shopwren/internal/model"
)

// feedSurvey is what the first pass finds out about a feed, besides the size of each product.
type feedSurvey struct {
	itemCount int
	currency  model.Currency // of the first price that has one

	unreadablePrices  issueCounter
	missingCurrencies issueCounter
	unreadableGTINs   issueCounter
	unreadableStocks  issueCounter
	foreignLinks      issueCounter
	foreignShopNames  map[string]bool // at most two
	damagedTextCount  int             // items with bytes that are not UTF-8
	nonASCIITextCount int             // other items
}

// issueCounter counts the items with one kind of problem, and describes the first.
type issueCounter struct {
	count int
	first string
}

func (c *issueCounter) add(item *feedItem, value string) {
	c.count++
	if c.count == 1 {
		c.first = fmt.Sprintf("%s, %.60q", item.formatPosition(), value)
	}
}

func (s *feedSurvey) addItem(item *feedItem) {
	s.itemCount++

	amount, currency := item.parseAmountField(fieldRegularPrice)
	if s.currency == "" && amount.IsKnown() {
		s.currency = model.Currency(strings.Clone(string(currency)))
	}

	if text := item.fields[fieldRegularPrice]; text != "" && !amount.IsKnown() {
		s.unreadablePrices.add(item, text)
	}

	if amount.IsKnown() && currency == "" {
		s.missingCurrencies.add(item, strings.TrimSpace(item.fields[fieldRegularPrice]+" "+item.fields[fieldCurrency]))
	}

	// A spreadsheet rewrites a long number, as in 4.00638E+12.
	if gtin := item.fields[fieldGTIN]; strings.Trim(gtin, digits) != "" && platform.ParseFirstGTIN(gtin) == "" {
		s.unreadableGTINs.add(item, gtin)
	}

	if stock, _ := item.computeStock(); stock == model.StockUnknown && item.fields[fieldAvailability] != "" {
		s.unreadableStocks.add(item, item.fields[fieldAvailability])
	}

	switch title := item.fields[fieldTitle]; {
	case strings.ContainsRune(title, utf8.RuneError):
		s.damagedTextCount++
	case utf8.RuneCountInString(title) < len(title):
		s.nonASCIITextCount++
	}
}

// addForeignItem counts an item without a URL of the shop. It keeps only the host, since a tracking link has the operator's ID.
func (s *feedSurvey) addForeignItem(item *feedItem) {
	host := ""
	if link, err := url.Parse(cmp.Or(item.fields[fieldLink], item.fields[fieldTrackingLink])); err == nil {
		host = link.Host
	}

	s.foreignLinks.add(item, host)

	if s.foreignShopNames == nil {
		s.foreignShopNames = map[string]bool{}
	}

	if len(s.foreignShopNames) < 2 {
		s.foreignShopNames[strings.Clone(item.findOwnLinkHost())] = true
	}
}

// findOtherShopName returns the one shop to which all items link directly, if that is not the expected one.
func (s *feedSurvey) findOtherShopName() string {
	if s.itemCount > 0 || len(s.foreignShopNames) != 1 {
		return ""
	}

	return slices.Collect(maps.Keys(s.foreignShopNames))[0]
}

// validate returns an error if the feed as a whole cannot be used.
func (s *feedSurvey) validate(shopName string) error {
	const minDamagedShare = 10 // one item in this many; fewer are isolated errors

	switch {
	case s.itemCount == 0 && s.foreignLinks.count > 0:
		return fmt.Errorf("%w: no link leads to a product of %s (the first: %s); the feed needs a column with the shop's own URLs",
			jsonlist.ErrNoList, shopName, s.foreignLinks.first)
	case s.nonASCIITextCount == 0 && s.damagedTextCount*minDamagedShare > s.itemCount:
		return errors.New(`its titles are not UTF-8; save it as "CSV UTF-8"`)
	default:
		return nil
	}
}

// listWarnings describes the values that were not used.
func (s *feedSurvey) listWarnings() []string {
	var warnings []string

	for _, issue := range []struct {
		issueCounter
		description string
	}{
		{s.unreadablePrices, "prices that are ambiguous or no amounts, and so unknown"},
		{s.missingCurrencies, "prices without a currency; if the feed names none, set the shop's feed_currency"},
		{s.unreadableGTINs, "GTINs that are not plain digits, and so unknown"},
		{s.unreadableStocks, "stock values that are not understood"},
		{s.foreignLinks, "rows without a product URL of the shop, which are left out"},
	} {
		if issue.count > 0 {
			warnings = append(warnings, fmt.Sprintf("%s: %d (the first: %s)", issue.description, issue.count, issue.first))
		}
	}

	return warnings
}
