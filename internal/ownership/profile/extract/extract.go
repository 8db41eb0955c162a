// Package extract selects the pages of a site that describe its business, and extracts profile suggestions from them.
//
// Suggestions are built only after all pages are added, because a person's name that one page identifies must be
// filtered from the values of all pages. A quotation is the matched text, or a sentence that passed the same filter.
package extract

import (
	"cmp"
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/shopwren/shopwren/internal/extract/htmldoc"
	"github.com/shopwren/shopwren/internal/extract/legalnotice"
	"github.com/shopwren/shopwren/internal/model"
)

// Field identifies an attribute of a profile.
type Field string

// The profile fields. Their values are stored and appear in the API.
const (
	FieldName          Field = "name"
	FieldLegalName     Field = "legal_name"
	FieldDescription   Field = "description"
	FieldLogo          Field = "logo"
	FieldFoundingYear  Field = "founding_year"
	FieldPostalAddress Field = "address"
	FieldEmail         Field = "email"
	FieldPhone         Field = "phone"
	FieldOpeningHours  Field = "opening_hours"
	FieldSocialProfile Field = "social_profile"
	FieldService       Field = "service"
	FieldProduct       Field = "product"
)

// ListFields returns all fields in display order.
func ListFields() []Field {
	return []Field{
		FieldName, FieldLegalName, FieldDescription, FieldLogo, FieldFoundingYear, FieldPostalAddress,
		FieldEmail, FieldPhone, FieldOpeningHours, FieldSocialProfile, FieldService, FieldProduct,
	}
}

// IsList reports whether a profile can have several values of the field.
func (f Field) IsList() bool {
	return f == FieldSocialProfile || f == FieldService || f == FieldProduct
}

// MaxLength returns the maximum length of a value, in characters.
func (f Field) MaxLength() int {
	switch f {
	case FieldDescription:
		return 1000
	case FieldLogo, FieldSocialProfile, FieldOpeningHours:
		return 500
	default:
		return 200
	}
}

// maxSuggestions returns the maximum number of suggestions per site.
func (f Field) maxSuggestions() int {
	switch {
	case f.IsList():
		return 12
	case f == FieldLogo:
		return 3 // fallbacks for a logo that cannot be downloaded or decoded
	default:
		return 1
	}
}

// Suggestion is a value with the page and the text from which it was extracted.
type Suggestion struct {
	Field     Field
	Value     string
	Quotation string
	SourceURL *url.URL
}

// The ranks of candidates, from the most reliable source to the least. The lowest rank wins; ties keep their order.
const (
	rankLegalNotice = iota
	rankStructuredData
	rankExplicit
	rankInferred
	rankFallback
)

// These limits bound the work per page.
const (
	maxCandidatesPerField = 60
	maxPageTextBytes      = 256 << 10
)

// candidate is a suggestion that has not passed the personal data filter yet.
type candidate struct {
	Suggestion
	rank int
}

// SiteExtractor collects candidates from the pages of one domain.
type SiteExtractor struct {
	domain         string
	currentYear    int
	analyzer       *legalnotice.SiteAnalyzer
	visitedPages   []CandidatePage
	candidates     []candidate
	candidatePages []CandidatePage
	requestedPages map[string]bool // keyed by buildPageKey
}

// NewSiteExtractor returns an extractor without pages. It rejects founding years after currentYear.
func NewSiteExtractor(domain string, currentYear int) *SiteExtractor {
	return &SiteExtractor{
		domain:         domain,
		currentYear:    currentYear,
		analyzer:       legalnotice.NewSiteAnalyzer(domain),
		requestedPages: map[string]bool{},
	}
}

// pageExtractor holds the state for extracting one page.
type pageExtractor struct {
	*SiteExtractor
	*htmldoc.Document
	*pageOutline
	kind            PageKind
	links           []htmldoc.Link
	candidateCounts map[Field]int
}

// AddPage extracts the candidates of a page. It retains no node of document.
func (s *SiteExtractor) AddPage(document *htmldoc.Document, kind PageKind) {
	s.analyzer.AddPage(document)
	s.visitedPages = append(s.visitedPages, CandidatePage{URL: document.URL, Kind: kind})

	page := pageExtractor{
		SiteExtractor:   s,
		Document:        document,
		pageOutline:     buildOutline(document.Body),
		kind:            kind,
		links:           document.Links(),
		candidateCounts: map[Field]int{},
	}

	lines := strings.Split(htmldoc.ExtractTextPrefix(document.Body, maxPageTextBytes), "\n")

	page.extractStructuredData(document.ParseStructuredData())
	page.extractName()
	page.extractDescription()
	page.extractLogo()
	page.extractFoundingYear(lines)
	page.extractHours(lines)
	page.extractSocialLinks()
	page.extractOfferings()
	page.collectCandidatePages()
}

func (p pageExtractor) addCandidate(field Field, rank int, value, quotation string) {
	value = model.SanitizeLine(value)
	if value == "" || len(value) > utf8.UTFMax*field.MaxLength() || p.candidateCounts[field] >= maxCandidatesPerField {
		return
	}

	suggestion := Suggestion{Field: field, Value: value, Quotation: model.SanitizeLine(quotation), SourceURL: p.URL}
	p.candidates = append(p.candidates, candidate{Suggestion: suggestion, rank: rank})
	p.candidateCounts[field]++
}

// BuildSuggestions returns the best-ranked candidates of each field that contain no personal data, in the order of ListFields.
func (s *SiteExtractor) BuildSuggestions() []Suggestion {
	candidates := append(s.collectContactCandidates(), s.candidates...)
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(a.rank, b.rank) })

	var suggestions []Suggestion
	for _, field := range ListFields() {
		seenValues := map[string]bool{}
		for _, candidate := range candidates {
			if candidate.Field != field || len(seenValues) == field.maxSuggestions() {
				continue
			}

			suggestion, ok := s.filterPersonalData(candidate)
			if !ok || utf8.RuneCountInString(suggestion.Value) > field.MaxLength() {
				continue
			}

			key := NormalizeValue(suggestion.Value)
			if key != "" && !seenValues[key] {
				seenValues[key] = true
				suggestions = append(suggestions, suggestion)
			}
		}
	}

	return suggestions
}

// NormalizeValue returns a comparison key that ignores case, accents, white space and punctuation.
func NormalizeValue(value string) string { return legalnotice.FoldAlphanumeric(value) }

// collectContactCandidates returns the company names and contact details that the legal notice analyzer found.
func (s *SiteExtractor) collectContactCandidates() []candidate {
	var candidates []candidate
	for pageIndex, details := range s.analyzer.ExtractBusinessDetails() {
		page := s.visitedPages[pageIndex]

		pageRank := rankInferred
		switch page.Kind {
		case PageLegalNotice:
			pageRank = rankLegalNotice
		case PageContact:
			pageRank = rankExplicit
		}

		addDetail := func(field Field, rank int, detail legalnotice.Detail) {
			suggestion := Suggestion{Field: field, Value: detail.Value, Quotation: detail.Evidence, SourceURL: page.URL}
			candidates = append(candidates, candidate{Suggestion: suggestion, rank: rank})
		}

		addDetail(FieldName, rankFallback, details.Company)

		if legalnotice.HasLegalForm(details.Company.Value) || page.Kind == PageLegalNotice {
			addDetail(FieldLegalName, pageRank, details.Company)
		}

		addDetail(FieldPostalAddress, pageRank, details.PostalAddress)
		addDetail(FieldEmail, pageRank, details.Email)
		addDetail(FieldPhone, pageRank, details.Phone)
	}

	return candidates
}
