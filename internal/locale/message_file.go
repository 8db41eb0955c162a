package locale

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"text/template"

	"github.com/nicksnyder/go-i18n/v2/i18n"
	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/language"
)

// MessageFile is an operator's validated message file. Its keys are a catalog's name and a message ID, joined by a dot.
type MessageFile struct {
	language          string
	messagesByCatalog map[string][]*i18n.Message
}

// ParseMessageFile parses the TOML text of a message file. Its error names the path and every invalid key.
func ParseMessageFile(code, path, text string) (*MessageFile, error) {
	if err := validateLanguageCode(code); err != nil {
		return nil, err
	}

	var document map[string]any
	if err := toml.Unmarshal([]byte(text), &document); err != nil {
		if decodeErr, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, _ := decodeErr.Position()
			return nil, fmt.Errorf("%s: line %d: %w", path, line, err)
		}

		return nil, fmt.Errorf("%s: %w", path, err)
	}

	file := &MessageFile{language: code, messagesByCatalog: map[string][]*i18n.Message{}}

	var errs []error
	for _, err := range file.addTable("", document) {
		errs = append(errs, fmt.Errorf("%s: %w", path, err))
	}

	return file, errors.Join(errs...)
}

// validateLanguageCode requires two letters, because a longer code could equal the first segment of a route, such as "bot".
func validateLanguageCode(code string) error {
	base, err := language.ParseBase(code)
	if err != nil || len(code) != 2 || base.String() != code {
		return fmt.Errorf("language %q: expected a two-letter ISO 639 code, such as pl", code)
	}

	if _, err := newMessageSet(code, nil); err != nil {
		return fmt.Errorf("language %q: %w", code, err)
	}

	return nil
}

func (f *MessageFile) addTable(prefix string, table map[string]any) []error {
	var errs []error

	for _, name := range slices.Sorted(maps.Keys(table)) {
		key := prefix + name
		catalogName, id, _ := strings.Cut(key, ".")
		source := findEnglishMessage(catalogName, id)

		if subtable, isTable := table[name].(map[string]any); isTable && source == nil {
			errs = append(errs, f.addTable(key+".", subtable)...)
			continue
		}

		message, err := parseMessage(table[name], source)
		if err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", key, err))
			continue
		}

		f.messagesByCatalog[catalogName] = append(f.messagesByCatalog[catalogName], message)
	}

	return errs
}

func findEnglishMessage(catalogName, id string) *i18n.Message {
	catalog := registeredMessages[catalogName]
	if catalog == nil {
		return nil
	}

	return catalog.getBuiltinSet(english).messagesByID[id]
}

// parseMessage converts a string, or a table of plural forms, to a replacement of the English message source.
func parseMessage(value any, source *i18n.Message) (*i18n.Message, error) {
	if source == nil {
		return nil, errors.New("unknown message; 'shopwren messages export en' lists the keys")
	}

	forms, isPlural := value.(map[string]any)
	if !isPlural {
		forms = map[string]any{"other": value}
	}

	if forms["other"] == nil {
		return nil, errors.New(`expected a string, or a table of plural forms that includes "other"`)
	}

	message := &i18n.Message{ID: source.ID}
	targets := mapPluralForms(message)

	for _, category := range slices.Sorted(maps.Keys(forms)) {
		if targets[category] == nil {
			return nil, fmt.Errorf("unknown plural form %q: expected %s", category, strings.Join(pluralCategories, ", "))
		}

		text, isString := forms[category].(string)
		if !isString || strings.TrimSpace(text) == "" {
			return nil, fmt.Errorf("got %#v, expected a string that is not empty", forms[category])
		}

		if err := validateText(text, source, category); err != nil {
			return nil, err
		}

		*targets[category] = normalizeLineBreaks(text, source.Other)
	}

	return message, nil
}

// normalizeLineBreaks keeps a message on one line if the English one is, since it may be the subject of an email.
func normalizeLineBreaks(text, englishText string) string {
	text = strings.ReplaceAll(text, "\r\n", "\n")
	if strings.Contains(englishText, "\n") {
		return text
	}

	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return r == '\n' || r == '\r' }), " ")
}

func validateText(text string, source *i18n.Message, category string) error {
	_, err := template.New("").Parse(text)
	if err != nil || strings.Contains(placeholderPattern.ReplaceAllString(text, ""), "{{") {
		return fmt.Errorf("invalid template %q: only placeholders such as {{.Name}} are allowed", text)
	}

	actual := listPlaceholders(text)
	expected := listPlaceholders(source.Other)

	// A plural form may spell out its number, as in "one day".
	omitsCount := category != "other" && slices.Equal(listPlaceholders(text+"{{.Count}}"), expected)
	if !slices.Equal(actual, expected) && !omitsCount {
		return fmt.Errorf("got the placeholders %v, expected %v", actual, expected)
	}

	if monthCount := len(strings.Fields(text)); source.ID == monthsMessageID && monthCount != 12 {
		return fmt.Errorf("got %d month names, expected 12, separated by spaces", monthCount)
	}

	return validateTags(text, listTags(source.Other))
}

var (
	tagPattern  = regexp.MustCompile(`</?([a-z]+)[^<>]*>`)
	htmlEscaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", `"`, "&#34;", "'", "&#39;")
)

// listTags returns the HTML tags of text, sorted.
func listTags(text string) []string {
	return slices.Sorted(slices.Values(tagPattern.FindAllString(text, -1)))
}

// validateTags requires exactly the expected tags, properly nested. If none is expected, a tag is shown as text.
func validateTags(text string, expected []string) error {
	if len(expected) == 0 {
		return nil
	}

	if actual := listTags(text); !slices.Equal(actual, expected) {
		return fmt.Errorf("got the HTML tags %v, expected %v", actual, expected)
	}

	var openNames []string

	for _, match := range tagPattern.FindAllStringSubmatch(text, -1) {
		tag := match[0]
		name := match[1]

		switch {
		case !strings.HasPrefix(tag, "</"):
			if slices.Contains(expected, "</"+name+">") { // otherwise a void element, such as <br>
				openNames = append(openNames, name)
			}
		case len(openNames) > 0 && openNames[len(openNames)-1] == name:
			openNames = openNames[:len(openNames)-1]
		default:
			return fmt.Errorf("the HTML tag %s closes no open element", tag)
		}
	}

	return nil
}

// escapeExceptTags escapes text as HTML, except for the allowed tags.
func escapeExceptTags(text string, allowedTags []string) string {
	var replacements []string
	for _, tag := range allowedTags {
		replacements = append(replacements, htmlEscaper.Replace(tag), tag)
	}

	return strings.NewReplacer(replacements...).Replace(htmlEscaper.Replace(text))
}
