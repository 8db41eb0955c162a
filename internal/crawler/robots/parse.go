// Package robots parses and evaluates robots.txt (RFC 9309), with the Crawl-delay, Sitemap and Content-Signal
// extensions. Section numbers refer to that RFC.
package robots

import (
	"iter"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/shopwren/shopwren/internal/crawler/policy"
	"github.com/shopwren/shopwren/internal/model"
)

const (
	maxIgnoredLines = 100 // an HTML page served as robots.txt has thousands of them
	maxSitemaps     = 1000
	maxLineBytes    = 500 // of Line.Text
	// maxCrawlDelaySeconds prevents an overflow of time.Duration.
	maxCrawlDelaySeconds = 1e9

	wildcardAgent         = "*"
	reasonBeforeUserAgent = "it comes before the first User-agent line"
)

// File is a parsed robots.txt. The zero value allows everything.
type File struct {
	Sitemaps  []string      // absolute URLs, in file order
	Ignored   []IgnoredLine // the first 100 lines that have no effect
	Truncated bool          // the content exceeded the size limit

	text       string
	agents     []agentLine
	rules      []rule
	extensions []extensionDirectives
}

// Line is a line of the file without its comment, sanitized for display.
type Line struct {
	Number int
	Text   string
}

// IgnoredLine is a line that has no effect.
type IgnoredLine struct {
	Line
	Reason string // worded for the site's owner
}

// agentLine is a User-agent line. Lines other than rules do not end a group (section 2.2.4), but authors intend them
// for the agents directly above. An agent therefore takes its rules from its group, and its extension directives from
// its block of adjacent User-agent lines.
type agentLine struct {
	token   string
	groupID int32
	blockID int32
}

// extensionDirectives holds the Crawl-delay and Content-Signal values of a block.
type extensionDirectives struct {
	blockID      int32
	hasDelay     bool
	delay        time.Duration
	searchSignal contentSignal
}

// contentSignal values are ordered from least to most restrictive.
type contentSignal uint8

const (
	signalUnset contentSignal = iota
	signalYes
	signalNo
)

type parser struct {
	File
	groupID, blockID         int32 // 0 before the first User-agent line
	isGroupOpen, isBlockOpen bool  // another User-agent line would join the current one
}

// Parse parses the first 512 KiB of a robots.txt. It never fails: invalid lines are listed in File.Ignored.
func Parse(content []byte) *File {
	var p parser

	maxBytes := int(policy.Robots.MaxBytes)
	if len(content) > maxBytes {
		// Drop the incomplete last line, because a truncated rule has another meaning.
		prefix := string(content[:maxBytes+1])
		p.text = prefix[:strings.LastIndexAny(prefix, "\r\n")+1]
		p.Truncated = true
	} else {
		p.text = string(content)
	}

	// Some servers send only a part of the byte order mark.
	for _, markByte := range []string{"\xef", "\xbb", "\xbf"} {
		p.text = strings.TrimPrefix(p.text, markByte)
	}

	for lineNumber, line := range iterateLines(p.text) {
		ignoreReason := p.parseLine(lineNumber, line)
		if ignoreReason != "" && len(p.Ignored) < maxIgnoredLines {
			p.Ignored = append(p.Ignored, IgnoredLine{Line: newSanitizedLine(lineNumber, line), Reason: ignoreReason})
		}
	}

	return &p.File
}

// iterateLines yields the number and text of each line, without comments, and skips empty lines.
func iterateLines(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		rest := text
		for lineNumber := 1; rest != ""; lineNumber++ {
			end := strings.IndexAny(rest, "\r\n")
			if end < 0 {
				end = len(rest)
			}

			line, _, _ := strings.Cut(rest[:end], "#")
			line = trimWhitespace(line)

			rest = strings.TrimPrefix(rest[end:], "\r")
			rest = strings.TrimPrefix(rest, "\n")

			if line != "" && !yield(lineNumber, line) {
				return
			}
		}
	}
}

func trimWhitespace(text string) string { return strings.Trim(text, " \t") }

func newSanitizedLine(lineNumber int, text string) Line {
	truncated := model.TruncateBytes(text, maxLineBytes)
	return Line{Number: lineNumber, Text: model.SanitizeLine(truncated)}
}

// parseLine adds one line to the file. Like the methods that it calls, it returns a reason if the line has no effect.
func (p *parser) parseLine(lineNumber int, line string) (ignoreReason string) {
	key, value, found := strings.Cut(line, ":")
	if !found {
		return "it has no colon between a name and a value"
	}

	key = strings.ToLower(trimWhitespace(key))
	value = trimWhitespace(value)

	switch key {
	case "user-agent":
		return p.parseUserAgent(value)
	case "allow", "disallow":
		return p.parseRule(lineNumber, key == "allow", value)
	case "crawl-delay":
		return p.parseCrawlDelay(value)
	case "content-signal":
		return p.parseContentSignal(value)
	case "sitemap":
		return p.parseSitemap(value)
	}

	return "its name is none of User-agent, Allow, Disallow, Crawl-delay, Content-Signal and Sitemap"
}

func (p *parser) parseUserAgent(value string) (ignoreReason string) {
	if !p.isGroupOpen {
		p.groupID++
	}

	if !p.isBlockOpen {
		p.blockID++
	}

	p.isGroupOpen = true
	p.isBlockOpen = true

	token := parseProductToken(value)
	if token == "" {
		return "it names no crawler"
	}

	p.agents = append(p.agents, agentLine{token: token, groupID: p.groupID, blockID: p.blockID})
	return ""
}

// parseProductToken returns "examplebot" for "ExampleBot/2.1".
func parseProductToken(value string) string {
	if value == wildcardAgent || strings.HasPrefix(value, "* ") || strings.HasPrefix(value, "*\t") {
		return wildcardAgent
	}

	end := 0
	for end < len(value) && (isAlphanumeric(value[end]) || value[end] == '-' || value[end] == '_') {
		end++
	}

	return strings.ToLower(value[:end])
}

func (p *parser) parseRule(lineNumber int, isAllow bool, pattern string) (ignoreReason string) {
	p.isGroupOpen = false
	p.isBlockOpen = false

	switch {
	case p.groupID == 0:
		return reasonBeforeUserAgent
	case pattern == "": // the conventional way to allow everything
		return ""
	case pattern[0] != '/' && pattern[0] != '*':
		return "its path starts with neither / nor *, so it matches no address"
	}

	p.rules = append(p.rules, newRule(pattern, isAllow, int32(lineNumber), p.groupID))
	return ""
}

func (p *parser) parseCrawlDelay(value string) (ignoreReason string) {
	p.isBlockOpen = false

	if p.blockID == 0 {
		return reasonBeforeUserAgent
	}

	seconds, err := strconv.ParseFloat(strings.Replace(value, ",", ".", 1), 64)
	if err != nil || seconds < 0 || math.IsNaN(seconds) {
		return "its value is not a number of seconds"
	}

	delay := time.Duration(min(seconds, maxCrawlDelaySeconds) * float64(time.Second))
	p.extensions = append(p.extensions, extensionDirectives{blockID: p.blockID, hasDelay: true, delay: delay})

	return ""
}

// parseContentSignal parses a list such as "search=yes, ai-train=no". A leading path restricts the list to a part of
// the site, in which case it is skipped.
func (p *parser) parseContentSignal(value string) (ignoreReason string) {
	p.isBlockOpen = false

	if !strings.Contains(value, "=") {
		return "it holds no signal such as search=yes"
	}

	if strings.HasPrefix(value, "/") {
		path := strings.Fields(value)[0]
		if path != "/" && path != "/*" {
			return ""
		}

		value = value[len(path):]
	}

	for pair := range strings.SplitSeq(strings.ToLower(value), ",") {
		pairWithoutSpaces := strings.Join(strings.Fields(pair), "")

		switch pairWithoutSpaces {
		case "search=yes":
			p.extensions = append(p.extensions, extensionDirectives{blockID: p.blockID, searchSignal: signalYes})
		case "search=no":
			p.extensions = append(p.extensions, extensionDirectives{blockID: p.blockID, searchSignal: signalNo})
		}
	}

	return ""
}

func (p *parser) parseSitemap(sitemapURL string) (ignoreReason string) {
	scheme, _, found := strings.Cut(strings.ToLower(sitemapURL), "://")
	if !found || scheme != "https" && scheme != "http" {
		return "a sitemap needs its full address, starting with https://"
	}

	if len(p.Sitemaps) < maxSitemaps {
		p.Sitemaps = append(p.Sitemaps, sitemapURL)
	}

	return ""
}
