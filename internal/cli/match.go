package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/shopwren/shopwren/internal/app"
	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/catalog/joins"
	"github.com/shopwren/shopwren/internal/catalog/match"
	"github.com/shopwren/shopwren/internal/model"
)

func (inv *invocation) newMatchCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "match",
		Short: "Show, join and split matches of the same product across shops",
		Long: "An OFFER is SHOP/PRODUCT_ID/VARIANT_ID, with the IDs that 'search --json' and 'export offers' print.\n" +
			"Omit the variant if a product has only one, and write a slash inside an ID as %2F. A PRODUCT is SHOP/PRODUCT_ID.",
		Example: "  shopwren match show roastery.example/8021/4410\n" +
			"  shopwren match join roastery.example/8021/4410 beans.example/77\n" +
			"  shopwren match split beans.example/77",
	}

	command.AddCommand(&cobra.Command{
		Use:   "show OFFER|MATCH_ID|PRODUCT_GROUP_ID",
		Short: "List the offers of a match or of a product group",
		Args:  cobra.ExactArgs(1),
		RunE:  inv.withMatcher(inv.showMatch),
	})

	command.AddCommand(&cobra.Command{
		Use:   "join OFFER OFFER…",
		Short: "Put offers into one match, regardless of later crawls",
		Args:  cobra.MinimumNArgs(2),
		RunE:  inv.withMatcher(inv.joinOffers),
	})

	command.AddCommand(&cobra.Command{
		Use:   "split OFFER…",
		Short: "Remove offers from their match, regardless of later crawls",
		Args:  cobra.MinimumNArgs(1),
		RunE:  inv.withMatcher(inv.splitOffers),
	})

	command.AddCommand(&cobra.Command{
		Use:   "join-groups PRODUCT PRODUCT…",
		Short: "Make one product group of those of the products, regardless of later crawls",
		Args:  cobra.MinimumNArgs(2),
		RunE:  inv.withMatcher(inv.newGroupRunner((*joins.Service).JoinGroups)),
	})

	command.AddCommand(&cobra.Command{
		Use:   "split-group PRODUCT…",
		Short: "Move products from their product group to a new one, regardless of later crawls",
		Args:  cobra.MinimumNArgs(1),
		RunE:  inv.withMatcher(inv.newGroupRunner((*joins.Service).SplitGroups)),
	})

	return command
}

type appRunner = func(context.Context, *app.App, []string) error

// withMatcher returns a RunE function that updates the matches and then calls run.
func (inv *invocation) withMatcher(run appRunner) runFunc {
	return inv.withApp(func(ctx context.Context, application *app.App, args []string) error {
		if err := application.UpdateDerivedData(ctx); err != nil {
			return err
		}

		return run(ctx, application, args)
	})
}

// showMatch prints the match that args[0] identifies.
func (inv *invocation) showMatch(ctx context.Context, application *app.App, args []string) error {
	matchID, err := resolveMatchID(ctx, application.Matcher, args[0])
	if err != nil {
		return err
	}

	offers, err := application.Matcher.ListOffers(ctx, matchID)
	if errors.Is(err, apperr.NotFound) {
		return fmt.Errorf("%w; specify a match by its ID, or an offer as SHOP/PRODUCT_ID/VARIANT_ID", err)
	}

	if err != nil {
		return err
	}

	records := make([]matchRecord, len(offers))
	for i, offer := range offers {
		records[i] = newMatchRecord(offer)
	}

	return printTable(inv, records, []string{"match", "offer", "title"}, matchRecord.formatRow)
}

// resolveMatchID accepts the ID of a match or of a product group, or an offer key.
func resolveMatchID(ctx context.Context, matcher *match.Matcher, reference string) (string, error) {
	if !strings.Contains(reference, "/") {
		return reference, nil
	}

	offer, err := findOfferByKey(ctx, matcher, reference)
	if err != nil {
		return "", err
	}

	if offer.Offer.MatchID == "" {
		return "", fmt.Errorf("%s is in no match; 'shopwren match join' creates one", reference)
	}

	return offer.Offer.MatchID, nil
}

func parseProductKeys(args []string) ([]model.ProductKey, error) {
	keys := make([]model.ProductKey, len(args))
	for i, arg := range args {
		key, err := model.ParseProductKey(arg)
		if err != nil {
			return nil, usageError{err}
		}

		keys[i] = key
	}

	return keys, nil
}

func (inv *invocation) joinOffers(ctx context.Context, application *app.App, args []string) error {
	keys, err := parseProductKeys(args)
	if err != nil {
		return err
	}

	if err := application.Joins.JoinItems(ctx, keys); err != nil {
		return err
	}

	return inv.showMatch(ctx, application, args)
}

// newGroupRunner returns a function that passes its arguments to regroup, and then prints the first product's group.
func (inv *invocation) newGroupRunner(regroup func(*joins.Service, context.Context, []model.ProductKey) error) appRunner {
	return func(ctx context.Context, application *app.App, args []string) error {
		keys, err := parseProductKeys(args)
		if err != nil {
			return err
		}

		if err := regroup(application.Joins, ctx, keys); err != nil {
			return err
		}

		product, err := application.Matcher.FindProduct(ctx, keys[0])
		if err != nil {
			return err
		}

		return inv.showMatch(ctx, application, []string{product.Listing.ProductGroupID})
	}
}

func (inv *invocation) splitOffers(ctx context.Context, application *app.App, args []string) error {
	keys, err := parseProductKeys(args)
	if err != nil {
		return err
	}

	offers, err := findOffersByKey(ctx, application.Matcher, args)
	if err != nil {
		return err
	}

	if err := application.Joins.SplitItems(ctx, keys); err != nil {
		return err
	}

	for _, offer := range offers {
		key := formatOfferKey(offer)
		formerMatchID := offer.Offer.MatchID

		if err := inv.printResult(map[string]any{"offer": key, "left": formerMatchID}, "%s: split from %s", key, formerMatchID); err != nil {
			return err
		}
	}

	return nil
}

func findOffersByKey(ctx context.Context, matcher *match.Matcher, rawKeys []string) ([]match.MatchedOffer, error) {
	offers := make([]match.MatchedOffer, len(rawKeys))
	for i, rawKey := range rawKeys {
		offer, err := findOfferByKey(ctx, matcher, rawKey)
		if err != nil {
			return nil, err
		}

		offers[i] = offer
	}

	return offers, nil
}

func findOfferByKey(ctx context.Context, matcher *match.Matcher, rawKey string) (match.MatchedOffer, error) {
	key, err := model.ParseProductKey(rawKey)
	if err != nil {
		return match.MatchedOffer{}, usageError{err}
	}

	return matcher.FindOffer(ctx, key.Shop, key.Product, key.Variant)
}

func formatOfferKey(offer match.MatchedOffer) string {
	key := model.ProductKey{Shop: offer.Listing.Shop.Name, Product: offer.Listing.ID, Variant: offer.Offer.ID}

	return key.String()
}

// matchRecord is the JSON representation of one offer of a match.
type matchRecord struct {
	MatchID   *string `json:"match"`
	OfferKey  string  `json:"offer"`
	Shop      string  `json:"shop"`
	ProductID string  `json:"product_id"`
	VariantID string  `json:"variant_id"`
	Title     string  `json:"title"`
	Variant   *string `json:"variant"`
	URL       string  `json:"url"`

	ProductGroupID string `json:"product_group"`
}

func newMatchRecord(offer match.MatchedOffer) matchRecord {
	return matchRecord{
		MatchID:   model.NilIfZero(offer.Offer.MatchID),
		OfferKey:  formatOfferKey(offer),
		Shop:      offer.Listing.Shop.Name,
		ProductID: offer.Listing.ID,
		VariantID: offer.Offer.ID,
		Title:     offer.Listing.Title,
		Variant:   model.NilIfZero(offer.Offer.Name),
		URL:       offer.Listing.OfferURL(offer.Offer),

		ProductGroupID: offer.Listing.ProductGroupID,
	}
}

func (r matchRecord) formatRow() []string {
	title := r.Title
	if r.Variant != nil {
		title += " (" + *r.Variant + ")"
	}

	matchID := "-"
	if r.MatchID != nil {
		matchID = *r.MatchID
	}

	return []string{matchID, r.OfferKey, title}
}
