package rules

import (
	"slices"
	"strings"
)

const cspHeader = "Content-Security-Policy"

// cspPolicy maps each directive to its sources, in lowercase.
type cspPolicy map[string][]string

// parsePolicies follows CSP Level 3: a comma separates policies, and the first of repeated directives applies.
func parsePolicies(lines []string) []cspPolicy {
	var policies []cspPolicy
	for _, text := range splitHeaderValues(lines) {
		policy := cspPolicy{}
		for directive := range strings.SplitSeq(text, ";") {
			tokens := strings.Fields(directive)
			if len(tokens) > 0 && policy[tokens[0]] == nil {
				policy[tokens[0]] = tokens[1:]
			}
		}

		policies = append(policies, policy)
	}

	return policies
}

// resolveSources returns the sources of the first of directives that the policy has, falling back to default-src.
// Without either, it returns sources that allow everything.
func (p cspPolicy) resolveSources(directives ...string) []string {
	for _, directive := range append(directives, "default-src") {
		if sources, ok := p[directive]; ok {
			return sources
		}
	}

	return []string{"*", "'unsafe-inline'", "'unsafe-eval'"}
}

// resolveScriptSources omits the sources that browsers ignore because of a nonce, a hash or 'strict-dynamic'.
func (p cspPolicy) resolveScriptSources(directive string) []string {
	sources := p.resolveSources(directive, "script-src")
	hasStrictDynamic := slices.Contains(sources, "'strict-dynamic'")
	hasNonceOrHash := slices.ContainsFunc(sources, isNonceOrHash)

	return slices.DeleteFunc(slices.Clone(sources), func(source string) bool {
		if source == "'unsafe-inline'" {
			return hasNonceOrHash || hasStrictDynamic
		}

		isHostOrScheme := !strings.HasPrefix(source, "'")
		return hasStrictDynamic && isHostOrScheme
	})
}

func isNonceOrHash(source string) bool {
	prefix, _, _ := strings.Cut(source, "-")
	return slices.Contains([]string{"'nonce", "'sha256", "'sha384", "'sha512"}, prefix)
}

func isAnyHost(source string) bool {
	if _, host, hasScheme := strings.Cut(source, "://"); hasScheme {
		source = host
	}

	return slices.Contains([]string{"*", "*.*", "*:*", "http:", "https:", "ftp:"}, source)
}

func isUnencrypted(source string) bool {
	return strings.HasPrefix(source, "http:") || strings.HasPrefix(source, "ftp:")
}

func (p cspPolicy) allowsInlineScripts() bool {
	return slices.Contains(p.resolveScriptSources("script-src-elem"), "'unsafe-inline'") ||
		slices.Contains(p.resolveScriptSources("script-src-attr"), "'unsafe-inline'")
}

func (p cspPolicy) allowsScriptsFromAnyHost() bool {
	sources := p.resolveScriptSources("script-src-elem")
	return slices.ContainsFunc(sources, isAnyHost) || slices.Contains(sources, "data:")
}

func (p cspPolicy) allowsEval() bool {
	return slices.Contains(p.resolveSources("script-src"), "'unsafe-eval'")
}

func (p cspPolicy) allowsObjectsFromAnyHost() bool {
	return slices.ContainsFunc(p.resolveSources("object-src"), isAnyHost)
}

func (p cspPolicy) allowsUnencryptedContent() bool {
	sources := slices.Concat(
		p.resolveScriptSources("script-src-elem"),
		p.resolveSources("object-src"),
		p.resolveSources("style-src"),
		p.resolveSources("frame-src", "child-src"),
		p.resolveSources("connect-src"),
	)

	return slices.ContainsFunc(sources, isUnencrypted)
}

var cspWeaknesses = []struct {
	description string
	isAllowedBy func(cspPolicy) bool
}{
	{description: "inline scripts, so injected markup can run", isAllowedBy: cspPolicy.allowsInlineScripts},
	{description: "scripts from any host or from data: addresses", isAllowedBy: cspPolicy.allowsScriptsFromAnyHost},
	{description: "eval()", isAllowedBy: cspPolicy.allowsEval},
	{description: "<object> and <embed> from any host", isAllowedBy: cspPolicy.allowsObjectsFromAnyHost},
	{description: "scripts, styles, frames or connections over plain http", isAllowedBy: cspPolicy.allowsUnencryptedContent},
}

// EvaluateCSP evaluates the policies of headers and meta elements together. Browsers allow only what all of them allow.
func EvaluateCSP(home HomePage) Finding {
	const advice = "Try this policy, and add the hosts and nonces that the browser's console asks for. " +
		"Once it is quiet, take “-Report-Only” off the name."
	const reportOnlyHeader = cspHeader + "-Report-Only"
	const recommendedHeader = reportOnlyHeader +
		": default-src 'self'; style-src 'self' 'unsafe-inline'; object-src 'none'; base-uri 'self'; frame-ancestors 'self'"

	lines := slices.Concat(home.Header.Values(cspHeader), home.findMetaContents("http-equiv", cspHeader))
	policies := parsePolicies(lines)

	if len(policies) == 0 && home.Header.Get(reportOnlyHeader) != "" {
		return NewFinding(Warn, "There is only a %s header, which blocks nothing.", reportOnlyHeader).
			WithAdvice("Once the browser's console is quiet, send the same policy under the name " + cspHeader + ".")
	}

	if len(policies) == 0 {
		return NewFinding(Warn, "There is no %s.", cspHeader).WithAdvice(advice, recommendedHeader)
	}

	finding := NewFinding(Pass, "The policy is %s.", QuoteText(strings.Join(lines, ", ")))
	for _, weakness := range cspWeaknesses {
		isBlocked := slices.ContainsFunc(policies, func(policy cspPolicy) bool { return !weakness.isAllowedBy(policy) })
		if !isBlocked {
			finding = finding.withViolation(Warn, "It allows %s.", weakness.description).WithAdvice(advice, recommendedHeader)
		}
	}

	return finding
}
