package legalnotice

import (
	"slices"
	"strconv"
	"strings"

	"github.com/nyaruka/phonenumbers"

	"github.com/shopwren/shopwren/internal/extract/textnorm"
)

type numberLabelKind uint8

const (
	numberUnlabeled numberLabelKind = iota
	numberLandline
	numberMobile // or any other hint that is weaker than a landline label
	numberFax
	numberNonPhone
)

const minPhoneDigits = 7

// phoneLinkMarker is a private-use character that follows the text of a tel link.
const phoneLinkMarker = "\uF8F1"

var (
	phoneLabels  = loadPhrases("phone label")
	numberLabels = loadLabeledPhrases(map[numberLabelKind][]string{
		numberLandline: {"phone label", "phone and fax label"},
		numberMobile:   {"weak phone label"},
		numberFax:      {"fax label"},
		numberNonPhone: {"non-phone label"},
	})
	phoneNumberPattern  = compileLazily(`\(?(?:\+ ?)?\(?\d[\d ()./–-]{5,30}\d`)
	openingHoursPattern = compileLazily(` \(?\d\d?(?:[:.]\d\d)?(?: ?[-–] ?\d\d?(?:[:.]\d\d)?)? ?(?:Uhr|h\b|[ap]m\b)| \(?\d\d?:\d\d| \(?\d+,\d| \(?24/7`)
	// dottedAreaCodePattern matches an area code followed by a character that otherwise separates entries.
	dottedAreaCodePattern    = compileLazily(`((?:^|[^\d ]) ?(?:\+\d\d|0\d{1,4}))(?: ?[·•|] ?(\d{2,5}))? ?[·•|] ?(\d)`)
	singleLetterLabelPattern = compileLazily(`(?:^|[ |•·])([TPMFtpmf☎📞✆📠])\x{FE0F}? ?[.:]? ?$`)
)

// phoneSearch holds the context of the operator's phone number.
type phoneSearch struct {
	segments            segmentList
	country             string
	address             addressCandidate
	includesBoilerplate bool
	otherNumbers        string // the VAT ID and register number, which may stand alone like a phone number
}

// extractPhone returns the operator's best number.
func (s phoneSearch) extractPhone() fieldCandidate {
	var best fieldCandidate
	for index, segment := range s.segments.filterOperatorSegments() {
		if !s.includesBoilerplate && segment.penalty >= penaltyBoilerplate {
			break
		}

		if best.value != "" && best.penalty <= segment.penalty || !canContainPhone(segment.text) {
			continue
		}

		best.replaceIfBetter(s.extractSegmentPhone(index))
	}

	return best
}

// extractSegmentPhone returns the best phone number in the segment at index.
func (s phoneSearch) extractSegmentPhone(index int) fieldCandidate {
	text := normalizePhoneNumbers(s.segments[index].text)

	// A segment far below the address is probably a footer without footer markup.
	isFarBelowAddress := s.address.value != "" && index > s.address.segmentIndex+2*maxSectionSegments

	var best fieldCandidate
	previousEnd := 0
	for _, span := range phoneNumberPattern().FindAllStringIndex(text, -1) {
		rawNumber := text[span[0]:span[1]]
		before := takeSuffix(text[previousEnd:span[0]], maxLabelBytes)

		if span[0] == 0 {
			before = s.segments.findLabelAbove(index)
		}

		previousEnd = span[1]

		kind, label := classifyNumber(before, text[span[1]:])
		isLinked := strings.HasPrefix(text[span[1]:], phoneLinkMarker)

		if kind == numberUnlabeled && (isLinked || s.address.isNear(index) && isGroupedEntry(text, span)) {
			kind = numberMobile
		}

		isLandline := kind == numberLandline
		if !isPhoneNumber(rawNumber, text, kind) || isFarBelowAddress && !isLandline && !s.includesBoilerplate {
			continue
		}

		if !isLandline && strings.Contains(s.otherNumbers, extractDigits(rawNumber)) {
			continue
		}

		penalty := s.segments[index].penalty + s.address.computeDistancePenalty(index)
		if !isLandline {
			penalty++
		}

		if isFarBelowAddress && !isLandline {
			penalty += penaltyAboveTitle
		}

		best.replaceIfBetter(fieldCandidate{
			value:    formatE164(rawNumber, s.country, isLandline),
			evidence: label + " " + rawNumber,
			penalty:  penalty,
		})
	}

	return best
}

var (
	entryStartPattern = compileLazily(`(?:^|[,|•·] )$`)
	entryEndPattern   = compileLazily(`^(?:\.?$|,| [|•·])`)
	datePattern       = compileLazily(`^\d{4}-\d\d-\d\d$|^\d\d?[./-] ?\d\d?[./-] ?\d{4}$|^(?:19|20)\d\d ?[-–] ?20\d\d$`)
)

// isGroupedEntry reports whether the number at span is a whole entry of text, and grouped as phone numbers are.
func isGroupedEntry(text string, span []int) bool {
	number := text[span[0]:span[1]]
	isEntry := entryStartPattern().MatchString(takeSuffix(text[:span[0]], 8)) && entryEndPattern().MatchString(takePrefix(text[span[1]:], 8))

	return isEntry && strings.Contains(number, " ") && !datePattern().MatchString(number)
}

// isPhoneNumber reports whether rawNumber, which occurs in line with a label of the given kind, is a voice number.
func isPhoneNumber(rawNumber, line string, kind numberLabelKind) bool {
	prefix := takePrefix(rawNumber, 2)
	isInternational := strings.Contains(prefix, "+")

	switch kind {
	case numberFax:
		return false
	case numberNonPhone:
		return isInternational
	case numberUnlabeled:
		isStandalone := len(line) < len(rawNumber)+4 && strings.Contains(prefix, "0")
		return isInternational || isStandalone
	default:
		return true
	}
}

func canContainPhone(text string) bool {
	return textnorm.HasDigit(text) && len(extractDigits(text)) >= minPhoneDigits
}

// normalizePhoneNumbers prepares text for phoneNumberPattern: it joins the parts of a number and removes opening hours.
func normalizePhoneNumbers(text string) string {
	text = dottedAreaCodePattern().ReplaceAllString(text, "$1 $2 $3")
	return openingHoursPattern().ReplaceAllString(text, ";")
}

// maxAdjacentNumbers limits the search for consecutive phone numbers in each direction.
const maxAdjacentNumbers = 4

// countAdjacentNumbers returns the number of consecutive segments that start with a phone number,
// before (direction -1) or after (direction 1) the segment at index.
func (l segmentList) countAdjacentNumbers(index, direction int) int {
	for count := range maxAdjacentNumbers {
		line := l.getNeighborText(index, direction*(count+1))
		span := phoneNumberPattern().FindStringIndex(line)
		if span == nil || span[0] != 0 {
			return count
		}
	}

	return maxAdjacentNumbers
}

// findLabelAbove returns the label of the number that starts the segment at index, or "".
// In a table, several labels may precede their numbers, which follow in the same order.
func (l segmentList) findLabelAbove(index int) string {
	countAbove := l.countAdjacentNumbers(index, -1)
	countBelow := l.countAdjacentNumbers(index, 1)
	numberCount := countAbove + 1 + countBelow

	var labels []string // nearest first
	var kinds []numberLabelKind
	for distance := 1; distance <= 2*maxAdjacentNumbers; distance++ {
		line := l.getNeighborText(index, -countAbove-distance)
		if line == "" || len(line) >= 40 || textnorm.HasDigit(line) {
			break
		}

		kind, _ := classifyNumber(line, "")
		if kind != numberUnlabeled && (kind != numberNonPhone || distance == 1) {
			labels = append(labels, line)
			kinds = append(kinds, kind)
		} else if numberCount == 1 {
			break
		}
	}

	isTable := len(labels) >= numberCount &&
		slices.Contains(kinds[:numberCount], numberFax) && slices.Contains(kinds[:numberCount], numberLandline)

	switch {
	case isTable:
		return labels[countBelow]
	case len(labels) > 0 && countAbove == 0:
		return labels[0]
	default:
		return ""
	}
}

// classifyNumber returns the label in parentheses after a number, or else the last label before it.
func classifyNumber(before, after string) (kind numberLabelKind, label string) {
	if match, ok := numberLabels.FindFirst(takePrefix(after, 20)); ok && strings.TrimSpace(after[:match.Start]) == "(" {
		return match.Label, after[match.Start:match.End]
	}

	if groups := singleLetterLabelPattern().FindStringSubmatch(before); groups != nil {
		letter := groups[1]
		if strings.EqualFold(letter, "F") || letter == "📠" {
			return numberFax, letter
		}

		return numberLandline, letter
	}

	labelEnd := 0
	for match := range numberLabels.FindAll(before) {
		kind = match.Label
		label = before[match.Start:match.End]
		labelEnd = match.End
	}

	if registerLabels.HasMatch(before[labelEnd:]) || vatLabels.HasMatch(before[labelEnd:]) {
		return numberNonPhone, ""
	}

	return kind, label
}

// formatE164 returns rawNumber in E.164 format, or "" if it is invalid. It ignores a second number after a complete one.
// If isLabeled is set, a possible length is sufficient, because new ranges are allocated faster than the metadata is updated.
func formatE164(rawNumber, country string, isLabeled bool) string {
	rawNumber = strings.NewReplacer("(0)", " ", "–", "-", "(+", "+").Replace(rawNumber)
	if rest, ok := strings.CutPrefix(rawNumber, "00"); ok {
		rawNumber = "+" + rest
	}

	const minCompleteDigits = 9
	for _, separator := range []string{" / ", "/", " - ", " (", ". "} {
		separatorIndex := strings.LastIndex(rawNumber, separator)
		if separatorIndex <= 0 {
			continue
		}

		firstPart := rawNumber[:separatorIndex]
		secondPart := rawNumber[separatorIndex:]
		if len(extractDigits(firstPart)) >= minCompleteDigits && len(extractDigits(secondPart)) >= minCompleteDigits {
			rawNumber = firstPart
		}
	}

	digits := extractDigits(rawNumber)
	callingCode := strconv.Itoa(phonenumbers.GetCountryCodeForRegion(country))

	lacksPlus := country != "" && len(digits) > 10 && strings.HasPrefix(digits, callingCode)
	if strings.HasPrefix(rawNumber, "+") || lacksPlus {
		digits = "+" + digits
	}

	number, err := phonenumbers.Parse(digits, country)
	if err != nil {
		return ""
	}

	if phonenumbers.IsValidNumber(number) || isLabeled && phonenumbers.IsPossibleNumberWithReason(number) == phonenumbers.IS_POSSIBLE {
		return phonenumbers.Format(number, phonenumbers.E164)
	}

	return ""
}
