// Package catalogstore stores shops, products, offers, price history, facts, matches and thumbnails.
package catalogstore

import (
	"github.com/shopwren/shopwren/internal/storage/db"
)

// Repository runs this package's queries on one database. It is safe for concurrent use.
type Repository struct {
	db        *db.DB
	shopCache shopCache
}

// New returns a Repository that uses database.
func New(database *db.DB) *Repository {
	return &Repository{db: database}
}
