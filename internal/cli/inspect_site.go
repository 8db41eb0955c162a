package cli

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/shopwren/shopwren/internal/extract/homepage"
	"github.com/shopwren/shopwren/internal/extract/htmldoc"
	"github.com/shopwren/shopwren/internal/extract/legalnotice"
)

func (inv *invocation) printHomePage(document *htmldoc.Document) error {
	facts := homepage.Extract(document, nil)
	rows := []inspectionRow{
		{field: "kind", value: string(facts.Kind), evidence: strings.Join(facts.Evidence, "; ")},
		{field: "platform", value: facts.Platform.Name, evidence: facts.Platform.Marker},
	}

	for _, payment := range facts.Payments {
		rows = append(rows, inspectionRow{field: "payment", value: payment.Method, evidence: payment.Evidence})
	}

	priceSummary := fmt.Sprintf("%d, of which %d reduced by half or more", facts.Prices.DisplayedCount, facts.Prices.DeepDiscountCount)
	rows = append(rows,
		inspectionRow{field: "language", value: facts.Language},
		inspectionRow{field: "prices", value: priceSummary},
		inspectionRow{field: "legal notice", value: cmp.Or(facts.LegalURLs...)},
		inspectionRow{field: "terms", value: facts.TermsURL},
		inspectionRow{field: "contact", value: facts.ContactURL},
		inspectionRow{field: "returns", value: facts.ReturnsURL},
		inspectionRow{field: "privacy", value: facts.PrivacyURL},
		inspectionRow{field: "favicon", value: facts.FaviconURL},
		inspectionRow{field: "analytics", value: strings.Join(facts.Accounts.AnalyticsIDs, ", ")},
		inspectionRow{field: "payment accounts", value: strings.Join(facts.Accounts.PaymentIDs, ", ")},
	)

	return inv.printInspection(facts.ToRecord(), rows)
}

func (inv *invocation) printLegalNotice(document *htmldoc.Document) error {
	notice := legalnotice.Extract(document)

	vatID := notice.VATID
	if notice.VATValid != nil && !*notice.VATValid {
		vatID += " (invalid format or checksum)"
	}

	return inv.printInspection(notice, []inspectionRow{
		{field: "company", value: notice.Company, evidence: notice.Evidence["company"]},
		{field: "address", value: notice.Address},
		{field: "country", value: notice.Country},
		{field: "VAT ID", value: vatID, evidence: notice.Evidence["vat_id"]},
		{field: "register number", value: notice.RegisterNumber, evidence: notice.Evidence["register_number"]},
		{field: "register court", value: notice.RegisterCourt, evidence: notice.Evidence["register_court"]},
		{field: "email", value: notice.Email},
		{field: "phone", value: notice.Phone, evidence: notice.Evidence["phone"]},
		{field: "TMG citation", value: notice.TMGCitation},
		{field: "ODR link", value: notice.ODRLink},
	})
}
