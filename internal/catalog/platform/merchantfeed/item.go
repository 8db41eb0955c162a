package merchantfeed

import (
	"cmp"
	"fmt"
	"strings"
)

const maxRepeatedFieldBytes = 8 << 10

// itemField is the index of an attribute in a feedItem.
type itemField int

// The attributes that are read. Those from fieldColor on are properties in which the variants of a product can differ.
const (
	fieldID itemField = iota
	fieldGroupID
	fieldTitle
	fieldStructuredTitle
	fieldDescription
	fieldStructuredDescription
	fieldLink
	fieldTrackingLink
	fieldImage
	fieldAdditionalImages
	fieldRegularPrice
	fieldSalePrice
	fieldSaleDates
	fieldCompareAtPrice
	fieldCurrency
	fieldAvailability
	fieldIsForSale
	fieldIsPreorder
	fieldShipping
	fieldFreeShippingThreshold
	fieldInstallment
	fieldSubscriptionCost
	fieldGTIN
	fieldBrand
	fieldProductType
	fieldColor
	fieldSize
	fieldMaterial
	fieldPattern
	fieldGender
	fieldAgeGroup
	fieldCondition
	fieldNetContent
	fieldMPN
	fieldCount
)

// fieldsByName contains the attributes of Google's specification.
var fieldsByName = map[string]itemField{
	"id":                        fieldID,
	"item_group_id":             fieldGroupID,
	"title":                     fieldTitle,
	"structured_title":          fieldStructuredTitle,
	"description":               fieldDescription,
	"structured_description":    fieldStructuredDescription,
	"link":                      fieldLink,
	"image_link":                fieldImage,
	"additional_image_link":     fieldAdditionalImages,
	"price":                     fieldRegularPrice,
	"sale_price":                fieldSalePrice,
	"sale_price_effective_date": fieldSaleDates,
	"availability":              fieldAvailability,
	"shipping":                  fieldShipping,
	"free_shipping_threshold":   fieldFreeShippingThreshold,
	"installment":               fieldInstallment,
	"subscription_cost":         fieldSubscriptionCost,
	"gtin":                      fieldGTIN,
	"brand":                     fieldBrand,
	"product_type":              fieldProductType,
	"color":                     fieldColor,
	"size":                      fieldSize,
	"material":                  fieldMaterial,
	"pattern":                   fieldPattern,
	"gender":                    fieldGender,
	"age_group":                 fieldAgeGroup,
	"condition":                 fieldCondition,
	"unit_pricing_measure":      fieldNetContent,
	"mpn":                       fieldMPN,
}

// namesByAlias contains Atom's element names, and British spellings.
var namesByAlias = map[string]string{
	"summary":    "description",
	"content":    "description",
	"colour":     "color",       // an alias
	"instalment": "installment", // an alias
}

var propertyLabels = [fieldCount]string{
	fieldColor:      "Color",
	fieldSize:       "Size",
	fieldMaterial:   "Material",
	fieldPattern:    "Pattern",
	fieldGender:     "Gender",
	fieldAgeGroup:   "Age group",
	fieldCondition:  "Condition",
	fieldNetContent: "Net content",
	fieldMPN:        "MPN",
}

func (f itemField) isRepeatable() bool {
	return f == fieldAdditionalImages || f == fieldProductType || f == fieldShipping || f == fieldFreeShippingThreshold
}

// feedItem is one entry of a feed.
type feedItem struct {
	fields itemFields

	lineNumber    int  // 0 in XML
	isFromNetwork bool // the item is from an affiliate network's table
	hasExtraCells bool
}

// itemFields contains the values of an item. Those of a repeated attribute are separated by newlines.
type itemFields [fieldCount]string

// setField sets field if it is empty, and appends value to a repeatable field.
func (i *feedItem) setField(field itemField, value string) {
	value = strings.TrimSpace(value)

	switch {
	case i.fields[field] == "":
		i.fields[field] = value
	case field.isRepeatable() && len(i.fields[field]) < maxRepeatedFieldBytes:
		i.fields[field] += "\n" + value
	}
}

// applyStructuredText uses structured_title and structured_description where the plain attribute is absent, as Google does.
func (i *feedItem) applyStructuredText() {
	i.setField(fieldTitle, parseStructuredText(i.fields[fieldStructuredTitle]))
	i.setField(fieldDescription, parseStructuredText(i.fields[fieldStructuredDescription]))
	i.fields[fieldStructuredTitle] = ""
	i.fields[fieldStructuredDescription] = ""
}

// parseStructuredText returns the content of a value such as `trained_algorithmic_media:"Green tea"`.
func parseStructuredText(value string) string {
	source, content, found := strings.Cut(value, ":")
	if !found || source != "" && source != "default" && source != "trained_algorithmic_media" {
		return value
	}

	content = strings.TrimSpace(content)
	if len(content) >= 2 && content[0] == '"' && content[len(content)-1] == '"' {
		return strings.ReplaceAll(content[1:len(content)-1], `""`, `"`)
	}

	return content
}

func (i *feedItem) productID() string { return cmp.Or(i.fields[fieldGroupID], i.fields[fieldID]) }

// formatPosition returns the position of the item for a message.
func (i *feedItem) formatPosition() string {
	if i.lineNumber > 0 {
		return fmt.Sprint("line ", i.lineNumber)
	}

	return fmt.Sprintf("item %.50q", i.fields[fieldID])
}

func (i *feedItem) estimateBytes() int {
	byteCount := 0
	for _, value := range i.fields {
		byteCount += fieldOverheadBytes + len(value)
	}

	return byteCount
}
