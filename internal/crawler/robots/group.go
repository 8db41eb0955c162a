package robots

import (
	"net/url"
	"slices"
	"time"
)

// Path is the URL path of a host's robots.txt.
const Path = "/robots.txt"

// Group holds the directives of a file that apply to one crawler.
type Group struct {
	Agent         string        // the matching product token in lower case, or "*"; empty if no group applies
	CrawlDelay    time.Duration // that of the group, or else that of "*"
	HasCrawlDelay bool
	RefusesSearch bool // Content-Signal is search=no in the group, or else for "*"

	file     *File
	groupIDs map[int32]bool
}

// Decision says whether a URL may be fetched.
type Decision struct {
	Allowed bool
	Rule    Line // the deciding rule; its number is 0 if no rule matches
}

// FindGroup returns the group of the first of tokens that the file names, or else that of "*".
// Multiple groups for one token are merged.
func (f *File) FindGroup(tokens ...string) Group {
	group := Group{file: f, groupIDs: map[int32]bool{}}

	for _, token := range append(slices.Clip(tokens), wildcardAgent) {
		token = parseProductToken(token)

		for _, agent := range f.agents {
			if agent.token == token {
				group.Agent = token
				group.groupIDs[agent.groupID] = true
			}
		}

		if group.Agent != "" {
			break
		}
	}

	directives := f.mergeExtensions(group.Agent)
	defaults := f.mergeExtensions(wildcardAgent)

	if !directives.hasDelay {
		directives.delay = defaults.delay
		directives.hasDelay = defaults.hasDelay
	}

	if directives.searchSignal == signalUnset {
		directives.searchSignal = defaults.searchSignal
	}

	group.CrawlDelay = directives.delay
	group.HasCrawlDelay = directives.hasDelay
	group.RefusesSearch = directives.searchSignal == signalNo

	return group
}

// mergeExtensions merges the extension directives of token. If they conflict, the more restrictive value applies.
func (f *File) mergeExtensions(token string) extensionDirectives {
	// Directives before the first User-agent line, in block 0, apply to all crawlers.
	blockIDs := map[int32]bool{0: token == wildcardAgent}

	for _, agent := range f.agents {
		if agent.token == token {
			blockIDs[agent.blockID] = true
		}
	}

	var merged extensionDirectives
	for _, directives := range f.extensions {
		if blockIDs[directives.blockID] {
			merged.hasDelay = merged.hasDelay || directives.hasDelay
			merged.delay = max(merged.delay, directives.delay)
			merged.searchSignal = max(merged.searchSignal, directives.searchSignal)
		}
	}

	return merged
}

// Evaluate applies the longest rule that matches requestURL. In a tie, Allow takes precedence.
func (g Group) Evaluate(requestURL *url.URL) Decision {
	path := normalizePath(requestURL.RequestURI(), false)
	decodedPath := decodeQueryDelimiters(path)

	var bestRule *rule
	for i := range g.file.rules {
		candidate := &g.file.rules[i]
		if candidate.hasPrecedence(bestRule) && g.groupIDs[candidate.groupID] && candidate.matchesPath(path, decodedPath) {
			bestRule = candidate
		}
	}

	if bestRule == nil || path == Path {
		return Decision{Allowed: true}
	}

	return Decision{Allowed: bestRule.isAllow, Rule: g.file.findLine(int(bestRule.lineNumber))}
}

func (f *File) findLine(lineNumber int) Line {
	for number, text := range iterateLines(f.text) {
		if number == lineNumber {
			return newSanitizedLine(number, text)
		}
	}

	return Line{}
}
