package app

import (
	"context"
	"errors"
	"os"

	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/doctor"
)

// listDiagnosticChecks returns the checks that follow the database check.
func (a *App) listDiagnosticChecks() []doctor.Check {
	shopChecks := doctor.NewShopChecks(a.CrawlSchedule, a.Store.Crawler, a.Config)
	return []doctor.Check{
		doctor.NewIndexFilesCheck(os.DirFS(resolveIndexDirectory(a.Config))),
		doctor.NewClockCheck(a.Store.DB, a.Store.Crawler),
		doctor.NewPublicURLCheck(a.Config, a.FetchClient),
		doctor.NewSiteFilesCheck(a.NewHandler().LoadSites),
		doctor.NewImageBudgetCheck(a.Store.Catalog, a.Config),
		doctor.NewReverseDNSCheck(a.Config, a.FetchClient.Resolver()),
		doctor.NewSchedulerCheck(a.Store.DB),
		shopChecks.NewPlatformCheck(a.FetchClient),
		shopChecks.NewFailingCheck(),
		shopChecks.NewMarketCheck(),
		shopChecks.NewLateCheck(),
		shopChecks.NewIntervalCheck(),
		shopChecks.NewRateLimitCheck(),
		doctor.NewBacklogCheck(a.ListJobTypes()),
		doctor.NewMailCheck(a.Config, a.Outbox),
		doctor.NewOutboxCheck(a.Store.Notify, a.Store.DB),
		doctor.NewAlertsCheck(a.NewAlertService()),
	}
}

// RunDiagnostics runs every check. A failure to open the installation is reported as a finding.
func RunDiagnostics(ctx context.Context, settings *config.Config, dependencies Dependencies) []doctor.Finding {
	checks := []doctor.Check{
		doctor.NewContactCheck(settings),
		doctor.NewDiskCheck(settings.DataDirectory),
		doctor.NewTesseractCheck(),
	}

	application, err := OpenExisting(ctx, settings, dependencies)
	if errors.Is(err, ErrNoDatabase) {
		return diagnoseNewInstallation(ctx, append(checks, doctor.NewMissingDatabaseCheck(err)), *settings, dependencies)
	}

	if err != nil {
		return doctor.RunChecks(ctx, append(checks, doctor.NewDatabaseOpenFailureCheck(err)))
	}
	defer application.Close()

	checks = append(checks, doctor.NewDatabaseCheck(application.Store.DB))

	return doctor.RunChecks(ctx, append(checks, application.listDiagnosticChecks()...))
}

// diagnoseNewInstallation runs checks, and then the others on a temporary database,
// so that the mail and DNS settings can be checked before the first start.
func diagnoseNewInstallation(
	ctx context.Context, checks []doctor.Check, settings config.Config, dependencies Dependencies,
) []doctor.Finding {
	tempDirectory, err := os.MkdirTemp("", "shopwren-doctor-*")
	if err != nil {
		return doctor.RunChecks(ctx, append(checks, doctor.NewDatabaseOpenFailureCheck(err)))
	}
	defer os.RemoveAll(tempDirectory)

	settings.DataDirectory = tempDirectory
	settings.DatabaseURL = ""

	application, err := Open(ctx, &settings, dependencies)
	if err != nil {
		return doctor.RunChecks(ctx, append(checks, doctor.NewDatabaseOpenFailureCheck(err)))
	}
	defer application.Close()

	return doctor.RunChecks(ctx, append(checks, application.listDiagnosticChecks()...))
}
