package assess

import (
	"context"
	"log/slog"
	"time"

	"github.com/shopwren/shopwren/internal/assessment/sources"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/crawler/policy"
	"github.com/shopwren/shopwren/internal/scheduler"
	"github.com/shopwren/shopwren/internal/storage/schedulerstore"
)

// NewJobType returns the scheduler job that assesses domains when they are due.
func NewJobType(assessor *Assessor) scheduler.JobType {
	countBacklog := func(ctx context.Context) (int, error) {
		backlog, err := assessor.GetBacklog(ctx)
		if err != nil {
			return 0, err
		}

		return backlog.InitialCount + backlog.ReassessmentCount, nil
	}

	return scheduler.JobType{
		Name:           "assessment",
		Priority:       policy.PriorityAssessment,
		MaxConcurrency: MaxConcurrency,
		MayBeDue:       scheduler.NewDuePredicate(schedulerstore.WorkAssessments),
		ListDue:        assessor.ListDueDomains,
		Run:            assessor.RunScheduledAssessment,
		CountBacklog:   countBacklog,
	}
}

// NewPeriodicTasks returns the task that prunes expired assessments, and one task that polls each domain source.
func NewPeriodicTasks(assessor *Assessor, settings *config.Config, logger *slog.Logger) []scheduler.PeriodicTask {
	tasks := []scheduler.PeriodicTask{{Name: "assessment-retention", Interval: time.Hour, Run: assessor.PruneExpired}}

	for _, source := range settings.Assessment.Sources {
		pollSource := func(ctx context.Context) error {
			result, err := assessor.PollSource(ctx, source)
			if result.FoundCount > 0 {
				location := sources.RedactLocation(source.Location())
				logger.Info("domain source polled", "source", location, "sites", result.FoundCount, "new", result.NewCount)
			}

			return err
		}

		tasks = append(tasks, scheduler.PeriodicTask{
			Name:     ComputeSourceKey(source),
			Interval: source.EffectivePollInterval(),
			Run:      pollSource,
		})
	}

	return tasks
}
