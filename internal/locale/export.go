package locale

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/nicksnyder/go-i18n/v2/i18n"
	"github.com/pelletier/go-toml/v2"
)

// ExportMessages writes the built-in messages of a language as a message file.
// If keys is not nil, it writes only those messages.
func ExportMessages(output io.Writer, code string, keys []string) error {
	if !slices.Contains(builtinLanguages, code) {
		return fmt.Errorf("export messages: language %q is not one of %s", code, strings.Join(builtinLanguages, ", "))
	}

	var text strings.Builder

	for _, catalog := range ListRegistered() {
		set := catalog.getBuiltinSet(code)
		header := "[" + catalog.name + "]\n"

		for _, id := range set.listIDs() {
			if keys != nil && !slices.Contains(keys, catalog.name+"."+id) {
				continue
			}

			value, err := encodeMessage(set.messagesByID[id])
			if err != nil {
				return fmt.Errorf("export message %q: %w", id, err)
			}

			if header != "" && text.Len() > 0 {
				text.WriteString("\n")
			}

			text.WriteString(header + id + " = " + value + "\n")
			header = ""
		}
	}

	_, err := io.WriteString(output, text.String())

	return err
}

// encodeMessage returns a TOML string, or an inline table if message has several plural forms.
func encodeMessage(message *i18n.Message) (string, error) {
	forms := mapPluralForms(message)

	var assignments []string

	for _, category := range pluralCategories {
		if *forms[category] == "" {
			continue
		}

		assignment, err := toml.Marshal(map[string]string{category: *forms[category]})
		if err != nil {
			return "", err
		}

		assignments = append(assignments, strings.TrimSpace(string(assignment)))
	}

	if len(assignments) == 1 {
		return strings.TrimPrefix(assignments[0], "other = "), nil
	}

	return "{ " + strings.Join(assignments, ", ") + " }", nil
}
