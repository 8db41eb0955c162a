package locale

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/nicksnyder/go-i18n/v2/i18n"
	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/language"
)

// messageSet holds the messages of one catalog in one language. A nil set has no messages.
type messageSet struct {
	messagesByID map[string]*i18n.Message
	localizer    *i18n.Localizer
	// escaped has an operator's messages as safe HTML. It is nil for built-in messages, which are trusted.
	escaped *messageSet
}

// newMessageSet returns an error if CLDR has no plural rules for the language. Of equal IDs, the last one wins.
func newMessageSet(code string, messages []*i18n.Message) (*messageSet, error) {
	tag := language.Make(code)
	bundle := i18n.NewBundle(tag)

	if err := bundle.AddMessages(tag, messages...); err != nil {
		return nil, err
	}

	set := &messageSet{messagesByID: map[string]*i18n.Message{}, localizer: i18n.NewLocalizer(bundle, code)}
	for _, message := range messages {
		set.messagesByID[message.ID] = message
	}

	return set, nil
}

func loadMessageSet(files fs.FS, code string) (*messageSet, error) {
	var messages []*i18n.Message

	for _, pattern := range []string{"messages/*." + code + ".toml", "messages/" + code + ".toml"} {
		paths, err := fs.Glob(files, pattern)
		if err != nil {
			return nil, err
		}

		for _, path := range paths {
			content, err := fs.ReadFile(files, path)
			if err != nil {
				return nil, err
			}

			file, err := i18n.ParseMessageFileBytes(content, path, map[string]i18n.UnmarshalFunc{"toml": toml.Unmarshal})
			if err != nil {
				return nil, fmt.Errorf("%s: %w", path, err)
			}

			messages = append(messages, file.Messages...)
		}
	}

	return newMessageSet(code, messages)
}

func (s *messageSet) hasMessage(id string) bool { return s != nil && s.messagesByID[id] != nil }

func (s *messageSet) listIDs() []string { return slices.Sorted(maps.Keys(s.messagesByID)) }

func (s *messageSet) formatMessage(locale *Locale, id string, values []any) string {
	source := s.messagesByID[id]
	if len(values) == 0 && !strings.Contains(source.Other, "{{") {
		return source.Other
	}

	data := make(map[string]any, len(values)/2)
	request := i18n.LocalizeConfig{MessageID: id, TemplateData: data}

	for i := 0; i+1 < len(values); i += 2 {
		name, _ := values[i].(string)
		data[name] = values[i+1]

		if _, isFormatted := values[i+1].(string); name == "Count" && !isFormatted {
			request.PluralCount = fmt.Sprint(values[i+1])
			data[name] = locale.FormatNumber(values[i+1])
		}
	}

	// For a missing plural form go-i18n returns an error and the "other" form, so a message may omit equal forms.
	text, _ := s.localizer.Localize(&request)

	return text
}

// Validate returns an error unless every built-in language has the same messages with the same placeholders.
func (m *Messages) Validate() error {
	englishSet, err := m.loadSets[english]()
	if err != nil {
		return fmt.Errorf("%s: %w", m.name, err)
	}

	var errs []error

	for _, code := range builtinLanguages {
		set, err := m.loadSets[code]()
		if err != nil {
			return fmt.Errorf("%s: %w", m.name, err)
		}

		errs = append(errs, set.validateAgainst(englishSet, m.name+": messages/"+code+".toml"))
	}

	return errors.Join(errs...)
}

func (s *messageSet) validateAgainst(englishSet *messageSet, path string) error {
	var errs []error

	for _, id := range englishSet.listIDs() {
		if !s.hasMessage(id) {
			errs = append(errs, fmt.Errorf("%s lacks %q", path, id))
			continue
		}

		actual := listPlaceholders(s.messagesByID[id].Other)
		expected := listPlaceholders(englishSet.messagesByID[id].Other)

		if !slices.Equal(actual, expected) {
			errs = append(errs, fmt.Errorf("%s: %q has the placeholders %v, and English has %v", path, id, actual, expected))
		}
	}

	for _, id := range s.listIDs() {
		if !englishSet.hasMessage(id) {
			errs = append(errs, fmt.Errorf("%s has %q, which English lacks", path, id))
		}
	}

	return errors.Join(errs...)
}

var placeholderPattern = regexp.MustCompile(`{{\s*\.(\w+)\s*}}`)

// listPlaceholders returns the distinct placeholders of text, sorted and without spaces.
func listPlaceholders(text string) []string {
	var placeholders []string
	for _, match := range placeholderPattern.FindAllStringSubmatch(text, -1) {
		placeholders = append(placeholders, "{{."+match[1]+"}}")
	}

	slices.Sort(placeholders)

	return slices.Compact(placeholders)
}

// pluralCategories are those of CLDR, in its order.
var pluralCategories = []string{"zero", "one", "two", "few", "many", "other"}

// mapPluralForms returns a pointer to each form of message, by plural category.
func mapPluralForms(message *i18n.Message) map[string]*string {
	return map[string]*string{
		"zero":  &message.Zero,
		"one":   &message.One,
		"two":   &message.Two,
		"few":   &message.Few,
		"many":  &message.Many,
		"other": &message.Other,
	}
}
