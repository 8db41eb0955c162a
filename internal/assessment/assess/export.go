package assess

import (
	"context"
	"encoding/csv"
	"encoding/json"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/extract/tabular"
	"github.com/shopwren/shopwren/internal/locale"
	"github.com/shopwren/shopwren/internal/model"
)

var csvColumns = []string{
	"domain", "kind", "state", "warnings", "warning_ids", "platform",
	"company", "address", "vat_id", "register_number", "register_court", "email", "phone",
	"addresses", "name_servers", "related",
	"source", "first_seen_at", "registered_at", "assessed_at",
	"note", "reviewed", "opted_out",
	"unicode_domain", "former_warning_ids", "formerly_related", "related_cut",
}

// ExportReviewList writes the records that match filter to output, in the format "csv" or "jsonl".
// For an invalid filter or format it writes nothing and returns apperr.Invalid.
func (a *Assessor) ExportReviewList(ctx context.Context, output io.Writer, format string, filter Filter, language *locale.Locale) error {
	if _, err := filter.toStoreFilter(a.clock.Now()); err != nil {
		return err
	}

	switch format {
	case "csv":
		return a.exportCSV(ctx, output, filter)
	case "jsonl":
		return a.exportJSONLines(ctx, output, filter, language)
	default:
		return apperr.Invalid.Errorf("unknown format %q: expected csv or jsonl", format)
	}
}

func (a *Assessor) exportJSONLines(ctx context.Context, output io.Writer, filter Filter, language *locale.Locale) error {
	encoder := json.NewEncoder(output)
	_, err := a.ForEachReviewRecord(ctx, filter, 0, func(record *DomainRecord) error {
		return encoder.Encode(record.BuildReport(language))
	})

	return err
}

func (a *Assessor) exportCSV(ctx context.Context, output io.Writer, filter Filter) error {
	writer := csv.NewWriter(output)
	if err := writer.Write(csvColumns); err != nil {
		return err
	}

	_, err := a.ForEachReviewRecord(ctx, filter, 0, func(record *DomainRecord) error {
		return writer.Write(formatCSVRow(record))
	})

	writer.Flush()

	if err != nil {
		return err
	}

	return writer.Error()
}

// formatCSVRow returns the cells of record in the order of csvColumns.
func formatCSVRow(record *DomainRecord) []string {
	var warningIDs []string
	for _, warning := range record.deriveWarnings() {
		warningIDs = append(warningIDs, warning.id)
	}

	var formerWarningIDs []string
	for _, warning := range record.listFormerWarnings(GetTranslator(locale.Lookup("en"))) {
		formerWarningIDs = append(formerWarningIDs, warning.ID)
	}

	var relatedDomains, formerlyRelatedDomains []string
	for _, site := range record.listRelatedSites() {
		if site.IsFormer {
			formerlyRelatedDomains = append(formerlyRelatedDomains, site.Domain)
		} else {
			relatedDomains = append(relatedDomains, site.Domain)
		}
	}

	findings := &record.Findings
	details := findings.noticeDetails()
	cells := []string{
		record.Name,
		findings.Kind(),
		string(findings.State),
		strconv.Itoa(len(warningIDs)),
		strings.Join(warningIDs, " "),
		findings.Home.Platform.Name,
		details.Company,
		details.Address,
		details.VATID,
		details.RegisterNumber,
		details.RegisterCourt,
		details.Email,
		details.Phone,
		strings.Join(findings.IPs, " "),
		strings.Join(findings.NameServers, " "),
		strings.Join(relatedDomains, " "),
		record.Source,
		formatTimeCell(record.SeenAt),
		formatTimeCell(record.RegisteredAt),
		formatTimeCell(findings.VisitedAt),
		record.Note,
		strconv.FormatBool(record.Reviewed),
		strconv.FormatBool(record.OptedOut),
		model.DecodeDomainName(record.Name),
		strings.Join(formerWarningIDs, " "),
		strings.Join(formerlyRelatedDomains, " "),
		strconv.FormatBool(record.areLinksCut),
	}

	for i, cell := range cells {
		cells[i] = tabular.EscapeFormula(cell)
	}

	return cells
}

func formatTimeCell(timestamp time.Time) string {
	if timestamp.IsZero() {
		return ""
	}

	return timestamp.UTC().Format(time.RFC3339)
}
