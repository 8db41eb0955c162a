package domains

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"html/template"
	"io"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/assessment/assess"
	"github.com/shopwren/shopwren/internal/locale"
	"github.com/shopwren/shopwren/internal/web/httpx"
)

// evidenceView is the template data of the printable report.
type evidenceView struct {
	*assess.EvidenceReport
	formatter
	PagePath string // empty in a file
}

// historyView is the template data of one domain's observations.
type historyView struct {
	formatter
	Observations []assess.Observation
}

// NewHistory returns the data for the template "observations".
func (v evidenceView) NewHistory(observations []assess.Observation) historyView {
	return historyView{formatter: v.formatter, Observations: observations}
}

// WriteEvidenceDocument writes report as one HTML file that refers to no other.
func WriteEvidenceDocument(output io.Writer, report *assess.EvidenceReport, language *locale.Locale) error {
	stylesheet, err := files.ReadFile("assets/evidence.css")
	if err != nil {
		return fmt.Errorf("read stylesheet of the report: %w", err)
	}

	translator := messageCatalog.Translator(language)
	functions := template.FuncMap{
		"t":          translator.Translate,
		"number":     translator.FormatNumber,
		"date":       translator.FormatDate,
		"datetime":   translator.FormatDateTime,
		"language":   func() string { return language.Code },
		"stylesheet": func() template.CSS { return template.CSS(stylesheet) },
	}

	document, err := template.New("evidence_file.html").Funcs(functions).ParseFS(files, "documents/evidence_file.html", "parts/evidence.html")
	if err != nil {
		return fmt.Errorf("parse template of the report: %w", err)
	}

	return document.Execute(output, evidenceView{EvidenceReport: report, language: language})
}

type evidenceBuilder func(ctx context.Context, name string, language *locale.Locale) (*assess.EvidenceReport, error)

// newEvidenceHandler serves a report as a page, or as a file in the format that the query names.
func newEvidenceHandler(buildReport evidenceBuilder) httpx.Handler {
	return func(r *httpx.Request) error {
		name, err := parseDomainPathValue(r)
		if err != nil {
			return err
		}

		report, err := buildReport(r.Context(), name, r.Locale)
		if err != nil {
			return err
		}

		if format := r.URL.Query().Get("format"); format != "" {
			return sendEvidenceFile(r, report, format)
		}

		return r.Render("evidence", evidenceView{EvidenceReport: report, language: r.Locale, PagePath: r.PagePath()})
	}
}

func sendEvidenceFile(r *httpx.Request, report *assess.EvidenceReport, format string) error {
	var body bytes.Buffer
	var err error

	switch format {
	case "json":
		err = json.NewEncoder(&body).Encode(report)
	case "html":
		err = WriteEvidenceDocument(&body, report, r.Locale)
	default:
		err = apperr.Invalid.Errorf("unknown format %q: expected html or json", format)
	}

	if err != nil {
		return err
	}

	baseName := report.Subject
	if report.Cluster != nil {
		baseName = "cluster-" + baseName
	}

	header := r.Writer.Header()
	header.Set("Cache-Control", "no-store")
	header.Set("Content-Disposition", fmt.Sprintf("attachment; filename=%q", baseName+"."+format))

	return r.SendBody(contentTypeByExportFormat[format], body.Bytes())
}
