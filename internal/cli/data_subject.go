package cli

import (
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/shopwren/shopwren/internal/app"
	"github.com/shopwren/shopwren/internal/assessment/assess"
	"github.com/shopwren/shopwren/internal/locale"
	"github.com/shopwren/shopwren/internal/privacy"
)

func (inv *invocation) newDomainsShowCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "show DOMAIN|EMAIL|PHONE|VAT_ID|COMPANY",
		Short: "Show all data stored about a domain, a person or a company",
		Args:  cobra.ExactArgs(1),
	}

	language := bindLanguageFlag(command)

	command.RunE = inv.withApp(func(ctx context.Context, application *app.App, args []string) error {
		subject, err := privacy.ParseSubject(args[0])
		if err != nil {
			return usageError{err}
		}

		// FindData returns partial results with an error, and they are printed too.
		data, findErr := application.NewPrivacyService().FindData(ctx, subject)
		if findErr == nil && len(data.Records) == 0 {
			inv.printMessage("No assessment contains %s.", subject.Value)
		}

		printErr := inv.printSubjectData(subject, data, language.Locale)

		return errors.Join(findErr, printErr)
	})

	return command
}

func (inv *invocation) printSubjectData(subject privacy.Subject, data privacy.SubjectData, language *locale.Locale) error {
	for _, record := range data.Records {
		report := record.BuildReport(language)
		if err := inv.printAssessmentReport(report, language, listOperatorFacts(report, language)...); err != nil {
			return err
		}
	}

	for _, domain := range data.ProfileDomains {
		record := map[string]any{"profile": domain, subject.Kind: subject.Value}
		if err := inv.printResult(record, "The profile of %s contains %s.", domain, subject.Value); err != nil {
			return err
		}
	}

	for _, subscription := range data.Subscriptions {
		err := inv.printResult(subscription, "%s has an alert (%s) on %s", subscription.Email, subscription.Kind, subscription.Target)
		if err != nil {
			return err
		}
	}

	for _, item := range data.Items {
		if err := inv.printResult(item, "%s %s: %s", item.Domain, item.Kind, item.Text); err != nil {
			return err
		}
	}

	return nil
}

// listOperatorFacts returns the stored data that the report's current facts and signals omit.
func listOperatorFacts(report *assess.Report, language *locale.Locale) []assess.Fact {
	var facts []assess.Fact
	addFact := func(label, value string) {
		if value != "" {
			facts = append(facts, assess.Fact{Label: label, Value: value})
		}
	}

	addFact("title", valueOrZero(report.Title))
	addFact("first seen", language.FormatDate(*report.FirstSeenAt))
	addFact("source", valueOrZero(report.Review.Source))
	addFact("IP addresses", strings.Join(report.Review.IPs, " "))
	addFact("name servers", strings.Join(report.Review.NameServers, " "))
	addFact("your note", valueOrZero(report.Review.Note))

	if report.OwnerResponse != nil {
		addFact("owner's response", report.OwnerResponse.Text)
	}

	for _, change := range report.Changes {
		addFact(language.FormatDate(change.At), change.Localize(language).String())
	}

	return facts
}

func (inv *invocation) newDomainsEraseCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "erase DOMAIN|EMAIL|PHONE|VAT_ID|COMPANY",
		Short: "Erase all data stored about a domain, a person or a company",
		Long: "For a domain, erase its assessment, checks, listing with its price history, organization and profile. No visitor can undo that.\n" +
			"For any other value, erase it from all stored text, and exclude it from later crawls.\n" +
			"For a company name or a VAT ID, also erase each domain whose legal notice states it. Run 'domains show' first to see them.\n" +
			"For an email address, also delete the alerts to which it subscribed as a shopper or as a member.",
		Args: cobra.ExactArgs(1),
		RunE: inv.withApp(inv.eraseSubject),
	}
}

func (inv *invocation) eraseSubject(ctx context.Context, application *app.App, args []string) error {
	subject, err := privacy.ParseSubject(args[0])
	if err != nil {
		return usageError{err}
	}

	result, err := application.NewPrivacyService().Erase(ctx, subject)
	if err != nil {
		return err
	}

	if err := application.PurgeErasedText(ctx); err != nil {
		return err
	}

	summary := "the records of " + formatCount(len(result.Domains), "domain")
	if result.SubscriptionCount > 0 {
		summary += ", and ended " + formatCount(result.SubscriptionCount, "alert")
	}

	for _, domain := range result.ErasedDomains {
		inv.printMessage("Erased all data about %s, which it operates.", domain)
	}

	record := map[string]any{"erased": subject.Value, "domains": result.Domains, "alerts": result.SubscriptionCount}

	return inv.printResult(record, "Erased %s from %s.", subject.Value, summary)
}
