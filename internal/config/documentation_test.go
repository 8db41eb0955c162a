package config_test

import (
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/shopwren/shopwren/internal/config"
)

func TestEveryConfigKeyIsDocumented(t *testing.T) {
	manual, err := os.ReadFile("../../docs/configuration.md")
	if err != nil {
		t.Fatal(err)
	}

	assertKeysDocumented(t, string(manual), reflect.TypeFor[config.Config]())
}

// assertKeysDocumented checks that manual mentions the TOML key of every field that is reachable from configType.
func assertKeysDocumented(t *testing.T, manual string, configType reflect.Type) {
	t.Helper()

	kind := configType.Kind()
	if kind == reflect.Slice || kind == reflect.Map {
		assertKeysDocumented(t, manual, configType.Elem())
	}

	if kind != reflect.Struct {
		return
	}

	for field := range configType.Fields() {
		key := field.Tag.Get("toml")
		if key != "" && key != "-" && !mentionsKey(manual, key) {
			t.Errorf("docs/configuration.md does not mention the key %s of %s", key, configType.Name())
		}

		if key != "" || field.Anonymous {
			assertKeysDocumented(t, manual, field.Type)
		}
	}
}

// mentionsKey reports whether key occurs in a code span or a table header.
func mentionsKey(manual, key string) bool {
	return strings.Contains(manual, key+"`") || strings.Contains(manual, key+"]") || strings.Contains(manual, "["+key+".")
}
