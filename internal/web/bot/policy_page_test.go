package bot

import (
	"regexp"
	"slices"
	"testing"

	"github.com/shopwren/shopwren/internal/locale"
	"github.com/shopwren/shopwren/internal/web/httpx"
)

func TestTemplatesAndTranslations(t *testing.T) {
	if err := httpx.ValidateFiles(files); err != nil {
		t.Fatal(err)
	}
}

func TestTranslationsSharePlaceholdersAndHaveNoLiteralNumbers(t *testing.T) {
	actionPattern := regexp.MustCompile(`{{.*?}}`)
	allowedNumberPattern := regexp.MustCompile(`429|5xx|RFC 9421|Ed25519`)
	numberPattern := regexp.MustCompile(`\d+`)

	var englishActions []string

	for _, language := range locale.ListLanguages() {
		content, err := files.ReadFile("texts/" + language + ".md")
		if err != nil {
			t.Fatal(err)
		}

		actions := actionPattern.FindAllString(string(content), -1)
		slices.Sort(actions)

		if englishActions == nil {
			englishActions = actions
		} else if !slices.Equal(actions, englishActions) {
			t.Errorf("%s: got template actions %q, expected %q", language, actions, englishActions)
		}

		prose := actionPattern.ReplaceAllString(string(content), "")
		prose = allowedNumberPattern.ReplaceAllString(prose, "")

		numbers := numberPattern.FindAllString(prose, -1)
		if len(numbers) > 0 {
			t.Errorf("%s: got literal numbers %s, expected none", language, numbers)
		}
	}
}
