package ownershipstore

import (
	"context"

	"github.com/shopwren/shopwren/internal/storage/assessmentstore"
	"github.com/shopwren/shopwren/internal/storage/db"
)

// The statuses of a ProfileEntry that has a value.
const (
	ProfileEntrySuggested = "suggested"
	ProfileEntryAccepted  = "accepted"
)

// ProfileEntry is one value in the profile of an organization.
type ProfileEntry struct {
	ID                         int64
	Field, Fingerprint, Status string
	Value, SourceURL           string
	Quotation                  string
	Edited                     bool // a member entered the value
	HasImage                   bool
	Image                      []byte // write-only; read it with GetProfileImage
}

// writeWithProfileLock calls fn in a transaction that is serialized with other profile changes and with proofs.
// It returns db.ErrNotFound if domain has no organization.
func (r *Repository) writeWithProfileLock(ctx context.Context, domain string, fn func(db.Tx) error) error {
	return r.db.Write(ctx, func(tx db.Tx) error {
		if err := LockOwnershipStatus(ctx, tx); err != nil {
			return err
		}

		if _, err := queryOrganization(ctx, tx.Session, domain); err != nil {
			return err
		}

		return fn(tx)
	})
}

// upsertProfileSuggestion inserts entry and returns its id. If an entry with the same fingerprint exists,
// it updates at most the image and returns that entry's id.
func upsertProfileSuggestion(ctx context.Context, tx db.Tx, domain string, entry ProfileEntry) (int64, error) {
	const query = `INSERT INTO profile_entries (domain, field, fingerprint, status, value, source_url, quotation, edited, image)
		VALUES (?, ?, ?, 'suggested', ?, ?, ?, 0, ?)
		ON CONFLICT (domain, field, fingerprint) DO UPDATE
		SET image = CASE WHEN profile_entries.status = 'suggested' THEN coalesce(excluded.image, profile_entries.image) ELSE profile_entries.image END
		RETURNING id`

	return db.QueryValue[int64](ctx, tx.Session, query, domain, entry.Field, entry.Fingerprint, entry.Value, entry.SourceURL, entry.Quotation, entry.Image)
}

// ListProfileEntries returns the suggested and accepted entries of an organization, oldest first.
func (r *Repository) ListProfileEntries(ctx context.Context, domain string) ([]ProfileEntry, error) {
	const query = `SELECT id, field, fingerprint, status, value, source_url, quotation, edited = 1, coalesce(length(image), 0) > 0
		FROM profile_entries WHERE domain = ? AND status <> 'rejected' ORDER BY id`

	entries, err := db.Collect(ctx, r.db.Session, scanProfileEntry, query, domain)
	return entries, db.WrapError(err, "list profile entries of organization %q", domain)
}

func scanProfileEntry(row db.Scanner) (ProfileEntry, error) {
	var entry ProfileEntry
	err := row.Scan(&entry.ID, &entry.Field, &entry.Fingerprint, &entry.Status,
		&entry.Value, &entry.SourceURL, &entry.Quotation, &entry.Edited, &entry.HasImage)

	return entry, err
}

// GetProfileImage returns the image of an entry, or db.ErrNotFound.
func (r *Repository) GetProfileImage(ctx context.Context, domain string, entryID int64) ([]byte, error) {
	image, err := db.QueryValue[[]byte](ctx, r.db.Session,
		`SELECT image FROM profile_entries WHERE domain = ? AND id = ? AND length(image) > 0`, domain, entryID)

	return image, db.WrapError(err, "get image of profile entry %d of organization %q", entryID, domain)
}

// AcceptProfileEntry publishes entry with its Value and Edited, and inserts it first if its ID is 0. If isSingleValued,
// it replaces the field's accepted entry. It returns db.ErrNotFound for an ID that was deleted or rejected.
func (r *Repository) AcceptProfileEntry(ctx context.Context, domain string, entry ProfileEntry, isSingleValued bool) error {
	isNew := entry.ID == 0

	err := r.writeWithProfileLock(ctx, domain, func(tx db.Tx) (err error) {
		entryID := entry.ID
		if isNew {
			entryID, err = upsertProfileSuggestion(ctx, tx, domain, entry)
			if err != nil {
				return err
			}
		}

		// A new entry may have the fingerprint of a rejected one, which it then replaces.
		err = tx.ExecExisting(ctx, `UPDATE profile_entries SET status = 'accepted', value = ?, edited = ?
			WHERE domain = ? AND id = ? AND (status <> 'rejected' OR ? = 1)`,
			entry.Value, db.EncodeBool(entry.Edited), domain, entryID, db.EncodeBool(isNew))
		if err != nil || !isSingleValued {
			return err
		}

		return tx.Exec(ctx, `DELETE FROM profile_entries WHERE domain = ? AND field = ? AND status = 'accepted' AND id <> ?`, domain, entry.Field, entryID)
	})

	return db.WrapError(err, "accept profile field %q of organization %q", entry.Field, domain)
}

// RejectProfileEntriesStatement erases entries except for their fingerprints. It needs a WHERE clause.
const RejectProfileEntriesStatement = `UPDATE profile_entries SET status = 'rejected', value = '', source_url = '', quotation = '', image = NULL `

// RejectProfileEntry erases an entry except for its fingerprint, or returns db.ErrNotFound.
func (r *Repository) RejectProfileEntry(ctx context.Context, domain string, entryID int64) error {
	err := r.db.WriteExisting(ctx, RejectProfileEntriesStatement+`WHERE domain = ? AND id = ?`, domain, entryID)
	return db.WrapError(err, "reject profile entry %d of organization %q", entryID, domain)
}

// UnpublishProfileEntry makes an accepted entry a suggestion, or returns db.ErrNotFound.
func (r *Repository) UnpublishProfileEntry(ctx context.Context, domain string, entryID int64) error {
	err := r.db.WriteExisting(ctx, `UPDATE profile_entries SET status = 'suggested' WHERE domain = ? AND id = ? AND status = 'accepted'`, domain, entryID)
	return db.WrapError(err, "unpublish profile entry %d of organization %q", entryID, domain)
}

// DeleteRejectedProfileEntries deletes the fingerprints of a field's rejected entries.
func (r *Repository) DeleteRejectedProfileEntries(ctx context.Context, domain, field string) error {
	_, err := r.db.WriteOne(ctx, `DELETE FROM profile_entries WHERE domain = ? AND field = ? AND status = 'rejected'`, domain, field)
	return db.WrapError(err, "delete rejected profile entries of field %q of organization %q", field, domain)
}

// ListProfileDomainsByIndicator returns the domains with an accepted or suggested entry for an email address or phone number.
func (r *Repository) ListProfileDomainsByIndicator(ctx context.Context, indicator assessmentstore.Indicator) ([]string, error) {
	domains, err := db.Collect(ctx, r.db.Session, db.ScanOne[string],
		`SELECT DISTINCT domain FROM profile_entries WHERE field = ? AND lower(value) = ? ORDER BY domain`, indicator.Kind, indicator.Value)

	return domains, db.WrapError(err, "list profiles by %s indicator", indicator.Kind)
}

// RejectProfileEntriesByIndicator rejects an email address or phone number in all profiles, and returns their domains.
func (r *Repository) RejectProfileEntriesByIndicator(ctx context.Context, indicator assessmentstore.Indicator) ([]string, error) {
	var domains []string

	err := r.db.Write(ctx, func(tx db.Tx) (err error) {
		domains, err = db.Collect(ctx, tx.Session, db.ScanOne[string],
			RejectProfileEntriesStatement+`WHERE field = ? AND lower(value) = ? RETURNING domain`, indicator.Kind, indicator.Value)

		return err
	})

	return domains, db.WrapError(err, "reject profile entries by %s indicator", indicator.Kind)
}
