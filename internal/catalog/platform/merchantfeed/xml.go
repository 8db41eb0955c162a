package merchantfeed

import (
	"cmp"
	"errors"
	"html"
	"iter"
	"regexp"
	"strings"
)

// This file does not use encoding/xml, which rejects the whole feed at one control character or unescaped bracket.
// Both are common in shops' exports. Items are flat, so scanning for tags is sufficient.

const (
	cdataStart   = "<![CDATA["
	cdataEnd     = "]]>"
	commentStart = "<!--"
	commentEnd   = "-->"
)

type xmlTag struct {
	name          string // without its namespace prefix
	hasPrefix     bool
	isEndTag      bool // </a>
	isSelfClosing bool // <a/>
	start, end    int  // byte offsets
}

// scanTags returns an iterator over the tags outside comments and CDATA sections.
func scanTags(text string) iter.Seq[xmlTag] {
	return func(yield func(xmlTag) bool) {
		for offset := 0; ; {
			distance := strings.IndexByte(text[offset:], '<')
			if distance < 0 {
				return
			}

			start := offset + distance

			length, isTag := measureMarkup(text[start:])
			if length == 0 {
				return
			}

			offset = start + length
			if isTag && !yield(parseTag(text, start, offset)) {
				return
			}
		}
	}
}

// measureMarkup returns the length of the markup at the start of text, or 0 if it is unterminated.
func measureMarkup(text string) (length int, isTag bool) {
	if strings.HasPrefix(text, cdataStart) {
		return measureThrough(text, cdataEnd), false
	}

	if strings.HasPrefix(text, commentStart) {
		return measureThrough(text, commentEnd), false
	}

	for offset := 1; offset < len(text); offset++ {
		switch text[offset] {
		case '<':
			return offset, false
		case '>':
			return offset + 1, text[1] != '?' && text[1] != '!'
		}
	}

	return 0, false
}

// measureThrough returns the offset after the first terminator in text, or 0 if there is none.
func measureThrough(text, terminator string) int {
	offset := strings.Index(text, terminator)
	if offset < 0 {
		return 0
	}

	return offset + len(terminator)
}

func parseTag(text string, start, end int) xmlTag {
	name, isEndTag := strings.CutPrefix(text[start+1:end-1], "/")

	nameLength := strings.IndexAny(name, " \t\r\n/")
	if nameLength >= 0 {
		name = name[:nameLength]
	}

	_, localName, hasPrefix := strings.Cut(name, ":")
	if hasPrefix {
		name = localName
	}

	return xmlTag{
		name:          name,
		hasPrefix:     hasPrefix,
		isEndTag:      isEndTag,
		isSelfClosing: text[end-2] == '/',
		start:         start,
		end:           end,
	}
}

// forEachXMLItem parses RSS or Atom. An item ends at the next item tag, so a missing end tag affects only one item.
func forEachXMLItem(window *slidingWindow, visit func(feedItem) error) error {
	root, err := window.findNextTag(func(xmlTag) bool { return true })
	if err != nil {
		return err
	}

	if root.name != "rss" && root.name != "feed" && root.name != "RDF" {
		return errNotFeed
	}

	isFeedEnd := func(tag xmlTag) bool { return tag.isEndTag && tag.name == root.name }
	isBoundary := func(tag xmlTag) bool { return tag.name == "item" || tag.name == "entry" || isFeedEnd(tag) }

	for tag := root; !isFeedEnd(tag); {
		isInItem := tag != root && !tag.isEndTag && !tag.isSelfClosing
		window.text = window.text[tag.end:]

		tag, err = window.findNextTag(isBoundary)
		if err != nil {
			return err
		}

		if isInItem && !isFeedEnd(tag) {
			if err := visit(parseItemElement(window.text[:tag.start])); err != nil {
				return err
			}
		}
	}

	return nil
}

func (w *slidingWindow) findNextTag(matches func(xmlTag) bool) (xmlTag, error) {
	if err := w.fill(); err != nil {
		return xmlTag{}, err
	}

	for tag := range scanTags(w.text) {
		if matches(tag) {
			return tag, nil
		}
	}

	if w.isAtEOF {
		return xmlTag{}, errors.New("its XML is cut off")
	}

	return xmlTag{}, errItemTooLarge
}

// scanChildren returns an iterator over the direct children in content, with their own content.
func scanChildren(content string) iter.Seq2[xmlTag, string] {
	return func(yield func(xmlTag, string) bool) {
		var openTag xmlTag

		for tag := range scanTags(content) {
			switch {
			case openTag.name == "" && !tag.isEndTag && !tag.isSelfClosing:
				openTag = tag
			case openTag.name == "" && !tag.isEndTag:
				if !yield(tag, "") {
					return
				}
			case tag.isEndTag && tag.name == openTag.name && tag.name != "":
				if !yield(openTag, content[openTag.end:tag.start]) {
					return
				}

				openTag = xmlTag{}
			}
		}
	}
}

// parseItemElement prefers the elements in Google's namespace to RSS and Atom elements with the same name.
func parseItemElement(content string) feedItem {
	var item, prefixedItem feedItem

	for tag, childContent := range scanChildren(content) {
		if tag.name == "link" {
			item.setField(fieldLink, extractAtomLinkURL(content[tag.start:tag.end]))
		}

		field, found := fieldsByName[cmp.Or(namesByAlias[tag.name], tag.name)]

		switch {
		case !found:
		case tag.hasPrefix:
			prefixedItem.setFieldFromElement(field, childContent)
		default:
			item.setFieldFromElement(field, childContent)
		}
	}

	for field, value := range prefixedItem.fields {
		if value != "" {
			item.fields[field] = value
		}
	}

	return item
}

func (i *feedItem) setFieldFromElement(field itemField, content string) {
	isStructuredText := field == fieldStructuredTitle || field == fieldStructuredDescription

	var entry groupEntry

	hasChildren := false

	if isStructuredText || field.isGroup() {
		for tag, childContent := range scanChildren(content) {
			hasChildren = true

			if isStructuredText && tag.name == "content" {
				// The text form has the content in quotes, after its source.
				text := strings.TrimSpace(decodeElementText(childContent))
				i.setField(field, `default:"`+strings.ReplaceAll(text, `"`, `""`)+`"`)
			} else {
				entry.setValue(tag.name, decodeElementText(childContent))
			}
		}
	}

	switch {
	case hasChildren && field.isGroup():
		i.addGroupEntry(field, entry)
	case field.isGroup():
		i.setGroupFromCell(field, nil, decodeElementText(content))
	case !hasChildren:
		i.setField(field, decodeElementText(content))
	}
}

var linkAttributePattern = regexp.MustCompile(`\s(href|rel)\s*=\s*(?:"([^"]*)"|'([^']*)')`)

// extractAtomLinkURL returns the href of a link tag, or "" if its rel is present and not "alternate".
func extractAtomLinkURL(tag string) string {
	href := ""

	for _, match := range linkAttributePattern.FindAllStringSubmatch(tag, 2) {
		name := match[1]
		value := match[2] + match[3] // in double or single quotes

		if name == "href" {
			href = html.UnescapeString(value)
		} else if value != "alternate" {
			return ""
		}
	}

	return href
}

func decodeElementText(content string) string {
	if !strings.Contains(content, cdataStart) {
		return html.UnescapeString(content)
	}

	var text strings.Builder

	for content != "" {
		escaped, afterStart, _ := strings.Cut(content, cdataStart)
		literal, afterEnd, _ := strings.Cut(afterStart, cdataEnd)

		text.WriteString(html.UnescapeString(escaped))
		text.WriteString(literal)

		content = afterEnd
	}

	return text.String()
}
