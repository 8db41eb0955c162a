package assessmentstore

import (
	"context"
	"fmt"
	"time"

	"github.com/shopwren/shopwren/internal/storage/db"
)

// Assessment is the stored result of the latest visit to a domain.
type Assessment struct {
	Domain
	Kind        string
	VisitedAt   time.Time
	SearchText  string // lowercase text for filters and watch words
	Fingerprint string
	Findings    string    // JSON, encoded by package assess
	ShopSeenAt  time.Time // when the domain was last read as a shop; zero if never. SaveAssessment never moves it backward.

	// SaveAssessment does not change these fields.
	Reviewed      bool
	Note          string
	OwnerResponse string
	RespondedAt   time.Time
}

// DomainChange is a field whose value differed from the previous visit.
type DomainChange struct {
	ChangedAt                 time.Time
	Field, OldValue, NewValue string
}

// GetAssessment returns the assessment of a domain, or db.ErrNotFound.
func (r *Repository) GetAssessment(ctx context.Context, domainName string) (Assessment, error) {
	assessment, err := scanAssessment(r.db.QueryRow(ctx, selectAssessments+` WHERE a.domain = ?`, domainName))
	return assessment, db.WrapError(err, "get assessment of domain %q", domainName)
}

// ListAssessments returns the assessments of those of domainNames that have one, in no particular order.
func (r *Repository) ListAssessments(ctx context.Context, domainNames []string) ([]Assessment, error) {
	assessments, err := db.Collect(ctx, r.db.Session, scanAssessment,
		selectAssessments+` WHERE a.domain {in texts}`, db.EncodeList(r.db.Session, domainNames))

	return assessments, db.WrapError(err, "list assessments of %d domains", len(domainNames))
}

const selectAssessments = `SELECT ` + domainColumns + `, a.kind, a.visited_at, a.search_text, a.fingerprint, a.findings,
		a.shop_seen_at, a.reviewed, a.note, coalesce(o.response, ''), o.responded_at
	FROM assessments a JOIN domains d ON d.name = a.domain LEFT JOIN owner_responses o ON o.domain = a.domain`

func scanAssessment(row db.Scanner) (Assessment, error) {
	var assessment Assessment
	targets := append(assessment.listScanTargets(),
		&assessment.Kind, db.ScanIntoTime(&assessment.VisitedAt), &assessment.SearchText, &assessment.Fingerprint, &assessment.Findings,
		db.ScanIntoTime(&assessment.ShopSeenAt), &assessment.Reviewed, &assessment.Note,
		&assessment.OwnerResponse, db.ScanIntoTime(&assessment.RespondedAt))

	err := row.Scan(targets...)

	return assessment, err
}

// ForEachFindings calls visit with the findings of each assessment that contain substring. visit must not run a query.
func (r *Repository) ForEachFindings(ctx context.Context, substring string, visit func(domainName, findings string) error) error {
	err := r.db.Each(ctx, func(row db.Scanner) error {
		var domainName, findings string
		if err := row.Scan(&domainName, &findings); err != nil {
			return err
		}

		return visit(domainName, findings)
	}, `SELECT domain, findings FROM assessments WHERE findings LIKE ? ORDER BY domain`, "%"+substring+"%")

	return db.WrapError(err, "list findings that contain %q", substring)
}

// SaveAssessment stores a visit: its findings, the current indicators, the changes, and the time of the next visit.
// snapshot, unless it is nil, holds the findings that the visit replaces.
func (r *Repository) SaveAssessment(
	ctx context.Context, lease db.Lease, assessment Assessment, indicators IndicatorUpdate, changes []DomainChange, snapshot *Snapshot,
) error {
	err := r.db.WriteWithLease(ctx, lease, func(tx db.Tx) error {
		if err := updateDomainSchedule(ctx, tx, assessment.Domain); err != nil {
			return err
		}

		if err := saveRegistrationDate(ctx, tx, assessment.Domain); err != nil {
			return err
		}

		if err := upsertAssessment(ctx, tx, assessment); err != nil {
			return err
		}

		if err := insertDomainChanges(ctx, tx, assessment.Name, changes); err != nil {
			return err
		}

		if err := insertSnapshot(ctx, tx, snapshot); err != nil {
			return err
		}

		return replaceIndicators(ctx, tx, assessment.Name, indicators, assessment.VisitedAt)
	})

	return db.WrapError(err, "save assessment of domain %q", assessment.Name)
}

func upsertAssessment(ctx context.Context, tx db.Tx, assessment Assessment) error {
	return tx.Exec(ctx, `INSERT INTO assessments (domain, kind, first_assessed_at, visited_at, search_text, fingerprint, findings, shop_seen_at)
		VALUES (?1, ?2, ?3, ?3, ?4, ?5, ?6, ?7)
		ON CONFLICT (domain) DO UPDATE SET kind = excluded.kind, visited_at = excluded.visited_at, search_text = excluded.search_text,
			fingerprint = excluded.fingerprint, findings = excluded.findings,
			shop_seen_at = {greatest}(assessments.shop_seen_at, excluded.shop_seen_at)`,
		assessment.Name, assessment.Kind, db.EncodeTime(assessment.VisitedAt), assessment.SearchText, assessment.Fingerprint, assessment.Findings,
		db.EncodeTime(assessment.ShopSeenAt))
}

func insertDomainChanges(ctx context.Context, tx db.Tx, domainName string, changes []DomainChange) error {
	var values []any
	for _, change := range changes {
		values = append(values, domainName, db.EncodeTime(change.ChangedAt), change.Field, change.OldValue, change.NewValue)
	}

	return tx.InsertRows(ctx, `INSERT INTO domain_changes (domain, changed_at, field, old_value, new_value)
		VALUES {rows} ON CONFLICT DO NOTHING`, 5, values)
}

// ListDomainChanges returns the changes of a domain, oldest first.
func (r *Repository) ListDomainChanges(ctx context.Context, domainName string) ([]DomainChange, error) {
	changes, err := db.Collect(ctx, r.db.Session, scanDomainChange,
		`SELECT changed_at, field, old_value, new_value FROM domain_changes WHERE domain = ? ORDER BY changed_at, field`, domainName)

	return changes, db.WrapError(err, "list changes of domain %q", domainName)
}

func scanDomainChange(row db.Scanner) (DomainChange, error) {
	var change DomainChange
	err := row.Scan(db.ScanIntoTime(&change.ChangedAt), &change.Field, &change.OldValue, &change.NewValue)

	return change, err
}

// SaveOwnerResponse stores the owner's response to an assessment. An empty response deletes it.
func (r *Repository) SaveOwnerResponse(ctx context.Context, domainName, response string) error {
	if response == "" {
		_, err := r.db.WriteOne(ctx, `DELETE FROM owner_responses WHERE domain = ?`, domainName)
		return db.WrapError(err, "delete owner response of domain %q", domainName)
	}

	_, err := r.db.WriteOne(ctx, `INSERT INTO owner_responses (domain, response, responded_at) VALUES (?, ?, ?)
		ON CONFLICT (domain) DO UPDATE SET response = excluded.response, responded_at = excluded.responded_at`,
		domainName, response, db.EncodeTime(r.db.Now()))

	return db.WrapError(err, "save owner response of domain %q", domainName)
}

// DeleteAssessment deletes all data about a domain except its row in domains, which prevents a source from importing it again.
func (r *Repository) DeleteAssessment(ctx context.Context, domainName string) error {
	err := r.db.Write(ctx, func(tx db.Tx) error {
		if err := updateDomainSchedule(ctx, tx, Domain{Name: domainName, IsRevisit: true}); err != nil {
			return err
		}

		return tx.Exec(ctx, `DELETE FROM assessments WHERE domain = ?`, domainName)
	})

	return db.WrapError(err, "delete assessment of domain %q", domainName)
}

// PruneAssessments deletes the assessments last visited before a time, and the history that is as old.
func (r *Repository) PruneAssessments(ctx context.Context, before time.Time) error {
	// Small batches let other transactions, such as request permits, use the writer in between.
	statements := []string{
		`DELETE FROM assessments WHERE domain IN (SELECT domain FROM assessments WHERE visited_at < ? LIMIT 500)`,
		`DELETE FROM domain_changes WHERE changed_at < ?1 AND domain IN (SELECT domain FROM domain_changes WHERE changed_at < ?1 LIMIT 500)`,
		`DELETE FROM domain_indicators WHERE ended_at > 0 AND ended_at < ?1
			AND domain IN (SELECT domain FROM domain_indicators WHERE ended_at > 0 AND ended_at < ?1 LIMIT 500)`,
		`DELETE FROM domain_snapshots WHERE ended_at < ?1 AND domain IN (SELECT domain FROM domain_snapshots WHERE ended_at < ?1 LIMIT 500)`,
		`DELETE FROM former_signals WHERE ended_at < ?1 AND domain IN (SELECT domain FROM former_signals WHERE ended_at < ?1 LIMIT 500)`,
		`UPDATE assessments SET shop_seen_at = 0,
				warning_count = (SELECT count(*) FROM domain_signals s WHERE s.domain = assessments.domain AND s.is_warning = 1)
			WHERE domain IN (SELECT domain FROM assessments WHERE shop_seen_at > 0 AND shop_seen_at < ? AND kind <> 'shop' LIMIT 500)`,
	}

	for _, statement := range statements {
		for {
			rowCount, err := r.db.WriteOne(ctx, statement, db.EncodeTime(before))
			if err != nil {
				return fmt.Errorf("prune assessments before %v: %w", before, err)
			}

			if rowCount == 0 {
				break
			}
		}
	}

	return nil
}
