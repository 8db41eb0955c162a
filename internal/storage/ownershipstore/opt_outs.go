package ownershipstore

import (
	"context"
	"fmt"
	"time"

	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/db"
)

// OptOut is an owner's request that a domain be neither crawled nor listed.
type OptOut struct {
	Shop             string
	CoversSubdomains bool
	OptedOutAt       time.Time
}

// SaveOptOut records an opt-out, hides the covered shops, and deletes the members of their organizations.
// A repeated opt-out keeps the time of the first and never narrows its scope.
func (r *Repository) SaveOptOut(ctx context.Context, shopName string, coversSubdomains bool) error {
	return r.SaveOptOutWithProof(ctx, Proof{Shop: shopName, CoversSubdomains: coversSubdomains})
}

// SaveOptOutWithProof is like SaveOptOut, and consumes the code of proof. It returns db.ErrNotFound if that no longer exists.
func (r *Repository) SaveOptOutWithProof(ctx context.Context, proof Proof) error {
	// QueryOptedOut reads covers_subdomains only from the row of the registrable domain.
	site := model.DeriveSite(proof.Shop)
	if proof.CoversSubdomains && site != proof.Shop {
		return fmt.Errorf("an opt-out of %s cannot cover subdomains: only one of %s can", proof.Shop, site)
	}

	err := r.writeWithProof(ctx, proof, func(tx db.Tx) error {
		err := tx.Exec(ctx, `INSERT INTO opt_outs (shop, covers_subdomains, opted_out_at) VALUES (?, ?, ?)
			ON CONFLICT (shop) DO UPDATE SET covers_subdomains = {greatest}(opt_outs.covers_subdomains, excluded.covers_subdomains)`,
			proof.Shop, db.EncodeBool(proof.CoversSubdomains), db.EncodeTime(r.db.Now()))
		if err != nil {
			return err
		}

		return forEachCoveredDomain(ctx, tx, proof, applyOptOut)
	})

	return db.WrapError(err, "save opt-out of %q", proof.Shop)
}

func applyOptOut(ctx context.Context, tx db.Tx, domain string) error {
	if err := tx.ExecEach(ctx, []string{`DELETE FROM opt_ins WHERE shop = ?`, `DELETE FROM coupons WHERE shop = ?`}, domain); err != nil {
		return err
	}

	if err := removeAllMembers(ctx, tx, domain); err != nil {
		return err
	}

	return tx.Exec(ctx, `UPDATE organizations SET opted_out_at = ? WHERE domain = ? AND opted_out_at = 0`, db.EncodeTime(tx.DB.Now()), domain)
}

// RevokeOptOut ends the opt-out of a domain and of the subdomains that it covered. It reports whether the domain was opted out.
func (r *Repository) RevokeOptOut(ctx context.Context, shopName string) (bool, error) {
	isRegistrableDomain := model.DeriveSite(shopName) == shopName
	proof := Proof{Shop: shopName, CoversSubdomains: isRegistrableDomain}

	var isRevoked bool

	err := r.writeWithProof(ctx, proof, func(tx db.Tx) (err error) {
		isRevoked, err = removeOptOut(ctx, tx, proof)
		return err
	})

	return isRevoked, db.WrapError(err, "revoke opt-out of %q", shopName)
}

// removeOptOut ends an opt-out within the scope of proof, and reports whether there was one.
// It keeps the opt-outs that subdomains made themselves.
func removeOptOut(ctx context.Context, tx db.Tx, proof Proof) (bool, error) {
	deletedCount, err := tx.ExecCount(ctx, `DELETE FROM opt_outs WHERE shop = ? AND covers_subdomains <= ?`,
		proof.Shop, db.EncodeBool(proof.CoversSubdomains))
	if err != nil {
		return false, err
	}

	isStillCovered, err := QueryOptedOut(ctx, tx.Session, proof.Shop)
	if err != nil {
		return false, err
	}

	if !isStillCovered {
		return deletedCount > 0, nil
	}

	// The opt-out is wider than the proof, so record an exception.
	if err := tx.Exec(ctx, `INSERT INTO opt_ins (shop) VALUES (?)`, proof.Shop); err != nil {
		return false, err
	}

	return true, nil
}

// IsOptedOut reports whether a shop is covered by its own opt-out or by that of its registrable domain.
func (r *Repository) IsOptedOut(ctx context.Context, shopName string) (bool, error) {
	return QueryOptedOut(ctx, r.db.Session, shopName)
}

// QueryOptedOut is Repository.IsOptedOut on the caller's session.
func QueryOptedOut(ctx context.Context, session db.Session, shopName string) (bool, error) {
	// This runs before each request, so it avoids an IN list, for which SQLite would build a temporary table.
	const query = `SELECT (EXISTS (SELECT 1 FROM opt_outs WHERE shop = ?1) OR EXISTS (SELECT 1 FROM opt_outs WHERE shop = ?2 AND covers_subdomains = 1))
		AND NOT EXISTS (SELECT 1 FROM opt_ins WHERE shop = ?1)`

	var isOptedOut bool
	if err := session.QueryRow(ctx, query, shopName, model.DeriveSite(shopName)).Scan(&isOptedOut); err != nil {
		return false, fmt.Errorf("look up opt-out of %q: %w", shopName, err)
	}

	return isOptedOut, nil
}

// ListOptOuts returns all opt-outs, sorted by name.
func (r *Repository) ListOptOuts(ctx context.Context) ([]OptOut, error) {
	optOuts, err := db.Collect(ctx, r.db.Session, scanOptOut, `SELECT shop, covers_subdomains, opted_out_at FROM opt_outs ORDER BY shop`)
	return optOuts, db.WrapError(err, "list opt-outs")
}

func scanOptOut(row db.Scanner) (OptOut, error) {
	var optOut OptOut
	err := row.Scan(&optOut.Shop, &optOut.CoversSubdomains, db.ScanIntoTime(&optOut.OptedOutAt))

	return optOut, err
}
