// Package cli implements the command line interface. It parses flags and arguments, calls the services of package app,
// and formats their results. It does not access storage.
package cli

import (
	"cmp"
	"context"
	"errors"
	"io"
	"log/slog"
	"strings"

	"github.com/spf13/cobra"

	"github.com/shopwren/shopwren/internal/app"
	"github.com/shopwren/shopwren/internal/config"
)

// The exit statuses.
const (
	exitSuccess    = 0
	exitFailure    = 1
	exitUsageError = 2
)

// Process holds the standard streams and the environment of a command.
type Process struct {
	Stdin        io.Reader
	Stdout       io.Writer
	Stderr       io.Writer
	Getenv       func(name string) string
	Dependencies app.Dependencies
}

// invocation is the state of one execution of one command.
type invocation struct {
	Process
	config config.Config

	// started is set once the arguments and the configuration have been accepted. Earlier errors are usage errors.
	started bool
}

// runFunc is the type of cobra.Command.RunE.
type runFunc = func(command *cobra.Command, args []string) error

// appRunFunc implements a command that needs an open App.
type appRunFunc func(ctx context.Context, application *app.App, args []string) error

// appOpenFunc is app.Open or app.OpenExisting.
type appOpenFunc func(context.Context, *config.Config, app.Dependencies) (*app.App, error)

// Run executes the command specified by args and returns the exit status. Canceling ctx stops the command gracefully.
func Run(ctx context.Context, args []string, process Process) int {
	inv := &invocation{Process: process}

	root := inv.newRootCommand()
	root.SetArgs(args)
	inv.trackCommandStart(root)

	command, err := root.ExecuteContextC(ctx)
	if err == nil {
		return exitSuccess
	}

	_, isUsageError := errors.AsType[usageError](err)

	switch {
	case isUsageError || !inv.started:
		inv.printError(err)
		inv.printMessage("See '%s --help'.", command.CommandPath())

		return exitUsageError
	case ctx.Err() != nil:
		inv.printMessage("Stopped. Completed work was saved.")
	case !errors.Is(err, errAlreadyReported):
		inv.printError(err)
	}

	return exitFailure
}

// NewCommandTree returns the command tree for generating documentation. Its commands cannot be executed.
func NewCommandTree() *cobra.Command {
	return new(invocation).newRootCommand()
}

// trackCommandStart makes command and its descendants set inv.started.
// A command that only groups subcommands fails without setting it, so a missing or unknown subcommand is a usage error.
func (inv *invocation) trackCommandStart(command *cobra.Command) {
	run := command.RunE

	switch {
	case run != nil:
		command.RunE = func(command *cobra.Command, args []string) error {
			inv.started = true
			return run(command, args)
		}
	case command.HasParent():
		command.Args = cobra.NoArgs
		command.RunE = func(command *cobra.Command, _ []string) error {
			return errors.New("specify a subcommand: " + joinSubcommandNames(command))
		}
	}

	for _, child := range command.Commands() {
		inv.trackCommandStart(child)
	}
}

func joinSubcommandNames(command *cobra.Command) string {
	var names []string
	for _, child := range command.Commands() {
		names = append(names, child.Name())
	}

	return strings.Join(names, ", ")
}

// withApp returns a RunE function that opens the App, calls run, and closes the App.
// A missing database is a usage error, so that a wrong --data never passes for an empty installation.
func (inv *invocation) withApp(run appRunFunc) runFunc {
	return inv.withAppFrom(app.OpenExisting, run)
}

// withCreatedApp is withApp for commands that can store an installation's first data. It creates a missing database.
func (inv *invocation) withCreatedApp(run appRunFunc) runFunc {
	return inv.withAppFrom(app.Open, run)
}

// withAppCreatedIf is withCreatedApp if shouldCreate returns true for the command's arguments, and otherwise withApp.
func (inv *invocation) withAppCreatedIf(shouldCreate func(args []string) bool, run appRunFunc) runFunc {
	return func(command *cobra.Command, args []string) error {
		if shouldCreate(args) {
			return inv.withCreatedApp(run)(command, args)
		}

		return inv.withApp(run)(command, args)
	}
}

func (inv *invocation) withAppFrom(openApp appOpenFunc, run appRunFunc) runFunc {
	return func(command *cobra.Command, args []string) error {
		application, err := openApp(command.Context(), &inv.config, inv.buildDependencies())
		if errors.Is(err, app.ErrNoDatabase) {
			return newUsageError("%w: check --data, --db and --config, or create it with 'shopwren add SHOP'", err)
		}

		if err != nil {
			return err
		}

		runErr := run(command.Context(), application, args)
		closeErr := application.Close()

		return cmp.Or(runErr, closeErr)
	}
}

// withPrunedApp is withCreatedApp for commands that fetch sites and therefore write logs. It first prunes expired data.
func (inv *invocation) withPrunedApp(run appRunFunc) runFunc {
	return inv.withCreatedApp(pruneBefore(run))
}

func pruneBefore(run appRunFunc) appRunFunc {
	return func(ctx context.Context, application *app.App, args []string) error {
		if err := application.PruneExpiredDaily(ctx); err != nil {
			return err
		}

		return run(ctx, application, args)
	}
}

func (inv *invocation) buildDependencies() app.Dependencies {
	var handler slog.Handler = slog.NewTextHandler(inv.Stderr, nil)
	if inv.config.JSON {
		handler = slog.NewJSONHandler(inv.Stderr, nil)
	}

	dependencies := inv.Dependencies
	dependencies.Logger = slog.New(handler)

	return dependencies
}
