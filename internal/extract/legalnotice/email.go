package legalnotice

import (
	"strings"

	"golang.org/x/net/publicsuffix"

	"github.com/shopwren/shopwren/internal/model"
)

const (
	maxShortLineBytes = 80  // only in a shorter line may a bare "at" represent the @
	maxEmailBytes     = 254 // RFC 5321, section 4.5.3.1
)

var (
	emailPattern           = compileLazily(`[A-Za-z0-9][\w.+-]*@(?:[\pL\d][\pL\d-]*\.)+(?:[a-z]{2,}|[A-Z]{2,})`)
	obfuscatedAtPattern    = compileLazily(`(?i) ?(?:[\[({<] ?(?:at|ät|aet|a|@|arobase|arroba|chiocciola|apenstaartje|małpa) ?[\])}>]|@|＠) ?| [-_*]at[-_*] `)
	obfuscatedDotPattern   = compileLazily(`(?i) ?[\[({<] ?(?:dot|punkt|point|punto|punt|kropka|\.) ?[\])}>] ?`)
	spelledOutEmailPattern = compileLazily(`(?i)([\w.+-]+)(?: at |@)([a-z\d-]+)(?: dot | punkt | \. |\.)([a-z]{2,}(?:\.[a-z]{2,})?)$`)
	emailHints             = loadPhrases("email hint")
	emailLabels            = loadPhrases("email label")
	// specialPurposeMailboxes are not general contact addresses. They include Italian certified email (PEC).
	specialPurposeMailboxes = loadPhrases("special mailbox")
)

func extractEmail(segments segmentList, site string, address addressCandidate) fieldCandidate {
	var best fieldCandidate
	for index, segment := range segments {
		if !canContainEmail(segment.text) {
			continue
		}

		previousLine := segments.getNeighborText(index, -1)
		if isOnlyPhrase(emailLabels, takePrefix(previousLine, 20)) {
			segment.text = previousLine + ": " + segment.text
		}

		for _, email := range emailPattern().FindAllString(normalizeEmails(segment.text), -1) {
			email = strings.ToLower(email)
			_, host, _ := strings.Cut(email, "@")
			if len(email) > maxEmailBytes || !hasKnownTLD(host) || isPlaceholderHost(host) {
				continue
			}

			penalty := segment.penalty + address.computeDistancePenalty(index)
			isSpecialPurpose := specialPurposeMailboxes.HasMatch(email) || isOnlyPhrase(specialPurposeMailboxes, previousLine)
			if isSpecialPurpose {
				penalty += 3
			}

			if segment.role != roleOperator || isThirdPartyHost(host) {
				if isSpecialPurpose || model.DeriveSite(host) != site {
					continue
				}

				penalty += 4
			}

			best.replaceIfBetter(fieldCandidate{value: email, evidence: email, penalty: penalty})
		}
	}

	return best
}

// isThirdPartyHost reports whether host is named after an authority or a well-known provider.
func isThirdPartyHost(host string) bool {
	match, ok := roleKeywords.FindFirst(host)
	return ok && (match.Label == keywordAuthorityName || match.Label == keywordThirdPartyName)
}

var placeholderHostLabels = loadWords("placeholder host")

// isPlaceholderHost detects the example that a form or an unfilled template shows.
func isPlaceholderHost(host string) bool {
	label, _, _ := strings.Cut(host, ".")
	return placeholderHostLabels.contains(label)
}

func hasAtSign(text string) bool {
	return strings.Contains(text, "@") || strings.Contains(text, "＠") || strings.Contains(text, "(a)")
}

// canContainEmail is a prefilter. In a long line, a word that replaces the @ must be set off by punctuation, as in "[at]".
func canContainEmail(text string) bool {
	if hasAtSign(text) {
		return true
	}

	for match := range emailHints.FindAll(text) {
		if len(text) < maxShortLineBytes || strings.ContainsAny(takeSuffix(text[:match.Start], 2), "[({<-_*") {
			return true
		}
	}

	return false
}

// normalizeEmails replaces obfuscations such as "[at]" and "(dot)" in text.
func normalizeEmails(text string) string {
	text = obfuscatedDotPattern().ReplaceAllString(text, ".")
	text = obfuscatedAtPattern().ReplaceAllStringFunc(text, func(atSign string) string {
		if atSign == " @" {
			return atSign // starts a social network handle
		}

		return "@"
	})

	// "Visit us at shop.example" has the same format, so a bare "at" requires a label and must not be part of a sentence.
	hasLabel := emailLabels.HasMatch(text) && strings.Contains(text, ":") || strings.Contains(text, " DOT ")
	if len(text) < maxShortLineBytes && hasLabel && !strings.Contains(text, " us at ") {
		return spelledOutEmailPattern().ReplaceAllString(text, "$1@$2.$3")
	}

	return text
}

// hasKnownTLD rejects file names such as logo@2x.png.
func hasKnownTLD(host string) bool {
	tld := host[strings.LastIndexByte(host, '.')+1:]
	_, isListed := publicsuffix.PublicSuffix("a." + tld)

	return isListed || len(tld) == 2 || tld == "example" || tld == "test"
}
