package locale

import (
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"sync"
)

// Messages is the message catalog of one feature. It reads the go-i18n files messages/LANG.toml and
// messages/TOPIC.LANG.toml of a language when that language is first used.
type Messages struct {
	name     string
	files    fs.FS
	base     *Messages // consulted for an ID that this catalog lacks; may be nil
	loadSets map[string]func() (*messageSet, error)
}

// registeredMessages is written only during package initialization.
var registeredMessages = map[string]*Messages{}

// NewMessages returns a catalog that operators cannot override. See [Register].
func NewMessages(name string, files fs.FS) *Messages {
	messages := &Messages{name: name, files: files, loadSets: map[string]func() (*messageSet, error){}}
	for _, code := range builtinLanguages {
		messages.loadSets[code] = sync.OnceValues(func() (*messageSet, error) { return loadMessageSet(files, code) })
	}

	return messages
}

// Register returns a catalog whose messages an operator can override in the table name of a message file.
// It must be called in the initializer of a package-level variable.
func Register(name string, files fs.FS) *Messages {
	if registeredMessages[name] != nil {
		panic(fmt.Sprintf("register messages: duplicate name %q", name))
	}

	registeredMessages[name] = NewMessages(name, files)

	return registeredMessages[name]
}

// ListRegistered returns the registered catalogs, sorted by name.
func ListRegistered() []*Messages {
	var catalogs []*Messages
	for _, name := range slices.Sorted(maps.Keys(registeredMessages)) {
		catalogs = append(catalogs, registeredMessages[name])
	}

	return catalogs
}

// WithBase returns a catalog that also has the messages of base.
func (m *Messages) WithBase(base *Messages) *Messages {
	extended := *m
	extended.base = base

	return &extended
}

// getBuiltinSet returns nil for a language that an operator added. It panics if an embedded file is invalid.
func (m *Messages) getBuiltinSet(code string) *messageSet {
	loadSet := m.loadSets[code]
	if loadSet == nil {
		return nil
	}

	set, err := loadSet()
	if err != nil {
		panic(fmt.Errorf("load messages %q: %w", m.name, err))
	}

	return set
}

// Translator returns the messages of one language, and formats values in it.
type Translator struct {
	*Locale
	messages *Messages
}

// Translator returns the translator of locale.
func (m *Messages) Translator(locale *Locale) *Translator {
	return &Translator{Locale: locale, messages: m}
}

// findSet prefers an operator's message to a built-in one, and any message in the language to an English one.
func (t *Translator) findSet(id string) *messageSet {
	for catalog := t.messages; catalog != nil; catalog = catalog.base {
		for _, code := range []string{t.Code, english} {
			if set := t.overrides.getSet(catalog.name, code); set.hasMessage(id) {
				return set
			}

			if set := catalog.getBuiltinSet(code); set.hasMessage(id) {
				return set
			}
		}
	}

	return nil
}

// HasMessage reports whether there is a message with this id.
func (t *Translator) HasMessage(id string) bool { return t.findSet(id) != nil }

// Translate returns the message id as plain text, or id itself if it is unknown. values are pairs of a placeholder name
// and its value. The value of Count selects the plural form and is formatted as a localized number.
func (t *Translator) Translate(id string, values ...any) string {
	set := t.findSet(id)
	if set == nil {
		return id
	}

	return set.formatMessage(t.Locale, id, values)
}

// TranslateHTML is like Translate, but returns HTML. The caller must escape values.
func (t *Translator) TranslateHTML(id string, values ...any) string {
	set := t.findSet(id)
	if set == nil {
		return id
	}

	if set.escaped != nil {
		set = set.escaped
	}

	return set.formatMessage(t.Locale, id, values)
}
