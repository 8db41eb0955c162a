// Package crawlerstore stores the crawler's rate limit state, robots.txt files, request log and signing keys.
// The rate limit rules are in package policy; this package locks and loads their input and saves their decisions.
package crawlerstore

import (
	"github.com/shopwren/shopwren/internal/storage/db"
)

// Repository runs this package's queries on one database. It is safe for concurrent use.
type Repository struct {
	db *db.DB
}

// New returns a Repository that uses database.
func New(database *db.DB) *Repository {
	return &Repository{db: database}
}
