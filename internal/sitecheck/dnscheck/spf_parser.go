package dnscheck

import (
	"net/netip"
	"regexp"
	"strings"

	"github.com/miekg/dns"

	"github.com/shopwren/shopwren/internal/sitecheck/rules"
)

type spfTerm struct {
	qualifier byte
	mechanism string
	value     string
}

// These follow the grammar of RFC 7208, section 12.
var (
	spfModifierPattern   = regexp.MustCompile(`^([a-z][a-z0-9_.-]*)=(.*)$`)
	spfMechanismPattern  = regexp.MustCompile(`^([-+~?]?)(all|include|exists|ip4|ip6|a|mx|ptr)(?::(.+))?$`)
	spfCIDRLengthPattern = regexp.MustCompile(`^([-+~?]?(?:a|mx)(?::.+?)?)(?:/(?:[12]?\d|3[0-2]))?(?://(?:[1-9]?\d|1[01]\d|12[0-8]))?$`)
	spfDomainEndPattern  = regexp.MustCompile(`(?:\.(?:[a-z0-9]*[a-z][a-z0-9]*|[a-z0-9]+-[a-z0-9-]*[a-z0-9])\.?|%[-%_]|\})$`)
)

// parseSPF parses a whole record before its evaluation, because one invalid term invalidates it (RFC 7208, section 4.6).
func parseSPF(name, record string) (terms []spfTerm, redirect string, err error) {
	targetByModifier := map[string]string{}

	for _, token := range strings.Fields(strings.ToLower(record))[1:] {
		if match := spfModifierPattern.FindStringSubmatch(token); match != nil {
			modifier := match[1]
			target := match[2]

			if modifier != "redirect" && modifier != "exp" {
				continue // unknown modifiers are ignored
			}

			// Each known modifier may appear once.
			if targetByModifier[modifier] != "" || !isDomainSpec(target) {
				return nil, "", newInvalidTermError(token, name)
			}

			targetByModifier[modifier] = target
			continue
		}

		term, ok := parseMechanism(token)
		if !ok {
			return nil, "", newInvalidTermError(token, name)
		}

		terms = append(terms, term)
	}

	return terms, targetByModifier["redirect"], nil
}

func newInvalidTermError(token, name string) error {
	return newSPFPermError("Correct or remove that term.", "%s in the record of %s is no valid term", rules.QuoteText(token), name)
}

func parseMechanism(token string) (spfTerm, bool) {
	withoutCIDRLength := spfCIDRLengthPattern.ReplaceAllString(token, "$1")
	match := spfMechanismPattern.FindStringSubmatch(withoutCIDRLength)
	if match == nil {
		return spfTerm{}, false
	}

	term := spfTerm{qualifier: qualifierPass, mechanism: match[2], value: match[3]}
	if match[1] != "" {
		term.qualifier = match[1][0]
	}

	return term, isValidMechanismValue(term.mechanism, term.value)
}

func isValidMechanismValue(mechanism, value string) bool {
	switch mechanism {
	case "all":
		return value == ""
	case "include", "exists":
		return isDomainSpec(value)
	case "a", "mx", "ptr":
		return value == "" || isDomainSpec(value)
	}

	if !strings.Contains(value, "/") {
		value += "/32"
	}

	network, err := netip.ParsePrefix(value)
	return err == nil && network.Addr().Is4() == (mechanism == "ip4")
}

// isDomainSpec is false for an IP address, which is a common mistake after "a:".
func isDomainSpec(value string) bool {
	_, isName := dns.IsDomainName(value)
	return (isName || hasMacro(value)) && spfDomainEndPattern.MatchString(value)
}

// hasMacro reports whether name contains a macro, whose expansion depends on the message.
func hasMacro(name string) bool { return strings.Contains(name, "%") }
