package cli

import (
	"github.com/spf13/cobra"

	"github.com/shopwren/shopwren/internal/app"
)

func (inv *invocation) newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "shopwren",
		Short: "An open index of independent online shops",
		Long: "Shopwren crawls shops' catalogs, records their price history and searches across them.\n" +
			"It also assesses new shops and checks sites. Its crawler signs its requests, limits its rate and can be verified.",
		Example: "  shopwren demo\n" +
			"  shopwren crawl --from shops.txt --contact you@example.org\n" +
			"  shopwren search ethiopia 250g",
		Version:       app.Version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}

	root.SetIn(inv.Stdin)
	root.SetOut(inv.Stdout)
	root.SetErr(inv.Stderr)
	root.SetUsageFunc(writeUsage)

	inv.addGlobalFlags(root)
	inv.registerCommands(root)
	wrapArgumentValidators(root)

	return root
}

func (inv *invocation) registerCommands(root *cobra.Command) {
	addCommandGroup(root, "Shops and prices:",
		inv.newCrawlCommand(),
		inv.newAddCommand(),
		inv.newShopsCommand(),
		inv.newSetCommand(),
		inv.newPauseCommand(),
		inv.newResumeCommand(),
		inv.newRemoveCommand(),
		inv.newSearchCommand(),
		inv.newHistoryCommand(),
		inv.newExportCommand(),
		inv.newImportCommand(),
		inv.newDeleteCommand(),
		inv.newMatchCommand(),
		inv.newCorrectCommand(),
		inv.newReviewCommand(),
		inv.newQuarantineCommand(),
		inv.newCouponsCommand(),
		inv.newBrandsCommand(),
		inv.newExclusionsCommand(),
		inv.newAlertsCommand(),
		inv.newChannelsCommand(),
		inv.newDeliveriesCommand(),
		inv.newClicksCommand(),
		inv.newChangesCommand(),
	)

	addCommandGroup(root, "Sites and their owners:",
		inv.newAssessCommand(),
		inv.newDomainsCommand(),
		inv.newOwnerCommand(),
		inv.newCheckCommand(),
		inv.newInspectCommand(),
		inv.newRobotsCommand(),
		inv.newWasThisYouCommand(),
	)

	addCommandGroup(root, "Operations:",
		inv.newDemoCommand(),
		inv.newServeCommand(),
		inv.newWorkCommand(),
		inv.newMCPCommand(),
		inv.newDoctorCommand(),
		inv.newKeysCommand(),
		inv.newMessagesCommand(),
		inv.newBackupCommand(),
		inv.newRestoreCommand(),
		inv.newVersionCommand(),
	)
}

func addCommandGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title})

	for _, command := range commands {
		command.GroupID = title
		root.AddCommand(command)
	}
}
