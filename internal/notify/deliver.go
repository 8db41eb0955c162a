package notify

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/db"
	"github.com/shopwren/shopwren/internal/storage/notifystore"
)

const (
	// sendTimeout applies to connecting, and to each message.
	sendTimeout = 20 * time.Second
	// messageLeaseTTL is far above sendTimeout, so that a slow sender is not mistaken for a crashed one.
	messageLeaseTTL = 5 * time.Minute
	// Mail servers limit the messages per connection.
	maxMessagesPerConnection = 50
)

var retryBackoff = notifystore.Backoff{MinDelay: 30 * time.Second, MaxDelay: time.Hour}

var (
	errSendInterrupted = errors.New("the process stopped while sending the message")
	errMessageExpired  = errors.New("the message expired before it could be sent")
)

// sendOutcome is the result of one delivery attempt.
type sendOutcome int

const (
	outcomeDelivered          sendOutcome = iota
	outcomeRejected                       // this message will never be accepted
	outcomeDeferred                       // this message may be accepted later
	outcomeChannelUnavailable             // no message is accepted now
	outcomeUnknown                        // the message was transmitted, but no response arrived
)

// envelope is a message with the data that a transport needs to send it.
type envelope struct {
	storedMessage
	id        string
	recipient string
	createdAt time.Time
}

// transport sends messages to one channel.
type transport interface {
	send(ctx context.Context, message envelope) (sendOutcome, error)
	close()
}

func (o *Outbox) openTransport(ctx context.Context, channel config.Channel) (transport, error) {
	switch {
	case channel.WebhookURL != "":
		return webhookTransport(channel), nil
	case channel.NtfyURL != "":
		return ntfyTransport(channel), nil
	default:
		return dialSMTP(ctx, o.settings, channel.Email)
	}
}

// formatChannelName also names the unnamed channel, which sends email to the recipient of each message.
func formatChannelName(channelName string) string { return cmp.Or(channelName, "mail") }

// deliverToChannel connects before it claims a message, so that a crash while connecting leaves no delivery uncertain.
func (o *Outbox) deliverToChannel(ctx context.Context, channelName string) (hasMore bool, err error) {
	// Another process may be configured for the channel or the mail server, so the messages remain unchanged.
	channel, isUsable, err := o.findUsableChannel(ctx, channelName)
	if err != nil || !isUsable {
		return false, err
	}

	sender, err := o.openTransport(ctx, channel)
	if err != nil {
		return false, o.postponeChannel(ctx, channelName, err)
	}
	defer sender.close()

	for count := 0; count < maxMessagesPerConnection && ctx.Err() == nil; count++ {
		// A shutdown waits for the current message, whose delivery would otherwise be uncertain.
		hasMore, err := o.sendNextMessage(context.WithoutCancel(ctx), channel, sender)
		if err != nil || !hasMore {
			return false, err
		}
	}

	return true, nil
}

func (o *Outbox) findUsableChannel(ctx context.Context, channelName string) (channel config.Channel, isUsable bool, err error) {
	if channelName == "" {
		return config.Channel{}, o.CanSendEmail(), nil
	}

	channel, err = o.GetChannel(ctx, channelName)
	if errors.Is(err, apperr.NotFound) {
		return config.Channel{}, false, nil
	}

	if err != nil {
		return config.Channel{}, false, err
	}

	usesHTTP := channel.WebhookURL != "" || channel.NtfyURL != ""

	return channel, usesHTTP || o.CanSendEmail(), nil
}

func (o *Outbox) postponeChannel(ctx context.Context, channelName string, cause error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}

	o.logger.Warn("channel unavailable, messages will be retried", "channel", formatChannelName(channelName), "error", cause)

	return o.store.PostponeChannel(ctx, channelName, model.SanitizeLine(cause.Error()), retryBackoff)
}

// sendNextMessage claims and processes one message. It reports whether the caller should continue with the channel.
func (o *Outbox) sendNextMessage(ctx context.Context, channel config.Channel, sender transport) (hasMore bool, err error) {
	row, err := o.store.ClaimNextMessage(ctx, channel.Name, messageLeaseTTL)
	if errors.Is(err, db.ErrNotFound) {
		return false, nil
	}

	if err != nil {
		return false, err
	}

	message := envelope{id: row.ID, recipient: row.Recipient, createdAt: row.CreatedAt}
	if err := json.Unmarshal([]byte(row.Content), &message.storedMessage); err != nil {
		return true, o.abandonMessage(ctx, row, notifystore.DeliveryFailed, err)
	}

	isIdempotent := channel.WebhookURL != "" // The receiver recognizes a repeated webhook-id.
	if row.Interrupted && !isIdempotent {
		return true, o.abandonMessage(ctx, row, notifystore.DeliveryUncertain, errSendInterrupted)
	}

	areShopsPublic, err := o.areShopsPublic(ctx, message.Shops)
	if err != nil {
		postponeErr := o.store.PostponeMessage(ctx, row.ID, "", retryBackoff)
		return false, errors.Join(err, postponeErr)
	}

	if !areShopsPublic {
		return true, o.store.FinishMessage(ctx, row.ID, notifystore.DeliveryWithdrawn, "")
	}

	if o.clock.Now().After(row.ExpiresAt) {
		return true, o.abandonMessage(ctx, row, notifystore.DeliveryFailed, describeExpiry(row))
	}

	outcome, sendErr := sender.send(ctx, message)
	if outcome == outcomeUnknown && isIdempotent {
		outcome = outcomeChannelUnavailable
	}

	isChannelUsable := outcome != outcomeChannelUnavailable && outcome != outcomeUnknown

	return isChannelUsable, o.recordOutcome(ctx, row, outcome, sendErr)
}

// describeExpiry keeps the cause of the last attempt, which the operator needs to repair the channel.
func describeExpiry(row notifystore.OutboxMessage) error {
	if row.LastError == "" {
		return errMessageExpired
	}

	return fmt.Errorf("%w: %s", errMessageExpired, row.LastError)
}

func (o *Outbox) recordOutcome(ctx context.Context, row notifystore.OutboxMessage, outcome sendOutcome, cause error) error {
	switch outcome {
	case outcomeDelivered:
		return o.store.FinishMessage(ctx, row.ID, notifystore.DeliverySent, "")
	case outcomeRejected:
		return o.abandonMessage(ctx, row, notifystore.DeliveryFailed, cause)
	case outcomeUnknown:
		return o.abandonMessage(ctx, row, notifystore.DeliveryUncertain, cause)
	case outcomeDeferred:
		return o.store.PostponeMessage(ctx, row.ID, model.SanitizeLine(cause.Error()), retryBackoff)
	default:
		messageErr := o.store.PostponeMessage(ctx, row.ID, model.SanitizeLine(cause.Error()), retryBackoff)
		channelErr := o.postponeChannel(ctx, row.Channel, cause)

		return errors.Join(messageErr, channelErr)
	}
}

func (o *Outbox) abandonMessage(ctx context.Context, row notifystore.OutboxMessage, state notifystore.DeliveryState, cause error) error {
	o.logger.Warn("message will not be retried",
		"channel", formatChannelName(row.Channel), "id", row.ID, "state", string(state), "error", cause)

	return o.store.FinishMessage(ctx, row.ID, state, model.SanitizeLine(cause.Error()))
}

func (o *Outbox) areShopsPublic(ctx context.Context, shopNames []string) (bool, error) {
	for _, shopName := range shopNames {
		shop, err := o.shops.GetShop(ctx, shopName)
		if errors.Is(err, db.ErrNotFound) {
			return false, nil
		}

		if err != nil || !shop.IsPublic() {
			return false, err
		}
	}

	return true, nil
}
