package catalogstore

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/db"
	"github.com/shopwren/shopwren/internal/storage/ownershipstore"
)

// ErrTooManyCoupons means that a shop has the maximum number of coupons from one source.
var ErrTooManyCoupons = errors.New("too many coupons")

func scanCoupon(row db.Scanner) (model.Coupon, error) {
	var coupon model.Coupon
	err := row.Scan(
		&coupon.ID, &coupon.Shop, &coupon.Source, &coupon.Code, &coupon.Percent, ScanIntoAmount(&coupon.Amount),
		ScanIntoAmount(&coupon.MinOrderValue), &coupon.Currency, &coupon.Market, &coupon.Condition, db.ScanIntoTime(&coupon.EndDate),
	)

	return coupon, err
}

// queryCoupons returns the unexpired coupons that match condition, oldest first.
func (r *Repository) queryCoupons(ctx context.Context, session db.Session, condition string, args ...any) ([]model.Coupon, error) {
	query := `SELECT id, shop, source, code, percent, amount, min_order_value, currency, market, condition_text, end_date
		FROM coupons WHERE end_date >= ? AND ` + condition + ` ORDER BY id`

	today := db.EncodeTime(model.TruncateToDate(r.db.Now()))

	return db.Collect(ctx, session, scanCoupon, query, append([]any{today}, args...)...)
}

// ListCoupons returns the unexpired coupons of the named shops, oldest first.
func (r *Repository) ListCoupons(ctx context.Context, shopNames []string) ([]model.Coupon, error) {
	coupons, err := r.queryCoupons(ctx, r.db.Session, `shop {in texts}`, db.EncodeList(r.db.Session, shopNames))
	return coupons, db.WrapError(err, "list coupons of %d shops", len(shopNames))
}

// GetCoupon returns an unexpired coupon, or db.ErrNotFound.
func (r *Repository) GetCoupon(ctx context.Context, couponID int64) (model.Coupon, error) {
	coupons, err := r.queryCoupons(ctx, r.db.Session, `id = ?`, couponID)
	if len(coupons) == 0 {
		return model.Coupon{}, db.WrapError(cmp.Or(err, db.ErrNotFound), "get coupon %d", couponID)
	}

	return coupons[0], nil
}

// SaveCoupon inserts coupon, or updates the one with the same shop, source and key, and returns its ID. It returns
// ErrTooManyCoupons if there are maxCount others. It returns db.ErrNotFound if the shop is unknown or opted out, or if
// memberID is neither 0 nor a member.
func (r *Repository) SaveCoupon(ctx context.Context, coupon model.Coupon, memberID int64, maxCount int) (int64, error) {
	var couponID int64

	err := r.db.Write(ctx, func(tx db.Tx) error {
		// The lock keeps a coupon from outliving a concurrent opt-out or claim, and serializes duplicate requests.
		if err := ownershipstore.LockOwnershipStatus(ctx, tx); err != nil {
			return err
		}

		_, err := db.QueryValue[int64](ctx, tx.Session, `SELECT id FROM shops WHERE name = ?1 AND opted_out = 0 AND removed_at = 0
			AND (CAST(?2 AS BIGINT) = 0 OR EXISTS (SELECT 1 FROM members WHERE domain = ?1 AND id = ?2))`, coupon.Shop, memberID)
		if err != nil {
			return err
		}

		existing, err := r.queryCoupons(ctx, tx.Session, `shop = ? AND source = ?`, coupon.Shop, string(coupon.Source))
		if err != nil {
			return err
		}

		if index := slices.IndexFunc(existing, coupon.HasSameKey); index >= 0 {
			couponID = existing[index].ID

			return tx.Exec(ctx, `UPDATE coupons SET code = ?, percent = ?, amount = ?, min_order_value = ?, currency = ?, market = ?,
				condition_text = ?, end_date = ? WHERE id = ?`, append(encodeCouponTerms(coupon), couponID)...)
		}

		if len(existing) >= maxCount {
			return ErrTooManyCoupons
		}

		couponID, err = db.QueryValue[int64](ctx, tx.Session, `INSERT INTO coupons
			(code, percent, amount, min_order_value, currency, market, condition_text, end_date, shop, source)
			VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id`, append(encodeCouponTerms(coupon), coupon.Shop, string(coupon.Source))...)

		return err
	})

	return couponID, db.WrapError(err, "save coupon %q of shop %q", coupon.Code, coupon.Shop)
}

func encodeCouponTerms(coupon model.Coupon) []any {
	return []any{
		coupon.Code, coupon.Percent, EncodeAmount(coupon.Amount), EncodeAmount(coupon.MinOrderValue),
		string(coupon.Currency), coupon.Market, coupon.Condition, db.EncodeTime(coupon.EndDate),
	}
}

// DeleteCoupon deletes a coupon of any shop and source, or returns db.ErrNotFound.
func (r *Repository) DeleteCoupon(ctx context.Context, couponID int64) error {
	err := r.db.WriteExisting(ctx, `DELETE FROM coupons WHERE id = ?`, couponID)
	return db.WrapError(err, "delete coupon %d", couponID)
}

// DeleteMemberCoupon deletes a coupon that the members of the named shop entered, or returns db.ErrNotFound.
func (r *Repository) DeleteMemberCoupon(ctx context.Context, shopName string, couponID int64) error {
	err := r.db.WriteExisting(ctx, `DELETE FROM coupons WHERE id = ? AND shop = ? AND source = ?`, couponID, shopName, string(model.CouponFromShop))
	return db.WrapError(err, "delete coupon %d of shop %q", couponID, shopName)
}

// PruneCoupons deletes the coupons whose end date is before date.
func (r *Repository) PruneCoupons(ctx context.Context, date time.Time) error {
	_, err := r.db.WriteOne(ctx, `DELETE FROM coupons WHERE end_date < ?`, db.EncodeTime(date))
	return db.WrapError(err, "prune coupons that ended before %v", date)
}
