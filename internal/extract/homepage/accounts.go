package homepage

import (
	"regexp"
	"slices"
	"strings"

	"github.com/shopwren/shopwren/internal/extract/htmldoc"
	"github.com/shopwren/shopwren/internal/model"
)

// Accounts holds the sorted IDs of a site's own accounts with analytics and payment services.
// An ID that does not identify its service has a prefix, as in "meta:123".
type Accounts struct {
	AnalyticsIDs []string `json:"analytics,omitzero"`
	PaymentIDs   []string `json:"payment,omitzero"`
}

const (
	// maxAccountCount bounds the IDs of each kind, since each costs a query whenever the domain is loaded.
	maxAccountCount = 8
	// maxMarkerCount bounds the occurrences of one marker that are examined in a script.
	maxMarkerCount  = 50
	maxAccountBytes = 400
)

// accountPattern finds an ID with a substring search, because a regular expression is too slow for a page's scripts.
type accountPattern struct {
	marker     string
	expression *regexp.Regexp // matches at the marker; its first group is the ID
	prefix     string
}

func newAccountPattern(prefix, marker, expression string) accountPattern {
	return accountPattern{marker: marker, expression: regexp.MustCompile("^" + expression), prefix: prefix}
}

var (
	// A Google ID counts only in a script that mentions its service, because an article number can have the same form.
	googleMarkers  = "googletagmanager|gtag|google-analytics|googlesyndication|_gaq|ga(|GoogleAnalytics|google_tag_ids|gtm.start"
	googlePatterns = []accountPattern{
		newAccountPattern("", "G-", `(G-[A-Z\d]{10})(?:[\\"'&]|$)`),
		newAccountPattern("", "GTM-", `(GTM-[A-Z\d]{5,9})\b`),
		newAccountPattern("", "UA-", `(UA-\d{4,10})-\d`), // the suffix numbers the sites of one account
		newAccountPattern("", "AW-", `(AW-\d{9,12})\b`),
		newAccountPattern("", "ca-pub-", `(ca-pub-\d{16})\b`),
	}
	pixelPatterns = []accountPattern{
		newAccountPattern("meta:", "fbq(", `fbq\(\s*["']init["']\s*,\s*["']?(\d{14,17})\b`),
		newAccountPattern("meta:", "pixel_id", `pixel_id[\\":]+(\d{14,17})[\\",]+pixel_type[\\":]+facebook`),
		newAccountPattern("tiktok:", "ttq.load(", `ttq\.load\(\s*["']([A-Z\d]{20})["']`),
	}

	// paymentServices name a merchant directly, or by a key that may belong to the platform through which it sells.
	paymentServices = []struct{ merchant, key accountPattern }{
		{
			merchant: newAccountPattern("stripe:", "acct_", `(acct_1[A-Za-z\d]{15})\b`),
			key:      newAccountPattern("stripe:", "pk_live_", `(pk_live_[A-Za-z\d]{24,120})\b`),
		},
		{
			merchant: newAccountPattern("paypal:", "merchant-id=", `merchant-id=([A-Z\d]{13})\b`),
			key:      newAccountPattern("paypal:", "paypal.com/sdk/js", `paypal\.com/sdk/js\?(?:[^\s"']*?[&;])?client-id=([\w-]{20,120})`),
		},
	}

	// platformAccountIDs are those that a platform or a service's manual puts on the sites of unrelated owners.
	platformAccountIDs = []string{
		"UA-7870337",  // Weebly
		"UA-2117194",  // Wix
		"UA-52115242", // the demo pages of a theme vendor
		"UA-82702",    // Shopify
	}
)

func extractAccounts(document *htmldoc.Document, platform Platform) Accounts {
	var analyticsIDs, paymentIDs, sources []string
	for _, script := range document.Scripts() {
		source := htmldoc.Attr(script, "src")
		if source == "" {
			source = htmldoc.RawText(script)
		}

		sources = append(sources, source)
		analyticsIDs = append(analyticsIDs, findAccountIDs([]string{source}, pixelPatterns...)...)

		googleIDs := findAccountIDs([]string{source}, googlePatterns...)
		if len(googleIDs) > 0 && findFirstMarker(source, googleMarkers) != "" {
			analyticsIDs = append(analyticsIDs, googleIDs...)
		}
	}

	for _, service := range paymentServices {
		ids := findAccountIDs(sources, service.merchant)
		if len(ids) == 0 && !platform.IsHosted() {
			ids = findAccountIDs(sources, service.key)
		}

		paymentIDs = append(paymentIDs, ids...)
	}

	return Accounts{AnalyticsIDs: selectOwnAccountIDs(analyticsIDs), PaymentIDs: selectOwnAccountIDs(paymentIDs)}
}

func findAccountIDs(sources []string, patterns ...accountPattern) []string {
	var ids []string
	for _, source := range sources {
		for _, pattern := range patterns {
			ids = pattern.appendIDs(ids, source)
		}
	}

	return ids
}

func (p accountPattern) appendIDs(ids []string, source string) []string {
	offset := 0
	for range maxMarkerCount {
		index := strings.Index(source[offset:], p.marker)
		if index < 0 {
			break
		}

		start := offset + index
		offset = start + len(p.marker)

		isInsideWord := start > 0 && 'A' <= source[start-1] && source[start-1] <= 'Z'
		if match := p.expression.FindStringSubmatch(model.TruncateBytes(source[start:], maxAccountBytes)); match != nil && !isInsideWord {
			ids = append(ids, p.prefix+strings.Clone(match[1]))
		}
	}

	return ids
}

func selectOwnAccountIDs(ids []string) []string {
	ids = slices.DeleteFunc(ids, func(id string) bool { return slices.Contains(platformAccountIDs, id) || isPlaceholderID(id) })
	slices.Sort(ids)
	ids = slices.Compact(ids)

	return ids[:min(len(ids), maxAccountCount)]
}

// isPlaceholderID reports whether id is a template's example, such as G-XXXXXXXXXX or UA-12345678.
func isPlaceholderID(id string) bool {
	const examples = "1234567890123456|0123456789|ABCDEFGHIJ|MEASUREMENT|TRACKINGID|YOURID"

	serial := strings.ToUpper(id[strings.LastIndexAny(id, "-_:")+1:])
	isRepeated := strings.Contains(serial, "XXXX") || strings.Trim(serial, serial[:min(1, len(serial))]) == ""
	isShortSerial := len(serial) < 4 // the tail of a key that contains separators

	return !isShortSerial && (isRepeated || strings.Contains(examples, serial))
}
