package redirects

import (
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/web/httpx"
)

const maxReportedErrors = 20

// tableBuilder validates the rules of one site.
type tableBuilder struct {
	site      *config.Site
	matchPath func(reference string) httpx.PathMatch
	table     table
	errs      []error
}

func loadTable(site *config.Site, matchPath func(reference string) httpx.PathMatch) (table, error) {
	var rules []*rule
	for i, redirect := range site.Redirects {
		rules = append(rules, &rule{Redirect: redirect, position: fmt.Sprintf("redirect %d", i+1)})
	}

	if site.RedirectsFile != "" {
		fileRules, err := readRules(site.RedirectsFile)
		if err != nil {
			return nil, fmt.Errorf("redirects: %w", err)
		}

		rules = append(rules, fileRules...)
	}

	builder := &tableBuilder{site: site, matchPath: matchPath, table: make(table, len(rules))}
	for _, next := range rules {
		builder.recordError(next, builder.addRule(next))
	}

	// A rejected rule would make the chains through it seem broken.
	if len(builder.errs) == 0 {
		builder.checkChains(rules)
	}

	if omittedCount := len(builder.errs) - maxReportedErrors; omittedCount > 0 {
		builder.errs = append(builder.errs[:maxReportedErrors], fmt.Errorf("%d more redirects are invalid", omittedCount))
	}

	return builder.table, errors.Join(builder.errs...)
}

func (b *tableBuilder) recordError(invalid *rule, err error) {
	if err != nil {
		b.errs = append(b.errs, fmt.Errorf("%s: %w", invalid.position, err))
	}
}

func (b *tableBuilder) addRule(added *rule) error {
	if err := b.parseRule(added); err != nil {
		return err
	}

	key := buildSourceKey(added.sourceURL)

	// A table of all former pages has rows for those that kept their path, such as the home page.
	isUnchanged := added.localTargetURL != nil && added.localTargetURL.RequestURI() == added.sourceURL.RequestURI()
	if isUnchanged && b.matchPath(added.sourceURL.RequestURI()) != httpx.NoPage {
		return nil
	}

	if b.shadowsLivePage(added, key) {
		return fmt.Errorf("%q is a page of this site, which a redirect must not hide", added.From)
	}

	earlier, isDuplicate := b.table[key]
	if !isDuplicate {
		b.table[key] = added
		return nil
	}

	if earlier.From != added.From && earlier.To == added.To {
		return nil // another spelling of the same URL
	}

	return fmt.Errorf("duplicate source %q, which is also in %s", added.From, earlier.position)
}

// shadowsLivePage allows the home page with a query that it does not read, such as /?p=1.
func (b *tableBuilder) shadowsLivePage(added *rule, key sourceKey) bool {
	isHomePage := key.path == "/"
	for _, language := range b.site.Languages {
		isHomePage = isHomePage || key.path == "/"+language
	}

	if isHomePage {
		return key.query == "" || added.sourceURL.Query().Has("market")
	}

	return b.matchPath(added.sourceURL.EscapedPath()) == httpx.LivePage
}

func (b *tableBuilder) parseRule(parsed *rule) error {
	var err error

	parsed.sourceURL, err = parseURL(parsed.From)
	if err != nil {
		return fmt.Errorf("from: %w", err)
	}

	if strings.Contains(parsed.From, "*") {
		return fmt.Errorf("from: %q has a wildcard, expected one row for each URL, or %%2A for an asterisk", parsed.From)
	}

	parsed.targetURL, err = parseURL(parsed.To)
	if err != nil {
		return fmt.Errorf("to: %w", err)
	}

	if target := parsed.targetURL; target.Host == "" || b.isOwnHost(target.Hostname()) {
		parsed.localTargetURL = &url.URL{Path: target.Path, RawPath: target.RawPath, RawQuery: target.RawQuery}
	}

	return nil
}

func (b *tableBuilder) isOwnHost(hostname string) bool {
	name := model.DeriveShopName(strings.ToLower(hostname))
	siteURL, err := url.Parse(b.site.URL)

	return name == model.DeriveShopName(b.site.Host) || err == nil && name == model.DeriveShopName(siteURL.Hostname())
}

// percentPattern matches an escape sequence, or else a bare percent sign.
var percentPattern = regexp.MustCompile(`%(?:[0-9A-Fa-f]{2})?`)

// parseURL parses a path or an absolute URL, with or without percent-encoding.
func parseURL(text string) (*url.URL, error) {
	text = strings.TrimSpace(text)
	if strings.ContainsRune(text, utf8.RuneError) {
		return nil, fmt.Errorf(`%q has an invalid character: save the file as "CSV UTF-8"`, text)
	}

	escaped := percentPattern.ReplaceAllStringFunc(text, func(match string) string {
		if match == "%" {
			return "%25"
		}

		return match
	})

	parsed, err := url.Parse(strings.ReplaceAll(escaped, " ", "%20"))
	isValid := err == nil && !strings.ContainsFunc(text, unicode.IsControl)

	if !isValid || !config.IsLocalPath(text) && (!hasHTTPScheme(text) || parsed.Hostname() == "") {
		return nil, fmt.Errorf("got %q, expected a path such as /page, or a URL such as https://site.example/page", text)
	}

	return parsed, nil
}

// checkChains reports each loop, and each target that is neither a page nor a source. It visits every rule once.
func (b *tableBuilder) checkChains(rules []*rule) {
	chainStartByRule := make(map[*rule]*rule, len(rules))

	for _, start := range rules {
		if b.table[buildSourceKey(start.sourceURL)] != start {
			continue
		}

		current := start
		for current != nil && chainStartByRule[current] == nil {
			chainStartByRule[current] = start
			current = b.findNextRule(current)
		}

		if current != nil && chainStartByRule[current] == start {
			b.recordError(current, fmt.Errorf("redirect loop: %q leads back to %q", current.To, current.From))
		}
	}
}

// findNextRule returns the rule that may apply to the target of current, or nil. It records an error if the target is missing.
func (b *tableBuilder) findNextRule(current *rule) *rule {
	target := current.localTargetURL
	if target == nil {
		return nil
	}

	next := b.table.findRule(target)
	match := b.matchPath(target.RequestURI())

	// A live page takes precedence over a rule, except for the home page with a query.
	if match == httpx.LivePage && (next == nil || next.sourceURL.RawQuery == "") {
		return nil
	}

	// An absolute URL may be served by a reverse proxy.
	if next == nil && match == httpx.NoPage && current.targetURL.Host == "" {
		b.recordError(current, fmt.Errorf("to: the site has no page %q", current.To))
	}

	return next
}
