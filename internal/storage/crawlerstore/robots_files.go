package crawlerstore

import (
	"context"
	"fmt"
	"regexp"
	"time"

	"github.com/shopwren/shopwren/internal/extract/redact"
	"github.com/shopwren/shopwren/internal/storage/assessmentstore"
	"github.com/shopwren/shopwren/internal/storage/db"
)

var robotsCommentPattern = regexp.MustCompile(`#[^\r\n]*`)

// RobotsFile is the last response to a request for an origin's robots.txt.
type RobotsFile struct {
	Origin    string // scheme, host and port
	FetchedAt time.Time
	Status    int
	FinalURL  string // after redirects
	Content   []byte // empty unless the status is 2xx

	HasTemporaryRedirect bool // between Origin and FinalURL
}

// GetRobotsFile returns the stored file of origin regardless of its age, or db.ErrNotFound.
func (r *Repository) GetRobotsFile(ctx context.Context, origin string) (RobotsFile, error) {
	const query = `SELECT fetched_at, status, final_url, content, has_temporary_redirect FROM robots_files WHERE origin = ?`

	file := RobotsFile{Origin: origin}

	err := r.db.QueryRow(ctx, query, origin).
		Scan(db.ScanIntoTime(&file.FetchedAt), &file.Status, &file.FinalURL, &file.Content, &file.HasTemporaryRedirect)
	if err != nil {
		return RobotsFile{}, fmt.Errorf("get robots.txt of %s: %w", origin, err)
	}

	return file, nil
}

// SaveRobotsFiles replaces the stored file of each origin in files, in one transaction.
func (r *Repository) SaveRobotsFiles(ctx context.Context, files []RobotsFile) error {
	const query = `INSERT INTO robots_files (origin, fetched_at, status, final_url, content, has_temporary_redirect)
		VALUES (?, ?, ?, ?, ?, ?)
		ON CONFLICT (origin) DO UPDATE SET fetched_at = excluded.fetched_at, status = excluded.status,
			final_url = excluded.final_url, content = excluded.content, has_temporary_redirect = excluded.has_temporary_redirect`

	err := r.db.Write(ctx, func(tx db.Tx) error {
		redactor, err := assessmentstore.QueryRedactor(ctx, tx.Session)
		if err != nil {
			return err
		}

		for _, file := range files {
			content := redactComments(redactor, file.Content)
			if content == nil {
				content = []byte{} // a nil slice would be stored as NULL
			}

			err := tx.Exec(ctx, query, file.Origin, db.EncodeTime(file.FetchedAt), file.Status, file.FinalURL, content,
				db.EncodeBool(file.HasTemporaryRedirect))
			if err != nil {
				return fmt.Errorf("origin %s: %w", file.Origin, err)
			}
		}

		return nil
	})
	if err != nil {
		return fmt.Errorf("save %d robots.txt files: %w", len(files), err)
	}

	return nil
}

// redactComments removes erased values from the comments of a robots.txt file. Its rules must stay exact.
func redactComments(redactor *redact.Redactor, content []byte) []byte {
	if redactor.IsEmpty() {
		return content
	}

	return robotsCommentPattern.ReplaceAllFunc(content, func(comment []byte) []byte {
		return []byte(redactor.RedactText(string(comment)))
	})
}
