package check_test

import (
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/notify"
	"github.com/shopwren/shopwren/internal/ownership/ownertest"
	"github.com/shopwren/shopwren/internal/sitecheck/check"
	"github.com/shopwren/shopwren/internal/sitecheck/check/checktest"
)

func TestRepeatedJobSkipsSiteThatIsNoLongerDue(t *testing.T) {
	runWithFakeClock(t, func(f fixture) {
		site := f.addHealthySite("a.test")
		ownertest.ClaimDomain(f.T, f.store, "a.test")

		outbox := notify.New(f.store.Notify, f.store.Catalog, f.store.DB, new(config.Default()), nil)
		jobType := check.NewJobType(checktest.NewMonitor(f.store, f.checker, outbox, new(config.Default())))

		f.requireNoError(jobType.Run(f.Context(), "a.test"))
		expectedCount := len(site.Requests())

		time.Sleep(12 * time.Hour)
		f.requireNoError(jobType.Run(f.Context(), "a.test"))

		if count := len(site.Requests()); expectedCount == 0 || count != expectedCount {
			f.Errorf("got %d requests after the first run and %d after the second, expected only the first to send any", expectedCount, count)
		}
	})
}
