package htmldoc

import (
	"fmt"
	"slices"
	"strings"

	"golang.org/x/net/html/atom"
)

// Together these limits bound a tree to about membudget.LargeBytes.
const (
	maxTags             = 300_000
	maxAttributes       = 500_000
	maxAttributesPerTag = 2000 // after a stray quote, each word of a text is an attribute

	// The HTML parser reopens every unclosed formatting element in each later paragraph,
	// so a few hundred of them expand a small page into millions of nodes.
	maxReopenedElements = 200_000
	maxUnclosedTags     = 512
)

// The approximate heap sizes of an html.Node and an html.Attribute.
const (
	nodeBytes      = 112
	attributeBytes = 64
)

// EstimateTreeBytes returns an approximate upper bound of the memory that Parse retains for body, or for any prefix of it.
func EstimateTreeBytes(body []byte, contentType string) int64 {
	text, _ := decodeToUTF8(body, contentType)
	size, _ := measureTree(string(text))

	return size
}

// measureTree estimates the size in bytes of the tree of text. If text exceeds a limit, it returns an error and the size up to there.
func measureTree(text string) (int64, error) {
	// Text that looks like a script here may be markup to the parser, so every "<" counts as a tag.
	estimator := treeEstimator{textBytes: len(text), tagCount: strings.Count(text, "<")}

	for {
		size := estimator.computeSize()

		text = text[findTagStart(text):]
		if text == "" {
			return size, nil
		}

		tag, rest := cutTag(text)
		estimator.addTag(tag, text[:len(text)-len(rest)])

		if err := estimator.checkLimits(tag); err != nil {
			return size, err
		}

		text = rest
		if estimator.startsRawText(tag) {
			text = skipToEndTag(text, tag.name.String())
		}
	}
}

type treeEstimator struct {
	textBytes      int
	tagCount       int
	attributeCount int
	reopenedCount  int
	foreignDepth   int // of svg and math elements, in which style and title contain markup
	unclosed       unclosedTags
}

func (e *treeEstimator) computeSize() int64 {
	// A tag yields at most an element and a text node.
	nodeCount := int64(2*e.tagCount + e.reopenedCount)
	return int64(e.textBytes) + nodeCount*nodeBytes + int64(e.attributeCount)*attributeBytes
}

func (e *treeEstimator) addTag(tag tagToken, source string) {
	e.attributeCount += tag.attributeCount
	e.unclosed.trackTag(tag, source)

	display := lookupDisplayType(tag.name)
	isForeign := tag.name == atom.Svg || tag.name == atom.Math

	switch {
	case display == displayBlock || display == displayRow:
		e.reopenedCount += e.unclosed.weight
	case isForeign && tag.isEndTag:
		e.foreignDepth = max(e.foreignDepth-1, 0)
	case isForeign && !tag.isSelfClosing:
		e.foreignDepth++
	}
}

func (e *treeEstimator) startsRawText(tag tagToken) bool {
	if tag.isEndTag || e.foreignDepth > 0 || tag.name == atom.Svg || tag.name == atom.Template {
		return false
	}

	return lookupDisplayType(tag.name) == displayNone
}

func (e *treeEstimator) checkLimits(lastTag tagToken) error {
	switch {
	case e.tagCount > maxTags || e.attributeCount > maxAttributes:
		return fmt.Errorf("the page has more than %d tags or %d attributes", maxTags, maxAttributes)
	case lastTag.attributeCount > maxAttributesPerTag:
		return fmt.Errorf("a tag of the page has more than %d attributes", maxAttributesPerTag)
	case e.reopenedCount > maxReopenedElements || len(e.unclosed.tags) > maxUnclosedTags:
		return fmt.Errorf("the page has too many unclosed formatting tags (%d)", len(e.unclosed.tags))
	default:
		return nil
	}
}

// unclosedTags approximates the parser's list of active formatting elements, to bound its work.
type unclosedTags struct {
	tags   []unclosedTag
	weight int // the approximate cost of reopening all tags, in nodes
}

type unclosedTag struct {
	name   atom.Atom
	source string
	weight int
}

func (u *unclosedTags) trackTag(tag tagToken, source string) {
	switch tag.name {
	case atom.A, atom.Nobr: // a start tag also closes the previous element
		u.removeTag(tag.name)
	case atom.B, atom.Big, atom.Code, atom.Em, atom.Font, atom.I, atom.S, atom.Small, atom.Strike, atom.Strong, atom.Tt, atom.U:
		if tag.isEndTag {
			u.removeTag(tag.name)
		}
	default:
		return
	}

	if !tag.isEndTag {
		u.pushTag(unclosedTag{name: tag.name, source: source, weight: 1 + tag.attributeCount/2})
	}
}

func (u *unclosedTags) pushTag(tag unclosedTag) {
	const maxIdenticalTags = 3 // the HTML standard's limit for this list

	identicalCount := 0
	for _, other := range u.tags {
		if other == tag {
			identicalCount++
		}
	}

	if identicalCount < maxIdenticalTags {
		u.tags = append(u.tags, tag)
		u.weight += tag.weight
	}
}

func (u *unclosedTags) removeTag(name atom.Atom) {
	for i, tag := range slices.Backward(u.tags) {
		if tag.name == name {
			u.tags = slices.Delete(u.tags, i, i+1)
			u.weight -= tag.weight

			return
		}
	}
}
