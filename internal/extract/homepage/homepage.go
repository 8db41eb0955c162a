// Package homepage extracts facts from a site's home page: whether it is a shop, its platform, its payment methods
// and the URLs of its legal pages.
package homepage

import (
	"net/http"

	"github.com/shopwren/shopwren/internal/extract/htmldoc"
	"github.com/shopwren/shopwren/internal/model"
)

// Facts holds the values extracted from a home page. Unknown fields are empty.
// Its JSON encoding is a stored format; Record is the public one.
type Facts struct {
	Kind     Kind      `json:"kind"`
	Evidence []string  `json:"evidence,omitzero"` // the signals that determined Kind
	Platform Platform  `json:"platform,omitzero"`
	Payments []Payment `json:"payments,omitzero"` // sorted by method
	Language string    `json:"language,omitzero"` // BCP 47
	Links
	// HasInlineLegalNotice is set if the page itself contains legal notice keywords, and is worth parsing as a notice.
	HasInlineLegalNotice bool        `json:"-"`
	FaviconURL           string      `json:"favicon,omitzero"` // an HTTP or HTTPS URL
	Prices               Prices      `json:"prices,omitzero"`
	Fingerprint          Fingerprint `json:"fingerprint,omitzero"`
	Accounts             Accounts    `json:"accounts,omitzero"`

	Currencies []string `json:"currencies,omitzero"` // of the prices; a code, or a symbol that remains ambiguous
	EULocale   string   `json:"eu_locale,omitzero"`  // a version of the page for a country of the EU, such as "de-AT"
	ODRLink    string   `json:"odr_link,omitzero"`
	// LacksWithdrawalFunction is negative so that it is false in facts that were stored without this check.
	LacksWithdrawalFunction bool `json:"no_withdrawal_function,omitzero"`
}

// Extract returns the facts of a home page. header holds the response headers and may be nil.
func Extract(document *htmldoc.Document, header http.Header) Facts {
	text := document.Text()
	links := document.Links()
	elements := scanElements(document)
	language := detectLanguage(document, text)

	facts := Facts{
		Platform:             DetectPlatform(document, header),
		Payments:             extractPayments(document, text, elements.icons, language),
		Language:             language,
		Links:                extractLinks(document, links),
		HasInlineLegalNotice: getVocabulary().noticeLabels.HasMatch(text),
		FaviconURL:           extractFaviconURL(document),
		EULocale:             findEULocale(document),
		ODRLink:              findODRLink(text, links),
	}

	facts.Prices, facts.Currencies = scanPrices(document, text, elements.strikethroughNodes)

	signals := collectShopSignals(document, text, links, elements, facts)
	facts.Kind, facts.Evidence = classifySite(document, text, elements, facts, signals)

	// Most new domains are no shops, and nothing uses these facts of theirs.
	if facts.IsShop() {
		facts.Fingerprint = computeFingerprint(document)
		facts.Accounts = extractAccounts(document, facts.Platform)
		facts.LacksWithdrawalFunction = !hasWithdrawalFunction(text, links)
	}

	return facts
}

// IsShop reports whether goods can be bought on the site.
func (f Facts) IsShop() bool { return f.Kind == KindShop }

// ListPaymentMethods returns the names of the payment methods. The result is never nil.
func (f Facts) ListPaymentMethods() []string {
	methods := make([]string, len(f.Payments))
	for index, payment := range f.Payments {
		methods[index] = payment.Method
	}

	return methods
}

// Record is the public JSON representation of Facts, with null for unknown values.
type Record struct {
	IsShop         *bool     `json:"is_shop" doc:"null if that could not be told"`
	Kind           Kind      `json:"kind"`
	KindEvidence   []string  `json:"kind_evidence"`
	Platform       *string   `json:"platform"`
	PlatformMarker *string   `json:"platform_marker"`
	PaymentMethods []string  `json:"payment_methods"`
	Payments       []Payment `json:"payment_evidence"`
	Language       *string   `json:"language"`
	LegalURL       *string   `json:"legal_url" doc:"the legal notice, else the terms, else the contact page"`
	TermsURL       *string   `json:"terms_url"`
	ContactURL     *string   `json:"contact_url"`
	ReturnsURL     *string   `json:"returns_url"`
	PrivacyURL     *string   `json:"privacy_url"`
	FaviconURL     *string   `json:"favicon_url"`
	Prices         Prices    `json:"prices"`
	AnalyticsIDs   []string  `json:"analytics_ids"`
	PaymentIDs     []string  `json:"payment_accounts"`
}

// ToRecord returns the public representation of f.
func (f Facts) ToRecord() Record {
	record := Record{
		Kind:           f.Kind,
		KindEvidence:   append([]string{}, f.Evidence...),
		Platform:       model.NilIfZero(f.Platform.Name),
		PlatformMarker: model.NilIfZero(f.Platform.Marker),
		PaymentMethods: f.ListPaymentMethods(),
		Payments:       append([]Payment{}, f.Payments...),
		Language:       model.NilIfZero(f.Language),
		LegalURL:       model.NilIfZero(f.FindOperatorPageURL()),
		ContactURL:     model.NilIfZero(f.ContactURL),
		TermsURL:       model.NilIfZero(f.TermsURL),
		ReturnsURL:     model.NilIfZero(f.ReturnsURL),
		PrivacyURL:     model.NilIfZero(f.PrivacyURL),
		FaviconURL:     model.NilIfZero(f.FaviconURL),
		Prices:         f.Prices,
		AnalyticsIDs:   append([]string{}, f.Accounts.AnalyticsIDs...),
		PaymentIDs:     append([]string{}, f.Accounts.PaymentIDs...),
	}

	if f.Kind != "" && f.Kind != KindUnknown {
		record.IsShop = new(f.IsShop())
	}

	return record
}
