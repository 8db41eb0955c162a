// Package storage opens the database with one repository per product. Its subpackages are the only code with SQL.
//
// The errors of repository methods name the operation and its key parameters, but no email address, token or other
// secret. They are for logs and the operator; test for sentinels such as db.ErrNotFound with errors.Is.
package storage

import (
	"context"

	"github.com/shopwren/shopwren/internal/storage/alertstore"
	"github.com/shopwren/shopwren/internal/storage/assessmentstore"
	"github.com/shopwren/shopwren/internal/storage/auditstore"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
	"github.com/shopwren/shopwren/internal/storage/crawlerstore"
	"github.com/shopwren/shopwren/internal/storage/db"
	"github.com/shopwren/shopwren/internal/storage/formstore"
	"github.com/shopwren/shopwren/internal/storage/notifystore"
	"github.com/shopwren/shopwren/internal/storage/ownershipstore"
	"github.com/shopwren/shopwren/internal/storage/privacystore"
	"github.com/shopwren/shopwren/internal/storage/schedulerstore"
	"github.com/shopwren/shopwren/internal/storage/sitecheckstore"
	"github.com/shopwren/shopwren/internal/storage/statisticsstore"
)

// Repositories holds a database and the repositories that use it. Close DB to release the connections.
type Repositories struct {
	DB *db.DB

	Catalog    *catalogstore.Repository
	Alert      *alertstore.Repository
	Crawler    *crawlerstore.Repository
	Assessment *assessmentstore.Repository
	SiteCheck  *sitecheckstore.Repository
	Ownership  *ownershipstore.Repository
	Privacy    *privacystore.Repository
	Notify     *notifystore.Repository
	Scheduler  *schedulerstore.Repository
	Audit      *auditstore.Repository
	Statistics *statisticsstore.Repository
	Form       *formstore.Repository
}

// Open connects to the database, migrates it, and creates the repositories.
func Open(ctx context.Context, options db.Options) (*Repositories, error) {
	options.RewriteRows = catalogstore.CompressPlainDescriptions

	database, err := db.Open(ctx, options)
	if err != nil {
		return nil, err
	}

	return &Repositories{
		DB:         database,
		Catalog:    catalogstore.New(database),
		Alert:      alertstore.New(database),
		Crawler:    crawlerstore.New(database),
		Assessment: assessmentstore.New(database),
		SiteCheck:  sitecheckstore.New(database),
		Ownership:  ownershipstore.New(database),
		Privacy:    privacystore.New(database),
		Notify:     notifystore.New(database),
		Scheduler:  schedulerstore.New(database),
		Audit:      auditstore.New(database),
		Form:       formstore.New(database),
		Statistics: statisticsstore.New(database),
	}, nil
}
