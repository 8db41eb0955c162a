package legalnotice

import (
	"cmp"
	"slices"
	"strings"

	"github.com/shopwren/shopwren/internal/extract/htmldoc"
	"github.com/shopwren/shopwren/internal/model"
)

// SiteAnalyzer extracts business details from several pages of one site, and excludes personal data.
// A value that any page identifies as personal is excluded on all pages.
type SiteAnalyzer struct {
	PersonDetector *PersonDetector

	site, domainLabel string
	country           string // the first country inferred from a page
	pages             []*analyzedPage
	personalKeys      map[string]bool // keys of personal phone numbers and postal addresses
	isSoleTrader      bool            // a person operates the site, so the address and phone number are personal
}

type analyzedPage struct {
	segments      segmentList
	postalAddress addressCandidate
	country       string
	company       fieldCandidate
	isNotice      bool
}

const (
	maxCompanyNames = 12
	// maxNumbersPerPage limits the phone numbers classified per page. A page with more is a directory; the rest count as personal.
	maxNumbersPerPage = 200
)

// Detail is a value and the text that it was extracted from.
type Detail struct{ Value, Evidence string }

// BusinessDetails holds the details of one page. Unknown and personal fields are empty.
type BusinessDetails struct{ Company, PostalAddress, Email, Phone Detail }

// NewSiteAnalyzer returns an analyzer for domain, with no pages.
func NewSiteAnalyzer(domain string) *SiteAnalyzer {
	return &SiteAnalyzer{
		PersonDetector: &PersonDetector{
			businessNameText: FoldAlphanumeric(domain),
			nameWords:        map[string]bool{},
			nameBigrams:      map[string]bool{},
			siteCommonWords:  map[string]bool{},
		},
		site:         model.DeriveSite(domain),
		domainLabel:  FoldAlphanumeric(ExtractDomainLabel(domain)),
		personalKeys: map[string]bool{},
	}
}

var shopSubdomains = loadWords("shop subdomain")

// ExtractDomainLabel returns the label of domain that names the business: "acme" for acme.example, shop.acme.example and de.acme.example.
func ExtractDomainLabel(domain string) string {
	label, rest, _ := strings.Cut(domain, ".")
	if (shopSubdomains.contains(label) || len(label) <= 2) && rest != "" && domain != model.DeriveSite(domain) {
		return ExtractDomainLabel(rest)
	}

	return label
}

// AddPage analyzes document and retains only its text.
func (s *SiteAnalyzer) AddPage(document *htmldoc.Document) {
	page := readPage(document, s.site)
	segments := page.segments
	address := page.address
	country := page.country
	isNotice := noticeTitles.HasMatch(document.Title()) || noticeTitles.HasMatch(document.URL.Path) ||
		page.registerEntry.value != "" || page.vatID.value != ""
	company := extractCompany(page, isNotice || address.value != "")

	s.country = cmp.Or(s.country, country)
	s.AddCompanyName(company.value)
	s.PersonDetector.collectNames(segments)

	if isNotice && company.value == "" && address.street != "" {
		// If a notice names no company, a name above the street is the owner's.
		previousLine := segments.getNeighborText(address.streetSegmentIndex, -1)
		if isFullName(previousLine) {
			s.PersonDetector.AddName(previousLine)
		}
	}

	s.pages = append(s.pages, &analyzedPage{
		segments:      segments,
		postalAddress: address,
		country:       country,
		company:       company,
		isNotice:      isNotice,
	})
}

// AddCompanyName records the operator's legal name. A corporation's name is kept even if it contains the founder's name.
func (s *SiteAnalyzer) AddCompanyName(name string) {
	isCorporation := hasLegalFormSuffix(name) && !hasUnincorporatedForm(name) && !representativeTitles.HasMatch(name)
	if !isCorporation {
		return
	}

	detector := s.PersonDetector
	if len(detector.companyNames) < maxCompanyNames && !slices.Contains(detector.companyNames, name) {
		detector.companyNames = append(detector.companyNames, name)
		detector.businessNameText += " " + FoldAlphanumeric(name)
	}
}

// AddPersonalContact records phone and postalAddress as personal. Either may be empty.
func (s *SiteAnalyzer) AddPersonalContact(phone, postalAddress string) {
	s.personalKeys[buildPhoneKey(phone)] = true
	s.personalKeys[buildAddressKey(postalAddress)] = true
}

// ExtractBusinessDetails returns the details of each page, in the order of the AddPage calls.
// It must be called before the methods that classify a single value, such as IsBusinessAddress.
func (s *SiteAnalyzer) ExtractBusinessDetails() []BusinessDetails {
	s.isSoleTrader = slices.ContainsFunc(s.pages, s.indicatesSoleTrader)

	for _, page := range s.pages {
		page.country = cmp.Or(page.country, s.country)
		s.markPersonalAddress(page)
		s.markPersonalNumbers(page)
	}

	details := make([]BusinessDetails, len(s.pages))
	for index, page := range s.pages {
		details[index] = s.extractPageDetails(page)
	}

	return details
}

func (s *SiteAnalyzer) extractPageDetails(page *analyzedPage) BusinessDetails {
	segments := s.redactPersonalContacts(page.segments)
	address := page.postalAddress
	email := extractEmail(segments, s.site, address)
	search := phoneSearch{segments: segments, country: page.country, address: address, includesBoilerplate: !address.isInMainContent()}
	phone := search.extractPhone()

	var details BusinessDetails
	if s.IsBusinessEmail(email.value) {
		details.Email = Detail{Value: email.value, Evidence: email.evidence}
	}

	if !s.PersonDetector.HasPersonName(page.company.value) {
		details.Company = Detail{Value: page.company.value, Evidence: page.company.value}
	}

	if address.street != "" && s.IsBusinessAddress(address.value) {
		details.PostalAddress = Detail{Value: address.value, Evidence: address.evidence}
	}

	if s.NormalizeBusinessPhone(phone.value) != "" {
		details.Phone = Detail{Value: phone.value, Evidence: model.SanitizeLine(phone.evidence)}
	}

	return details
}

// markPersonalAddress records the page's address as personal if its block names a person and no company,
// or if it occurs only in a section about a person.
func (s *SiteAnalyzer) markPersonalAddress(page *analyzedPage) {
	address := page.postalAddress
	if address.value == "" {
		return
	}

	streetIndex := address.streetSegmentIndex
	hasCorporation := len(s.PersonDetector.companyNames) > 0
	hasPerson := false
	hasCompany := false

	for _, segment := range page.segments[max(0, streetIndex-maxSegmentsAboveStreet) : streetIndex+1] {
		isRepresentative := hasCorporation && hasLeadingPhrase(representativeTitles, segment.text)
		hasPerson = hasPerson || !isRepresentative && s.PersonDetector.isPersonLine(segment.text)
		hasCompany = hasCompany || s.hasCompanyName(page, segment.text)
	}

	if hasPerson && !hasCompany || page.segments[streetIndex].isInPersonSection() && !s.hasCompanyAtAddress(address) {
		s.personalKeys[buildAddressKey(address.value)] = true
		s.isSoleTrader = s.isSoleTrader || page.isNotice && !hasCorporation
	}
}

func (s *SiteAnalyzer) hasCompanyAtAddress(address addressCandidate) bool {
	return slices.ContainsFunc(s.pages, func(page *analyzedPage) bool {
		return page.postalAddress.value == address.value && !page.segments[page.postalAddress.streetSegmentIndex].isInPersonSection()
	})
}

func (s *SiteAnalyzer) hasCompanyName(page *analyzedPage, line string) bool {
	name := page.company.value
	return name != "" && strings.Contains(line, name) && !s.PersonDetector.HasPersonName(name)
}

// buildAddressKey returns the same key for "Hauptstr. 5, 12345 Au" and "Hauptstraße 5, 12345 Au, DE".
func buildAddressKey(postalAddress string) string {
	return takePrefix(FoldAlphanumeric(postalAddress), 4) + extractDigits(postalAddress)
}

// IsBusinessAddress reports whether postalAddress is not known to be personal.
func (s *SiteAnalyzer) IsBusinessAddress(postalAddress string) bool {
	if s.isSoleTrader || s.personalKeys[buildAddressKey(postalAddress)] || careOfPattern().MatchString(postalAddress) {
		return false
	}

	tokens := s.PersonDetector.tokenizeText(postalAddress)
	return !s.PersonDetector.hasKnownName(tokens)
}

// redactPersonalContacts returns a copy of segments with personal email addresses and phone numbers replaced by a separator.
func (s *SiteAnalyzer) redactPersonalContacts(segments segmentList) segmentList {
	const replacement = ";"

	redactEmail := func(email string) string {
		if s.IsBusinessEmail(email) {
			return email
		}

		return replacement
	}

	redactPhone := func(number string) string {
		if s.personalKeys[buildPhoneKey(number)] {
			return replacement
		}

		return number
	}

	redacted := slices.Clone(segments)
	for index, segment := range segments {
		text := segment.text
		if hasAtSign(text) || emailHints.HasMatch(text) {
			text = emailPattern().ReplaceAllStringFunc(normalizeEmails(text), redactEmail)
		}

		if canContainPhone(text) {
			text = phoneNumberPattern().ReplaceAllStringFunc(normalizePhoneNumbers(text), redactPhone)
		}

		redacted[index].text = text
	}

	return redacted
}
