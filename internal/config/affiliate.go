package config

import (
	"errors"
	"fmt"
	"net/url"
	"strings"
	"unicode"
)

const linkPlaceholder = "{url}"

// Affiliate is how links to a shop earn the operator a commission. The zero value leaves them unchanged.
type Affiliate struct {
	// AffiliateParameters are query parameters that are added to links to the shop.
	AffiliateParameters map[string]string `toml:"affiliate"`
	// AffiliateURL is a network's URL, in which {url} stands for the percent-encoded link with AffiliateParameters.
	AffiliateURL string `toml:"affiliate_url"`
}

// IsAffiliate reports whether links to the shop must be disclosed as affiliate links.
func (a *Affiliate) IsAffiliate() bool {
	return len(a.AffiliateParameters) > 0 || a.AffiliateURL != ""
}

// BuildLink returns the public link to shopURL, a page of the shop.
func (a *Affiliate) BuildLink(shopURL string) string {
	link := a.appendParameters(shopURL)
	if a.AffiliateURL == "" || link == "" {
		return link
	}

	// A space is written as %20, because "+" means a space only in a query, and {url} may be in the path.
	encodedLink := strings.ReplaceAll(url.QueryEscape(link), "+", "%20")

	return strings.ReplaceAll(a.AffiliateURL, linkPlaceholder, encodedLink)
}

func (a *Affiliate) appendParameters(shopURL string) string {
	if len(a.AffiliateParameters) == 0 {
		return shopURL
	}

	parsed, err := url.Parse(shopURL)
	if err != nil {
		return shopURL
	}

	parameters := url.Values{}
	for name, value := range a.AffiliateParameters {
		parameters.Set(name, value)
	}

	parsed.RawQuery = strings.TrimPrefix(parsed.RawQuery+"&"+parameters.Encode(), "&")

	return parsed.String()
}

// ValidateURLTemplate trims and checks AffiliateURL.
func (a *Affiliate) ValidateURLTemplate() error {
	a.AffiliateURL = strings.TrimSpace(a.AffiliateURL)
	if a.AffiliateURL == "" {
		return nil
	}

	prefix, _, hasPlaceholder := strings.Cut(a.AffiliateURL, linkPlaceholder)
	if !hasPlaceholder {
		return fmt.Errorf("%q lacks {url}, which stands for the link to the shop", a.AffiliateURL)
	}

	if prefix == "" {
		return errors.New(`{url} is percent-encoded, so it cannot start the template; add parameters with affiliate = { name = "value" }`)
	}

	literalText := strings.ReplaceAll(a.AffiliateURL, linkPlaceholder, "")
	if strings.ContainsAny(literalText, "{}") || strings.ContainsFunc(literalText, unicode.IsSpace) {
		return fmt.Errorf("%q contains a space or a placeholder other than {url}", a.AffiliateURL)
	}

	// The parser rejects braces in a host, so the link cannot select one.
	parsed, err := url.Parse(a.AffiliateURL)
	if err != nil || !isAbsoluteHTTPURL(parsed) {
		return fmt.Errorf("got %q, expected an http or https URL such as https://network.example/click?id=1&to={url}", a.AffiliateURL)
	}

	return nil
}

func isAbsoluteHTTPURL(u *url.URL) bool {
	return (u.Scheme == "https" || u.Scheme == "http") && u.Hostname() != "" && u.User == nil
}
