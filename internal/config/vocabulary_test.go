package config_test

import "testing"

func TestVocabularyIsValidated(t *testing.T) {
	const entry = "[[vocabulary]]\nwords = ['mefus']\n"

	if cfg := mustLoadConfig(t, entry+"means = 'Strawberry'"); len(cfg.Vocabulary) != 1 {
		t.Errorf("got the vocabulary %v, expected one definition", cfg.Vocabulary)
	}

	assertRejected(t, map[string]string{
		entry:                         "vocabulary 1: words and means are required",
		entry + "means = 'strawbery'": `vocabulary 1: means "strawbery"`,
	})
}
