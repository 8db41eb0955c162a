package redact

import (
	"reflect"
	"regexp"
	"strings"

	"github.com/shopwren/shopwren/internal/model"
)

// hostPattern matches a URL, an email address or a host name, and captures the host.
var hostPattern = regexp.MustCompile(`(?i)(?:https?://|[\pL\pN._%+-]+@)?((?:[\pL\pN-]+\.)+[\pL\pN-]{2,})(?::\d+)?(?:/(?:[^\s"<>]*[^\s"<>.,;:)])?)?`)

var jsonEscapePattern = regexp.MustCompile(`\\(?:u[0-9a-f]{4}|.)`)

// HiddenDomains is a set of shop names that must not be shown.
type HiddenDomains map[string]bool

// FindHiddenDomains returns the shop names in text, other than ownName, for which isHidden is true. text may be JSON.
func FindHiddenDomains(text, ownName string, isHidden func(name string) (bool, error)) (HiddenDomains, error) {
	hidden := HiddenDomains{}
	checked := map[string]bool{ownName: true, "": true}

	for _, host := range findHosts(jsonEscapePattern.ReplaceAllString(text, " ")) {
		name := parseShopName(host)
		if checked[name] {
			continue
		}

		checked[name] = true

		isNameHidden, err := isHidden(name)
		if err != nil {
			return nil, err
		}

		if isNameHidden {
			hidden[name] = true
		}
	}

	return hidden, nil
}

// findHosts returns the hosts that hostPattern captures. The pattern is slow and matches no separator,
// so it runs only once on each distinct word with a dot.
func findHosts(text string) []string {
	var hosts []string
	isSearched := map[string]bool{}

	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ' ' || r == '"' }) {
		if !strings.Contains(word, ".") || isSearched[word] {
			continue
		}

		isSearched[word] = true

		for _, match := range hostPattern.FindAllStringSubmatch(word, -1) {
			hosts = append(hosts, match[1])
		}
	}

	return hosts
}

// parseShopName returns "" for an invalid host.
func parseShopName(host string) string {
	canonicalHost, _ := model.CanonicalizeHost(strings.ToLower(host))
	return model.DeriveShopName(canonicalHost)
}

// RedactText replaces each URL, email address and host name of a hidden domain with replacement.
func (h HiddenDomains) RedactText(text, replacement string) string {
	if len(h) == 0 {
		return text
	}

	return hostPattern.ReplaceAllStringFunc(text, func(match string) string {
		if h[parseShopName(hostPattern.FindStringSubmatch(match)[1])] {
			return replacement
		}

		return match
	})
}

// RedactFields applies RedactText to all exported strings that are reachable from the pointer target.
// An optional string that is nothing but a reference to a hidden domain becomes nil.
func (h HiddenDomains) RedactFields(target any, replacement string) {
	if len(h) > 0 {
		h.redactValue(reflect.ValueOf(target), replacement)
	}
}

func (h HiddenDomains) redactValue(value reflect.Value, replacement string) {
	switch value.Kind() {
	case reflect.String:
		value.SetString(h.RedactText(value.String(), replacement))
	case reflect.Pointer:
		h.redactPointer(value, replacement)
	case reflect.Slice:
		for i := range value.Len() {
			h.redactValue(value.Index(i), replacement)
		}
	case reflect.Struct:
		for field, fieldValue := range value.Fields() {
			if field.IsExported() {
				h.redactValue(fieldValue, replacement)
			}
		}
	case reflect.Map:
		texts, _ := value.Interface().(map[string]string)
		for key, text := range texts {
			texts[key] = h.RedactText(text, replacement)
		}
	}
}

func (h HiddenDomains) redactPointer(pointer reflect.Value, replacement string) {
	text, isString := pointer.Interface().(*string)
	if !isString || text == nil {
		h.redactValue(pointer.Elem(), replacement)
		return
	}

	// The string is replaced by a copy, because another field may point to it too.
	if redacted := h.RedactText(*text, replacement); redacted == replacement {
		pointer.SetZero()
	} else {
		pointer.Set(reflect.ValueOf(&redacted))
	}
}
