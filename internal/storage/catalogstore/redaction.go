package catalogstore

import (
	"context"
	"strings"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/shopwren/shopwren/internal/extract/redact"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/assessmentstore"
	"github.com/shopwren/shopwren/internal/storage/db"
)

// redactTexts removes the erased values from texts that a crawl is about to store.
func redactTexts(ctx context.Context, session db.Session, texts ...*string) error {
	redactor, err := assessmentstore.QueryRedactor(ctx, session)
	if err != nil {
		return err
	}

	redactInPlace(redactor, texts...)

	return nil
}

// redactInPlace writes only the texts that change, so callers may share a product that contains no erased value.
func redactInPlace(redactor *redact.Redactor, texts ...*string) {
	for _, text := range texts {
		if redacted := redactor.RedactText(*text); redacted != *text {
			*text = redacted
		}
	}
}

// redactProduct changes product in place, because the crawl later builds its offers from the same variants.
func redactProduct(redactor *redact.Redactor, product *model.Product) {
	redactInPlace(redactor, &product.Title, &product.URL, &product.Description)

	for i := range product.Variants {
		redactVariant(redactor, &product.Variants[i])
	}
}

func redactVariant(redactor *redact.Redactor, variant *model.Variant) {
	redactInPlace(redactor, &variant.Name, &variant.SKU, &variant.Link)
}

// RedactOffers removes the erased values from a value of products.offers. It also returns the text of the variants
// that contained one, which is empty if none did.
func RedactOffers(redactor *redact.Redactor, encoded []byte) (redacted []byte, affectedText string, err error) {
	offers, err := decodeOffers(encoded)
	if err != nil {
		return nil, "", err
	}

	var affectedTexts []string

	for i := range offers {
		original := offers[i].Variant
		redactVariant(redactor, &offers[i].Variant)

		if offers[i].Name != original.Name || offers[i].SKU != original.SKU || offers[i].Link != original.Link {
			affectedTexts = append(affectedTexts, original.Name, original.SKU, original.Link)
		}
	}

	return encodeOffers(offers), strings.Join(affectedTexts, " "), nil
}

// RedactDetails removes the erased values from a value of products.details. It also returns the details as JSON
// if they contained one, and otherwise "".
func RedactDetails(redactor *redact.Redactor, encoded []byte) (redacted []byte, affectedText string, err error) {
	return redactAsJSON(redactor, encoded, decodeDetails, appendDetails)
}

// RedactFacts is RedactDetails for a value of facts.facts.
func RedactFacts(redactor *redact.Redactor, encoded []byte) (redacted []byte, affectedText string, err error) {
	return redactAsJSON(redactor, encoded, decodeFacts, appendFacts)
}

// redactAsJSON redacts the JSON form of a binary value, so that no field can be missed.
func redactAsJSON[Value any](
	redactor *redact.Redactor, encoded []byte, decode func([]byte, *Value) error, encode func([]byte, *Value) ([]byte, error),
) (redacted []byte, affectedText string, err error) {
	if redactor.IsEmpty() {
		return encoded, "", nil
	}

	var original, redactedValue Value
	if err := decode(encoded, &original); err != nil {
		return nil, "", err
	}

	text, err := db.EncodeJSON(&original)
	if err != nil {
		return nil, "", err
	}

	redactedText := redactor.RedactText(text)
	if redactedText == text {
		return encoded, "", nil
	}

	if err := db.DecodeJSON([]byte(redactedText), &redactedValue); err != nil {
		return nil, "", err
	}

	redacted, err = encode(nil, &redactedValue)

	return redacted, text, err
}

// RedactGroupRecord is RedactOffers for a value of product_groups.record.
func RedactGroupRecord(redactor *redact.Redactor, encoded []byte) (redacted []byte, affectedText string, err error) {
	// The record of a merged group is empty.
	if len(encoded) == 0 {
		return encoded, "", nil
	}

	tables, err := DecodeGroupTables(encoded)
	if err != nil {
		return nil, "", err
	}

	var affectedTexts []string

	for _, table := range tables {
		for i, text := range table.Texts {
			table.Texts[i] = redactor.RedactText(text)
			if table.Texts[i] != text {
				affectedTexts = append(affectedTexts, text)
			}
		}
	}

	return EncodeGroupTables(tables), strings.Join(affectedTexts, " "), nil
}

// RedactDescription removes the erased values from the stored description of a product.
func RedactDescription(ctx context.Context, tx db.Tx, redactor *redact.Redactor, product uint32) error {
	_, err := updateDescriptions(ctx, tx, roaring.BitmapOf(product), func(_ uint32, stored string) string { return redactor.RedactText(stored) })
	return err
}
