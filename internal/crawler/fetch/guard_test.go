package fetch

import (
	"net/netip"
	"net/url"
	"testing"

	"github.com/shopwren/shopwren/internal/crawler/policy"
	"github.com/shopwren/shopwren/internal/model"
)

// These tests call pure functions. No IP in them is dialed.

func TestCheckTarget(t *testing.T) {
	requestURL := &url.URL{Scheme: "https", Host: "a.example"}
	client := &Client{options: Options{
		ContactEmail:    "operator@bot.example",
		AllowedNetworks: []netip.Prefix{netip.MustParsePrefix("10.1.0.0/16")},
	}}

	for target, expected := range map[string]RefusalReason{
		"23.227.38.1:443":           0,
		"23.227.38.1:80":            0,
		"[2620:127:f00f::1]:443":    0,
		"10.1.0.1:8443":             0,
		"23.227.38.1:8443":          NonPublicAddress,
		"10.2.0.1:443":              NonPublicAddress,
		"127.0.0.1:443":             NonPublicAddress,
		"0.0.0.0:80":                NonPublicAddress,
		"169.254.169.254:80":        NonPublicAddress,
		"168.63.129.16:80":          NonPublicAddress,
		"[::ffff:168.63.129.16]:80": NonPublicAddress,
		"[::1]:443":                 NonPublicAddress,
		"[fd00::1]:443":             NonPublicAddress,
		"[64:ff9b::a02:1]:443":      NonPublicAddress,
		"[fe80::1%eth0]:443":        NonPublicAddress,
	} {
		if err := client.checkTarget(requestURL, netip.MustParseAddrPort(target)); GetRefusalReason(err) != expected {
			t.Errorf("%s: got %v, expected refusal reason %d", target, err, expected)
		}
	}

	client.options.ContactEmail = ""

	for target, expected := range map[string]RefusalReason{"23.227.38.1:443": NoContact, "10.1.0.1:443": 0} {
		if err := client.checkTarget(requestURL, netip.MustParseAddrPort(target)); GetRefusalReason(err) != expected {
			t.Errorf("%s without contact email: got %v, expected refusal reason %d", target, err, expected)
		}
	}
}

func TestRateLimitGroupAssignment(t *testing.T) {
	client := &Client{options: Options{Policy: policy.Default()}}

	for target, expected := range map[string]string{
		"23.227.38.1:443":         "shopify",
		"[2620:127:f00f:5::]:443": "shopify",
		"23.227.1.1:443":          "23.227.1.1",
		"23.227.1.1:80":           "23.227.1.1",
		"127.0.0.1:8001":          "127.0.0.1:8001",
	} {
		got := client.getRateLimitGroup(netip.MustParseAddrPort(target)).name
		if got != expected {
			t.Errorf("%s: got group %q, expected %q", target, got, expected)
		}
	}
}

func FuzzCanonicalizeURL(f *testing.F) {
	f.Add("HTTPS://user@Shop.example.:443/a/../b?q=ü x#part")
	f.Fuzz(func(t *testing.T, rawURL string) {
		inputURL, err := url.Parse(rawURL)
		if err != nil {
			return
		}

		got, err := canonicalizeURL(inputURL)
		if err != nil {
			return
		}

		if got.User != nil || got.Fragment != "" || model.EscapeQuery(got.RequestURI()) != got.RequestURI() {
			t.Errorf("%q: got %q, expected an escaped URL without credentials or fragment", rawURL, got)
		}
	})
}
