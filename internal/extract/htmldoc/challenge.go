package htmldoc

import (
	"bytes"
	"net/http"
	"slices"
	"strings"
)

// Ordinary pages also load captchas and bot detection scripts. These markers occur only on a challenge page.
var challengeMarkers = []string{
	"window._cf_chl_opt", "cf-browser-verification", // Cloudflare
	"captcha-delivery.com/c.js", "captcha-delivery.com/i.js", "captcha-delivery.com/captcha", // DataDome
	`id="px-captcha"`, "/captcha/captcha.js?a=", // HUMAN
	"incapsula incident id", "/_incapsula_resource?swudnsai", "/_incapsula_resource?cwudnsai", // Imperva
	"window.gokuprops",                 // AWS WAF
	"sucuri_cloudproxy_js",             // Sucuri
	"/.well-known/sgcaptcha",           // SiteGround
	`id="anubis_challenge"`,            // Anubis
	"/_sec/cp_challenge/", "bm-verify", // Akamai
	"/errors/validatecaptcha", // Amazon
}

var challengeTitles = []string{
	"just a moment...", "just a moment…", "one moment, please", "attention required! | cloudflare", "checking your browser",
	"verifying your connection", "pardon our interruption", "access to this page has been denied", "ddos-guard",
	"vercel security checkpoint", "are you a robot", "are you human", "are you a human", "human verification", "bot verification",
	"robot challenge", "verify you are human", "making sure you&#39;re not a bot", "client challenge", "radware bot manager",
}

const (
	maxChallengeBytes = 300 << 10
	maxChallengeLinks = 5
)

// IsChallenge reports whether a response, of any status, is a bot challenge instead of the requested resource.
func IsChallenge(status int, header http.Header, body []byte) bool {
	switch {
	case header.Get("Cf-Mitigated") == "challenge", header.Get("X-Vercel-Mitigated") == "challenge",
		slices.Contains([]string{"challenge", "captcha"}, header.Get("X-Amzn-Waf-Action")):
		return true
	case len(body) > maxChallengeBytes, !bytes.HasPrefix(bytes.TrimLeft(body, " \t\r\n\uFEFF"), []byte("<")):
		return false
	}

	text := string(bytes.ToLower(body))

	// A 200 response with many links may be an article about challenges, or a product called "Just a Moment...".
	if status == http.StatusOK && (strings.Count(text, "<a ") > maxChallengeLinks || strings.Contains(text, "</loc>")) {
		return false
	}

	_, title, _ := strings.Cut(text, "<title")
	_, title, _ = strings.Cut(title, ">")
	title = strings.TrimSpace(title)

	return slices.ContainsFunc(challengeTitles, func(prefix string) bool { return strings.HasPrefix(title, prefix) }) ||
		slices.ContainsFunc(challengeMarkers, func(marker string) bool { return strings.Contains(text, marker) })
}
