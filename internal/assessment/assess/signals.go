package assess

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/shopwren/shopwren/internal/extract/homepage"
	"github.com/shopwren/shopwren/internal/extract/legalnotice/vat"
	"github.com/shopwren/shopwren/internal/extract/redact"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/assessmentstore"
)

// Direction classifies a signal as negative, positive or neutral evidence. No signal is a verdict.
type Direction string

// The directions, in display order.
const (
	DirectionWarning Direction = "warning"
	DirectionGood    Direction = "good"
	DirectionNote    Direction = "note"
)

var directionsInDisplayOrder = []Direction{DirectionWarning, DirectionGood, DirectionNote}

// directionBySignalID lists every signal. Each has the messages "title", "evidence" and "explanation".
var directionBySignalID = map[string]Direction{
	"identity_shared":        DirectionWarning,
	"identity_changed":       DirectionWarning,
	"legal_notice_not_found": DirectionWarning,
	"vat_invalid":            DirectionWarning,
	"vat_not_in_vies":        DirectionWarning,
	"vat_country_differs":    DirectionWarning,
	"prepayment_only":        DirectionWarning,
	"contact_free_mail":      DirectionWarning,
	"contact_other_domain":   DirectionWarning,
	"text_shared":            DirectionWarning,
	"account_shared":         DirectionWarning,
	"heavily_reduced":        DirectionWarning,
	"name_imitation":         DirectionWarning,

	"legal_notice_complete": DirectionGood,
	"vat_confirmed":         DirectionGood,
	"contact_own_domain":    DirectionGood,
	"protected_payment":     DirectionGood,
	"policies_linked":       DirectionGood,
	"domain_established":    DirectionGood,

	"domain_young":             DirectionNote,
	"favicon_shared":           DirectionNote,
	"parked":                   DirectionNote,
	"moved":                    DirectionNote,
	"legal_notice_elsewhere":   DirectionNote,
	"legal_notice_unreadable":  DirectionNote,
	"home_not_checked":         DirectionNote,
	"legal_notice_not_checked": DirectionNote,
	"favicon_not_checked":      DirectionNote,
	"vat_unknown":              DirectionNote,
	"domain_age_unknown":       DirectionNote,
	"kind_unknown":             DirectionNote,

	"legal_notice_optional":         DirectionNote,
	"withdrawal_function_not_found": DirectionNote,
	"odr_link_outdated":             DirectionNote,
	"tmg_cited":                     DirectionNote,
}

// ListSignalIDs returns the sorted IDs of the signals with the given direction.
func ListSignalIDs(direction Direction) []string {
	ids := slices.Sorted(maps.Keys(directionBySignalID))
	return slices.DeleteFunc(ids, func(id string) bool { return directionBySignalID[id] != direction })
}

// registrationDataSource is the only source that is no URL or name, and so is translated.
const registrationDataSource = "registration data"

const (
	maxYoungDomainAge       = 180 * day
	minEstablishedDomainAge = 2 * 365 * day
	recentChangeWindow      = 90 * day

	// "heavily_reduced" requires minPriceCount prices, of which minDeepDiscountPercent are deep discounts.
	minPriceCount          = 5
	minDeepDiscountPercent = 80
)

var (
	prepaymentMethods = []string{"prepayment", "bank_transfer", "western_union", "bitcoin"}

	// protectedPaymentMethods let a buyer pay after delivery or dispute a payment.
	protectedPaymentMethods = []string{
		"paypal", "klarna", "invoice", "direct_debit", "visa", "mastercard", "amex", "card",
		"cartes_bancaires", "amazon_pay", "afterpay", "clearpay", "riverty",
	}

	// freeEmailProviders has full domains, and labels without a dot that match any public suffix.
	freeEmailProviders = strings.Fields(`gmail googlemail outlook hotmail yahoo ymail aol icloud gmx protonmail tutanota yandex freemail laposte wanadoo
		live.com live.de live.at live.fr live.it live.nl live.co.uk msn.com me.com proton.me pm.me tuta.io tuta.com mail.com mail.de mail.ru email.de
		web.de t-online.de freenet.de arcor.de posteo.de mailbox.org aon.at bluewin.ch orange.fr free.fr sfr.fr libero.it virgilio.it alice.it
		tiscali.it telefonica.net ziggo.nl kpnmail.nl wp.pl o2.pl onet.pl op.pl interia.pl seznam.cz btinternet.com qq.com 163.com 126.com
		abv.bg mail.bg inbox.lv centrum.cz email.cz azet.sk centrum.sk citromail.hu sapo.pt otenet.gr net.hr siol.net hot.ee mail.ee mynet.com
		sina.com foxmail.com zohomail.com`)
)

// rawSignal is a signal before localization.
type rawSignal struct {
	id         string
	source     string
	observedAt time.Time
	// evidenceArgs are alternating names and values for the evidence message.
	// A time.Time is formatted as a date, and a localizable is translated.
	evidenceArgs []any
}

func (s rawSignal) isWarning() bool { return directionBySignalID[s.id] == DirectionWarning }

type signalList []rawSignal

// newAppender returns a function that appends a signal with source and observedAt if its condition is true.
func (l *signalList) newAppender(source string, observedAt time.Time) func(condition bool, id string, evidenceArgs ...any) {
	return func(condition bool, id string, evidenceArgs ...any) {
		if condition {
			*l = append(*l, rawSignal{id: id, source: source, observedAt: observedAt, evidenceArgs: evidenceArgs})
		}
	}
}

// deriveSignals returns the signals that apply to the record, in display order.
func (d *DomainRecord) deriveSignals() []rawSignal {
	var signals signalList
	d.addSharedIndicatorSignals(&signals)
	d.addIdentityChangeSignal(&signals)
	d.addImitationSignal(&signals)
	d.addSessionSignals(&signals)
	d.addHomePageSignals(&signals)
	d.addNoticeSignals(&signals)
	d.addLegalDutySignals(&signals)
	d.addBusinessDetailSignals(&signals)
	d.addEmailSignals(&signals)
	d.addVIESSignals(&signals)
	d.addDomainAgeSignals(&signals)

	getRank := func(signal rawSignal) int {
		return slices.Index(directionsInDisplayOrder, directionBySignalID[signal.id])
	}

	slices.SortStableFunc(signals, func(a, b rawSignal) int { return getRank(a) - getRank(b) })

	return signals
}

func (d *DomainRecord) deriveWarnings() []rawSignal {
	return slices.DeleteFunc(d.deriveSignals(), func(signal rawSignal) bool { return !signal.isWarning() })
}

// homeURL prefers the URL that was fetched, because HomeURL has the scheme https also for a site that lacks it.
func (d *DomainRecord) homeURL() string {
	return cmp.Or(d.Findings.HomeResponse.URL, d.Findings.HomeURL, buildDefaultOrigin(d.Name)+"/")
}

func (d *DomainRecord) addSessionSignals(signals *signalList) {
	findings := &d.Findings
	favicon := findings.Favicon

	addIf := signals.newAppender(d.homeURL(), findings.VisitedAt)
	addIf(findings.State == StateMoved, "moved", "Target", findings.MovedTo)
	addIf(findings.Reason != "" && findings.State != StateMoved, "home_not_checked", "Reason", d.newReasonEvidence(findings.Reason))
	addIf(favicon.Reason != "" && favicon.Hash == "", "favicon_not_checked", "Reason", d.newReasonEvidence(favicon.Reason))
}

func (d *DomainRecord) addHomePageSignals(signals *signalList) {
	home := &d.Findings.Home

	addIf := signals.newAppender(d.homeURL(), d.Findings.ReadAt)
	addIf(home.Kind == homepage.KindParked, "parked", "Evidence", observationsEvidence(home.Evidence))
	addIf(home.Kind == homepage.KindUnknown, "kind_unknown", "Evidence", observationsEvidence(home.Evidence))

	if !home.IsShop() {
		return
	}

	var prepaid, protected paymentMethodsEvidence
	var prepaidEvidence observationsEvidence

	for _, payment := range home.Payments {
		if slices.Contains(prepaymentMethods, payment.Method) {
			prepaid = append(prepaid, payment.Method)
			prepaidEvidence = append(prepaidEvidence, payment.Evidence)
		} else if slices.Contains(protectedPaymentMethods, payment.Method) {
			protected = append(protected, payment.Method)
		}
	}

	isPrepaymentOnly := len(prepaid) > 0 && len(prepaid) == len(home.Payments)
	addIf(isPrepaymentOnly, "prepayment_only", "Methods", prepaid, "Evidence", prepaidEvidence)
	addIf(len(protected) > 0, "protected_payment", "Methods", protected)

	priceCount := home.Prices.DisplayedCount
	discountCount := home.Prices.DeepDiscountCount
	isHeavilyReduced := priceCount >= minPriceCount && 100*discountCount >= minDeepDiscountPercent*priceCount
	addIf(isHeavilyReduced, "heavily_reduced", "DiscountCount", discountCount, "PriceCount", priceCount)

	addIf(home.TermsURL != "" && home.ReturnsURL != "" && home.PrivacyURL != "", "policies_linked")
}

func (d *DomainRecord) addNoticeSignals(signals *signalList) {
	notice := d.Findings.Notice
	isMissing := notice.State == NoticeNotFound && d.Findings.IsShop()
	isRequired := d.Findings.Home.FindMarket(d.Name).Evidence != ""

	reason := d.newReasonEvidence(notice.Reason)
	detail := reason
	detail.isParenthetical = true

	addIf := signals.newAppender(cmp.Or(notice.URL, d.homeURL()), notice.CheckedAt)
	addIf(isMissing && isRequired, "legal_notice_not_found", "Detail", detail)
	addIf(isMissing && !isRequired, "legal_notice_optional", "Detail", detail)
	addIf(notice.State == NoticeUnreadable, "legal_notice_unreadable", "URL", notice.URL)
	addIf(notice.State == NoticeOffSite, "legal_notice_elsewhere", "URL", notice.URL)
	addIf(notice.State == NoticeNotChecked, "legal_notice_not_checked", "Reason", reason)
}

func formatParenthetical(text string) string {
	if text == "" {
		return ""
	}

	return " (" + text + ")"
}

func (d *DomainRecord) addBusinessDetailSignals(signals *signalList) {
	details := d.Findings.noticeDetails()
	isVATValid := details.VATValid != nil && *details.VATValid
	isVATInvalid := details.VATValid != nil && !*details.VATValid

	addIf := signals.newAppender(d.Findings.Notice.URL, d.Findings.Notice.ReadAt)
	addIf(isVATInvalid, "vat_invalid", "ID", details.VATID)

	issuer := vat.ParseCountry(details.VATID)
	isInFrenchVATArea := issuer == "FR" && details.Country == "MC"
	isForeignVATID := isVATValid && details.Country != "" && issuer != details.Country && !isInFrenchVATArea
	addIf(isForeignVATID, "vat_country_differs", "ID", details.VATID, "Issuer", issuer, "Country", details.Country)

	hasIdentifier := isVATValid || details.RegisterNumber != ""
	isComplete := details.Company != "" && details.Address != "" && hasIdentifier && !isVATInvalid
	addIf(isComplete, "legal_notice_complete", "Details", joinNonEmpty(details.Company, details.Address, details.RegisterNumber, details.VATID))
}

func (d *DomainRecord) addEmailSignals(signals *signalList) {
	email := d.Findings.noticeDetails().Email
	_, emailHost, hasEmail := strings.Cut(strings.ToLower(email), "@")

	if !hasEmail || !d.Findings.IsShop() {
		return
	}

	emailHost, _ = model.CanonicalizeHost(emailHost) // empty if the host is invalid
	emailSite := model.DeriveSite(emailHost)
	emailLabel := normalizeSiteLabel(emailSite)
	shopSite := model.DeriveSite(d.Name)

	isSameBrand := emailLabel == normalizeSiteLabel(shopSite)
	isFreeProvider := slices.Contains(freeEmailProviders, emailSite) || slices.Contains(freeEmailProviders, emailLabel)

	addIf := signals.newAppender(d.Findings.Notice.URL, d.Findings.Notice.ReadAt)
	addIf(emailSite == shopSite, "contact_own_domain", "Email", email)
	addIf(!isSameBrand && isFreeProvider, "contact_free_mail", "Email", email)
	addIf(!isSameBrand && !isFreeProvider && emailHost != "", "contact_other_domain", "Email", email, "Domain", emailSite)
}

func joinNonEmpty(values ...string) string {
	values = slices.DeleteFunc(values, func(value string) bool { return value == "" })
	return strings.Join(values, ", ")
}

// normalizeSiteLabel returns the first label of site without hyphens, which is equal for brand.de and brand.com.
func normalizeSiteLabel(site string) string {
	label, _, _ := strings.Cut(site, ".")
	return strings.ReplaceAll(label, "-", "")
}

func (d *DomainRecord) addVIESSignals(signals *signalList) {
	result := d.Findings.VIES

	addIf := signals.newAppender(viesSource, result.CheckedAt)
	addIf(result.ID != "" && result.Valid == nil, "vat_unknown", "ID", result.ID)
	addIf(result.Valid != nil && *result.Valid, "vat_confirmed", "ID", result.ID)
	addIf(result.Valid != nil && !*result.Valid, "vat_not_in_vies", "ID", result.ID)
}

func (d *DomainRecord) addDomainAgeSignals(signals *signalList) {
	source := d.RegistrationSource
	observedAt := d.SeenAt

	if d.RegisteredAt.IsZero() || source == rdapSource {
		source = rdapSource
		observedAt = d.Findings.RDAPQueriedAt
	} else if d.isPublic {
		source = registrationDataSource // the operator's file paths and data suppliers are private
	}

	addIf := signals.newAppender(source, observedAt)
	if d.RegisteredAt.IsZero() {
		addIf(!observedAt.IsZero(), "domain_age_unknown")
		return
	}

	age := d.loadedAt.Sub(d.RegisteredAt)
	addIf(age < maxYoungDomainAge, "domain_young", "Date", d.RegisteredAt)
	addIf(age >= minEstablishedDomainAge && d.Findings.IsShop(), "domain_established", "Date", d.RegisteredAt)
}

func (d *DomainRecord) addSharedIndicatorSignals(signals *signalList) {
	findings := &d.Findings

	identityLinks := d.filterLinks(identityIndicators...)
	identityEvidence := sharedIdentityEvidence{links: identityLinks, details: findings.noticeDetails()}
	addIf := signals.newAppender(findings.Notice.URL, findings.Notice.ReadAt)
	addIf(len(identityLinks) > 0, "identity_shared", "Sharing", identityEvidence)

	textLinks := d.filterLinks(textIndicator)
	addIf = signals.newAppender(d.homeURL(), findings.ReadAt)
	addIf(len(textLinks) > 0, "text_shared", "Sites", textLinks)

	accountLinks := d.filterLinks(accountIndicators...)
	addIf(len(accountLinks) > 0, "account_shared", "Sharing", sharedAccountsEvidence{links: accountLinks, accounts: findings.Home.Accounts})

	faviconLinks := d.filterLinks(faviconIndicator)
	addIf = signals.newAppender(findings.Favicon.URL, findings.Favicon.ReadAt)
	addIf(len(faviconLinks) > 0, "favicon_shared", "Sites", faviconLinks)
}

func (d *DomainRecord) filterLinks(indicatorKinds ...string) linkedSitesEvidence {
	var links linkedSitesEvidence
	for _, link := range d.Links {
		if slices.Contains(indicatorKinds, link.IndicatorKind) {
			links = append(links, link)
		}
	}

	return links
}

// addIdentityChangeSignal detects recently replaced business details, even if the field was empty in between.
func (d *DomainRecord) addIdentityChangeSignal(signals *signalList) {
	var replacements identityChangesEvidence
	lastValueByField := map[string]string{}

	for _, change := range d.Changes {
		change.OldValue = cmp.Or(change.OldValue, lastValueByField[change.Field])
		lastValueByField[change.Field] = cmp.Or(change.NewValue, change.OldValue)

		isRecent := d.loadedAt.Sub(change.ChangedAt) < recentChangeWindow
		if isRecent && isIdentityReplacement(change) {
			replacements = append(replacements, change)
		}
	}

	if len(replacements) == 0 {
		return
	}

	*signals = append(*signals, rawSignal{
		id:           "identity_changed",
		source:       cmp.Or(d.Findings.Notice.URL, d.homeURL()),
		observedAt:   replacements[len(replacements)-1].ChangedAt,
		evidenceArgs: []any{"Changes", replacements},
	})
}

func isIdentityReplacement(change assessmentstore.DomainChange) bool {
	isIdentityField := change.Field == companyIndicator || change.Field == vatIndicator || change.Field == registerIndicator
	if !isIdentityField || change.OldValue == "" || change.NewValue == "" {
		return false
	}

	return redact.NormalizeName(change.OldValue) != redact.NormalizeName(change.NewValue)
}
