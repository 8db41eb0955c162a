package cli

import (
	"context"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/shopwren/shopwren/internal/app"
	"github.com/shopwren/shopwren/internal/catalog/review"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/model"
)

func (inv *invocation) newReviewCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "review",
		Short: "Decide on outliers, conflicts, doubtful matches and missing facts",
		Long:  "A decision applies to the whole item. It persists across later crawls, until the reviewed value changes.",
		Example: "  shopwren review list --kind price_outlier\n" +
			"  shopwren review accept 12\n" +
			"  shopwren review set 13 14 '250 g'",
	}

	command.AddCommand(
		inv.newReviewListCommand(),
		inv.newReviewDecisionCommand(review.Accept, "Confirm the value, so that its offer is ranked"),
		inv.newReviewDecisionCommand(review.Dismiss, "Remove the entry, and change nothing else"),
		inv.newReviewDecisionCommand(review.SetValue, "Set the quantity, category or nutrition that the entry is about"),
		inv.newReviewDecisionCommand(review.Join, "Make the entry's two offers one item"),
		inv.newReviewDecisionCommand(review.Separate, "Keep the entry's two offers apart"),
	)

	return command
}

func (inv *invocation) newReviewListCommand() *cobra.Command {
	var filter review.Filter

	command := &cobra.Command{
		Use:               "list [SHOP]",
		Short:             "List the undecided entries, those nearest the top of a ranking first",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: inv.completeShopNames,
		RunE: inv.withApp(func(ctx context.Context, application *app.App, args []string) error {
			shopName, err := parseOptionalShopName(args)
			if err != nil {
				return err
			}

			filter.Shop = shopName

			return inv.listReviewEntries(ctx, application, filter)
		}),
	}

	command.Flags().StringVar((*string)(&filter.Kind), "kind", "", "only entries of this `KIND`, such as price_outlier")
	command.Flags().StringVar(&filter.Collection, "collection", "", "only the shops of the collection `NAME`")

	return command
}

func (inv *invocation) newReviewDecisionCommand(action review.Action, summary string) *cobra.Command {
	usage := string(action) + " ID…"
	minArgCount := 1

	if action == review.SetValue {
		usage += " VALUE"
		minArgCount++
	}

	decide := func(ctx context.Context, application *app.App, args []string) error {
		decision, err := parseReviewDecision(action, args)
		if err != nil {
			return err
		}

		entries, err := application.Review.Decide(ctx, decision)
		if err != nil {
			return wrapInvalidAsUsageError(err)
		}

		for _, entry := range entries {
			record := newReviewRecord(entry)
			if err := inv.printResult(record, "%s (%s): %s %s", entry.Key, record.Title, entry.Kind, entry.Status); err != nil {
				return err
			}
		}

		return nil
	}

	return &cobra.Command{Use: usage, Short: summary, Args: cobra.MinimumNArgs(minArgCount), RunE: inv.withApp(decide)}
}

func parseReviewDecision(action review.Action, args []string) (review.Decision, error) {
	decision := review.Decision{Action: action}

	if action == review.SetValue {
		decision.Value = args[len(args)-1]
		args = args[:len(args)-1]
	}

	for _, arg := range args {
		id, err := strconv.ParseInt(arg, 10, 64)
		if err != nil || id <= 0 {
			return decision, newUsageError("invalid ID %q: expected a number that 'review list' prints", arg)
		}

		decision.EntryIDs = append(decision.EntryIDs, id)
	}

	return decision, nil
}

func (inv *invocation) listReviewEntries(ctx context.Context, application *app.App, filter review.Filter) error {
	if filter.Collection != "" {
		name, err := config.NormalizeCollectionName(filter.Collection)
		if err != nil {
			return newUsageError("%w", err)
		}

		filter.Collection = name
	}

	var records []reviewRecord

	err := application.Review.ForEachEntry(ctx, filter, func(entry review.Entry) { records = append(records, newReviewRecord(entry)) })
	if err != nil {
		return wrapInvalidAsUsageError(err)
	}

	if len(records) == 0 {
		inv.printMessage("The review queue is empty.")
	}

	return printTable(inv, records, []string{"id", "kind", "product", "title", "reason"}, reviewRecord.formatRow)
}

// reviewRecord is the JSON representation of a review entry.
type reviewRecord struct {
	ID        int64              `json:"id,string"`
	Kind      model.ReviewKind   `json:"kind"`
	Shop      string             `json:"shop"`
	ProductID string             `json:"product_id"`
	VariantID *string            `json:"variant_id"`
	Reason    string             `json:"reason"`
	Title     string             `json:"title"`
	Status    model.ReviewStatus `json:"status"`

	RankingPosition *int                   `json:"ranking_position"`
	Field           *model.CorrectionField `json:"field"`
	Choices         []string               `json:"choices"`
	Related         *string                `json:"related"`

	key model.ProductKey
}

func newReviewRecord(entry review.Entry) reviewRecord {
	record := reviewRecord{
		ID:              entry.ID,
		Kind:            entry.Kind,
		Shop:            entry.Key.Shop,
		ProductID:       entry.Key.Product,
		VariantID:       model.NilIfZero(entry.Key.Variant),
		Reason:          entry.Reason,
		Title:           entry.Subject.Listing.Title,
		Status:          entry.Status,
		RankingPosition: model.NilIfZero(entry.RankingPosition()),
		Field:           model.NilIfZero(entry.Field()),
		Choices:         entry.ListChoices(),
		key:             entry.Key,
	}

	if entry.Related != nil {
		record.Related = new(entry.Related.Key().String())
	}

	return record
}

func (r reviewRecord) formatRow() []string {
	reason := r.Reason
	if r.Related != nil {
		reason += " See " + *r.Related + "."
	}

	return []string{strconv.FormatInt(r.ID, 10), string(r.Kind), r.key.String(), r.Title, reason}
}
