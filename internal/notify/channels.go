package notify

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/config"
)

const webhookSecretBytes = 32

// ListChannels returns the operator's channels: first those in the configuration, then the stored ones.
func (o *Outbox) ListChannels(ctx context.Context) ([]config.Channel, error) {
	encodedChannels, err := o.store.ListChannels(ctx)
	if err != nil {
		return nil, err
	}

	channels := slices.Clone(o.settings.Channels)

	for _, encoded := range encodedChannels {
		var channel config.Channel
		if err := json.Unmarshal([]byte(encoded), &channel); err != nil {
			return nil, fmt.Errorf("decode stored channel: %w", err)
		}

		if !o.isConfiguredChannel(channel.Name) {
			channels = append(channels, channel)
		}
	}

	return channels, nil
}

func (o *Outbox) isConfiguredChannel(name string) bool {
	return slices.ContainsFunc(o.settings.Channels, func(channel config.Channel) bool { return channel.Name == name })
}

// GetChannel returns the operator's channel with this name, or apperr.NotFound.
func (o *Outbox) GetChannel(ctx context.Context, name string) (config.Channel, error) {
	channels, err := o.ListChannels(ctx)
	if err != nil {
		return config.Channel{}, err
	}

	for _, channel := range channels {
		if channel.Name == name {
			return channel, nil
		}
	}

	return config.Channel{}, apperr.NotFound.Errorf("there is no channel %q", name)
}

// SaveChannel stores channel, and replaces a stored channel with the same name.
func (o *Outbox) SaveChannel(ctx context.Context, channel config.Channel) error {
	if o.isConfiguredChannel(channel.Name) {
		return apperr.Conflict.Errorf("the channel %q is set in the configuration: change it there", channel.Name)
	}

	if err := o.settings.ValidateChannel(channel); err != nil {
		return apperr.Invalid.Errorf("%w", err)
	}

	encoded, err := json.Marshal(channel)
	if err != nil {
		return fmt.Errorf("encode channel %q: %w", channel.Name, err)
	}

	return o.store.SaveChannel(ctx, channel.Name, string(encoded))
}

// NewWebhookSecret returns a random key for signing webhooks.
func NewWebhookSecret() string {
	key := make([]byte, webhookSecretBytes)
	_, _ = rand.Read(key) // It never returns an error.

	return "whsec_" + base64.StdEncoding.EncodeToString(key)
}

// DeleteChannel deletes a channel that SaveChannel stored.
func (o *Outbox) DeleteChannel(ctx context.Context, name string) error {
	if o.isConfiguredChannel(name) {
		return apperr.Conflict.Errorf("the channel %q is set in the configuration: remove it there", name)
	}

	wasDeleted, err := o.store.DeleteChannel(ctx, name)
	if err != nil {
		return err
	}

	if !wasDeleted {
		return apperr.NotFound.Errorf("there is no channel %q", name)
	}

	return nil
}

// SendTestMessage sends a test message to channel immediately, bypassing the outbox.
func (o *Outbox) SendTestMessage(ctx context.Context, channel config.Channel) error {
	sender, err := o.openTransport(ctx, channel)
	if err != nil {
		return err
	}
	defer sender.close()

	message := Message{
		Type:    "test",
		Subject: "Shopwren can reach you here",
		Text:    "This is a test of the channel " + channel.Name + ".",
	}

	_, err = sender.send(ctx, envelope{Message: message, id: rand.Text(), createdAt: o.clock.Now()})

	return err
}
