package legalnotice

import (
	"encoding/base64"
	"encoding/hex"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/shopwren/shopwren/internal/extract/htmldoc"
	"github.com/shopwren/shopwren/internal/extract/textnorm"
)

// deobfuscateEmail returns the email address that a browser would render for node, or "".
func deobfuscateEmail(node *html.Node) string {
	var text string
	switch {
	case node.DataAtom == atom.Script:
		text = extractScriptStrings(htmldoc.RawText(node))
	case htmldoc.HasAttr(node, "data-cfemail"):
		text = decodeCloudflareEmail(htmldoc.Attr(node, "data-cfemail"))
	case node.Data == "joomla-hidden-mail":
		text = decodeBase64(htmldoc.Attr(node, "first")) + "@" + decodeBase64(htmldoc.Attr(node, "last"))
	case htmldoc.HasAttr(node, "data-domain"):
		text = htmldoc.Attr(node, "data-user") + htmldoc.Attr(node, "data-name") + "@" + htmldoc.Attr(node, "data-domain")
	case strings.Contains(htmldoc.Attr(node, "style"), "bidi-override") && node.FirstChild == node.LastChild:
		runes := []rune(htmldoc.RawText(node))
		slices.Reverse(runes)
		text = string(runes)
	}

	if !strings.Contains(text, "@") {
		return ""
	}

	return emailPattern().FindString(text)
}

// decodeCloudflareEmail reverses Cloudflare's email obfuscation: hexadecimal bytes, each XORed with the first.
func decodeCloudflareEmail(encoded string) string {
	data, err := hex.DecodeString(encoded)
	if err != nil || len(data) == 0 {
		return ""
	}

	for index := 1; index < len(data); index++ {
		data[index] ^= data[0]
	}

	return string(data[1:])
}

func decodeBase64(encoded string) string {
	data, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil {
		return ""
	}

	return string(data)
}

// stringConcatenationPattern matches the operator in 'a' + 'b', also if the concatenation continues in the next statement, as in Joomla.
var stringConcatenationPattern = compileLazily(`['"]\s*(?:;\s*\w+\s*=\s*\w+\s*)?\+\s*['"]`)

func extractScriptStrings(code string) string {
	const maxScriptBytes = 4000

	writesEmail := strings.Contains(code, "document.write") || strings.Contains(code, "cloak")
	if len(code) > maxScriptBytes || !writesEmail {
		return ""
	}

	return html.UnescapeString(stringConcatenationPattern().ReplaceAllString(code, ""))
}

// appendLinkTarget appends the target of a mailto or tel link to the copied element link, unless its text already shows it.
func appendLinkTarget(link *html.Node, href string) {
	scheme, target, _ := strings.Cut(strings.TrimSpace(href), ":")
	if _, encoded, ok := strings.Cut(href, "/email-protection#"); ok {
		scheme = "mailto"
		target = decodeCloudflareEmail(encoded)
	}

	target, _, _ = strings.Cut(target, "?")
	target, err := url.PathUnescape(target)
	if err != nil {
		return
	}

	switch strings.ToLower(scheme) {
	case "mailto":
		appendText(link, " ")
		if !strings.Contains(htmldoc.ExtractText(link), "@") {
			appendText(link, target+" ")
		}

		link.InsertBefore(&html.Node{Type: html.TextNode, Data: " "}, link.FirstChild)
	case "tel":
		if textnorm.HasDigit(htmldoc.ExtractText(link)) {
			appendText(link, phoneLinkMarker)
		} else {
			appendText(link, " Tel: "+target+" ")
		}
	}
}
