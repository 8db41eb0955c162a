// Package ownershipstore stores ownership proofs, opt-outs, organizations, members, profiles and sessions.
package ownershipstore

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
