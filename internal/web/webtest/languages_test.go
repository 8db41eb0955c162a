package webtest_test

import (
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/locale"
	"github.com/shopwren/shopwren/internal/storage/storetest"
	"github.com/shopwren/shopwren/internal/web/webtest"
)

func exportMessages(t *testing.T, language string) string {
	var text strings.Builder
	storetest.RequireNoError(t, locale.ExportMessages(&text, language, nil))

	return text.String()
}

func TestBuiltinLanguagesAreCompleteAndExportAsValidFiles(t *testing.T) {
	for _, catalog := range locale.ListRegistered() {
		if err := catalog.Validate(); err != nil {
			t.Error(err)
		}
	}

	for _, language := range locale.ListLanguages() {
		if _, err := locale.ParseMessageFile(language, language+".toml", exportMessages(t, language)); err != nil {
			t.Error(err)
		}
	}
}

func TestMessageFilesOverrideMessagesAndAddLanguages(t *testing.T) {
	installation := webtest.Open(t, webtest.Files{
		webtest.ConfigFileName: `
			messages = { de = "shared.toml", pl = "texts/pl.toml" }
			[[collection]]
			name = "tea"
			host = "tea.example"
			messages = { DE = "tea.toml", sv = "sv.toml" }
			[[collection]]
			name = "whey"
			host = "whey.example"`,
		"shared.toml":   "[shopper.nav]\ndeals = 'Schnäppchen'\nshops = 'Händler'",
		"tea.toml":      "\uFEFFshopper.nav.deals = 'Tee <script>& mehr'\r\n",
		"sv.toml":       "site.layout.search = 'Sök'",
		"texts/pl.toml": "common.language_name = 'Polski'\nsite.error.s404.heading = 'Nic tu nie ma'",
	})

	installation.ExpectResponse("http://whey.example/de/about", http.StatusOK, "Schnäppchen", "Händler", ">Polski<", `!hreflang="sv"`)
	installation.ExpectResponse("http://tea.example/de/about", http.StatusOK, "Tee &lt;script&gt;&amp; mehr", "Händler", ">SV<")
	installation.ExpectResponse("http://tea.example/sv/about", http.StatusOK, `<html lang="sv"`, ">Sök<", "How we compare")
	installation.ExpectResponse("http://tea.example/sv/bot", http.StatusOK, `lang="en"`)
	installation.ExpectResponse("http://whey.example/sv/about", http.StatusNotFound)
	installation.ExpectResponse("http://whey.example/pl/missing", http.StatusNotFound, "Nic tu nie ma")

	report := installation.Config.ListMissingMessages()[0]
	if report.Language != "pl" || !slices.Contains(report.Keys, "shopper.nav.deals") || slices.Contains(report.Keys, "common.language_name") {
		t.Errorf("got %d missing keys of %q, expected those that pl.toml lacks", len(report.Keys), report.Language)
	}
}

func TestOverriddenMarkupKeepsOnlyBuiltinTags(t *testing.T) {
	installation := webtest.Open(t, webtest.Files{
		webtest.ConfigFileName: `messages.en = "en.toml"`,
		"en.toml":              `owners.optout.instead = '1 < 2 & "so" <a href="{{.URL}}">slow us</a>'`,
	})

	installation.ExpectResponse("/en/optout", http.StatusOK, `1 &lt; 2 &amp; &#34;so&#34; <a href="/en/claim">slow us</a>`)
}

func TestInvalidMessageFileNamesFileAndKey(t *testing.T) {
	patternByContent := map[string]string{
		`shopper.nav.dealz = "x"`:                                      `shopper.nav.dealz: unknown message`,
		`[nav]` + "\n" + `deals = "x"`:                                 `nav.deals: unknown message`,
		`shopper.nav.deals = ""`:                                       `shopper.nav.deals: .*not empty`,
		`shopper.nav.deals = 3`:                                        `shopper.nav.deals: got 3`,
		`shopper.nav.deals = "{{.Price}}"`:                             `shopper.nav.deals: got the placeholders`,
		`shopper.price.seen = "seen"`:                                  `shopper.price.seen: .*expected \[{{.When}}\]`,
		`shopper.price.seen = "{{.When}"`:                              `shopper.price.seen: invalid template`,
		`shopper.price.seen = "{{.When}}{{range 9}}x{{end}}"`:          `shopper.price.seen: invalid template`,
		`common.items = { one = "x" }`:                                 `common.items: .*"other"`,
		`common.items = { some = "x", other = "{{.Count}}" }`:          `common.items: unknown plural form "some"`,
		`common.months = "a b c"`:                                      `common.months: got 3 month names`,
		`owners.optout.instead = '<a href="{{.URL}}" onclick=x>a</a>'`: `owners.optout.instead: got the HTML tags`,
		`owners.optout.instead = '</a><a href="{{.URL}}">'`:            `owners.optout.instead: .*closes no open element`,
		"\n[shopper": `line 2`,
	}

	for content, pattern := range patternByContent {
		expectConfigError(t, "pl", content, `messages\.toml: `+pattern)
	}

	expectConfigError(t, "bot", "", `"bot": expected a two-letter`)
}

func expectConfigError(t *testing.T, language, content, pattern string) {
	t.Helper()

	path := filepath.Join(t.TempDir(), "messages.toml")
	storetest.RequireNoError(t, os.WriteFile(path, []byte(content), 0o600))

	settings := config.Default()
	settings.MessageFiles = map[string]string{language: path}

	if err := settings.Validate(); err == nil || !regexp.MustCompile(pattern).MatchString(err.Error()) {
		t.Errorf("%s: got error %v, expected it to match %s", content, err, pattern)
	}
}
