package privacystore

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/shopwren/shopwren/internal/extract/redact"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
	"github.com/shopwren/shopwren/internal/storage/db"
	"github.com/shopwren/shopwren/internal/storage/ownershipstore"
)

const descriptionTable = "description_blocks"

var (
	// keyColumns hold host names and identifiers, to which other rows refer.
	keyColumns = []string{
		"domain", "shop", "site", "origin", "start_url", "catalog_host", "catalog_origin", "shops.name", "domains.name", "id", "variant", "variant_id",
	}

	// deletedRowTables have rows that are invalid or useless once redacted.
	deletedRowTables = []string{
		"domain_indicators", "domain_changes", "watch_words", "watches", "subscribers", "check_subscriptions",
		"channels", "robots_files", "page_records", "cache_entries", "coupons",
	}

	// secretColumns may contain credentials, so their text is not returned.
	secretColumns = []string{"channels.settings", "outbox.content"}

	productColumns = []string{"number", "product"}
)

// mention is a column value that contains an erased value.
type mention struct {
	Item
	table, column string
	// keyColumn is the table's first column, which is a prefix of its primary key.
	keyColumn               string
	key, original, redacted any
}

// mentionScanner is a db.DumpWriter. It visits all columns of all tables, so that a new one cannot be missed.
type mentionScanner struct {
	redactor *redact.Redactor
	table    db.Table
	mentions []mention
}

func (s *mentionScanner) BeginTable(table db.Table) error {
	s.table = table
	return nil
}

func (s *mentionScanner) WriteRow(values []any) error {
	if s.table.Name == descriptionTable {
		return s.scanDescriptionBlock(values)
	}

	for i, column := range s.table.Columns {
		kind := s.table.Name + "." + column
		if slices.Contains(keyColumns, column) || slices.Contains(keyColumns, kind) {
			continue
		}

		redacted, text, err := s.redactValue(kind, values[i])
		if err != nil {
			return err
		}

		if text == "" {
			continue
		}

		if slices.Contains(secretColumns, kind) {
			text = "(not shown)"
		}

		s.mentions = append(s.mentions, mention{
			Domain: s.findDomain(values), Kind: kind, Text: text,
			table: s.table.Name, column: column, keyColumn: s.table.Columns[0],
			key: values[0], original: values[i], redacted: redacted,
		})
	}

	return nil
}

// scanDescriptionBlock adds one mention per product.
func (s *mentionScanner) scanDescriptionBlock(values []any) error {
	firstProduct, _ := values[slices.Index(s.table.Columns, "first_product")].(int64)
	content, _ := values[slices.Index(s.table.Columns, "content")].([]byte)

	descriptions, err := catalogstore.DecodeDescriptionBlock(content)
	if err != nil {
		return err
	}

	for i, description := range descriptions {
		if s.redactor.RedactText(description) != description {
			s.mentions = append(s.mentions, mention{
				Kind: "products.description", Text: description,
				table: descriptionTable, keyColumn: "product", key: firstProduct + int64(i),
			})
		}
	}

	return nil
}

// redactValue returns an empty affectedText if value contains no erased value.
func (s *mentionScanner) redactValue(kind string, value any) (redacted any, affectedText string, err error) {
	text, _ := value.(string)
	encoded, _ := value.([]byte)

	switch kind {
	case "products.offers", "market_offers.offers", "quarantined_offers.offers":
		return catalogstore.RedactOffers(s.redactor, encoded)
	case "products.details":
		return catalogstore.RedactDetails(s.redactor, encoded)
	case "facts.facts":
		return catalogstore.RedactFacts(s.redactor, encoded)
	case "product_groups.record":
		return catalogstore.RedactGroupRecord(s.redactor, encoded)
	case "robots_files.content":
		text = string(encoded)
	case "domain_indicators.value":
		// A company indicator is the normalized name and the postal code.
		if name, _, hasPostalCode := strings.Cut(text, " "); hasPostalCode && s.redactor.IsErased(redact.KindCompany, name) {
			return redact.Placeholder, text, nil
		}
	}

	if redactedText := s.redactor.RedactText(text); redactedText != text {
		return redactedText, text, nil
	}

	return nil, "", nil
}

func (s *mentionScanner) findDomain(values []any) string {
	for i, column := range s.table.Columns {
		if column == "domain" || column == "shop" || column == "name" && s.table.Name == "shops" {
			name, _ := values[i].(string)
			domain, _, _ := strings.Cut(name, "/") // the row of a further market is named "SHOP/COUNTRY"

			return domain
		}
	}

	return ""
}

func (r *Repository) findMentions(ctx context.Context, redactor *redact.Redactor) ([]mention, error) {
	scanner := &mentionScanner{redactor: redactor}
	if err := r.db.DumpTables(ctx, scanner); err != nil {
		return nil, fmt.Errorf("find mentions: %w", err)
	}

	for i, found := range scanner.mentions {
		if !slices.Contains(productColumns, found.keyColumn) {
			continue
		}

		domain, err := db.QueryValue[string](ctx, r.db.Session, `SELECT s.name FROM products p JOIN shops s ON s.id = p.shop_id WHERE p.number = ?`, found.key)
		if err != nil && !errors.Is(err, db.ErrNotFound) {
			return nil, fmt.Errorf("get shop of product %v: %w", found.key, err)
		}

		scanner.mentions[i].Domain = domain
	}

	return scanner.mentions, nil
}

// ListMentions returns the stored texts that contain a value of redactor. It reads the whole database.
func (r *Repository) ListMentions(ctx context.Context, redactor *redact.Redactor) ([]Item, error) {
	mentions, err := r.findMentions(ctx, redactor)

	items := make([]Item, len(mentions))
	for i, found := range mentions {
		items[i] = found.Item
	}

	return items, err
}

// RedactMentions removes the values of redactor from all stored texts, and returns the texts as they were.
func (r *Repository) RedactMentions(ctx context.Context, redactor *redact.Redactor) ([]Item, error) {
	mentions, err := r.findMentions(ctx, redactor)
	if err != nil {
		return nil, err
	}

	items := make([]Item, len(mentions))
	for i, found := range mentions {
		err := r.db.Write(ctx, func(tx db.Tx) error {
			if err := redactMention(ctx, tx, redactor, found); err != nil {
				return err
			}

			return appendCatalogChange(ctx, tx, found)
		})
		if err != nil {
			return nil, fmt.Errorf("redact %s: %w", found.Kind, err)
		}

		items[i] = found.Item
	}

	// Even without a mention, the search index may hold the value in a former version of a product.
	err = r.db.Write(ctx, func(tx db.Tx) error { return tx.AppendChange(ctx, db.DataErased, db.AnyShopID, nil) })

	return items, db.WrapError(err, "log erasure")
}

// redactMention changes nothing if the value was replaced after the scan.
func redactMention(ctx context.Context, tx db.Tx, redactor *redact.Redactor, found mention) error {
	condition := ` WHERE ` + found.keyColumn + ` = ?1 AND ` + found.column + ` = ?2`

	switch {
	case found.table == descriptionTable:
		product, _ := found.key.(int64)
		return catalogstore.RedactDescription(ctx, tx, redactor, uint32(product))
	case found.Kind == "profile_entries.value":
		return tx.Exec(ctx, ownershipstore.RejectProfileEntriesStatement+condition, found.key, found.original)
	case slices.Contains(deletedRowTables, found.table):
		return tx.Exec(ctx, `DELETE FROM `+found.table+condition, found.key, found.original)
	default:
		return tx.Exec(ctx, `UPDATE `+found.table+` SET `+found.column+` = ?3`+condition, found.key, found.original, found.redacted)
	}
}

// appendCatalogChange makes the search index and the caches drop the former text.
func appendCatalogChange(ctx context.Context, tx db.Tx, found mention) error {
	shopID, err := db.QueryValue[int64](ctx, tx.Session, `SELECT id FROM shops WHERE name = ?`, found.Domain)
	if errors.Is(err, db.ErrNotFound) {
		return nil
	}

	if err != nil {
		return err
	}

	if number, isNumber := found.key.(int64); isNumber && slices.Contains(productColumns, found.keyColumn) {
		return tx.AppendChange(ctx, db.ProductsChanged, shopID, roaring.BitmapOf(uint32(number)))
	}

	return tx.AppendChange(ctx, db.ShopChanged, shopID, nil)
}
