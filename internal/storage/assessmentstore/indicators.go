package assessmentstore

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/shopwren/shopwren/internal/extract/redact"
	"github.com/shopwren/shopwren/internal/storage/db"
)

// Indicator is a value that sites can share, such as a VAT ID. Errors omit Value, which may be personal data.
type Indicator struct {
	Kind, Value string
}

// DomainIndicator is an indicator on one domain.
type DomainIndicator struct {
	Indicator
	Domain      string
	FirstSeenAt time.Time
	EndedAt     time.Time // the first visit that no longer found it; zero while it is current
	Fingerprint string    // of the home page that had the indicator
}

// IndicatorUpdate replaces the indicators of a domain. Those that are absent from Current are kept as ended.
type IndicatorUpdate struct {
	Current []Indicator
	// TransientKinds are the kinds of indicator that are deleted instead of being kept as ended.
	TransientKinds []string
	// PreviousFingerprint is stored with the indicators that end.
	PreviousFingerprint string
}

func replaceIndicators(ctx context.Context, tx db.Tx, domainName string, update IndicatorUpdate, visitedAt time.Time) error {
	storedIndicators, err := db.Collect(ctx, tx.Session, scanDomainIndicator,
		selectIndicators+` WHERE i.domain = ? AND i.ended_at = 0`, domainName)
	if err != nil {
		return err
	}

	isStored := map[Indicator]bool{}
	for _, stored := range storedIndicators {
		isStored[stored.Indicator] = true
	}

	isCurrent := map[Indicator]bool{}
	var values []any

	for _, indicator := range update.Current {
		if !isStored[indicator] && !isCurrent[indicator] {
			values = append(values, domainName, indicator.Kind, indicator.Value, db.EncodeTime(visitedAt))
		}

		isCurrent[indicator] = true
	}

	for _, stored := range storedIndicators {
		if isCurrent[stored.Indicator] {
			continue
		}

		if slices.Contains(update.TransientKinds, stored.Kind) {
			err = deleteIndicatorRow(ctx, tx, domainName, stored.Indicator)
		} else {
			err = tx.Exec(ctx, `UPDATE domain_indicators SET ended_at = ?, fingerprint = ? WHERE domain = ? AND kind = ? AND value = ?`,
				db.EncodeTime(visitedAt), update.PreviousFingerprint, domainName, stored.Kind, stored.Value)
		}

		if err != nil {
			return err
		}
	}

	return tx.InsertRows(ctx, `INSERT INTO domain_indicators (domain, kind, value, first_seen_at) VALUES {rows}
		ON CONFLICT (domain, kind, value) DO UPDATE SET ended_at = 0`, 4, values)
}

func deleteIndicatorRow(ctx context.Context, tx db.Tx, domainName string, indicator Indicator) error {
	return tx.Exec(ctx, `DELETE FROM domain_indicators WHERE domain = ? AND kind = ? AND value = ?`, domainName, indicator.Kind, indicator.Value)
}

// selectIndicators yields the fingerprint of the text that an indicator belongs to.
const selectIndicators = `SELECT i.domain, i.kind, i.value, i.first_seen_at, i.ended_at,
		CASE WHEN i.ended_at > 0 THEN i.fingerprint ELSE a.fingerprint END
	FROM domain_indicators i JOIN assessments a ON a.domain = i.domain`

func scanDomainIndicator(row db.Scanner) (DomainIndicator, error) {
	var indicator DomainIndicator
	err := row.Scan(&indicator.Domain, &indicator.Kind, &indicator.Value,
		db.ScanIntoTime(&indicator.FirstSeenAt), db.ScanIntoTime(&indicator.EndedAt), &indicator.Fingerprint)

	return indicator, err
}

// ListDomainIndicators returns the current and the ended indicators of a domain.
func (r *Repository) ListDomainIndicators(ctx context.Context, domainName string) ([]DomainIndicator, error) {
	indicators, err := db.Collect(ctx, r.db.Session, scanDomainIndicator,
		selectIndicators+` WHERE i.domain = ? ORDER BY i.kind, i.value`, domainName)

	return indicators, db.WrapError(err, "list indicators of domain %q", domainName)
}

// ListDomainsSharingIndicator returns the other domains that have or had indicator.
// Those that have it are first, sorted by FirstSeenAt.
func (r *Repository) ListDomainsSharingIndicator(ctx context.Context, indicator DomainIndicator, limit int) ([]DomainIndicator, error) {
	const query = selectIndicators + ` WHERE i.value = ? AND i.kind = ? AND i.domain <> ? ORDER BY i.ended_at, i.first_seen_at LIMIT ?`

	domains, err := db.Collect(ctx, r.db.Session, scanDomainIndicator, query, indicator.Value, indicator.Kind, indicator.Domain, limit)
	return domains, db.WrapError(err, "list domains sharing the %s indicator of %q", indicator.Kind, indicator.Domain)
}

// ListSharedIndicators returns the indicators that one of domainNames shares or shared with another domain, except for
// those of excludedKinds.
func (r *Repository) ListSharedIndicators(ctx context.Context, domainNames, excludedKinds []string) ([]Indicator, error) {
	const query = `SELECT kind, value FROM (
			SELECT DISTINCT kind, value FROM domain_indicators WHERE domain {in texts} AND NOT (kind {in texts})
		) AS own WHERE EXISTS (SELECT 1 FROM domain_indicators i WHERE i.value = own.value AND i.kind = own.kind LIMIT 1 OFFSET 1)`

	scan := func(row db.Scanner) (Indicator, error) {
		var indicator Indicator
		err := row.Scan(&indicator.Kind, &indicator.Value)

		return indicator, err
	}

	indicators, err := db.Collect(ctx, r.db.Session, scan, query,
		db.EncodeList(r.db.Session, domainNames), db.EncodeList(r.db.Session, excludedKinds))

	return indicators, db.WrapError(err, "list shared indicators of %d domains", len(domainNames))
}

// ListIndicatorsByValue returns at most limit current and ended indicators, of any kind, that have one of values.
func (r *Repository) ListIndicatorsByValue(ctx context.Context, values []string, limit int) ([]DomainIndicator, error) {
	indicators, err := db.Collect(ctx, r.db.Session, scanDomainIndicator,
		selectIndicators+` WHERE i.value {in texts} LIMIT ?`, db.EncodeList(r.db.Session, values), limit)

	return indicators, db.WrapError(err, "list indicators with %d values", len(values))
}

// MarkDomainsLinked adds domains to the result of ListLinkedDomains. It writes only if one of them is missing there.
func (r *Repository) MarkDomainsLinked(ctx context.Context, domainNames []string) error {
	unmarkedNames, err := db.Collect(ctx, r.db.Session, db.ScanOne[string],
		`SELECT domain FROM assessments WHERE domain {in texts} AND is_linked = 0`, db.EncodeList(r.db.Session, domainNames))
	if err != nil {
		return fmt.Errorf("look up %d linked domains: %w", len(domainNames), err)
	}

	// One row per transaction cannot deadlock with a session that marks the same domains.
	for _, name := range unmarkedNames {
		if _, err := r.db.WriteOne(ctx, `UPDATE assessments SET is_linked = 1 WHERE domain = ?`, name); err != nil {
			return fmt.Errorf("mark domain %q as linked: %w", name, err)
		}
	}

	return nil
}

// ListLinkedDomains returns at most limit domains that may be in a cluster, newest first.
func (r *Repository) ListLinkedDomains(ctx context.Context, limit int) ([]string, error) {
	domainNames, err := db.Collect(ctx, r.db.Session, db.ScanOne[string],
		`SELECT domain FROM assessments WHERE is_linked = 1 ORDER BY first_assessed_at DESC, domain DESC LIMIT ?`, limit)

	return domainNames, db.WrapError(err, "list up to %d linked domains", limit)
}

// ListDomainsByIndicator returns the names of the domains that have or had indicator.
func (r *Repository) ListDomainsByIndicator(ctx context.Context, indicator Indicator) ([]string, error) {
	domainNames, err := db.Collect(ctx, r.db.Session, db.ScanOne[string],
		`SELECT domain FROM domain_indicators WHERE value = ? AND kind = ? ORDER BY domain`, indicator.Value, indicator.Kind)

	return domainNames, db.WrapError(err, "list domains by %s indicator", indicator.Kind)
}

// SuppressIndicatorHash records the hash of an indicator that must not be stored again.
func (r *Repository) SuppressIndicatorHash(ctx context.Context, hash string) error {
	_, err := r.db.WriteOne(ctx, `INSERT INTO suppressed_indicators (hash) VALUES (?) ON CONFLICT DO NOTHING`, hash)
	return db.WrapError(err, "suppress indicator hash")
}

// IsIndicatorHashSuppressed reports whether SuppressIndicatorHash recorded hash.
func (r *Repository) IsIndicatorHashSuppressed(ctx context.Context, hash string) (bool, error) {
	isSuppressed, err := db.QueryValue[bool](ctx, r.db.Session, `SELECT EXISTS (SELECT 1 FROM suppressed_indicators WHERE hash = ?)`, hash)
	return isSuppressed, db.WrapError(err, "look up suppressed indicator hash")
}

// LoadRedactor returns a redactor for all suppressed hashes.
func (r *Repository) LoadRedactor(ctx context.Context) (*redact.Redactor, error) {
	return QueryRedactor(ctx, r.db.Session)
}

// QueryRedactor is Repository.LoadRedactor on the caller's session.
func QueryRedactor(ctx context.Context, session db.Session) (*redact.Redactor, error) {
	hashes, err := db.Collect(ctx, session, db.ScanOne[string], `SELECT hash FROM suppressed_indicators`)
	return redact.New(hashes), db.WrapError(err, "list suppressed hashes")
}

// DeleteIndicator deletes indicator from a domain and from its changes, and stores findings, which no longer contain it.
// The indicator's Kind is also its DomainChange.Field.
func (r *Repository) DeleteIndicator(ctx context.Context, lease db.Lease, domainName string, indicator Indicator, findings string) error {
	err := r.db.WriteWithLease(ctx, lease, func(tx db.Tx) error {
		if err := deleteIndicatorRow(ctx, tx, domainName, indicator); err != nil {
			return err
		}

		err := tx.Exec(ctx, `DELETE FROM domain_changes WHERE domain = ?1 AND field = ?2 AND (lower(old_value) = ?3 OR lower(new_value) = ?3)`,
			domainName, indicator.Kind, indicator.Value)
		if err != nil {
			return err
		}

		return tx.Exec(ctx, `UPDATE assessments SET findings = ? WHERE domain = ?`, findings, domainName)
	})

	return db.WrapError(err, "delete %s indicator of domain %q", indicator.Kind, domainName)
}
