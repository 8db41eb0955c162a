package app

import (
	"context"
	"net"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/web/monitor"
	"github.com/shopwren/shopwren/internal/web/server"
)

// Serve serves HTTP on listener and runs the scheduler, until ctx is canceled or a listener fails.
// With noCrawl it runs only periodic tasks and interactive jobs. It closes listener.
func (a *App) Serve(ctx context.Context, listener net.Listener, noCrawl bool) error {
	defer listener.Close()

	proxies, err := a.Config.Web.ParseTrustedProxies()
	if err != nil {
		return err
	}

	handler := a.NewHandler()
	if err := handler.LoadSites(); err != nil {
		return apperr.Invalid.Errorf("%w", err)
	}

	serve := server.NewServeFunc(proxies)
	if a.Config.HTTPS {
		serve = server.WithAutomaticHTTPS(a.Config, serve)
	}

	return a.runServices(ctx, noCrawl, func(ctx context.Context, probes *monitor.Monitor) error {
		stopIndexConsumer := a.startIndexConsumer(ctx)
		defer stopIndexConsumer()

		handler.OnRequestServed = probes.ObserveRequest

		return serve(ctx, listener, probes.WrapHandler(handler), a.Logger)
	})
}

// startIndexConsumer updates the search index, and the review priorities that depend on it, in the background until
// stop is called, so that no request has to.
func (a *App) startIndexConsumer(ctx context.Context) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var consumer sync.WaitGroup
	consumer.Go(func() {
		a.Index.ConsumeChanges(ctx, func(err error) {
			a.Logger.Error("search index update failed", "error", err)
		})
	})

	consumer.Go(func() {
		a.Review.MaintainPriorities(ctx, func(err error) {
			a.Logger.Error("review priority update failed", "error", err)
		})
	})

	return func() {
		cancel()
		consumer.Wait()
	}
}

// RunWorker runs the scheduler without the web server, until ctx is canceled.
func (a *App) RunWorker(ctx context.Context) error {
	return a.runServices(ctx, false, func(context.Context, *monitor.Monitor) error { return nil })
}

func (a *App) runServices(ctx context.Context, noCrawl bool, serve func(context.Context, *monitor.Monitor) error) error {
	scheduler := a.newScheduler(noCrawl)
	probes := monitor.New(monitor.Dependencies{
		Config:        a.Config,
		Database:      a.Store.DB,
		RequestLog:    a.Store.Crawler,
		CrawlSchedule: a.CrawlSchedule,
		Scheduler:     scheduler,
	}, Version())

	services, ctx := errgroup.WithContext(ctx)

	if a.Config.MetricsListenAddr != "" {
		listener, err := server.Listen(ctx, a.Config.MetricsListenAddr)
		if err != nil {
			return err
		}

		a.Logger.Info("serving metrics", "url", "http://"+listener.Addr().String()+"/metrics")
		serveMetrics := server.NewServeFunc(nil)
		services.Go(func() error { return serveMetrics(ctx, listener, probes.NewStandaloneHandler(), a.Logger) })
	}

	services.Go(func() error { return serve(ctx, probes) })
	services.Go(func() error {
		scheduler.Run(ctx)
		return nil
	})

	return services.Wait()
}
