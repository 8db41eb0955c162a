package check

import (
	"context"
	"math"
	"slices"

	"github.com/shopwren/shopwren/internal/scheduler"
	"github.com/shopwren/shopwren/internal/storage/schedulerstore"
)

const maxScheduledChecks = 8

// NewJobType returns the scheduler job that checks monitored sites when they are due.
func NewJobType(monitor *Monitor) scheduler.JobType {
	// A job can be delayed or repeated, and a site must not be checked before it is due.
	runIfDue := func(ctx context.Context, domain string) error {
		dueDomains, err := monitor.ListDueDomains(ctx, math.MaxInt32)
		if err != nil || !slices.Contains(dueDomains, domain) {
			return err
		}

		return monitor.RunScheduledCheck(ctx, domain)
	}

	return scheduler.JobType{
		Name:           "check",
		Priority:       MonitorPriority,
		MaxConcurrency: maxScheduledChecks,
		MayBeDue:       scheduler.NewDuePredicate(schedulerstore.WorkSiteChecks),
		ListDue:        monitor.ListDueDomains,
		Run:            runIfDue,
	}
}
