package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/shopwren/shopwren/internal/app"
	"github.com/shopwren/shopwren/internal/assessment/assess"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/web/domains"
)

func (inv *invocation) newDomainsClustersCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "clusters",
		Short: "List the clusters of sites that share or shared business details, text or an account",
		Args:  cobra.NoArgs,
		RunE: inv.withApp(func(ctx context.Context, application *app.App, _ []string) error {
			clusters, _, err := application.Assessor.ListClusters(ctx, 0, 0)
			if err != nil {
				return err
			}

			if len(clusters) == 0 {
				inv.printMessage("There is no cluster of shops.")
			}

			return inv.printClusters(clusters...)
		}),
	}
}

func (inv *invocation) printClusters(clusters ...assess.Cluster) error {
	if err := printTable(inv, clusters, []string{"shares", "domains"}, formatClusterRow); err != nil {
		return err
	}

	withheldCount := 0
	for _, cluster := range clusters {
		withheldCount += cluster.WithheldCount
	}

	if withheldCount > 0 {
		inv.printMessage("Omitted %s whose owner opted out.", formatCount(withheldCount, "linked site"))
	}

	// All clusters come from one search.
	if len(clusters) > 0 && clusters[0].IsCut {
		inv.printMessage("The search ended at its limit, so domains may be missing.")
	}

	return nil
}

func formatClusterRow(cluster assess.Cluster) []string {
	names := make([]string, len(cluster.Domains))
	for i, name := range cluster.Domains {
		names[i] = model.FormatDomainName(name)
	}

	return []string{strings.Join(cluster.SharedIndicators, " "), strings.Join(names, " ")}
}

func (inv *invocation) newDomainsClusterCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "cluster DOMAIN",
		Short:   "Show a domain's cluster, add a note to all its domains, or mark them as done",
		Example: `  shopwren domains cluster fake-shop.example --note "reported to the registry" --done`,
		Args:    cobra.ExactArgs(1),
	}

	note := command.Flags().String("note", "", "add this `TEXT` to the note on each domain")
	isDone := command.Flags().Bool("done", false, "mark each domain as done until it has a new warning")
	isOpen := command.Flags().Bool("open", false, "mark each domain as not done")
	command.MarkFlagsMutuallyExclusive("done", "open")

	command.RunE = inv.withApp(func(ctx context.Context, application *app.App, args []string) error {
		name, err := parseShopName(args[0])
		if err != nil {
			return err
		}

		cluster, err := application.Assessor.GetCluster(ctx, name)
		if err != nil {
			return err
		}

		action := assess.ClusterAction{Note: *note}
		if *isDone || *isOpen {
			action.Reviewed = isDone
		}

		if action != (assess.ClusterAction{}) {
			if err := application.Assessor.ReviewCluster(ctx, cluster, action); err != nil {
				return wrapInvalidAsUsageError(err)
			}

			inv.printMessage("Applied to %s.", formatCount(len(cluster.Domains), "domain"))
		}

		return inv.printClusters(cluster)
	})

	return command
}

func (inv *invocation) newDomainsReportCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "report DOMAIN",
		Short: "Write all evidence on a domain or its cluster as a printable HTML document, or as JSON",
		Example: "  shopwren domains report fake-shop.example --cluster --language de > report.html\n" +
			"  shopwren domains report fake-shop.example --json",
		Args: cobra.ExactArgs(1),
	}

	includesCluster := command.Flags().Bool("cluster", false, "report on all domains of its cluster")
	language := bindLanguageFlag(command)

	command.RunE = inv.withApp(func(ctx context.Context, application *app.App, args []string) error {
		name, err := parseShopName(args[0])
		if err != nil {
			return err
		}

		buildReport := application.Assessor.BuildDomainEvidence
		if *includesCluster {
			buildReport = application.Assessor.BuildClusterEvidence
		}

		report, err := buildReport(ctx, name, language.Locale)
		if err != nil {
			return err
		}

		if inv.config.JSON {
			return inv.printJSON(report)
		}

		return domains.WriteEvidenceDocument(inv.Stdout, report, language.Locale)
	})

	return command
}
