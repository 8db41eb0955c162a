//go:build long

package e2e

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

// startDemo returns after the demo has run its commands and printed the operator password.
func (f *fixture) startDemo() *process {
	f.Helper()

	demo := f.start("demo", "--listen", "127.0.0.1:0")
	f.waitForStderr(demo, regexp.MustCompile("password"))

	return demo
}

func TestDemoShowsAllFeaturesAndLeavesNoFiles(t *testing.T) {
	t.Parallel()

	f := newFixture(t)
	tempDirectory := t.TempDir()
	f.setChildEnv("TMPDIR", tempDirectory)
	f.setChildEnv("SHOPWREN_DB", "postgres://127.0.0.1:1/not-the-demos")

	demo := f.startDemo()
	output := demo.getCombinedOutput()

	for _, pattern := range []string{
		`10 of 10 shops completely`,
		`Jasmine Pearls, 2 oz +16\.50 USD +13\.50 USD`,
		`Whey Protein.*/30 g protein`,
		`price_outlier +liftpantry\.example`,
		`doubtful_match .*Ironbark Creatine`,
		`/operator/queue`,
		`warning: Nearly everything is heavily reduced`,
		`kraftkammer\.example \(id \w+\): the prices of 15 of 15 products moved by one factor, 100`,
		`/operator/quarantine`,
		`is parked`,
		`\d\d pass`,
		`accepts \d\d of`,
	} {
		if !regexp.MustCompile(pattern).MatchString(output) {
			t.Errorf("the output does not match %s:\n%s", pattern, output)
		}
	}

	baseURL := loopbackURLPattern.FindString(demo.stderr.String())

	f.waitUntil("the shop without a product API is searchable", func() bool {
		page := f.fetchPage(baseURL + "/search?q=fernhill&market=GB")
		return strings.Contains(page, "Beanpost")
	})

	pageURLPattern := regexp.MustCompile(baseURL + `/\S*`)
	for _, pageURL := range pageURLPattern.FindAllString(demo.stderr.String(), -1) {
		f.fetchPage(pageURL)
	}

	f.assertContains(f.fetchPage(baseURL+"/"), `src="/images/`)
	f.stop(demo)

	if _, err := os.Stat(f.resolvePath("data")); err == nil {
		t.Error("the demo created the user's data directory")
	}

	leftovers, _ := os.ReadDir(tempDirectory)
	if len(leftovers) > 0 {
		t.Errorf("got temporary files %v, expected none", leftovers)
	}
}
