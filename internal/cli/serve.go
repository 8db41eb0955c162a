package cli

import (
	"context"
	"net"

	"github.com/spf13/cobra"

	"github.com/shopwren/shopwren/internal/app"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/crawler/membudget"
	"github.com/shopwren/shopwren/internal/web/server"
)

func (inv *invocation) newServeCommand() *cobra.Command {
	var noCrawl bool
	command := &cobra.Command{
		Use:   "serve",
		Short: "Serve the pages and the API, and keep all shops up to date",
		Long:  "Serve the pages and the API, and run all scheduled jobs, until SIGTERM or Ctrl-C. See docs/operating.md.",
		Example: "  shopwren serve --contact you@example.org\n" +
			"  shopwren serve --config /etc/shopwren.toml --listen 0.0.0.0:8080",
		Args: cobra.NoArgs,
		RunE: inv.runUntilCanceled(app.Open, func(ctx context.Context, application *app.App) error {
			listener, err := server.Listen(ctx, inv.config.ListenAddr())
			if err != nil {
				return err
			}

			inv.logMissingMessages(application.Logger)
			application.Logger.Info("serving", "url", inv.buildServerURL(listener), "version", app.Version())

			return wrapInvalidAsUsageError(application.Serve(ctx, listener, noCrawl))
		}),
	}

	flags := command.Flags()
	flags.String("listen", "", "the listen `ADDR` of the pages and the API (default "+config.DefaultListenAddr+", or :443 with https)")
	flags.BoolVar(&noCrawl, "no-crawl", false, "fetch sites only on a user's request, not on schedule")
	addMetricsFlag(command)

	return command
}

func (inv *invocation) buildServerURL(listener net.Listener) string {
	if inv.config.HTTPS {
		return inv.config.PublicURL
	}

	return "http://" + listener.Addr().String()
}

func (inv *invocation) newWorkCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "work",
		Short:   "Run only the scheduled jobs, on an additional machine",
		Long:    "Run the scheduled jobs without serving pages, until SIGTERM or Ctrl-C. Use the same configuration on every machine.",
		Example: "  shopwren work --config /etc/shopwren.toml --db postgres://shopwren@db.example/shopwren",
		Args:    cobra.NoArgs,
		RunE: inv.runUntilCanceled(app.Open, func(ctx context.Context, application *app.App) error {
			application.Logger.Info("working", "version", app.Version())

			return application.RunWorker(ctx)
		}),
	}

	addMetricsFlag(command)

	return command
}

// addMetricsFlag defines --metrics-listen, which applyServerSettings reads.
func addMetricsFlag(command *cobra.Command) {
	command.Flags().String("metrics-listen", "", "a private listen `ADDR` for /metrics, /healthz and /readyz")
}

// runUntilCanceled returns the RunE function of a long-running command.
// Cancellation is a successful exit for such a command, even during startup.
func (inv *invocation) runUntilCanceled(openApp appOpenFunc, run func(context.Context, *app.App) error) runFunc {
	runWithApp := inv.withAppFrom(openApp, func(ctx context.Context, application *app.App, _ []string) error {
		if err := run(ctx, application); err != nil {
			return err
		}

		application.Logger.Info("stopped")

		return nil
	})

	return func(command *cobra.Command, args []string) error {
		membudget.ApplyMemoryLimit()

		err := runWithApp(command, args)

		return ignoreErrorIfCanceled(command.Context(), err)
	}
}
