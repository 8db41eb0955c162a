package legalnotice

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/shopwren/shopwren/internal/extract/htmldoc"
	"github.com/shopwren/shopwren/internal/extract/textnorm"
)

// Penalties for a segment's position on the page. Penalties for the format of a value are smaller.
const (
	penaltyPersonSection = 5
	penaltyAboveTitle    = 10
	penaltyBoilerplate   = 20 // the header, footer or sidebar that every page has
)

// maxTextBytes limits a page's content and, separately, its boilerplate. Complete terms of sale take about a third of it.
const maxTextBytes = 256 << 10

// textSegment is a line or table cell, or the part of one that describes a single entity.
type textSegment struct {
	text         string
	headingLevel int // 0 if the segment is not a heading
	penalty      int
	role         entityRole
}

type segmentList []textSegment

// headingMarker is a private-use character that preserves a heading through htmldoc.ExtractText. It is repeated once per level.
const headingMarker = "\uF8F0"

var noticeTitles = loadPhrases("notice title")

func (s textSegment) isInPersonSection() bool {
	return s.penalty%penaltyAboveTitle >= penaltyPersonSection
}

func (s textSegment) isTitle() bool {
	return s.headingLevel > 0 && countRunes(s.text) < 60 && noticeTitles.HasMatch(s.text)
}

func (l segmentList) hasTitle() bool {
	return slices.ContainsFunc(l, func(segment textSegment) bool {
		return segment.penalty < penaltyBoilerplate && segment.isTitle()
	})
}

// segmentDocument returns the segments of the page's main content, followed by those of its boilerplate.
func segmentDocument(document *htmldoc.Document) segmentList {
	normalizer := domNormalizer{boilerplateRoot: newElement(atom.Div)}
	contentRoot := newElement(atom.Div)
	normalizer.copyChildren(contentRoot, document.Body, false)

	segments := splitSegments(contentRoot, 0)
	titleIndex := slices.IndexFunc(segments, textSegment.isTitle)
	for index := range max(titleIndex, 0) {
		segments[index].penalty = penaltyAboveTitle
	}

	return append(segments, splitSegments(normalizer.boilerplateRoot, penaltyBoilerplate)...)
}

var punctuationNormalizer = strings.NewReplacer("’", "'", "‑", "-", "‐", "-", "−", "-", "：", ":", "\t", "\n")

func splitSegments(root *html.Node, penalty int) segmentList {
	text := takePrefix(htmldoc.ExtractText(root), maxTextBytes)
	text = punctuationNormalizer.Replace(text)

	var segments segmentList
	headingLevel := 0
	for line := range strings.SplitSeq(text, "\n") {
		headingLevel = cmp.Or(strings.Count(line, headingMarker), headingLevel)
		line = strings.TrimSpace(strings.ReplaceAll(line, headingMarker, ""))
		if line != "" {
			segments = append(segments, textSegment{text: line, headingLevel: headingLevel, penalty: penalty})
			headingLevel = 0
		}
	}

	return segments
}

// filterOperatorSegments yields the index and segment of each segment whose role is roleOperator or one of extraRoles.
func (l segmentList) filterOperatorSegments(extraRoles ...entityRole) iter.Seq2[int, textSegment] {
	return func(yield func(int, textSegment) bool) {
		for index, segment := range l {
			isIncluded := segment.role == roleOperator || slices.Contains(extraRoles, segment.role)
			if isIncluded && !yield(index, segment) {
				return
			}
		}
	}
}

// getNeighborText returns the text of the segment at index+offset if it has the same role and penalty as the one at index, or "".
func (l segmentList) getNeighborText(index, offset int) string {
	neighborIndex := index + offset
	if neighborIndex < 0 || neighborIndex >= len(l) || l[neighborIndex].role != l[index].role || l[neighborIndex].penalty != l[index].penalty {
		return ""
	}

	return l[neighborIndex].text
}

var numberLabelWords = loadWords("number word")

func isOnlyNumberLabel(text string) bool {
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return strings.ContainsRune(" :.-–/)°º№", r) })
	return !slices.ContainsFunc(words, func(word string) bool { return !numberLabelWords.contains(word) && !conjunctions.contains(word) })
}

// isNumberNear is a prefilter: it reports whether a label in the segment at index can have a number, in it or in the next.
func (l segmentList) isNumberNear(index int) bool {
	return textnorm.HasDigit(l[index].text) || textnorm.HasDigit(l.getNeighborText(index, 1))
}

// getTextAfterLabel returns the text of the segment at index from the byte offset labelEnd.
// If that contains no value, the next segment is appended.
func (l segmentList) getTextAfterLabel(index, labelEnd int) string {
	const maxValueBytes = 200

	rest := takePrefix(l[index].text[labelEnd:], maxValueBytes)
	if isOnlyNumberLabel(rest) || strings.HasSuffix(rest, ":") || l[index].headingLevel > 0 && !textnorm.HasDigit(rest) {
		return rest + " " + takePrefix(l.getNeighborText(index, 1), maxValueBytes)
	}

	return rest
}
