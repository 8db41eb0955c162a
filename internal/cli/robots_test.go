package cli_test

import (
	"encoding/base64"
	"fmt"
	"testing"

	"github.com/shopwren/shopwren/internal/testutil/shareddata"
)

func TestRobotsReportsMatchingRule(t *testing.T) {
	f := newFixture(t)
	f.stdin = "User-agent: Shopwren\nCrawl-delay: 2.5\nDisallow: /cart\n"

	f.assertCommand("robots https://a.test/cart/1 --file - --agent Shopwren-Catalog --json", 0,
		`{"allowed":false,"rule":"Disallow: /cart","line":3,"crawl_delay":2.5}`)
	f.assertCommand("robots https://a.test/cart/1 --file - --agent Other --json", 0,
		`{"allowed":true,"rule":null,"line":null,"crawl_delay":null}`)
}

func TestRobotsMatchesSharedTestCases(t *testing.T) {
	type robotsCase struct {
		Agent        string
		URL          string
		RobotsBase64 string `json:"robots_base64"`
		Allowed      bool
	}

	f := newFixture(t)
	for _, test := range shareddata.ReadJSONLines[robotsCase](t, "robots/cases.jsonl") {
		content, err := base64.StdEncoding.DecodeString(test.RobotsBase64)
		requireNoError(t, err)

		f.stdin = string(content)
		f.assertCommand("robots --json --file - --agent="+test.Agent+" "+test.URL, 0, fmt.Sprintf(`"allowed":%t`, test.Allowed))
	}
}
