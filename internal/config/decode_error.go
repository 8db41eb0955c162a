package config

import (
	"encoding"
	"fmt"
	"reflect"
	"regexp"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

var (
	// typeErrorPattern matches the decoder's messages that name a Go type. It exports no error type for them.
	typeErrorPattern = regexp.MustCompile(`^(cannot decode TOML |cannot store |(negative )?integer value .* cannot be stored in )`)
	bareKeyPattern   = regexp.MustCompile(`^[\w-]+$`)
)

// describeDecodeError returns the message of err, with a type mismatch stated in the terms of the file.
func describeDecodeError(err *toml.DecodeError, text string) string {
	// The decoder would name the first byte of this invisible character as "Â".
	if strings.HasPrefix(getTextAtError(err, text), "\u00a0") {
		return "contains a no-break space: replace it with a plain space"
	}

	message := strings.TrimPrefix(err.Error(), "toml: ")
	if !typeErrorPattern.MatchString(message) {
		return message
	}

	setting, settingType := findSetting(err.Key())
	if setting == "" {
		return "the value has the wrong type; see docs/configuration.md"
	}

	return fmt.Sprintf("%s must be %s", setting, describeType(setting, settingType))
}

// getTextAtError returns the rest of the line of text from the position of err.
func getTextAtError(err *toml.DecodeError, text string) string {
	lineNumber, column := err.Position()
	lines := strings.Split(text, "\n")

	if lineNumber < 1 || lineNumber > len(lines) || column < 1 || column > len(lines[lineNumber-1]) {
		return ""
	}

	return lines[lineNumber-1][column-1:]
}

// findSetting returns the longest prefix of key that names a setting, and the type of that setting.
func findSetting(key toml.Key) (string, reflect.Type) {
	var names []string
	settingType := reflect.TypeFor[Config]()

	for _, name := range key {
		childType := findChildType(settingType, name)
		if childType == nil {
			break
		}

		if !bareKeyPattern.MatchString(name) {
			name = strconv.Quote(name)
		}

		names = append(names, name)
		settingType = childType
	}

	return strings.Join(names, "."), settingType
}

// findChildType returns the type of the key name in a table of tableType, or nil.
func findChildType(tableType reflect.Type, name string) reflect.Type {
	switch tableType.Kind() {
	case reflect.Pointer, reflect.Slice:
		return findChildType(tableType.Elem(), name)
	case reflect.Map:
		return tableType.Elem()
	case reflect.Struct:
		for _, field := range reflect.VisibleFields(tableType) {
			fieldName, _, _ := strings.Cut(field.Tag.Get("toml"), ",")
			if strings.EqualFold(fieldName, name) {
				return field.Type
			}
		}
	}

	return nil
}

func describeType(setting string, settingType reflect.Type) string {
	kind := settingType.Kind()

	switch {
	case kind == reflect.Pointer:
		return describeType(setting, settingType.Elem())
	case settingType == reflect.TypeFor[Amount]():
		return "an amount such as 4.90"
	case kind == reflect.String || isTextType(settingType):
		return "text in quotes"
	case kind == reflect.Bool:
		return "true or false, without quotes"
	case kind == reflect.Float32 || kind == reflect.Float64:
		return "a number without quotes, such as 1.5"
	case kind == reflect.Slice && isTableType(settingType.Elem()):
		return fmt.Sprintf("a list of tables, each written [[%s]]", setting)
	case kind == reflect.Slice:
		return "a list in square brackets, each item " + describeType(setting, settingType.Elem())
	case kind == reflect.Map:
		return fmt.Sprintf("a table, written [%s], each value %s", setting, describeType(setting+".NAME", settingType.Elem()))
	case kind == reflect.Struct:
		return fmt.Sprintf("a table, written [%s]", setting)
	default:
		return "a whole number without quotes"
	}
}

func isTextType(settingType reflect.Type) bool {
	return reflect.PointerTo(settingType).Implements(reflect.TypeFor[encoding.TextUnmarshaler]())
}

func isTableType(settingType reflect.Type) bool {
	return settingType.Kind() == reflect.Struct && !isTextType(settingType)
}
