package index_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"testing"

	"github.com/shopwren/shopwren/internal/catalog/search"
	"github.com/shopwren/shopwren/internal/catalog/search/index"
	"github.com/shopwren/shopwren/internal/catalog/search/index/indextest"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

// fixture observes an index through searches.
type fixture struct {
	*indextest.Fixture
	index *index.Index
}

func newFixture(t *testing.T) *fixture {
	return newFixtureWithDatabase(t, storetest.NewSQLite(t))
}

func newFixtureWithDatabase(t *testing.T, database storetest.Database) *fixture {
	f := &fixture{Fixture: indextest.New(t, database)}
	f.index = f.OpenIndex()

	return f
}

// search runs query without refreshing the index first.
func (f *fixture) search(query search.Query) (search.Result, error) {
	return search.NewSearcher(f.index, f.Store.DB, new(config.Config)).Search(f.Context(), query)
}

func (f *fixture) refreshAndSearch(query search.Query) search.Result {
	f.Helper()
	f.RequireNoError(f.index.Refresh(f.Context()))

	result, err := f.search(query)
	f.RequireNoError(err)

	return result
}

func (f *fixture) assertTitles(query search.Query, expected ...string) {
	f.Helper()
	result := f.refreshAndSearch(query)

	var titles []string
	for _, hit := range result.Hits {
		titles = append(titles, hit.Title)
	}

	if !slices.Equal(titles, expected) || result.Total != len(expected) {
		f.Errorf("query %q: got %q with total %d, expected %q", query.Text, titles, result.Total, expected)
	}
}

func (f *fixture) listFiles(suffix string) []string {
	paths, err := filepath.Glob(filepath.Join(f.Directory, "*"+suffix))
	f.RequireNoError(err)

	return paths
}

func generateTitles(count int) []string {
	titles := make([]string, count)
	for i := range titles {
		titles[i] = fmt.Sprint("Tea ", i)
	}

	return titles
}
