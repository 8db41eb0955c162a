package assess

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/shopwren/shopwren/internal/extract/homepage"
	"github.com/shopwren/shopwren/internal/extract/legalnotice"
	"github.com/shopwren/shopwren/internal/locale"
	"github.com/shopwren/shopwren/internal/model"
)

// The names of report fields that are not indicator kinds. They are stored in changes and used in message keys.
const (
	kindField           = "kind"
	platformField       = "platform"
	paymentMethodsField = "payment_methods"
	postalAddressField  = "address"
	languageField       = "language"
	titleField          = "title"
)

// Report is the presentation of an assessment for the CLI, the pages and the API. Unknown values are null.
// The names of its types appear in the OpenAPI document.
type Report struct {
	Domain        string `json:"domain"`
	UnicodeDomain string `json:"unicode_domain" doc:"differs from domain only for an internationalized name"`
	homepage.Record
	Kind           *string                   `json:"kind" doc:"shop, parked, other or moved"`
	Prices         *homepage.Prices          `json:"prices"`
	Title          *string                   `json:"title"`
	FaviconHash    *string                   `json:"favicon_sha256"`
	Legal          *legalnotice.NoticeRecord `json:"legal"`
	Signals        []Signal                  `json:"signals"`
	WarningCount   int                       `json:"warnings"`
	FormerWarnings []FormerWarning           `json:"former_warnings" doc:"those that no longer apply; public only for a site that is no longer a shop"`
	Summary        string                    `json:"summary"`
	RequestCount   int                       `json:"requests" doc:"of the last visit"`

	State         *State        `json:"state" doc:"of the last visit: read, moved, unresolved, unreachable, blocked, postponed or opted_out"`
	MovedTo       *string       `json:"moved_to"`
	AssessedAt    *time.Time    `json:"assessed_at"`
	FirstSeenAt   *time.Time    `json:"first_seen_at"`
	RegisteredAt  *time.Time    `json:"registered_at"`
	Changes       []FactChange  `json:"changes" doc:"the newest first"`
	Related       []RelatedSite `json:"related"`
	IsRelatedCut  bool          `json:"related_cut" doc:"whether more sites are related than are listed"`
	OwnerResponse *OwnersAnswer `json:"answer"`
	Review        *Review       `json:"review,omitempty" doc:"for the operator only"`
}

// Signal is one piece of evidence.
type Signal struct {
	ID          string    `json:"id"`
	Direction   Direction `json:"direction" doc:"good, warning or note"`
	Title       string    `json:"title"`
	Evidence    string    `json:"evidence"`
	Explanation string    `json:"explanation"`
	Source      string    `json:"source"`
	At          time.Time `json:"at"`
}

// FactChange is a field whose value differed from the previous session's.
type FactChange struct {
	At       time.Time `json:"at"`
	Field    string    `json:"field"`
	OldValue *string   `json:"was"`
	NewValue *string   `json:"became"`
}

// RelatedSite is a linked domain with the kinds of indicator that it shares.
type RelatedSite struct {
	Domain           string   `json:"domain"`
	SharedIndicators []string `json:"shares"`
	IsFormer         bool     `json:"former" doc:"whether one of the two sites no longer shows what they shared"`
}

// FormerWarning is a warning that no longer applies.
type FormerWarning struct {
	ID    string `json:"id"`
	Title string `json:"title"`
	Period
}

// OwnersAnswer is a response by somebody who proved control of the domain.
type OwnersAnswer struct {
	Text string    `json:"text"`
	At   time.Time `json:"at"`
}

// Review is the operator's part of a report.
type Review struct {
	Source      *string    `json:"source"`
	NextVisitAt *time.Time `json:"next_visit_at"`
	IPs         []string   `json:"addresses"`
	NameServers []string   `json:"name_servers"`
	OptedOut    bool       `json:"opted_out"`
	Note        *string    `json:"note"`
	Reviewed    bool       `json:"reviewed"`
}

// BuildReport returns the record's report in language.
func (d *DomainRecord) BuildReport(language *locale.Locale) *Report {
	findings := &d.Findings
	report := &Report{
		Domain:        d.Name,
		UnicodeDomain: model.DecodeDomainName(d.Name),
		IsRelatedCut:  d.areLinksCut,
		Record:        buildHomeRecord(findings.Home, language),
		Title:         model.NilIfZero(findings.Title),
		FaviconHash:   model.NilIfZero(findings.Favicon.Hash),
		Signals:       []Signal{},
		RequestCount:  findings.RequestCount,
		State:         model.NilIfZero(findings.State),
		Changes:       []FactChange{},
		Related:       d.listRelatedSites(),
		AssessedAt:    toNullableTime(findings.VisitedAt),
		FirstSeenAt:   toNullableTime(d.SeenAt),
		RegisteredAt:  toNullableTime(d.RegisteredAt),
	}

	report.setSiteFields(findings)

	translator := GetTranslator(language)
	for _, signal := range d.deriveSignals() {
		report.Signals = append(report.Signals, d.localizeSignal(signal, translator))
	}

	report.WarningCount = countByDirection(report.Signals)[DirectionWarning]
	report.FormerWarnings = d.listFormerWarnings(translator)
	report.Summary = d.buildSummary(translator, report.Signals)

	for _, change := range slices.Backward(d.Changes) {
		report.Changes = append(report.Changes, FactChange{
			At:       change.ChangedAt.Truncate(time.Second),
			Field:    change.Field,
			OldValue: model.NilIfZero(change.OldValue),
			NewValue: model.NilIfZero(change.NewValue),
		})
	}

	if d.OwnerResponse != "" {
		report.OwnerResponse = &OwnersAnswer{Text: d.OwnerResponse, At: d.RespondedAt.Truncate(time.Second)}
	}

	d.hiddenDomains.RedactFields(report, translator.Translate("sharing.unnamed"))

	if !d.isPublic {
		report.Review = &Review{
			Source:      model.NilIfZero(d.Source),
			NextVisitAt: toNullableTime(d.DueAt),
			IPs:         append([]string{}, findings.IPs...),
			NameServers: append([]string{}, findings.NameServers...),
			OptedOut:    d.OptedOut,
			Note:        model.NilIfZero(d.Note),
			Reviewed:    d.Reviewed,
		}
	}

	return report
}

func (r *Report) setSiteFields(findings *Findings) {
	if findings.Kind() != KindUnknown {
		r.IsShop = new(findings.IsShop())
		r.Kind = new(findings.Kind())
	}

	if findings.Home.Kind != "" && findings.Home.Kind != homepage.KindUnknown {
		r.Prices = &findings.Home.Prices
	} else {
		// Null means unknown, and an empty list means none.
		r.PaymentMethods = nil
		r.Payments = nil
	}

	if target, err := model.ParseShopURL(findings.MovedTo); err == nil {
		r.MovedTo = &target.Name
	}

	if findings.Notice.Details != nil {
		r.Legal = new(findings.Notice.Details.ToRecord())
	}

	if findings.Notice.Details != nil && len(findings.Home.LegalURLs) == 0 {
		r.LegalURL = &findings.Notice.URL
	}
}

// listRelatedSites groups the links by domain, omitting hidden domains. Former links count only without a current one.
func (d *DomainRecord) listRelatedSites() []RelatedSite {
	sites := []RelatedSite{}
	indexByDomain := map[string]int{}

	for linkIndex, link := range d.listAllLinks() {
		if d.hiddenDomains[link.Domain] {
			continue
		}

		isFormer := linkIndex >= len(d.Links)
		if _, isListed := indexByDomain[link.Domain]; !isListed {
			indexByDomain[link.Domain] = len(sites)
			sites = append(sites, RelatedSite{Domain: link.Domain, IsFormer: isFormer})
		}

		site := &sites[indexByDomain[link.Domain]]
		if site.IsFormer == isFormer && !slices.Contains(site.SharedIndicators, link.IndicatorKind) {
			site.SharedIndicators = append(site.SharedIndicators, link.IndicatorKind)
		}
	}

	return sites
}

// listFormerWarnings does not show the public what a shop has corrected.
func (d *DomainRecord) listFormerWarnings(translator *locale.Translator) []FormerWarning {
	warnings := []FormerWarning{}
	if d.isPublic && d.Findings.IsShop() {
		return warnings
	}

	for _, period := range d.signalPeriods {
		if !period.EndedAt.IsZero() && directionBySignalID[period.Signal] == DirectionWarning {
			title := translator.Translate("signal." + period.Signal + ".title")
			warnings = append(warnings, FormerWarning{ID: period.Signal, Title: title, Period: newPeriod(period.RaisedAt, period.EndedAt)})
		}
	}

	return warnings
}

func toNullableTime(timestamp time.Time) *time.Time {
	if timestamp.IsZero() {
		return nil
	}

	return new(timestamp.UTC().Truncate(time.Second))
}

// FilterSignals returns the signals with the given direction.
func (r *Report) FilterSignals(direction Direction) []Signal {
	signals := slices.Clone(r.Signals)
	return slices.DeleteFunc(signals, func(signal Signal) bool { return signal.Direction != direction })
}

// IsComplete reports whether the last session classified the site.
func (d *DomainRecord) IsComplete() bool {
	return d.Findings.State == StateRead || d.Findings.State == StateMoved
}

// Fact is a report field with its localized label.
type Fact struct{ Field, Label, Value string }

// ListFacts returns the known facts about the site and its operator.
func (r *Report) ListFacts(language *locale.Locale) []Fact {
	translator := GetTranslator(language)

	var facts []Fact
	add := func(field string, values ...string) {
		if value := joinNonEmpty(values...); value != "" {
			facts = append(facts, Fact{Field: field, Label: translator.Translate("field." + field), Value: value})
		}
	}

	if notice := r.Legal; notice != nil {
		add(companyIndicator, emptyIfNil(notice.Company))
		add(postalAddressField, emptyIfNil(notice.Address))
		add(vatIndicator, emptyIfNil(notice.VATID))
		add(registerIndicator, emptyIfNil(notice.RegisterNumber), emptyIfNil(notice.RegisterCourt))
		add(EmailIndicator, emptyIfNil(notice.Email))
		add(PhoneIndicator, emptyIfNil(notice.Phone))
	}

	if r.Platform != nil && r.PlatformMarker != nil {
		add(platformField, *r.Platform+formatParenthetical(*r.PlatformMarker))
	}

	add(paymentMethodsField, paymentMethodsEvidence(r.PaymentMethods).localize(translator))
	add(languageField, emptyIfNil(r.Language))

	return facts
}

func emptyIfNil(value *string) string {
	if value == nil {
		return ""
	}

	return *value
}

// LocalizedChange is a FactChange for display. A missing value is a dash.
type LocalizedChange struct {
	At       time.Time
	Label    string
	OldValue string
	NewValue string
}

// Localize translates the change into language.
func (c FactChange) Localize(language *locale.Locale) LocalizedChange {
	return LocalizedChange{
		At:       c.At,
		Label:    GetTranslator(language).Translate("field." + c.Field),
		OldValue: localizeFieldValue(language, c.Field, emptyIfNil(c.OldValue)),
		NewValue: localizeFieldValue(language, c.Field, emptyIfNil(c.NewValue)),
	}
}

func localizeFieldValue(language *locale.Locale, field, value string) string {
	switch field {
	case kindField:
		value = LocalizeKind(language, value)
	case paymentMethodsField:
		methods := paymentMethodsEvidence(strings.Split(value, ", "))
		value = methods.localize(GetTranslator(language))
	}

	return cmp.Or(value, "–")
}

// String formats the change as one line.
func (c LocalizedChange) String() string { return c.Label + ": " + c.OldValue + " → " + c.NewValue }
