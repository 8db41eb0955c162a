package cli

import (
	"cmp"
	"context"
	"log/slog"
	"net"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/demo"
	"github.com/shopwren/shopwren/internal/web/server"
)

func (inv *invocation) newDemoCommand() *cobra.Command {
	var listenAddr string
	command := &cobra.Command{
		Use:   "demo",
		Short: "Run the whole product against fake shops, offline",
		Long: "Crawl a dozen fake shops on this machine and serve a comparison site for them, until Ctrl-C.\n" +
			"The demo needs no network, uses none of your data and deletes its own on exit.",
		Example: "  shopwren demo\n  shopwren demo --listen 127.0.0.1:3000",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			ctx := command.Context()
			err := inv.runDemo(ctx, listenAddr)

			return ignoreErrorIfCanceled(ctx, err)
		},
	}

	command.Flags().StringVar(&listenAddr, "listen", "", "the listen `ADDR` of the site (default "+config.DefaultListenAddr+", or a free port)")

	return command
}

func (inv *invocation) runDemo(ctx context.Context, listenAddr string) error {
	listener, err := openDemoListener(ctx, listenAddr)
	if err != nil {
		return err
	}
	defer listener.Close()

	installation, err := demo.Open(ctx, demo.Options{
		PublicURL: "http://" + listener.Addr().String(),
		RateLimit: inv.config.RateLimit,
		Logger:    slog.New(slog.NewTextHandler(inv.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn})),
	})
	if err != nil {
		return err
	}

	group, ctx := errgroup.WithContext(ctx)
	walkthrough := &demoWalkthrough{invocation: inv, demo: installation, group: group}
	group.Go(func() error { return walkthrough.run(ctx, listener) })

	runErr := group.Wait()
	closeErr := installation.Close()

	return cmp.Or(runErr, closeErr)
}

// openDemoListener listens on listenAddr. If that is empty, it uses the default address or else any free port.
func openDemoListener(ctx context.Context, listenAddr string) (net.Listener, error) {
	if listenAddr != "" {
		return server.Listen(ctx, listenAddr)
	}

	listener, err := server.Listen(ctx, config.DefaultListenAddr)
	if err != nil {
		return server.Listen(ctx, "127.0.0.1:0")
	}

	return listener, nil
}
