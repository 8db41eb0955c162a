package config

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/shopwren/shopwren/internal/locale"
)

func (c *Config) resolveMessageFilePaths(configPath string) {
	resolvePaths := func(paths map[string]string) {
		for language, path := range paths {
			paths[language] = resolveRelativePath(configPath, path)
		}
	}

	resolvePaths(c.MessageFiles)

	for i := range c.Collections {
		resolvePaths(c.Collections[i].MessageFiles)
	}
}

// loadMessageFiles must precede the validation of every setting that names a language.
func (c *Config) loadMessageFiles() error {
	var errs errorList

	sharedFiles, err := parseMessageFiles(c.MessageFiles)
	errs.add(err)

	c.messageOverrides, err = locale.NewOverrides(sharedFiles)
	errs.add(err)

	for i := range c.Collections {
		collection := &c.Collections[i]

		ownFiles, err := parseMessageFiles(collection.MessageFiles)
		if err != nil {
			errs.addf("collection %q: %w", collection.Name, err)
		}

		collection.messageOverrides = c.messageOverrides
		if len(ownFiles) > 0 {
			collection.messageOverrides, err = locale.NewOverrides(slices.Concat(sharedFiles, ownFiles))
			errs.add(err)
		}
	}

	return errs.join()
}

// parseMessageFiles also returns a file that has invalid keys, so that its language is not reported as unknown too.
func parseMessageFiles(pathByLanguage map[string]string) ([]*locale.MessageFile, error) {
	var files []*locale.MessageFile
	var errs errorList

	for _, language := range slices.Sorted(maps.Keys(pathByLanguage)) {
		path := pathByLanguage[language]

		text, err := ReadTextFile(path)
		if err != nil {
			errs.addf("messages.%s: %w", language, err)
			continue
		}

		file, err := locale.ParseMessageFile(strings.ToLower(language), path, text)
		if err != nil {
			errs.addf("messages.%s: %w", language, err)
		}

		if file != nil {
			files = append(files, file)
		}
	}

	return files, errs.join()
}

// LookupLocale returns the locale of a language with the operator's messages for this collection, or else English.
func (c *Collection) LookupLocale(language string) *locale.Locale {
	return c.messageOverrides.Lookup(language)
}

// ListLanguages returns the built-in languages, and those that any message file adds.
func (c *Config) ListLanguages() []string {
	languages := c.messageOverrides.ListLanguages()

	for i := range c.Collections {
		for _, language := range c.Collections[i].messageOverrides.ListLanguages() {
			if !slices.Contains(languages, language) {
				languages = append(languages, language)
			}
		}
	}

	return languages
}

// ValidateLanguage accepts an empty string, or one of ListLanguages.
func (c *Config) ValidateLanguage(language string) error {
	if language == "" {
		return nil
	}

	return checkLanguage("language", strings.ToLower(language), c.ListLanguages())
}

func (c *Collection) validateLanguage(setting, language string) error {
	return checkLanguage(setting, language, c.messageOverrides.ListLanguages())
}

func checkLanguage(setting, language string, available []string) error {
	if !slices.Contains(available, language) {
		return fmt.Errorf("%s: %q is not one of %s", setting, language, strings.Join(available, ", "))
	}

	return nil
}

// MissingMessages are the messages that a site shows in English, because a language that an operator added lacks them.
type MissingMessages struct {
	Collection string   `json:"collection"`
	Language   string   `json:"language"`
	Keys       []string `json:"keys"`
}

// ListMissingMessages returns an entry for each incomplete language of each site.
func (c *Config) ListMissingMessages() []MissingMessages {
	collections := slices.Clone(c.Collections)

	mainSite := c.MainSite()
	if !slices.ContainsFunc(collections, func(collection Collection) bool { return collection.Name == mainSite.Name }) {
		collections = append(collections, mainSite.Collection)
	}

	reports := []MissingMessages{}

	for _, collection := range collections {
		for _, language := range collection.Languages {
			if slices.Contains(locale.ListLanguages(), language) {
				continue
			}

			if keys := collection.LookupLocale(language).ListMissingMessages(); len(keys) > 0 {
				reports = append(reports, MissingMessages{Collection: collection.Name, Language: language, Keys: keys})
			}
		}
	}

	return reports
}
