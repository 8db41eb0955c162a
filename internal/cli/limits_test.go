package cli_test

import (
	"strings"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/storage/crawlerstore"
)

func TestOversizedInputIsRejected(t *testing.T) {
	f := newFixture(t)
	largeFile := writeTempFile(t, "large", strings.Repeat("a", 8<<20+1))

	f.assertCommand("shops --config "+largeFile, 2, "4 MiB")
	f.assertCommand("add --from "+largeFile, 2, "1 MiB")
	f.assertCommand("import history "+largeFile, 1, "1 MiB")
	f.assertCommand("inspect home --url https://a.test "+largeFile, 1, "8 MiB")
	f.assertCommand("was-this-you --file "+largeFile, 2, "32 KiB")

	f.assertCommand("add "+strings.Repeat("a.", 130)+"test", 2, "no valid host name")
	f.assertCommand("add a.test/"+strings.Repeat("a", 8<<10), 2, "8 KiB")
	f.assertCommand("search "+strings.Repeat("a", 1001), 2, "the maximum is 1000")
	f.assertCommand("search"+strings.Repeat(" tea", 65), 2, "the maximum is 64")
	f.assertCommand("search tea"+strings.Repeat(" --shop a.test", 1001), 2, "at most 1000")
	f.assertCommand("domains note a.test "+strings.Repeat("a", 2001), 2, "may have 2000")
	f.assertCommand("domains watch "+strings.Repeat("a", 301), 2, "up to 300")
}

func TestExpiredLogsArePrunedWithoutScheduler(t *testing.T) {
	const origin = "https://old.test"

	f := newFixture(t)
	store := f.openStore()
	expiredFile := crawlerstore.RobotsFile{Origin: origin, FetchedAt: time.Now().AddDate(-1, 0, 0)}

	// Only the first run of a day prunes.
	for run, expectedKept := range []bool{false, true} {
		requireNoError(t, store.Crawler.SaveRobotsFiles(t.Context(), []crawlerstore.RobotsFile{expiredFile}))
		f.assertCommand("crawl", 0)

		_, err := store.Crawler.GetRobotsFile(t.Context(), origin)

		kept := err == nil
		if kept != expectedKept {
			t.Errorf("run %d: got kept = %t (error %v), expected %t", run+1, kept, err, expectedKept)
		}
	}
}
