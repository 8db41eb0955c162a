package assess

import (
	"cmp"
	"embed"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"

	"github.com/shopwren/shopwren/internal/extract/homepage"
	"github.com/shopwren/shopwren/internal/extract/legalnotice"
	"github.com/shopwren/shopwren/internal/locale"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/assessmentstore"
)

//go:embed messages
var messageFiles embed.FS

var messageCatalog = locale.Register("assessment", messageFiles)

// GetTranslator returns the translator for the titles of signals ("signal.ID.title") and fields ("field.NAME").
func GetTranslator(userLocale *locale.Locale) *locale.Translator {
	return messageCatalog.Translator(userLocale)
}

// LocalizeKind returns the display name of a value of ListKinds.
func LocalizeKind(userLocale *locale.Locale, kind string) string {
	return GetTranslator(userLocale).Translate("kind." + toKindMessageKey(kind))
}

// toKindMessageKey avoids the key "other", which message files reserve for a plural form.
func toKindMessageKey(kind string) string { return strings.Replace(kind, "other", "no_shop", 1) }

// maxEvidenceItems keeps evidence readable. Report.Related lists the linked domains.
const maxEvidenceItems = 5

// localizable is an evidence argument whose text depends on the language.
type localizable interface {
	localize(translator *locale.Translator) string
}

func (s rawSignal) localize(translator *locale.Translator) Signal {
	args := slices.Clone(s.evidenceArgs)
	for i, arg := range args {
		switch arg := arg.(type) {
		case time.Time:
			args[i] = translator.FormatDate(arg)
		case localizable:
			args[i] = arg.localize(translator)
		}
	}

	if s.source == registrationDataSource {
		s.source = translator.Translate("source.registration_data")
	}

	keyPrefix := "signal." + s.id
	return Signal{
		ID:          s.id,
		Direction:   directionBySignalID[s.id],
		Title:       translator.Translate(keyPrefix + ".title"),
		Evidence:    translator.Translate(keyPrefix+".evidence", args...),
		Explanation: translator.Translate(keyPrefix + ".explanation"),
		Source:      s.source,
		At:          s.observedAt.Truncate(time.Second),
	}
}

// localizeSignal is rawSignal.localize without the names of hidden domains.
func (d *DomainRecord) localizeSignal(raw rawSignal, translator *locale.Translator) Signal {
	signal := raw.localize(translator)
	signal.Evidence = d.hiddenDomains.RedactText(signal.Evidence, translator.Translate("sharing.unnamed"))
	signal.Source = d.hiddenDomains.RedactText(signal.Source, d.homeURL())

	return signal
}

// linkedSitesEvidence lists each linked domain once, with the dates on which the indicator was first observed on both sides.
type linkedSitesEvidence []DomainLink

func (e linkedSitesEvidence) localize(translator *locale.Translator) string {
	links := slices.SortedStableFunc(slices.Values(e), func(a, b DomainLink) int {
		return a.RemoteFirstSeenAt.Compare(b.RemoteFirstSeenAt)
	})

	var listedDomains, items []string
	for _, link := range links {
		if slices.Contains(listedDomains, link.Domain) {
			continue
		}

		if len(items) == maxEvidenceItems {
			items = append(items, translator.Translate("sharing.more"))
			break
		}

		item := translator.Translate("sharing.site",
			"Domain", model.FormatDomainName(link.Domain),
			"RemoteDate", translator.FormatDate(link.RemoteFirstSeenAt),
			"LocalDate", translator.FormatDate(link.LocalFirstSeenAt))

		listedDomains = append(listedDomains, link.Domain)
		items = append(items, item)
	}

	return strings.Join(items, "; ")
}

// sharedIdentityEvidence has one sentence for each distinct set of business details that linked domains share.
type sharedIdentityEvidence struct {
	links   linkedSitesEvidence
	details *legalnotice.Notice
}

func (e sharedIdentityEvidence) localize(translator *locale.Translator) string {
	valueByKind := map[string]string{
		vatIndicator:      e.details.VATID,
		registerIndicator: e.details.RegisterNumber,
		companyIndicator:  e.details.Company,
		EmailIndicator:    e.details.Email,
		PhoneIndicator:    e.details.Phone,
	}

	detailsByDomain := map[string]string{}
	for _, kind := range identityIndicators {
		detail := translator.Translate("field."+kind) + " " + valueByKind[kind]
		for _, link := range e.links {
			if link.IndicatorKind == kind && !strings.Contains(detailsByDomain[link.Domain], detail) {
				detailsByDomain[link.Domain] = joinNonEmpty(detailsByDomain[link.Domain], detail)
			}
		}
	}

	var distinctDetails []string
	linksByDetails := map[string]linkedSitesEvidence{}

	for _, link := range e.links {
		details := detailsByDomain[link.Domain]
		if linksByDetails[details] == nil {
			distinctDetails = append(distinctDetails, details)
		}

		linksByDetails[details] = append(linksByDetails[details], link)
	}

	var sentences []string
	for _, details := range distinctDetails {
		sites := linksByDetails[details].localize(translator)
		sentences = append(sentences, translator.Translate("sharing.details", "Details", details, "Sites", sites))
	}

	return joinSentences(translator, sentences)
}

// joinSentences joins the first maxEvidenceItems sentences, and says so if there are more.
func joinSentences(translator *locale.Translator, sentences []string) string {
	if len(sentences) > maxEvidenceItems {
		omission := translator.Translate("history.omitted", "Number", len(sentences)-maxEvidenceItems)
		sentences = append(sentences[:maxEvidenceItems], omission)
	}

	return strings.Join(sentences, " ")
}

// paymentMethodsEvidence lists payment methods. One without a message is a brand, and is shown in title case.
type paymentMethodsEvidence []string

func (e paymentMethodsEvidence) localize(translator *locale.Translator) string {
	names := make([]string, len(e))
	for i, method := range e {
		if key := "payment." + method; translator.HasMessage(key) {
			names[i] = translator.Translate(key)
		} else {
			names[i] = cases.Title(language.English).String(strings.ReplaceAll(method, "_", " "))
		}
	}

	return strings.Join(names, ", ")
}

// identityChangesEvidence lists the changes of business details, newest first.
type identityChangesEvidence []assessmentstore.DomainChange

func (e identityChangesEvidence) localize(translator *locale.Translator) string {
	var sentences []string
	for _, change := range slices.Backward(e) {
		sentences = append(sentences, translator.Translate("replacement",
			"Field", translator.Translate("field."+change.Field),
			"OldValue", change.OldValue,
			"NewValue", change.NewValue,
			"Date", translator.FormatDate(change.ChangedAt)))
	}

	return joinSentences(translator, sentences)
}

func (d *DomainRecord) buildSummary(translator *locale.Translator, signals []Signal) string {
	var sentences []string
	addSentence := func(key string, args ...any) {
		sentences = append(sentences, translator.Translate("summary."+key, args...))
	}

	findings := &d.Findings

	switch {
	case findings.IsShop() && findings.isOffline():
		addSentence("offline_shop")
	case findings.Kind() != KindUnknown || findings.Home.Kind == homepage.KindUnknown:
		addSentence(toKindMessageKey(findings.Kind()))
	}

	if company := findings.noticeDetails().Company; company != "" {
		addSentence("company", "Company", strings.TrimSuffix(company, "."))
	}

	if !d.IsComplete() {
		addSentence(cmp.Or(string(findings.State), "waiting"))
	}

	counts := countByDirection(signals)
	if findings.IsShop() || counts[DirectionWarning] > 0 {
		warningsText := translator.Translate("summary.warnings", "Count", counts[DirectionWarning])
		goodSignsText := translator.Translate("summary.good", "Count", counts[DirectionGood])
		addSentence("signals", "Warnings", warningsText, "Good", goodSignsText)
	}

	return strings.Join(sentences, " ")
}

func countByDirection(signals []Signal) map[Direction]int {
	counts := map[Direction]int{}
	for _, signal := range signals {
		counts[signal.Direction]++
	}

	return counts
}
