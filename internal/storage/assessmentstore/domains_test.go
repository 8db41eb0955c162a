package assessmentstore_test

import (
	"errors"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/storage/assessmentstore"
	"github.com/shopwren/shopwren/internal/storage/db"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

func TestPruneDomainsDeletesOnlyIdleDomainsOfSource(t *testing.T) {
	t.Parallel()

	storetest.ForEachDatabase(t, func(t *testing.T, database storetest.Database) {
		now := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
		database.Clock = func() time.Time { return now }
		repository := database.Open(t).Assessment
		ctx := t.Context()

		dueDomain := assessmentstore.Domain{Name: "due.example", Source: "request"}
		idleDomain := assessmentstore.Domain{Name: "idle.example", Source: "request"}
		otherSourceDomain := assessmentstore.Domain{Name: "listed.example", Source: "list"}
		domains := []assessmentstore.Domain{dueDomain, idleDomain, otherSourceDomain}

		_, err := repository.CreateDomains(ctx, domains)
		storetest.RequireNoError(t, err)

		// A zero DueAt unschedules a domain.
		storetest.RequireNoError(t, repository.ScheduleDomain(ctx, idleDomain, db.Lease{}))
		storetest.RequireNoError(t, repository.ScheduleDomain(ctx, otherSourceDomain, db.Lease{}))
		storetest.RequireNoError(t, repository.PruneDomains(ctx, "request", now))

		for _, domain := range domains {
			_, err := repository.GetDomain(ctx, domain.Name)

			expectDeleted := domain == idleDomain
			if errors.Is(err, db.ErrNotFound) != expectDeleted {
				t.Errorf("GetDomain(%q): got error %v, expected deleted=%t", domain.Name, err, expectDeleted)
			}
		}
	})
}
