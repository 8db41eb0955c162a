package cli

import (
	"fmt"
	"io"
	"net/url"
	"strings"

	"github.com/spf13/cobra"

	"github.com/shopwren/shopwren/internal/crawler/policy"
	"github.com/shopwren/shopwren/internal/crawler/robots"
)

// robotsRecord is the JSON representation of a robots.txt decision.
type robotsRecord struct {
	Allowed           bool     `json:"allowed"`
	Rule              *string  `json:"rule"`
	LineNumber        *int     `json:"line"`
	CrawlDelaySeconds *float64 `json:"crawl_delay"`
}

func (inv *invocation) newRobotsCommand() *cobra.Command {
	var inputPath, agent string
	command := &cobra.Command{
		Use:     "robots URL --file FILE",
		Short:   "Show whether a robots.txt allows a URL, and which line decides",
		Example: "  shopwren robots https://shop.example/products.json --file robots.txt --agent Shopwren-Catalog",
		Args:    cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			targetURL, err := parseURLOrPath(args[0])
			if err != nil {
				return err
			}

			robotsFile, err := inv.parseRobotsFile(inputPath)
			if err != nil {
				return err
			}

			group := robotsFile.FindGroup(inv.resolveRobotsTokens(agent)...)

			return inv.printRobotsDecision(group, targetURL)
		},
	}

	command.Flags().StringVar(&inputPath, "file", "", "the robots.txt `FILE`; - is standard input")
	command.Flags().StringVar(&agent, "agent", "", "the crawler's user agent `TOKEN` (default: that of the Catalog job)")
	cobra.CheckErr(command.MarkFlagRequired("file"))

	return command
}

func parseURLOrPath(arg string) (*url.URL, error) {
	rawURL := arg
	if !strings.HasPrefix(arg, "/") && !strings.Contains(arg, "://") {
		rawURL = "https://" + arg
	}

	parsed, err := url.Parse(rawURL)
	if err != nil {
		return nil, newUsageError("%q is neither a URL nor a path", arg)
	}

	return parsed, nil
}

func (inv *invocation) parseRobotsFile(path string) (*robots.File, error) {
	file, err := inv.openInput(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()

	content, err := io.ReadAll(io.LimitReader(file, policy.Robots.MaxBytes+1))
	if err != nil {
		return nil, err
	}

	return robots.Parse(content), nil
}

// resolveRobotsTokens returns agent with the crawler's fallback tokens if it names one of the crawler's jobs.
// An empty agent selects the first job.
func (inv *invocation) resolveRobotsTokens(agent string) []string {
	for _, job := range inv.config.CrawlPolicy().Jobs() {
		tokens := job.Tokens(inv.config.Bot.Name)
		if agent == "" || strings.EqualFold(agent, tokens[0]) {
			return tokens
		}
	}

	return []string{agent}
}

func (inv *invocation) printRobotsDecision(group robots.Group, targetURL *url.URL) error {
	decision := group.Evaluate(targetURL)
	record := robotsRecord{Allowed: decision.Allowed}

	line := "disallowed"
	if decision.Allowed {
		line = "allowed"
	}

	rule := decision.Rule
	if rule.Number > 0 {
		record.Rule = &rule.Text
		record.LineNumber = &rule.Number
		line += fmt.Sprintf(" by line %d (%s)", rule.Number, rule.Text)
	} else {
		line += ", since no rule matches"
	}

	if group.HasCrawlDelay {
		record.CrawlDelaySeconds = new(group.CrawlDelay.Seconds())
		line += fmt.Sprintf("; Crawl-delay is %s", group.CrawlDelay)
	}

	return inv.printResult(record, "%s", line)
}
