package fakeweb

import (
	"regexp"
	"strings"
	"time"
)

const (
	robotsPath     = "/robots.txt"
	maxRobotsBytes = 512 << 10
)

// robotsGroups is a parsed robots.txt, keyed by lowercase user agent token. The parser is independent of the
// crawler's. It supports the well-formed files that tests serve, but not percent-encoding or misspelled keys.
type robotsGroups map[string]*robotsGroup

type robotsGroup struct {
	rules []robotsRule
	delay *time.Duration
}

type robotsRule struct {
	allow   bool
	length  int
	pattern *regexp.Regexp
}

func parseRobots(text string) robotsGroups {
	groups := robotsGroups{}
	var currentGroups []*robotsGroup
	hasRules := false

	for line := range strings.Lines(strings.ToValidUTF8(text, "")) {
		line, _, _ = strings.Cut(line, "#")
		key, value, _ := strings.Cut(line, ":")
		key = strings.ToLower(strings.TrimSpace(key))
		value = strings.TrimSpace(value)

		switch key {
		case "user-agent":
			if hasRules {
				currentGroups = nil
				hasRules = false
			}

			agent := strings.ToLower(value)
			if groups[agent] == nil {
				groups[agent] = &robotsGroup{}
			}

			currentGroups = append(currentGroups, groups[agent])
		case "allow", "disallow", "crawl-delay":
			hasRules = true
			for _, group := range currentGroups {
				group.addDirective(key, value)
			}
		}
	}

	return groups
}

func (g *robotsGroup) addDirective(key, value string) {
	if key == "crawl-delay" {
		if delay, ok := parseSeconds(value); ok {
			g.delay = &delay
		}

		return
	}

	if value == "" {
		return
	}

	path, anchored := strings.CutSuffix(value, "$")
	expression := "^" + strings.ReplaceAll(regexp.QuoteMeta(path), `\*`, ".*")

	if anchored {
		expression += "$"
	}

	if pattern, err := regexp.Compile(expression); err == nil {
		g.rules = append(g.rules, robotsRule{allow: key == "allow", length: len(value), pattern: pattern})
	}
}

func (g robotsGroups) findGroup(agents ...string) robotsGroup {
	for _, agent := range agents {
		if group := g[strings.ToLower(agent)]; group != nil {
			return *group
		}
	}

	return robotsGroup{}
}

// isAllowed follows RFC 9309, section 2.2.2: the longest rule that matches wins, and Allow wins a tie.
func (g robotsGroups) isAllowed(agents []string, target string) bool {
	best := robotsRule{allow: true}
	for _, rule := range g.findGroup(agents...).rules {
		takesPrecedence := rule.length > best.length || rule.length == best.length && rule.allow
		if takesPrecedence && rule.pattern.MatchString(target) {
			best = rule
		}
	}

	return best.allow
}

func (g robotsGroups) findCrawlDelay(agents []string) time.Duration {
	for _, group := range []robotsGroup{g.findGroup(agents...), g.findGroup("*")} {
		if group.delay != nil {
			return *group.delay
		}
	}

	return 0
}
