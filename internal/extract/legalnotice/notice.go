// Package legalnotice extracts the business details of a site's operator from its legal notice (imprint).
//
// The words of each language and the formats of each country are data: see the directories "vocabulary" and "countries".
//
// A page is split into text segments, each segment is assigned the role of the entity that it describes, and each field
// is taken from the operator's segment with the lowest penalty. Only a value and its label are kept, never the
// surrounding text, which may contain personal names.
package legalnotice

import (
	"encoding/json"

	"github.com/shopwren/shopwren/internal/extract/htmldoc"
	"github.com/shopwren/shopwren/internal/model"
)

// Notice holds the business details of a site's operator. Unknown fields are empty, and null in JSON.
type Notice struct {
	Company        string `json:"company"` // unknown for a sole trader without a trade name
	Address        string `json:"address"`
	PostalCode     string `json:"postal_code"`
	Country        string `json:"country"` // ISO 3166-1 alpha-2 code of the postal address
	VATID          string `json:"vat_id"`
	VATValid       *bool  `json:"vat_valid"` // by format and checksum only
	RegisterNumber string `json:"register_number"`
	RegisterValid  *bool  `json:"register_valid"` // by checksum only; nil if the register has none
	RegisterCourt  string `json:"register_court"`
	Email          string `json:"email"`
	Phone          string `json:"phone"`        // E.164
	TMGCitation    string `json:"tmg_citation"` // quotes a citation of Germany's repealed Telemediengesetz
	ODRLink        string `json:"odr_link"`     // the URL of the EU's closed online dispute resolution platform, as linked or printed
	// Evidence maps the JSON name of each known field to the text that it was extracted from.
	Evidence map[string]string `json:"evidence"`
}

// NoticeRecord is the public JSON representation of a Notice, with null for unknown values.
type NoticeRecord struct {
	Company        *string           `json:"company"`
	Address        *string           `json:"address"`
	PostalCode     *string           `json:"postal_code"`
	Country        *string           `json:"country"`
	VATID          *string           `json:"vat_id"`
	VATValid       *bool             `json:"vat_valid"`
	RegisterNumber *string           `json:"register_number"`
	RegisterValid  *bool             `json:"register_valid"`
	RegisterCourt  *string           `json:"register_court"`
	Email          *string           `json:"email"`
	Phone          *string           `json:"phone"`
	TMGCitation    *string           `json:"tmg_citation"`
	ODRLink        *string           `json:"odr_link"`
	Evidence       map[string]string `json:"evidence"`
}

// ToRecord returns the public representation of n.
func (n Notice) ToRecord() NoticeRecord {
	return NoticeRecord{
		Company:        model.NilIfZero(n.Company),
		Address:        model.NilIfZero(n.Address),
		PostalCode:     model.NilIfZero(n.PostalCode),
		Country:        model.NilIfZero(n.Country),
		VATID:          model.NilIfZero(n.VATID),
		VATValid:       n.VATValid,
		RegisterNumber: model.NilIfZero(n.RegisterNumber),
		RegisterValid:  n.RegisterValid,
		RegisterCourt:  model.NilIfZero(n.RegisterCourt),
		Email:          model.NilIfZero(n.Email),
		Phone:          model.NilIfZero(n.Phone),
		TMGCitation:    model.NilIfZero(n.TMGCitation),
		ODRLink:        model.NilIfZero(n.ODRLink),
		Evidence:       n.Evidence,
	}
}

// MarshalJSON encodes n as a NoticeRecord.
func (n Notice) MarshalJSON() ([]byte, error) {
	return json.Marshal(n.ToRecord())
}

// HasBusinessIdentity reports whether n identifies a business, as opposed to holding only contact details.
func (n Notice) HasBusinessIdentity() bool {
	return n.VATID != "" || n.RegisterNumber != "" || n.PostalCode != "" && (n.Company != "" || n.Email != "")
}

// Extract returns the operator's details from a legal notice, or from any page that may contain one.
func Extract(document *htmldoc.Document) Notice {
	page := readPage(document, model.DeriveSite(document.URL.Hostname()))
	segments := page.segments
	address := page.address
	entry := page.registerEntry
	isNotice := address.value != "" || entry.value != "" || page.vatID.value != "" ||
		legalPageTitles.HasMatch(document.Title()) || segments.hasTitle()

	search := phoneSearch{
		segments:            segments,
		country:             page.country,
		address:             address,
		includesBoilerplate: !page.isCompleteNotice,
		otherNumbers:        page.vatID.value + " " + extractDigits(entry.value),
	}

	notice := Notice{Evidence: map[string]string{}, VATValid: verifyVATChecksum(page.vatID.value), RegisterValid: entry.isValid}
	if address.value != "" {
		notice.Country = page.country
	}

	notice.Company = notice.recordEvidence("company", extractCompany(page, isNotice))
	notice.Address = notice.recordEvidence("address", address.fieldCandidate)
	notice.PostalCode = notice.recordEvidence("postal_code", fieldCandidate{value: address.postalCode, evidence: address.evidence})
	notice.VATID = notice.recordEvidence("vat_id", page.vatID)
	notice.RegisterNumber = notice.recordEvidence("register_number", entry.fieldCandidate)
	notice.RegisterCourt = notice.recordEvidence("register_court", extractRegisterCourt(segments, entry))
	notice.Email = notice.recordEvidence("email", page.email)
	notice.Phone = notice.recordEvidence("phone", search.extractPhone())
	notice.TMGCitation = findTMGCitation(segments)
	notice.ODRLink = findODRLink(document, segments)

	return notice
}

var legalPageTitles = loadPhrases("notice title", "legal page title")

// recordEvidence stores the evidence of a non-empty candidate under field, and returns the candidate's value.
func (n *Notice) recordEvidence(field string, candidate fieldCandidate) string {
	if candidate.value != "" {
		n.Evidence[field] = model.SanitizeLine(candidate.evidence)
	}

	return candidate.value
}

// fieldCandidate is a possible value of a Notice field.
type fieldCandidate struct {
	value, evidence string
	penalty         int // the lowest wins; the first wins a tie
	segmentIndex    int
}

// replaceIfBetter replaces c with a non-empty candidate if c is empty or has a higher penalty, and reports whether it did.
func (c *fieldCandidate) replaceIfBetter(candidate fieldCandidate) bool {
	if candidate.value == "" || c.value != "" && c.penalty <= candidate.penalty {
		return false
	}

	*c = candidate
	return true
}
