package cli

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/shopwren/shopwren/internal/app"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/model"
)

// couponRecord is the JSON form of a coupon. Its ID is null if it is set in the configuration file.
type couponRecord struct {
	ID   *int64 `json:"id,string"`
	Shop string `json:"shop"`
	model.CouponRecord
}

func newCouponRecord(coupon model.Coupon) couponRecord {
	return couponRecord{ID: model.NilIfZero(coupon.ID), Shop: coupon.Shop, CouponRecord: model.NewCouponRecord(coupon)}
}

func (inv *invocation) newCouponsCommand() *cobra.Command {
	command := &cobra.Command{Use: "coupons", Short: "Manage the coupons that are shown beside prices"}

	command.AddCommand(inv.newCouponsAddCommand())
	command.AddCommand(&cobra.Command{
		Use:   "list [SHOP]",
		Short: "List the unexpired coupons, including those that shops entered",
		Args:  cobra.MaximumNArgs(1),
		RunE:  inv.withApp(inv.listCoupons),
	})

	command.AddCommand(&cobra.Command{
		Use:   "remove ID",
		Short: "Remove a coupon of yours or of a shop",
		Args:  cobra.ExactArgs(1),
		RunE:  inv.withApp(inv.removeCoupon),
	})

	return command
}

func (inv *invocation) newCouponsAddCommand() *cobra.Command {
	var input config.CouponInput

	command := &cobra.Command{
		Use:   "add SHOP CODE --percent N | --amount AMOUNT --currency CODE --ends DATE",
		Short: "Add a coupon, or replace yours with the same code and market",
		Example: "  shopwren coupons add fernhill.example SPRING10 --percent 10 --ends 2027-04-30\n" +
			"  shopwren coupons add fernhill.example FIVE --amount 5 --currency EUR --min-order 40 --ends 2027-04-30",
		Args: cobra.ExactArgs(2),
		RunE: inv.withApp(func(ctx context.Context, application *app.App, args []string) error {
			shopName, err := parseShopName(args[0])
			if err != nil {
				return err
			}

			input.Code = config.Literal(args[1])

			coupon, err := application.Coupons.SaveOperatorCoupon(ctx, shopName, input)
			if err != nil {
				return wrapInvalidAsUsageError(err)
			}

			return inv.printResult(newCouponRecord(coupon), "Added %s for %s, with id %d.", coupon.Code, coupon.Shop, coupon.ID)
		}),
	}

	flags := command.Flags()
	flags.StringVar((*string)(&input.Percent), "percent", "", "the discount in `PERCENT`")
	flags.StringVar((*string)(&input.Amount), "amount", "", "the discount as a fixed `AMOUNT`; requires --currency")
	flags.StringVar((*string)(&input.Currency), "currency", "", "the currency `CODE` of --amount and --min-order")
	flags.StringVar((*string)(&input.MinOrderValue), "min-order", "", "the minimum order `VALUE`; requires --currency")
	flags.StringVar((*string)(&input.Market), "market", "", "only in this `COUNTRY`, or EU")
	flags.StringVar((*string)(&input.Condition), "condition", "", "a further condition as `TEXT`, such as \"First order only\"")
	flags.StringVar((*string)(&input.EndDate), "ends", "", "the last valid `DATE`, such as 2027-04-30; required")

	return command
}

func (inv *invocation) listCoupons(ctx context.Context, application *app.App, args []string) error {
	var shopNames []string

	for _, arg := range args {
		shopName, err := parseShopName(arg)
		if err != nil {
			return err
		}

		shopNames = append(shopNames, shopName)
	}

	coupons, err := application.Coupons.ListCoupons(ctx, shopNames...)
	if err != nil {
		return err
	}

	if len(coupons) == 0 {
		inv.printMessage("There is no coupon.")
	}

	records := make([]couponRecord, len(coupons))
	for i, coupon := range coupons {
		records[i] = newCouponRecord(coupon)
	}

	header := []string{"id", "shop", "code", "discount", "min order", "market", "ends", "source", "condition"}

	return printTable(inv, records, header, formatCouponRow)
}

func formatCouponRow(record couponRecord) []string {
	id := "file"
	if record.ID != nil {
		id = strconv.FormatInt(*record.ID, 10)
	}

	discount := joinOptionalValues(record.Amount, record.Currency)
	if record.Percent != nil {
		discount = fmt.Sprintf("%d%%", *record.Percent)
	}

	return []string{
		id, record.Shop, record.Code, discount, joinOptionalValues(record.MinOrderValue, record.Currency),
		joinOptionalValues(record.Market), record.EndDate, record.Source, joinOptionalValues(record.Condition),
	}
}

// joinOptionalValues joins values with spaces, or returns "-" if any is nil.
func joinOptionalValues(values ...*string) string {
	var texts []string

	for _, value := range values {
		if value == nil {
			return "-"
		}

		texts = append(texts, *value)
	}

	return strings.Join(texts, " ")
}

func (inv *invocation) removeCoupon(ctx context.Context, application *app.App, args []string) error {
	couponID, err := strconv.ParseInt(args[0], 10, 64)
	if err != nil {
		return newUsageError("%q is not an id from 'shopwren coupons list'; remove a configured coupon from the file", args[0])
	}

	if err := application.Coupons.DeleteCoupon(ctx, couponID); err != nil {
		return err
	}

	return inv.printResult(map[string]any{"removed": couponID}, "Removed coupon %d.", couponID)
}
