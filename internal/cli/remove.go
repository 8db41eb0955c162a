package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/shopwren/shopwren/internal/app"
	"github.com/shopwren/shopwren/internal/catalog/shops"
)

func (inv *invocation) newRemoveCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "remove SHOP…",
		Short: fmt.Sprintf("Unlist shops now, and erase them after %d days", shops.RemovalRetentionDays),
		Long: fmt.Sprintf("Unlist shops and stop crawling them. Their products and price history are erased after %d days.\n"+
			"Until then 'shopwren shops --removed' lists them, and 'shopwren add' restores them.", shops.RemovalRetentionDays),
		Example: "  shopwren remove roastery.example\n" +
			"  shopwren remove roastery.example --purge\n" +
			"  shopwren remove roastery.example --collection whey",
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: inv.completeShopNames,
	}

	flags := command.Flags()
	collection := flags.String("collection", "", "only remove the shops from the collection `NAME`, and keep their data")
	purge := flags.Bool("purge", false, "erase the products and price history now, irreversibly")

	command.RunE = inv.withApp(func(ctx context.Context, application *app.App, args []string) error {
		for _, arg := range args {
			if err := shops.ValidateRemovalTarget(arg); err != nil {
				return usageError{err}
			}
		}

		// An empty value, as from an unset shell variable, must not select the removal of the whole shop.
		hasCollection := flags.Changed("collection")

		switch {
		case hasCollection && *purge:
			return newUsageError("--collection keeps the shop's data, so it cannot be combined with --purge")
		case hasCollection:
			return inv.removeFromCollection(ctx, application.Shops, args, *collection)
		case *purge:
			purgeErr := inv.purgeShops(ctx, application.Shops, args)
			return errors.Join(purgeErr, application.PurgeErasedText(ctx))
		default:
			return inv.removeShops(ctx, application.Shops, args)
		}
	})

	return command
}

// removalRecord is the JSON representation of the result of the remove command.
type removalRecord struct {
	Shop       string     `json:"shop"`
	Removed    bool       `json:"removed"`
	Purged     bool       `json:"purged"`
	PurgeAt    *time.Time `json:"erase_at"`
	Collection *string    `json:"collection"`
}

func (inv *invocation) removeShops(ctx context.Context, service *shops.Service, args []string) error {
	return inv.forEachKnownShop(args, func(name string) error {
		shop, err := service.Remove(ctx, name)
		if err != nil {
			return err
		}

		record := removalRecord{Shop: name, Removed: true, PurgeAt: &shop.PurgeAt}

		return inv.printResult(record, "%s: removed; 'shopwren add %[1]s' restores it until %s", name, formatLocalTime(shop.PurgeAt))
	})
}

func (inv *invocation) purgeShops(ctx context.Context, service *shops.Service, args []string) error {
	return inv.forEachKnownShop(args, func(name string) error {
		if err := service.Purge(ctx, name); err != nil {
			return err
		}

		return inv.printResult(removalRecord{Shop: name, Removed: true, Purged: true}, "%s: removed and erased", name)
	})
}

func (inv *invocation) removeFromCollection(ctx context.Context, service *shops.Service, args []string, rawCollection string) error {
	collection, err := service.ResolveCollection(ctx, rawCollection)
	if err != nil {
		return wrapInvalidAsUsageError(err)
	}

	return inv.forEachKnownShop(args, func(name string) error {
		if err := service.RemoveFromCollection(ctx, name, collection); err != nil {
			return err
		}

		record := removalRecord{Shop: name, Removed: true, Collection: &collection}

		return inv.printResult(record, "%s: removed from the collection %s", name, collection)
	})
}

// removedShopRecord is the JSON representation of a shops.RemovedShop.
type removedShopRecord struct {
	Name      string    `json:"shop"`
	RemovedAt time.Time `json:"removed_at"`
	PurgeAt   time.Time `json:"erase_at"`
}

func (inv *invocation) listRemovedShops(ctx context.Context, service *shops.Service) error {
	removedShops, err := service.ListRemoved(ctx)
	if err != nil {
		return err
	}

	if len(removedShops) == 0 {
		inv.printMessage("There is no removed shop.")
	}

	records := make([]removedShopRecord, len(removedShops))
	for i, shop := range removedShops {
		records[i] = removedShopRecord(shop)
	}

	return printTable(inv, records, []string{"shop", "removed", "erased after"}, func(record removedShopRecord) []string {
		return []string{record.Name, formatLocalTime(record.RemovedAt), formatLocalTime(record.PurgeAt)}
	})
}
