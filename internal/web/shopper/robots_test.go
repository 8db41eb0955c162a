package shopper_test

import (
	"net/url"
	"testing"

	"github.com/shopwren/shopwren/internal/crawler/robots"
)

func TestRobotsDisallowsFilteredPagesAndAllowsFeedsAndAPI(t *testing.T) {
	response := newFixture(t, "", nil).sendGet("/robots.txt")
	rules := robots.Parse(response.Body.Bytes()).FindGroup("reader")

	for target, expected := range map[string]bool{
		"/en/category/whey":                                   true,
		"/en/category/whey?shop=a.test":                       false,
		"/deals?currency=EUR":                                 false,
		"/de/search?q=whey":                                   false,
		"/en/alerts/feed?kind=below&currency=EUR&shop=a.test": true,
		"/alerts/feed?category=tea":                           true,
		"/api/v1/search?min_price=5&sort=price":               true,
	} {
		parsed, err := url.Parse(target)
		requireNoError(t, err)

		if got := rules.Evaluate(parsed).Allowed; got != expected {
			t.Errorf("%s: got allowed = %t, expected %t", target, got, expected)
		}
	}
}
