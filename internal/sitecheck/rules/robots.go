package rules

import (
	"net/http"
	"net/url"
	"slices"

	"github.com/shopwren/shopwren/internal/crawler/robots"
)

// Each entry lists the user agent tokens that one crawler obeys, starting with its own.
var (
	searchCrawlers = [][]string{
		{"Googlebot"}, {"Bingbot", "msnbot"}, {"DuckDuckBot"}, {"Applebot", "Googlebot"}, {"YandexBot", "Yandex"}, {"Baiduspider"},
	}
	aiAssistantCrawlers = [][]string{
		{"OAI-SearchBot"}, {"ChatGPT-User"}, {"Claude-SearchBot"}, {"Claude-User"}, {"PerplexityBot"}, {"DuckAssistBot"},
	}
	aiTrainingCrawlers = [][]string{
		{"GPTBot"}, {"ClaudeBot"}, {"Google-Extended"}, {"Applebot-Extended"}, {"CCBot"}, {"Bytespider"}, {"Amazonbot"}, {"Meta-ExternalAgent"},
	}
)

// listDisallowedCrawlers returns the names of the crawlers that may not fetch the home page.
func listDisallowedCrawlers(file *robots.File, crawlers [][]string) []string {
	var names []string
	for _, tokens := range crawlers {
		if !file.FindGroup(tokens...).Evaluate(&url.URL{Path: "/"}).Allowed {
			names = append(names, tokens[0])
		}
	}

	return names
}

// EvaluateRobots evaluates the response for robots.txt. Disallowed AI crawlers are reported, but do not affect the status.
func EvaluateRobots(response FileResponse) Finding {
	const restoreAdvice = "Make /robots.txt answer 200 with plain text. If you have such a file, keep its rules."

	if response.StatusCode >= http.StatusInternalServerError {
		return NewFinding(NotChecked, "Not checked: the site is down, and answers %d.", response.StatusCode)
	}

	if statusClass := response.StatusCode / 100; statusClass != 2 && statusClass != 4 {
		return NewFinding(Fail, "%s answers %d. Crawlers take that to forbid the whole site.", response.URL, response.StatusCode).
			WithAdvice(restoreAdvice)
	}

	if finding, isMissing := response.evaluateMissing("robots.txt"); isMissing {
		// Any other response may hide an existing file, whose rules the example would replace.
		if response.StatusCode != http.StatusNotFound && response.StatusCode != http.StatusGone {
			return finding.withAdviceIfChecked(restoreAdvice)
		}

		return finding.WithAdvice("Serve this as plain text at /robots.txt.",
			"User-agent: *", "Allow: /", "", "Sitemap: "+response.origin()+"/sitemap.xml")
	}

	file := robots.Parse(response.Body)
	finding := NewFinding(Pass, "%s was read, and declares %s.", response.URL, FormatCount(len(file.Sitemaps), "sitemap", "sitemaps"))
	finding = evaluateIgnoredLines(finding, file)

	searchEngines := listDisallowedCrawlers(file, searchCrawlers)
	if len(searchEngines) == 0 {
		finding = finding.WithEvidence("The home page is open to search engines.")
	} else {
		finding = finding.WithEvidence("It shuts these search engines out of the home page: %s.", FormatList(searchEngines))
	}

	if slices.Contains(searchEngines, "Googlebot") || slices.Contains(searchEngines, "Bingbot") {
		finding.Status = Fail
		finding = finding.WithAdvice("If the site is to be found, remove the “Disallow: /” that applies to them.")
	}

	if names := listDisallowedCrawlers(file, aiAssistantCrawlers); len(names) > 0 {
		finding = finding.WithEvidence("It shuts out these AI search crawlers and assistants: %s.", FormatList(names))
	}

	if names := listDisallowedCrawlers(file, aiTrainingCrawlers); len(names) > 0 {
		finding = finding.WithEvidence("It shuts out these AI training crawlers: %s.", FormatList(names))
	}

	return finding
}

func evaluateIgnoredLines(finding Finding, file *robots.File) Finding {
	const maxListedLines = 10

	if file.Truncated {
		finding = finding.withViolation(Warn, "Crawlers need not read what follows its first 512 KiB.").
			WithAdvice("Shorten the file with wildcards.")
	}

	for i, line := range file.Ignored {
		if i == maxListedLines {
			return finding.WithEvidence("Further lines have no effect either.")
		}

		finding = finding.withViolation(Warn, "Line %d, %s, has no effect: %s.", line.Number, QuoteText(line.Text), line.Reason).
			WithAdvice("Correct or remove those lines. A group of rules looks like this.", "User-agent: *", "Disallow: /private/")
	}

	return finding
}
