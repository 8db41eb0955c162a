package assess

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/shopwren/shopwren/internal/extract/legalnotice"
	"github.com/shopwren/shopwren/internal/locale"
	"github.com/shopwren/shopwren/internal/model"
)

// The pages that an observation is based on.
const (
	homeSource    = "home"
	noticeSource  = "legal_notice"
	faviconSource = "favicon"
)

// Observation is what a site showed on all visits of a period. Its sources and quotations are those of the last one.
type Observation struct {
	FirstSeenAt time.Time                 `json:"first_seen_at"`
	LastSeenAt  time.Time                 `json:"last_seen_at"`
	Kind        *string                   `json:"kind"`
	Title       *string                   `json:"title"`
	Platform    *string                   `json:"platform"`
	Legal       *legalnotice.NoticeRecord `json:"legal"`
	Signals     []Signal                  `json:"signals"`
	Quotations  []Quotation               `json:"quotations"`
	Sources     []Source                  `json:"sources"`

	Facts []Fact `json:"-"` // the same values, for display
}

// Quotation is the text of a page from which a field was extracted. Only that of the title is verbatim: the others
// join a label and a normalized value.
type Quotation struct {
	Field string `json:"field"`
	Text  string `json:"text"`
	URL   string `json:"url"`
}

// Source is a response that an observation is based on.
type Source struct {
	Page      string    `json:"page"` // home, legal_notice or favicon
	URL       string    `json:"url"`
	FetchedAt time.Time `json:"fetched_at"`
	SHA256    *string   `json:"sha256"` // of the body; null if an earlier release fetched it
}

// ListObservations returns what the domain of record shows and showed, newest first.
func (a *Assessor) ListObservations(ctx context.Context, record *DomainRecord, language *locale.Locale) ([]Observation, error) {
	records, err := a.loadHistory(ctx, record)
	if err != nil {
		return nil, err
	}

	return buildObservations(records, language), nil
}

// loadHistory returns record if a page of it was read, and a record for each of its snapshots, newest first.
func (a *Assessor) loadHistory(ctx context.Context, record *DomainRecord) ([]*DomainRecord, error) {
	snapshots, err := a.store.ListSnapshots(ctx, record.Name)
	if err != nil {
		return nil, err
	}

	var texts []string
	for _, snapshot := range snapshots {
		texts = append(texts, snapshot.Findings)
	}

	current := *record

	current.hiddenDomains, err = a.findHiddenDomains(ctx, strings.Join(texts, " "), record.Name)
	if err != nil {
		return nil, err
	}

	maps.Copy(current.hiddenDomains, record.hiddenDomains)

	var records []*DomainRecord
	if current.Findings.Home.Kind != "" {
		records = append(records, &current)
	}

	for _, snapshot := range snapshots {
		restored, err := current.restoreSnapshot(snapshot)
		if err != nil {
			return nil, err
		}

		records = append(records, restored)
	}

	return records, nil
}

func buildObservations(records []*DomainRecord, language *locale.Locale) []Observation {
	observations := []Observation{}
	for _, record := range records {
		observations = append(observations, record.buildObservation(language))
	}

	return observations
}

func (d *DomainRecord) buildObservation(language *locale.Locale) Observation {
	report := d.BuildReport(language)
	sources := d.listSources()
	d.hiddenDomains.RedactFields(&sources, GetTranslator(language).Translate("sharing.unnamed"))

	return Observation{
		FirstSeenAt: d.Findings.getFirstReadTime().UTC().Truncate(time.Second),
		LastSeenAt:  d.Findings.getLastReadTime().UTC().Truncate(time.Second),
		Kind:        report.Kind,
		Title:       report.Title,
		Platform:    report.Platform,
		Legal:       report.Legal,
		Signals:     report.Signals,
		Quotations:  report.listQuotations(sources),
		Sources:     sources,
		Facts:       report.ListFacts(language),
	}
}

// listSources returns the home page first, and then the legal notice if there is one.
func (d *DomainRecord) listSources() []Source {
	findings := &d.Findings
	newSource := func(page, pageURL string, readAt time.Time, digest ResponseDigest) Source {
		return Source{
			Page:      page,
			URL:       cmp.Or(digest.URL, pageURL),
			FetchedAt: cmp.Or(digest.FetchedAt, readAt).UTC().Truncate(time.Second),
			SHA256:    model.NilIfZero(digest.SHA256),
		}
	}

	sources := []Source{newSource(homeSource, d.homeURL(), findings.ReadAt, findings.HomeResponse)}
	if notice := findings.Notice; notice.Details != nil {
		sources = append(sources, newSource(noticeSource, notice.URL, notice.ReadAt, findings.NoticeResponse))
	}

	if favicon := findings.Favicon; favicon.Hash != "" {
		sources = append(sources, newSource(faviconSource, favicon.URL, favicon.ReadAt, ResponseDigest{SHA256: favicon.Hash}))
	}

	return sources
}

// listQuotations takes the result of listSources.
func (r *Report) listQuotations(sources []Source) []Quotation {
	quotations := []Quotation{}
	addQuotation := func(field, text string, source Source) {
		quotation := Quotation{Field: field, Text: text, URL: source.URL}
		if text != "" && !slices.Contains(quotations, quotation) {
			quotations = append(quotations, quotation)
		}
	}

	addQuotation(titleField, emptyIfNil(r.Title), sources[0])

	for _, payment := range r.Payments {
		addQuotation(paymentMethodsField, payment.Evidence, sources[0])
	}

	if r.Legal != nil {
		for _, field := range slices.Sorted(maps.Keys(r.Legal.Evidence)) {
			addQuotation(field, r.Legal.Evidence[field], sources[1])
		}
	}

	return quotations
}
