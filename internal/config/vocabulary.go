package config

import "github.com/shopwren/shopwren/internal/extract/title"

// HasVocabulary reports whether a file was read or a word is defined. If not, the words that were last configured stay in use.
func (c *Config) HasVocabulary() bool {
	return c.hasFile || len(c.Vocabulary) > 0
}

func (c *Config) validateVocabulary() error {
	_, err := title.NewGlossary(c.Vocabulary)
	return err
}
