package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/shopwren/shopwren/internal/app"
	"github.com/shopwren/shopwren/internal/catalog/quarantine"
	"github.com/shopwren/shopwren/internal/model"
)

// quarantineRecord is the JSON representation of a quarantined result.
type quarantineRecord struct {
	Shop          string                   `json:"shop"`
	Market        *string                  `json:"market"`
	ID            string                   `json:"id"`
	Status        model.QuarantineStatus   `json:"status"`
	Reason        string                   `json:"reason"`
	Advice        string                   `json:"advice"`
	CrawledAt     time.Time                `json:"crawled_at"`
	RepricedCount int                      `json:"repriced"`
	DelistedCount int                      `json:"delisted"`
	NewCount      int                      `json:"new"`
	Samples       []quarantineSampleRecord `json:"samples"`
}

type quarantineSampleRecord struct {
	ProductID   string          `json:"product_id"`
	VariantID   string          `json:"variant_id"`
	Title       string          `json:"title"`
	VariantName *string         `json:"variant"`
	URL         string          `json:"url"`
	OldPrice    *string         `json:"before"`
	OldCurrency *model.Currency `json:"currency_before"`
	NewPrice    *string         `json:"after"`
	NewCurrency *model.Currency `json:"currency_after"`
	IsListed    bool            `json:"listed"`
}

func newQuarantineRecord(entry quarantine.Entry) quarantineRecord {
	samples := make([]quarantineSampleRecord, len(entry.Samples))
	for i, sample := range entry.Samples {
		samples[i] = quarantineSampleRecord{
			ProductID:   sample.ProductID,
			VariantID:   sample.VariantID,
			Title:       sample.Title,
			VariantName: model.NilIfZero(sample.VariantName),
			URL:         sample.URL,
			OldPrice:    sample.OldPrice.FormatNullable(sample.OldCurrency),
			OldCurrency: model.NilIfZero(sample.OldCurrency),
			NewPrice:    sample.NewPrice.FormatNullable(sample.NewCurrency),
			NewCurrency: model.NilIfZero(sample.NewCurrency),
			IsListed:    !sample.IsDelisted,
		}
	}

	return quarantineRecord{
		Shop:          entry.Shop.Name,
		Market:        model.NilIfZero(entry.Shop.Market),
		ID:            entry.ResultID,
		Status:        entry.GetStatus(),
		Reason:        entry.Description,
		Advice:        entry.GetStatus().DescribeNextStep(),
		CrawledAt:     entry.CrawledAt,
		RepricedCount: entry.RepricedCount,
		DelistedCount: entry.DelistedCount,
		NewCount:      entry.NewCount,
		Samples:       samples,
	}
}

func (inv *invocation) newQuarantineCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "quarantine",
		Short: "List, accept and reject crawl results that look wrong",
		Example: "  shopwren quarantine list\n" +
			"  shopwren quarantine accept roastery.example\n" +
			"  shopwren quarantine reject roastery.example --market GB",
	}

	command.AddCommand(inv.newQuarantineListCommand())

	for _, decision := range []quarantineDecision{
		{
			name: "accept", pastTense: "accepted", summary: "Apply the stored result of a shop now",
			includesUndecided: true, apply: (*quarantine.Service).Accept,
		},
		{
			name: "reject", pastTense: "rejected", summary: "Keep a result out until the shop shows something else",
			includesUndecided: true, apply: (*quarantine.Service).Reject,
		},
		{
			name: "reopen", pastTense: "reopened", summary: "Lift the rejection of a result",
			apply: (*quarantine.Service).Reopen,
		},
	} {
		command.AddCommand(inv.newQuarantineDecisionCommand(decision))
	}

	return command
}

func (inv *invocation) newQuarantineListCommand() *cobra.Command {
	var filter quarantine.Filter

	command := &cobra.Command{
		Use:   "list",
		Short: "List the undecided results, with sample prices",
		Args:  cobra.NoArgs,
		RunE: inv.withApp(func(ctx context.Context, application *app.App, _ []string) error {
			entries, _, err := application.Quarantine.List(ctx, filter)
			if err != nil {
				return err
			}

			if len(entries) == 0 {
				inv.printMessage("There is no such quarantined result.")
			}

			for _, entry := range entries {
				if err := inv.printQuarantineEntry(entry); err != nil {
					return err
				}
			}

			return nil
		}),
	}

	command.Flags().BoolVar(&filter.IsRejected, "rejected", false, "list the rejected results that shops still show")

	return command
}

func formatMarketName(market *model.Shop) string {
	return strings.TrimSpace(market.Name + " " + market.Market)
}

func (inv *invocation) printQuarantineEntry(entry quarantine.Entry) error {
	record := newQuarantineRecord(entry)

	err := inv.printResult(record, "%s (id %s): %s; %s", formatMarketName(entry.Shop), record.ID, record.Reason, record.Advice)
	if err != nil || inv.config.JSON {
		return err
	}

	return printTable(inv, entry.Samples, []string{"product", "before", "after", "link"}, func(sample model.QuarantineSample) []string {
		newPrice := formatPrice(sample.NewPrice, sample.NewCurrency)
		if sample.IsDelisted {
			newPrice = "gone"
		}

		return []string{formatOfferTitle(sample.Title, sample.VariantName), formatPrice(sample.OldPrice, sample.OldCurrency), newPrice, sample.URL}
	})
}

// quarantineDecision describes one subcommand of quarantine.
type quarantineDecision struct {
	name, pastTense, summary string
	includesUndecided        bool
	apply                    func(*quarantine.Service, context.Context, quarantine.Reference) error
}

func (inv *invocation) newQuarantineDecisionCommand(decision quarantineDecision) *cobra.Command {
	command := &cobra.Command{
		Use:               decision.name + " SHOP",
		Short:             decision.summary,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: inv.completeShopNames,
	}

	market := command.Flags().String("market", "", "only the result for this `COUNTRY`")
	resultID := command.Flags().String("id", "", "only the result with this `ID`, and not one that a crawl has found since 'quarantine list'")

	isSelected := func(entry quarantine.Entry) bool {
		return (*market == "" || strings.EqualFold(*market, entry.Shop.Market)) && (*resultID == "" || *resultID == entry.ResultID)
	}

	command.RunE = inv.withApp(func(ctx context.Context, application *app.App, args []string) error {
		shopName, err := parseShopName(args[0])
		if err != nil {
			return err
		}

		entries, err := decision.listEntries(ctx, application.Quarantine, shopName, isSelected)
		if err != nil {
			return err
		}

		if len(entries) == 0 {
			return fmt.Errorf("%s has no such quarantined result to %s%s; see 'shopwren quarantine list'",
				shopName, decision.name, describeResultFilter(*market, *resultID))
		}

		for _, entry := range entries {
			if err := decision.apply(application.Quarantine, ctx, entry.GetReference()); err != nil {
				return err
			}

			record := map[string]any{"shop": shopName, "market": model.NilIfZero(entry.Shop.Market), "id": entry.ResultID, "status": decision.pastTense}
			if err := inv.printResult(record, "%s: %s: %s", formatMarketName(entry.Shop), decision.pastTense, entry.Description); err != nil {
				return err
			}
		}

		return nil
	})

	return command
}

// listEntries returns rejected entries only if no undecided one is selected, so that one decision does not reverse another.
func (d quarantineDecision) listEntries(
	ctx context.Context, service *quarantine.Service, shopName string, isSelected func(quarantine.Entry) bool,
) ([]quarantine.Entry, error) {
	for _, isRejected := range []bool{false, true} {
		entries, _, err := service.List(ctx, quarantine.Filter{Shop: shopName, IsRejected: isRejected})
		if err != nil {
			return nil, err
		}

		entries = slices.DeleteFunc(entries, func(entry quarantine.Entry) bool { return !isSelected(entry) })
		if len(entries) > 0 && (isRejected || d.includesUndecided) {
			return entries, nil
		}
	}

	return nil, nil
}

func describeResultFilter(market, resultID string) string {
	var flags string
	if market != "" {
		flags += fmt.Sprintf(" --market %q", market)
	}

	if resultID != "" {
		flags += fmt.Sprintf(" --id %q", resultID)
	}

	if flags == "" {
		return ""
	}

	return " with" + flags
}
