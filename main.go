// Shopwren keeps an open index of independent online shops.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"runtime/pprof"
	"syscall"

	"github.com/shopwren/shopwren/internal/cli"
	"github.com/shopwren/shopwren/internal/gctuning"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)

	// A second Ctrl-C ends the process at once.
	context.AfterFunc(ctx, stop)

	if path := os.Getenv("SHOPWREN_CPU_PROFILE"); path != "" {
		if err := startCPUProfile(path); err != nil {
			fmt.Fprintln(os.Stderr, "shopwren: SHOPWREN_CPU_PROFILE:", err)
			os.Exit(2)
		}
	}

	if os.Getenv("GOGC") == "" {
		go gctuning.TuneGCPercent(ctx)
	}

	process := cli.Process{Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, Getenv: os.Getenv}
	status := cli.Run(ctx, os.Args[1:], process)

	pprof.StopCPUProfile()
	os.Exit(status)
}

func startCPUProfile(path string) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}

	return pprof.StartCPUProfile(file)
}
