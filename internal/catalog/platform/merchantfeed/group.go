package merchantfeed

import (
	"slices"
	"strings"
	"unicode"
)

// subAttribute is the index of a value in a groupEntry.
type subAttribute int

// The sub-attributes of shipping, free_shipping_threshold, installment and subscription_cost that are read.
const (
	subCountry subAttribute = iota
	subRegion               // any area within the country
	subAmount
	subMonths
	subDownPayment
	subAttributeCount
)

var subAttributesByName = map[string]subAttribute{
	"country":             subCountry,
	"region":              subRegion,
	"postal_code":         subRegion,
	"location_id":         subRegion,
	"location_group_name": subRegion,
	"price":               subAmount,
	"price_threshold":     subAmount,
	"amount":              subAmount,
	"months":              subMonths,
	"downpayment":         subDownPayment,
}

// groupEntry is one value of an attribute with sub-attributes. An item stores it as one line of tab-separated values.
type groupEntry [subAttributeCount]string

func (f itemField) isGroup() bool { return f >= fieldShipping && f <= fieldSubscriptionCost }

func (e *groupEntry) setValue(name, value string) {
	if index, found := subAttributesByName[name]; found && e[index] == "" {
		e[index] = strings.Join(strings.Fields(value), " ")
	}
}

func parseGroupEntry(line string) groupEntry {
	var entry groupEntry
	for i := range entry {
		entry[i], line, _ = strings.Cut(line, "\t")
	}

	return entry
}

func (i *feedItem) addGroupEntry(field itemField, entry groupEntry) {
	isStored := i.fields[field] != ""
	if entry == (groupEntry{}) || isStored && (!field.isRepeatable() || len(i.fields[field]) >= maxRepeatedFieldBytes) {
		return
	}

	if isStored {
		i.fields[field] += "\n"
	}

	i.fields[field] += strings.Join(entry[:], "\t")
}

// parseSubAttributeNames returns the names in a header such as "shipping(country:price)", or nil.
func parseSubAttributeNames(header string) []string {
	_, list, found := strings.Cut(strings.ToLower(header), "(")
	if !found {
		return nil
	}

	names := strings.Split(strings.TrimSuffix(list, ")"), ":")
	for i, name := range names {
		names[i] = strings.ReplaceAll(strings.TrimSpace(name), " ", "_")
	}

	// A remark, as in "Shipping (EUR)", names no sub-attribute.
	for _, name := range names {
		if _, found := subAttributesByName[name]; found {
			return names
		}
	}

	return nil
}

// setGroupFromCell parses text such as "DE:::4,95 EUR,AT:::9.95 EUR". names is nil if the header has none.
func (i *feedItem) setGroupFromCell(field itemField, names []string, cell string) {
	if len(cell) > maxRepeatedFieldBytes {
		cell = cell[:max(0, strings.LastIndex(cell[:maxRepeatedFieldBytes], ","))]
	}

	for _, text := range splitGroupEntries(cell) {
		values := strings.Split(strings.Trim(text, `" `), ":")

		entryNames := names
		if entryNames == nil {
			entryNames = inferSubAttributeNames(field, values)
		}

		var entry groupEntry
		for index, name := range entryNames[:min(len(entryNames), len(values))] {
			entry.setValue(name, values[index])
		}

		i.addGroupEntry(field, entry)
	}
}

// splitGroupEntries splits cell at each comma that is not between two digits.
func splitGroupEntries(cell string) []string {
	isDigit := func(index int) bool {
		return index >= 0 && index < len(cell) && cell[index] >= '0' && cell[index] <= '9'
	}

	var entries []string

	start := 0
	lastColon := -1

	for index := range len(cell) {
		if cell[index] == ':' {
			lastColon = index
		}

		isSeparator := cell[index] == ',' && (!isDigit(index-1) || !isDigit(index+1))
		if isSeparator && lastColon >= start {
			entries = append(entries, cell[start:index])
			start = index + 1
		}
	}

	return append(entries, cell[start:])
}

// inferSubAttributeNames returns the names of values in Google's default order. A single value is an amount.
func inferSubAttributeNames(field itemField, values []string) []string {
	switch {
	case len(values) == 1:
		return []string{"amount"}
	case field == fieldInstallment:
		return []string{"months", "amount", "downpayment"}
	case field == fieldSubscriptionCost:
		return []string{"period", "period_length", "amount"}
	}

	// The country is followed by any areas, the service and the price. Handling and transit times may follow that.
	priceIndex := len(values) - 1

	for index := priceIndex; index > 0; index-- {
		if amount, currency := parseMoney(strings.TrimSpace(values[index]), ""); amount.IsKnown() && currency != "" {
			priceIndex = index
			break
		}
	}

	if priceIndex == len(values)-1 && len(values) > 4 && !strings.ContainsFunc(values[priceIndex], unicode.IsLetter) {
		return nil // without a currency, the price cannot be told from a time
	}

	names := slices.Repeat([]string{"region"}, priceIndex+1)
	names[priceIndex-1] = "service"
	names[0] = "country"
	names[priceIndex] = "price"

	return names
}
