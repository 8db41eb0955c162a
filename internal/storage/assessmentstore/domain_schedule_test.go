package assessmentstore_test

import (
	"testing"

	"github.com/shopwren/shopwren/internal/storage/db"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

// BenchmarkListDueDomains measures the query that the scheduler runs every second,
// on five million domains of which 200,000 are due in 20 rate limit groups.
func BenchmarkListDueDomains(b *testing.B) {
	store := storetest.NewSQLite(b).Open(b)

	_, err := store.DB.WriteOne(b.Context(), `WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 5000000)
		INSERT INTO domains (name, source, seen_at, registered_at, registration_source, due_at, is_revisit, rate_limit_group)
		SELECT (10000000 + i) || '.example', 'list', 1, 0, '', CASE WHEN i <= 250000 THEN i ELSE ? + i END, i % 2,
			CASE WHEN i <= 200000 THEN 'group' || (i % 20) ELSE '' END FROM n`, db.EncodeTime(store.DB.Now()))
	storetest.RequireNoError(b, err)

	for b.Loop() {
		domainNames, err := store.Assessment.ListDueDomains(b.Context(), 512, 8)
		if err != nil || len(domainNames) != 512 {
			b.Fatalf("got %d domains and error %v, expected 512", len(domainNames), err)
		}
	}
}
