//go:build long

package sitemap

import (
	"fmt"
	"strings"
	"testing"
)

func TestDiscoverEnforcesPageLimit(t *testing.T) {
	paths := make([]string, maxPages+1)
	for i := range paths {
		paths[i] = fmt.Sprint("/p", i)
	}

	listing, err := newFakeFetcher(map[string]string{"/sitemap.xml": buildURLSet(paths...)}).runDiscovery(t)
	if err != nil || len(listing.Pages) != maxPages || !strings.Contains(fmt.Sprint(listing.IncompleteErr), "more pages than the 100000") {
		t.Errorf("got %d pages, IncompleteErr %v and error %v, expected the page limit", len(listing.Pages), listing.IncompleteErr, err)
	}
}
