package notify

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/shopwren/shopwren/internal/apperr"
)

// dueChannelPollInterval is how often idle channels are checked for due messages while another channel is sending.
const dueChannelPollInterval = time.Second

// DeliverPending sends due messages until no channel is sending. Each channel has its own goroutine, which starts without
// waiting for the others. Any number of processes may call it at once.
// A failing channel is logged and retried later. An error means that the database failed or a sender panicked.
func (o *Outbox) DeliverPending(ctx context.Context) error {
	d := &dispatcher{outbox: o, isSending: map[string]bool{}, errorsByChannel: map[string]error{}, results: make(chan channelResult)}
	listErr := d.startDueChannels(ctx)

	ticker := time.NewTicker(dueChannelPollInterval)
	defer ticker.Stop()

	for len(d.isSending) > 0 {
		select {
		case result := <-d.results:
			d.recordResult(result)
		case <-ticker.C:
			listErr = d.startDueChannels(ctx)
		}
	}

	return errors.Join(append(slices.Collect(maps.Values(d.errorsByChannel)), listErr)...)
}

// dispatcher runs at most one sender for each channel.
type dispatcher struct {
	outbox          *Outbox
	isSending       map[string]bool
	errorsByChannel map[string]error // the latest error of each channel
	results         chan channelResult
}

type channelResult struct {
	channelName string
	err         error
}

func (d *dispatcher) startDueChannels(ctx context.Context) error {
	channelNames, err := d.outbox.store.ListDueChannels(ctx)
	if err != nil {
		return err
	}

	for _, channelName := range channelNames {
		if d.isSending[channelName] {
			continue
		}

		d.isSending[channelName] = true

		go func() {
			err := apperr.RunWithRecover(func() error { return d.outbox.drainChannel(ctx, channelName) })
			d.results <- channelResult{channelName: channelName, err: err}
		}()
	}

	return nil
}

func (d *dispatcher) recordResult(result channelResult) {
	delete(d.isSending, result.channelName)

	if result.err != nil {
		d.errorsByChannel[result.channelName] = fmt.Errorf("deliver messages to channel %q: %w", formatChannelName(result.channelName), result.err)
	}
}

// drainChannel sends until the channel has no due message or is unavailable.
func (o *Outbox) drainChannel(ctx context.Context, channelName string) error {
	for ctx.Err() == nil {
		hasMore, err := o.deliverToChannel(ctx, channelName)
		if err != nil || !hasMore {
			return err
		}
	}

	return ctx.Err()
}
