package config

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/shopwren/shopwren/internal/extract/tabular"
)

const maxFileBytes = 4 << 20

var lineEndNormalizer = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// ReadFile applies the settings in a TOML file, and leaves all others unchanged.
// Relative paths in the file are resolved against the file's directory.
func (c *Config) ReadFile(path string) error {
	text, err := ReadTextFile(path)
	if err != nil {
		return fmt.Errorf("cannot read the configuration: %w", err)
	}

	previousDataDirectory := c.DataDirectory

	decoder := toml.NewDecoder(strings.NewReader(text)).DisallowUnknownFields()
	if err := decoder.Decode(c); err != nil {
		return formatDecodeError(path, text, err)
	}

	if err := checkDuplicateTableNames(text); err != nil {
		return formatDecodeError(path, text, err)
	}

	if c.DataDirectory != previousDataDirectory {
		c.DataDirectory = resolveRelativePath(path, c.DataDirectory)
	}

	c.Web.resolvePaths(path)
	c.Assessment.resolvePaths(path)

	for i := range c.Collections {
		c.Collections[i].resolveBrandingPaths(path)
	}

	c.resolveMessageFilePaths(path)
	c.hasFile = true

	return nil
}

// checkDuplicateTableNames rejects top-level names that differ only in case.
// The decoder ignores case, but discards the earlier entries of an array of tables when the case changes.
func checkDuplicateTableNames(text string) error {
	var tables map[string]any
	if err := toml.Unmarshal([]byte(text), &tables); err != nil {
		return err
	}

	nameByLowercase := map[string]string{}
	for name := range tables {
		lowercase := strings.ToLower(name)
		if other, ok := nameByLowercase[lowercase]; ok {
			return fmt.Errorf("%q and %q differ only in case: use one spelling", min(name, other), max(name, other))
		}

		nameByLowercase[lowercase] = name
	}

	return nil
}

// resolveRelativePath resolves path against the directory of configPath, so that the working directory has no effect.
func resolveRelativePath(configPath, path string) string {
	if path == "" || filepath.IsAbs(path) {
		return path
	}

	return filepath.Join(filepath.Dir(configPath), path)
}

// formatDecodeError reports line numbers and keys. It never quotes a line, because it may contain a password.
func formatDecodeError(path, text string, err error) error {
	if unknownKeys, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		var errs errorList
		for _, keyErr := range unknownKeys.Errors {
			line, _ := keyErr.Position()
			key := strings.Join(keyErr.Key(), ".")
			errs.addf("%s, line %d: unknown setting %q; see docs/configuration.md", path, line, key)
		}

		return errs.join()
	}

	if decodeErr, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := decodeErr.Position()
		return fmt.Errorf("%s, line %d: %s", path, line, describeDecodeError(decodeErr, text))
	}

	return fmt.Errorf("%s: %w", path, err)
}

// ReadTextFile returns the text of a file that the configuration names, as UTF-8 with LF line ends.
func ReadTextFile(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()

	reader := io.LimitReader(tabular.NewTextReader(file), maxFileBytes+1)

	text, err := io.ReadAll(reader)
	if err != nil {
		return "", err
	}

	if len(text) > maxFileBytes {
		return "", fmt.Errorf("%s is larger than %d MiB", path, maxFileBytes>>20)
	}

	return lineEndNormalizer.Replace(string(text)), nil
}
