package legalnotice

import (
	"slices"
	"strings"

	"github.com/shopwren/shopwren/internal/model"
)

var roleMailboxes = loadWords("role mailbox")

func hasRoleMailboxWord(mailbox string) bool {
	words := wordPattern().FindAllString(strings.ToLower(mailbox), -1)
	return slices.ContainsFunc(words, func(word string) bool { return roleMailboxes.contains(word) })
}

// isRoleMailbox reports whether the lowercase mailbox consists only of role words, such as "info" or "sales".
func isRoleMailbox(mailbox string) bool {
	words := wordPattern().FindAllString(mailbox, -1)
	return len(words) > 0 && !slices.ContainsFunc(words, func(word string) bool { return !roleMailboxes.contains(word) })
}

// isSiteMailbox reports whether mailbox equals the site's domain label, and that label is not a personal name.
func (s *SiteAnalyzer) isSiteMailbox(mailbox string) bool {
	if FoldAlphanumeric(mailbox) != s.domainLabel {
		return false
	}

	return !s.PersonDetector.nameWords[s.domainLabel] && !s.PersonDetector.nameBigrams[s.domainLabel] && !isGivenName(s.domainLabel)
}

// IsBusinessEmail reports whether the mailbox of email is named after a role or the site,
// and its host is the site's or contains no personal name. Of a sole trader, only a role mailbox on the site qualifies.
func (s *SiteAnalyzer) IsBusinessEmail(email string) bool {
	email = strings.ToLower(email)
	if email == "" || emailPattern().FindString(email) != email {
		return false
	}

	mailbox, host, _ := strings.Cut(email, "@")
	if s.isSoleTrader {
		return isRoleMailbox(mailbox) && model.DeriveSite(host) == s.site && !s.PersonDetector.HasPersonNameInIdentifier(host)
	}

	if !isRoleMailbox(mailbox) && !s.isSiteMailbox(mailbox) {
		return false
	}

	return model.DeriveSite(host) == s.site || !s.PersonDetector.HasPersonNameInIdentifier(host)
}
