package config

import (
	"encoding/base64"
	"fmt"
	"net/url"
	"strings"
)

// minWebhookKeyBytes is the minimum key length of the Standard Webhooks specification.
const minWebhookKeyBytes = 24

// Channel is a destination of the operator's notifications. Exactly one of WebhookURL, NtfyURL and Email is set.
type Channel struct {
	Name       string `toml:"name" json:"name"`
	WebhookURL string `toml:"webhook" json:"webhook,omitempty"`
	Secret     string `toml:"secret" json:"secret,omitempty"` // signs webhook requests
	NtfyURL    string `toml:"ntfy" json:"ntfy,omitempty"`     // the URL of a topic
	Token      string `toml:"token" json:"token,omitempty"`   // the ntfy access token
	Email      string `toml:"email" json:"email,omitempty"`
}

// SplitNtfyURL splits NtfyURL into the server's URL and the topic name.
func (c Channel) SplitNtfyURL() (serverURL, topic string) {
	parsed, err := url.Parse(c.NtfyURL)
	if err != nil {
		return "", ""
	}

	path := strings.TrimRight(parsed.Path, "/")
	topicOffset := strings.LastIndex(path, "/") + 1
	parsed.Path = path[:topicOffset]

	return parsed.String(), path[topicOffset:]
}

func (c *Config) validateChannels() error {
	var errs errorList
	seenNames := map[string]bool{}

	for _, channel := range c.Channels {
		errs.add(c.ValidateChannel(channel))

		if seenNames[channel.Name] {
			errs.addf("duplicate channel name %q", channel.Name)
		}

		seenNames[channel.Name] = true
	}

	return errs.join()
}

// ValidateChannel returns an error that lists every invalid field. It never quotes a URL, which is often a secret.
func (c *Config) ValidateChannel(channel Channel) error {
	var errs errorList

	// Each case matches if no field other than those listed is set.
	switch channel {
	case Channel{Name: channel.Name}:
		errs.addf("set one of webhook, ntfy and email")
	case Channel{Name: channel.Name, WebhookURL: channel.WebhookURL, Secret: channel.Secret}:
		errs.add(channel.validateWebhook())
	case Channel{Name: channel.Name, NtfyURL: channel.NtfyURL, Token: channel.Token}:
		errs.add(channel.validateNtfy())
	case Channel{Name: channel.Name, Email: channel.Email}:
		errs.add(validateEmail("email", channel.Email))

		if c.Mail.Host == "" {
			errs.addf("email: set up [mail] first")
		}
	default:
		errs.addf("set only one of: webhook with secret, ntfy with optional token, email")
	}

	errs.add(validateIdentifier(channel.Name))

	if err := errs.join(); err != nil {
		return fmt.Errorf("channel %q: %w", channel.Name, err)
	}

	return nil
}

func (c Channel) validateWebhook() error {
	var errs errorList
	if !isHTTPURL(c.WebhookURL) {
		errs.addf("webhook: expected an http or https URL")
	}

	key, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(c.Secret, "whsec_"))
	if err != nil || len(key) < minWebhookKeyBytes {
		errs.addf("secret: expected at least %d bytes in base64, such as the output of 'openssl rand -base64 32'", minWebhookKeyBytes)
	}

	return errs.join()
}

func (c Channel) validateNtfy() error {
	var errs errorList

	_, topic := c.SplitNtfyURL()
	if !isHTTPURL(c.NtfyURL) || !identifierPattern.MatchString(topic) {
		errs.addf("ntfy: expected a topic's URL, such as https://ntfy.example/prices")
	}

	if !isHeaderSafe(c.Token) {
		errs.addf("token: contains a space or another invalid character")
	}

	return errs.join()
}
