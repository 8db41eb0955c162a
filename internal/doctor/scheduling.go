package doctor

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/shopwren/shopwren/internal/locale"
	"github.com/shopwren/shopwren/internal/scheduler"
)

// NewSchedulerCheck checks that some process runs scheduled crawls.
func NewSchedulerCheck(database Database) Check {
	const remedy = "start 'shopwren serve' with a contact and without --no-crawl, or 'shopwren work'; if one is running, read its log"

	return Check{Name: "scheduler", Run: func(ctx context.Context) (Finding, error) {
		heartbeatAt, err := database.GetSchedulerHeartbeat(ctx)
		if err != nil {
			return Finding{}, err
		}

		age := max(database.Now().Sub(heartbeatAt), 0)

		switch {
		case heartbeatAt.IsZero():
			return newWarning("no process has run scheduled crawls yet", remedy), nil
		case age > scheduler.HeartbeatTimeout:
			return newWarning("no process has run scheduled crawls for "+locale.FormatDuration(age), remedy), nil
		default:
			return newPass("the last heartbeat was %s ago", locale.FormatDuration(age.Round(time.Second))), nil
		}
	}}
}

// NewBacklogCheck reports the backlog of each job type.
func NewBacklogCheck(jobTypes []scheduler.JobType) Check {
	return Check{Name: "backlog", Run: func(ctx context.Context) (Finding, error) {
		backlogs, err := scheduler.CountBacklogs(ctx, jobTypes)
		if err != nil {
			return Finding{}, err
		}

		counts := make([]string, len(backlogs))
		for i, backlog := range backlogs {
			counts[i] = fmt.Sprintf("%s %d", backlog.JobType, backlog.Count)
		}

		return newPass("jobs due or running: %s", strings.Join(counts, ", ")), nil
	}}
}
