package assessmentstore

import (
	"context"
	"slices"
	"time"

	"github.com/shopwren/shopwren/internal/storage/db"
)

// ListDomainSignals returns the stored signals of a domain.
func (r *Repository) ListDomainSignals(ctx context.Context, domainName string) ([]string, error) {
	signals, err := db.Collect(ctx, r.db.Session, db.ScanOne[string], `SELECT signal FROM domain_signals WHERE domain = ?`, domainName)
	return signals, db.WrapError(err, "list signals of domain %q", domainName)
}

// SaveDomainSignals replaces the active signals of a domain with the keys of isWarningBySignal.
// The others become former signals. A new warning clears the assessment's Reviewed flag in the same transaction.
func (r *Repository) SaveDomainSignals(ctx context.Context, domainName string, isWarningBySignal map[string]bool) error {
	storedSignals, err := r.ListDomainSignals(ctx, domainName)
	if err != nil {
		return err
	}

	hasObsoleteSignal := slices.ContainsFunc(storedSignals, func(signal string) bool {
		_, isActive := isWarningBySignal[signal]
		return !isActive
	})
	if len(storedSignals) == len(isWarningBySignal) && !hasObsoleteSignal {
		return nil
	}

	err = r.db.Write(ctx, func(tx db.Tx) error {
		return replaceSignals(ctx, tx, domainName, isWarningBySignal)
	})

	return db.WrapError(err, "save signals of domain %q", domainName)
}

func replaceSignals(ctx context.Context, tx db.Tx, domainName string, isWarningBySignal map[string]bool) error {
	isReviewed, err := db.QueryValue[bool](ctx, tx.Session, `SELECT reviewed FROM assessments WHERE domain = ? {for update}`, domainName)
	if err != nil {
		return err
	}

	// The slice must not be nil, which PostgreSQL would receive as NULL.
	activeSignals := []string{}

	for signal, isWarning := range isWarningBySignal {
		insertedCount, err := tx.ExecCount(ctx, `INSERT INTO domain_signals (domain, signal, is_warning, raised_at)
			VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING`, domainName, signal, db.EncodeBool(isWarning), db.EncodeTime(tx.DB.Now()))
		if err != nil {
			return err
		}

		activeSignals = append(activeSignals, signal)

		if isWarning {
			isReviewed = isReviewed && insertedCount == 0
		}
	}

	if err := endOtherSignals(ctx, tx, domainName, activeSignals); err != nil {
		return err
	}

	return tx.Exec(ctx, `UPDATE assessments SET warning_count = `+countWarnings+`, reviewed = ? WHERE domain = ?`, db.EncodeBool(isReviewed), domainName)
}

// countWarnings is the sort key of the review queue. A former shop keeps its rank.
const countWarnings = `(SELECT count(*) FROM domain_signals s WHERE s.domain = assessments.domain AND s.is_warning = 1)
	+ (SELECT count(*) FROM former_signals f WHERE f.domain = assessments.domain AND f.is_warning = 1
		AND assessments.kind <> 'shop' AND assessments.shop_seen_at > 0)`

func endOtherSignals(ctx context.Context, tx db.Tx, domainName string, activeSignals []string) error {
	activeList := db.EncodeList(tx.Session, activeSignals)

	if err := tx.Exec(ctx, `DELETE FROM former_signals WHERE domain = ? AND signal {in texts}`, domainName, activeList); err != nil {
		return err
	}

	err := tx.Exec(ctx, `INSERT INTO former_signals (domain, signal, is_warning, raised_at, ended_at)
		SELECT domain, signal, is_warning, raised_at, CAST(? AS BIGINT) FROM domain_signals WHERE domain = ? AND NOT (signal {in texts})`,
		db.EncodeTime(tx.DB.Now()), domainName, activeList)
	if err != nil {
		return err
	}

	return tx.Exec(ctx, `DELETE FROM domain_signals WHERE domain = ? AND NOT (signal {in texts})`, domainName, activeList)
}

// DeleteFormerSignals deletes those former signals of a domain that are in signals.
func (r *Repository) DeleteFormerSignals(ctx context.Context, domainName string, signals []string) error {
	err := r.db.Write(ctx, func(tx db.Tx) error {
		err := tx.Exec(ctx, `DELETE FROM former_signals WHERE domain = ? AND signal {in texts}`, domainName, db.EncodeList(tx.Session, signals))
		if err != nil {
			return err
		}

		return tx.Exec(ctx, `UPDATE assessments SET warning_count = `+countWarnings+` WHERE domain = ?`, domainName)
	})

	return db.WrapError(err, "delete former signals of domain %q", domainName)
}

// SignalPeriod is the latest period in which a signal applied to a domain.
type SignalPeriod struct {
	Domain, Signal string
	RaisedAt       time.Time
	EndedAt        time.Time // zero for an active signal
}

// ListSignalPeriods returns the active and the former signals of domainNames, sorted by signal.
func (r *Repository) ListSignalPeriods(ctx context.Context, domainNames []string) ([]SignalPeriod, error) {
	const query = `SELECT domain, signal, raised_at, 0 FROM domain_signals WHERE domain {in texts}
		UNION ALL SELECT domain, signal, raised_at, ended_at FROM former_signals WHERE domain {in texts} ORDER BY 2`

	scan := func(row db.Scanner) (SignalPeriod, error) {
		var period SignalPeriod
		err := row.Scan(&period.Domain, &period.Signal, db.ScanIntoTime(&period.RaisedAt), db.ScanIntoTime(&period.EndedAt))

		return period, err
	}

	nameList := db.EncodeList(r.db.Session, domainNames)
	periods, err := db.Collect(ctx, r.db.Session, scan, query, nameList, nameList)

	return periods, db.WrapError(err, "list signals of %d domains", len(domainNames))
}

// RaisedWarning is an active warning and the time when it was raised.
type RaisedWarning struct {
	Domain, Signal string
	RaisedAt       time.Time
}

// ListLatestWarnings returns at most limit active warnings, newest first.
func (r *Repository) ListLatestWarnings(ctx context.Context, limit int) ([]RaisedWarning, error) {
	warnings, err := db.Collect(ctx, r.db.Session, scanRaisedWarning,
		`SELECT domain, signal, raised_at FROM domain_signals WHERE is_warning = 1 ORDER BY raised_at DESC LIMIT ?`, limit)

	return warnings, db.WrapError(err, "list latest %d warnings", limit)
}

func scanRaisedWarning(row db.Scanner) (RaisedWarning, error) {
	var warning RaisedWarning
	err := row.Scan(&warning.Domain, &warning.Signal, db.ScanIntoTime(&warning.RaisedAt))

	return warning, err
}
