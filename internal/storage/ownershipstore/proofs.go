package ownershipstore

import (
	"context"
	"fmt"
	"time"

	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/db"
)

// Proof is a verified proof of control over a domain.
type Proof struct {
	Shop             string
	CoversSubdomains bool
	Code             string // empty if the operator acts without a code
	Origin           string // of the site; only for a claim
}

// ProofCode is a code that an owner must publish to prove control.
type ProofCode struct {
	Code, Shop, Purpose string
	SecretHash          string // empty if anyone may complete the proof
	ExpiresAt           time.Time
}

// CreateProofCode stores a code. Earlier codes of the shop stay valid.
func (r *Repository) CreateProofCode(ctx context.Context, code ProofCode) error {
	_, err := r.db.WriteOne(ctx, `INSERT INTO proof_codes (code, shop, purpose, secret_hash, expires_at) VALUES (?, ?, ?, ?, ?)`,
		code.Code, code.Shop, code.Purpose, code.SecretHash, db.EncodeTime(code.ExpiresAt))

	return db.WrapError(err, "create %s proof code for %q", code.Purpose, code.Shop)
}

// GetProofCode returns an unused code, which may have expired, or db.ErrNotFound.
func (r *Repository) GetProofCode(ctx context.Context, code string) (ProofCode, error) {
	proofCode, err := r.queryProofCode(ctx, `WHERE code = ?`, code)
	return proofCode, db.WrapError(err, "get proof code")
}

// GetPendingProofCode returns the newest unexpired code for a shop, purpose and secret, or db.ErrNotFound.
func (r *Repository) GetPendingProofCode(ctx context.Context, shopName, purpose, secretHash string) (ProofCode, error) {
	proofCode, err := r.queryProofCode(ctx, `WHERE shop = ? AND purpose = ? AND secret_hash = ? AND expires_at > ? ORDER BY expires_at DESC LIMIT 1`,
		shopName, purpose, secretHash, db.EncodeTime(r.db.Now()))

	return proofCode, db.WrapError(err, "get pending %s proof code for %q", purpose, shopName)
}

func (r *Repository) queryProofCode(ctx context.Context, whereClause string, args ...any) (ProofCode, error) {
	row := r.db.QueryRow(ctx, `SELECT code, shop, purpose, secret_hash, expires_at FROM proof_codes `+whereClause, args...)

	var code ProofCode
	err := row.Scan(&code.Code, &code.Shop, &code.Purpose, &code.SecretHash, db.ScanIntoTime(&code.ExpiresAt))

	return code, err
}

// writeWithProof consumes the code of proof, calls fn, and updates the status of the covered shops, in one transaction.
// It returns db.ErrNotFound if the code no longer exists.
func (r *Repository) writeWithProof(ctx context.Context, proof Proof, fn func(db.Tx) error) error {
	return r.db.Write(ctx, func(tx db.Tx) error {
		if err := LockOwnershipStatus(ctx, tx); err != nil {
			return err
		}

		if proof.Code != "" {
			if err := tx.ExecExisting(ctx, `DELETE FROM proof_codes WHERE code = ?`, proof.Code); err != nil {
				return err
			}
		}

		if err := fn(tx); err != nil {
			return err
		}

		return forEachCoveredDomain(ctx, tx, proof, publishHostStatus)
	})
}

// forEachCoveredDomain calls fn for the domain of proof and, if it covers subdomains, for each stored subdomain.
func forEachCoveredDomain(ctx context.Context, tx db.Tx, proof Proof, fn func(context.Context, db.Tx, string) error) error {
	domains := []string{proof.Shop}

	if proof.CoversSubdomains {
		candidates, err := db.Collect(ctx, tx.Session, db.ScanOne[string], `SELECT name FROM shops WHERE name LIKE ?1
			UNION SELECT catalog_host FROM shops WHERE catalog_host LIKE ?1
			UNION SELECT domain FROM organizations WHERE domain LIKE ?1
			UNION SELECT shop FROM opt_ins WHERE shop LIKE ?1`, "%."+proof.Shop)
		if err != nil {
			return err
		}

		for _, candidate := range candidates {
			if model.DeriveSite(candidate) == proof.Shop {
				domains = append(domains, candidate)
			}
		}
	}

	for _, domain := range domains {
		if err := fn(ctx, tx, domain); err != nil {
			return err
		}
	}

	return nil
}

// PruneExpiredOwnershipRecords deletes the proof codes, site quotas, member sessions and invitations that expired before a time.
func (r *Repository) PruneExpiredOwnershipRecords(ctx context.Context, before time.Time) error {
	for _, table := range []string{"proof_codes", "site_quotas", "member_sessions", "invitations"} {
		if _, err := r.db.WriteOne(ctx, `DELETE FROM `+table+` WHERE expires_at < ?`, db.EncodeTime(before)); err != nil {
			return fmt.Errorf("prune table %s before %v: %w", table, before, err)
		}
	}

	return nil
}
