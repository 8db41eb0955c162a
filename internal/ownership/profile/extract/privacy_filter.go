package extract

import (
	"net/url"
	"strings"

	"github.com/shopwren/shopwren/internal/extract/legalnotice"
	"github.com/shopwren/shopwren/internal/model"
)

const (
	minDescriptionBytes = 25
	// targetDescriptionBytes is the length from which no further sentence is appended.
	targetDescriptionBytes = 400
)

// filterPersonalData returns the storable form of a candidate, and false if it may contain personal data.
// Every suggestion passes through it.
func (s *SiteExtractor) filterPersonalData(candidate candidate) (Suggestion, bool) {
	suggestion := candidate.Suggestion
	isNonPersonal := false

	switch suggestion.Field {
	case FieldName, FieldLegalName:
		isCompanyName := candidate.rank == rankLegalNotice || legalnotice.HasLegalForm(suggestion.Value) || s.isSimilarToDomain(suggestion.Value)
		isNonPersonal = s.isNonPersonalName(suggestion.Value, isCompanyName)
	case FieldService, FieldProduct:
		isNonPersonal = s.isNonPersonalName(suggestion.Value, candidate.rank <= rankExplicit)
	case FieldDescription:
		suggestion.Value = s.truncateAtPersonalData(suggestion.Value)
		suggestion.Quotation = suggestion.Value
		isNonPersonal = true
	case FieldLogo:
		urlWithoutDomain := strings.Replace(suggestion.Value, s.domain, "", 1)
		isNonPersonal = !s.analyzer.PersonDetector.HasPersonNameInIdentifier(urlWithoutDomain)
	case FieldPostalAddress:
		isNonPersonal = s.analyzer.IsBusinessAddress(suggestion.Value)
	case FieldEmail:
		isNonPersonal = s.analyzer.IsBusinessEmail(suggestion.Value)
	case FieldPhone:
		suggestion.Value = s.analyzer.NormalizeBusinessPhone(suggestion.Value)
		isNonPersonal = true
	case FieldSocialProfile:
		isNonPersonal = s.isBusinessAccount(suggestion.Value, candidate.rank)
	case FieldFoundingYear, FieldOpeningHours:
		isNonPersonal = true // only digits and fixed words
	}

	return suggestion, isNonPersonal && !s.analyzer.HasPersonalStreet(suggestion.Value) && s.isNonPersonalURL(suggestion.SourceURL)
}

// isNonPersonalName reports whether name is free of personal data. If isKnownEntity is set, name is known to denote
// a company or an offering, and is not rejected merely because it has the shape of a person's name.
func (s *SiteExtractor) isNonPersonalName(name string, isKnownEntity bool) bool {
	if isKnownEntity {
		return !s.analyzer.PersonDetector.HasPersonName(name) && !legalnotice.HasContactDetails(name)
	}

	return !s.analyzer.PersonDetector.HasPossiblePersonName(name)
}

// truncateAtPersonalData returns the sentences of text before the first that may name a person or is boilerplate.
// Later sentences are dropped too, because they may refer to that person.
func (s *SiteExtractor) truncateAtPersonalData(text string) string {
	end := 0
	for end < len(text) && end < targetDescriptionBytes {
		sentenceEnd := len(text)
		if span := sentenceEndPattern.FindStringIndex(text[end:]); span != nil {
			sentenceEnd = end + span[1]
		}

		sentence := text[end:sentenceEnd]
		isPersonal := s.analyzer.PersonDetector.HasPossiblePersonName(sentence) || s.analyzer.HasPersonalStreet(sentence)

		if isPersonal || boilerplatePhrases.HasMatch(sentence) {
			break
		}

		end = sentenceEnd
	}

	if end < minDescriptionBytes {
		return ""
	}

	return strings.TrimSpace(text[:end])
}

func (s *SiteExtractor) isNonPersonalURL(pageURL *url.URL) bool {
	query, _ := url.QueryUnescape(pageURL.RawQuery)
	return !strings.Contains(query, "@") && !s.analyzer.PersonDetector.HasPersonNameInIdentifier(pageURL.Path+" "+query)
}

// isBusinessAccount requires a handle that resembles the domain, since nothing else distinguishes a company's account
// from a person's. For a business-only account path, a link in structured data or boilerplate is sufficient.
func (s *SiteExtractor) isBusinessAccount(rawURL string, rank int) bool {
	accountURL, err := url.Parse(rawURL)
	if err != nil {
		return false
	}

	network := socialNetworks[model.DeriveSite(accountURL.Hostname())]

	match := network.accountPathPattern.FindStringSubmatch(accountURL.Path)
	if match == nil {
		return false
	}

	handle := match[1]
	if s.analyzer.PersonDetector.HasPersonNameInIdentifier(handle) {
		return false
	}

	return s.isSimilarToDomain(handle) || (network.isBusinessOnly && rank <= rankExplicit)
}
