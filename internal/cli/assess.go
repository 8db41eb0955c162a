package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/shopwren/shopwren/internal/app"
	"github.com/shopwren/shopwren/internal/assessment/assess"
	"github.com/shopwren/shopwren/internal/locale"
	"github.com/shopwren/shopwren/internal/model"
)

// languageFlag is a pflag.Value that selects the language of signals and summaries.
type languageFlag struct{ *locale.Locale }

func bindLanguageFlag(command *cobra.Command) *languageFlag {
	language := &languageFlag{Locale: locale.Lookup("en")}
	command.Flags().Var(language, "language", "the language of signals: "+strings.Join(locale.ListLanguages(), ", "))

	return language
}

func (f *languageFlag) String() string { return f.Code }

func (*languageFlag) Type() string { return "CODE" }

func (f *languageFlag) Set(code string) error {
	// Lookup returns a fallback for an unknown code.
	f.Locale = locale.Lookup(strings.ToLower(code))
	if !strings.EqualFold(f.Code, code) {
		return errors.New("expected one of " + strings.Join(locale.ListLanguages(), ", "))
	}

	return nil
}

func (inv *invocation) newAssessCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "assess DOMAIN…",
		Short: "Show whether a domain is a shop, who runs it and which warning signals it has",
		Long: "Fetch domains now, with at most four requests each, and show the evidence without a verdict.\n" +
			"'serve' and 'work' reassess them later. For a daily list of new domains, use 'shopwren domains list'.",
		Example: "  shopwren assess new-shop.example --contact you@example.org\n" +
			"  shopwren assess --from reported.csv --json",
	}

	inputPath := command.Flags().String("from", "", "a text or CSV `FILE` of domains; - is standard input")
	language := bindLanguageFlag(command)

	command.RunE = inv.withPrunedApp(func(ctx context.Context, application *app.App, args []string) error {
		entries, allValid, err := inv.parseTargets(args, *inputPath)
		if err != nil {
			return err
		}

		if len(entries) == 0 {
			return errNoDomainSpecified
		}

		shopURLs := make([]model.ShopURL, len(entries))
		for i, entry := range entries {
			shopURLs[i] = entry.ShopURL
		}

		allComplete := true

		err = application.Assessor.AssessDomains(ctx, shopURLs, func(record *assess.DomainRecord) error {
			allComplete = allComplete && record.IsComplete()
			return inv.printAssessmentReport(record.BuildReport(language.Locale), language.Locale)
		})
		if err != nil {
			return err
		}

		return failIfIncomplete(allValid && allComplete)
	})

	return command
}

func (inv *invocation) printAssessmentReport(report *assess.Report, language *locale.Locale, extraFacts ...assess.Fact) error {
	if inv.config.JSON {
		return inv.printJSON(report)
	}

	var text strings.Builder
	writeRow := func(label, value string) {
		fmt.Fprintf(&text, "  %-16s %s\n", label, model.SanitizeLine(value))
	}

	fmt.Fprintf(&text, "%s: %s\n", model.FormatDomainName(report.Domain), model.SanitizeLine(report.Summary))

	for _, fact := range append(report.ListFacts(language), extraFacts...) {
		writeRow(fact.Label, fact.Value)
	}

	for _, signal := range report.Signals {
		writeRow(string(signal.Direction), signal.Title)
		writeRow("", signal.Evidence)

		if signal.Direction == assess.DirectionWarning {
			writeRow("", signal.Explanation)
		}
	}

	_, err := fmt.Fprintln(inv.Stdout, text.String())

	return err
}
