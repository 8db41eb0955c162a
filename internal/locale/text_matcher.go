package locale

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

const (
	// These bound the work for text that contains a visitor's input.
	maxMatchedTextBytes = 16 << 10
	maxReasonDepth      = 3
)

// TextMatcher translates English text that was already formatted, by finding the message that yields it. It is for
// errors and findings, whose English text is also stored, logged and returned by the API.
//
// The name of a placeholder states what it matches:
//
//	Reason       another message, which is translated too
//	List         items between commas or semicolons, each of which is translated if it is a message
//	Quote        text in quotation marks
//	Text         any text
//	Count        a whole number, which selects the plural form
//	other names  text without spaces
type TextMatcher struct {
	messages     *Messages
	loadPatterns func() []textPattern
}

type textPattern struct {
	id              string
	literalLength   int
	requiredLiteral string
	compile         func() *regexp.Regexp
}

// NewTextMatcher returns a matcher for the English messages of a catalog.
func NewTextMatcher(messages *Messages) *TextMatcher {
	return &TextMatcher{
		messages:     messages,
		loadPatterns: sync.OnceValue(func() []textPattern { return buildTextPatterns(messages.getBuiltinSet(english)) }),
	}
}

// buildTextPatterns returns the most specific pattern first.
func buildTextPatterns(set *messageSet) []textPattern {
	var patterns []textPattern

	for _, id := range set.listIDs() {
		message := set.messagesByID[id]
		patterns = append(patterns, newTextPattern(id, message.Other))

		if message.One != "" {
			patterns = append(patterns, newTextPattern(id, message.One))
		}
	}

	slices.SortStableFunc(patterns, func(a, b textPattern) int { return cmp.Compare(b.literalLength, a.literalLength) })

	return patterns
}

func newTextPattern(id, template string) textPattern {
	pattern := textPattern{id: id}
	placeholders := placeholderPattern.FindAllStringSubmatch(template, -1)

	var expression strings.Builder

	for i, literal := range placeholderPattern.Split(template, -1) {
		pattern.literalLength += len(literal)
		if len(literal) > len(pattern.requiredLiteral) {
			pattern.requiredLiteral = literal
		}

		expression.WriteString(regexp.QuoteMeta(literal))

		if i < len(placeholders) {
			expression.WriteString(buildPlaceholderGroup(placeholders[i][1]))
		}
	}

	pattern.compile = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("^" + expression.String() + "$") })

	return pattern
}

func buildPlaceholderGroup(name string) string {
	expression := `\S+`

	switch name {
	case "Reason", "List", "Text":
		expression = `.+?`
	case "Quote":
		expression = `"(?:[^"\\]|\\.)*"…?|“.*?”`
	case "Count":
		expression = `\d{1,18}`
	}

	return "(?P<" + name + ">" + expression + ")"
}

// Translate returns text in the language of locale, line by line. If a line or a reason in it matches no message, that
// part stays in English and isComplete is false.
func (m *TextMatcher) Translate(locale *Locale, text string) (translation string, isComplete bool) {
	if text == "" || locale.Code == english && locale.overrides == nil {
		return text, true
	}

	if len(text) > maxMatchedTextBytes {
		return text, false
	}

	translator := m.messages.Translator(locale)
	lines := strings.Split(text, "\n")
	isComplete = true

	for i, line := range lines {
		var isLineComplete bool

		lines[i], isLineComplete = m.translateLine(translator, line, maxReasonDepth)
		isComplete = isComplete && isLineComplete
	}

	return strings.Join(lines, "\n"), isComplete
}

func (m *TextMatcher) translateLine(translator *Translator, line string, depth int) (string, bool) {
	if depth < 0 {
		return line, false
	}

	partial := ""

	for _, pattern := range m.loadPatterns() {
		if !strings.Contains(line, pattern.requiredLiteral) {
			continue
		}

		expression := pattern.compile()

		match := expression.FindStringSubmatch(line)
		if match == nil {
			continue
		}

		values, isComplete := m.translateValues(translator, expression.SubexpNames()[1:], match[1:], depth-1)
		translation := translator.Translate(pattern.id, values...)

		if isComplete {
			return translation, true
		}

		partial = cmp.Or(partial, translation)
	}

	return cmp.Or(partial, line), false
}

var listItemPattern = regexp.MustCompile(`[^,; ][^,;]*`)

func (m *TextMatcher) translateValues(translator *Translator, names, texts []string, depth int) (values []any, isComplete bool) {
	isComplete = true

	for i, name := range names {
		var value any = texts[i]

		switch name {
		case "Count":
			value, _ = strconv.ParseInt(texts[i], 10, 64) // the pattern admits only numbers that fit
		case "Max":
			if limit, err := strconv.Atoi(texts[i]); err == nil {
				value = translator.FormatNumber(limit)
			}
		case "Reason":
			value, isComplete = m.translateLine(translator, texts[i], depth)
		case "List":
			value = listItemPattern.ReplaceAllStringFunc(texts[i], func(item string) string {
				translation, _ := m.translateLine(translator, item, depth)
				return translation
			})
		}

		values = append(values, name, value)
	}

	return values, isComplete
}
