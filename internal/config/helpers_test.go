package config_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/shopwren/shopwren/internal/config"
)

// testSecret stands for a password or key in test inputs. No error may contain it.
const testSecret = "hunter2"

// loadConfig reads and validates a configuration file with the given content.
func loadConfig(t *testing.T, content string) (*config.Config, error) {
	t.Helper()

	path := filepath.Join(t.TempDir(), "shopwren.toml")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}

	cfg := config.Default()
	cfg.DataDirectory = "data"

	if err := cfg.ReadFile(path); err != nil {
		return nil, err
	}

	if err := cfg.Validate(); err != nil {
		return nil, err
	}

	return &cfg, nil
}

func mustLoadConfig(t *testing.T, content string) *config.Config {
	t.Helper()

	cfg, err := loadConfig(t, content)
	if err != nil {
		t.Fatalf("load %q: %v", content, err)
	}

	return cfg
}

// assertRejected checks that each file content yields an error that contains the expected text and not testSecret.
func assertRejected(t *testing.T, expectedErrorByContent map[string]string) {
	t.Helper()

	for content, expected := range expectedErrorByContent {
		_, err := loadConfig(t, content)
		if err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("load %q: got error %v, expected it to contain %q", content, err, expected)
			continue
		}

		if strings.Contains(err.Error(), testSecret) {
			t.Errorf("load %q: error %q contains the secret", content, err)
		}
	}
}
