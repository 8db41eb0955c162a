package locale

import (
	"maps"
	"slices"

	"github.com/nicksnyder/go-i18n/v2/i18n"
)

// Overrides are an operator's messages for one site. A nil value has none.
type Overrides struct {
	sets    map[overrideKey]*messageSet
	locales map[string]*Locale // by language code
}

type overrideKey struct{ catalog, language string }

// NewOverrides combines message files, of which later ones override earlier ones. It returns nil if there is none.
func NewOverrides(files []*MessageFile) (*Overrides, error) {
	if len(files) == 0 {
		return nil, nil
	}

	overrides := &Overrides{sets: map[overrideKey]*messageSet{}, locales: map[string]*Locale{}}
	messagesByKey := map[overrideKey][]*i18n.Message{}
	languages := ListLanguages()

	for _, file := range files {
		languages = append(languages, file.language)

		for catalog, messages := range file.messagesByCatalog {
			key := overrideKey{catalog: catalog, language: file.language}
			messagesByKey[key] = append(messagesByKey[key], messages...)
		}
	}

	for key, messages := range messagesByKey {
		set, err := newOverrideSet(key, messages)
		if err != nil {
			return nil, err
		}

		overrides.sets[key] = set
	}

	for _, code := range languages {
		overrides.locales[code] = newLocale(code)
		overrides.locales[code].overrides = overrides
	}

	return overrides, nil
}

func newOverrideSet(key overrideKey, messages []*i18n.Message) (*messageSet, error) {
	set, err := newMessageSet(key.language, messages)
	if err != nil {
		return nil, err
	}

	englishSet := registeredMessages[key.catalog].getBuiltinSet(english)

	var escapedMessages []*i18n.Message

	for _, message := range messages {
		escaped := *message
		for _, form := range mapPluralForms(&escaped) {
			*form = escapeExceptTags(*form, listTags(englishSet.messagesByID[message.ID].Other))
		}

		escapedMessages = append(escapedMessages, &escaped)
	}

	set.escaped, err = newMessageSet(key.language, escapedMessages)

	return set, err
}

func (o *Overrides) getSet(catalog, code string) *messageSet {
	if o == nil {
		return nil
	}

	return o.sets[overrideKey{catalog: catalog, language: code}]
}

// Lookup is like the function [Lookup], but the locale uses the overrides, and may be of a language that they add.
func (o *Overrides) Lookup(code string) *Locale {
	if o == nil {
		return Lookup(code)
	}

	if locale := o.locales[code]; locale != nil {
		return locale
	}

	return o.locales[english]
}

// ListLanguages returns the codes of the built-in languages, followed by those that the overrides add.
func (o *Overrides) ListLanguages() []string {
	codes := ListLanguages()
	if o == nil {
		return codes
	}

	for _, code := range slices.Sorted(maps.Keys(o.locales)) {
		if !slices.Contains(codes, code) {
			codes = append(codes, code)
		}
	}

	return codes
}

// ListMissingMessages returns the keys of the messages that l shows in English for lack of a translation.
func (l *Locale) ListMissingMessages() []string {
	var keys []string

	for _, catalog := range ListRegistered() {
		for _, id := range catalog.getBuiltinSet(english).listIDs() {
			if !l.overrides.getSet(catalog.name, l.Code).hasMessage(id) && !catalog.getBuiltinSet(l.Code).hasMessage(id) {
				keys = append(keys, catalog.name+"."+id)
			}
		}
	}

	return keys
}
