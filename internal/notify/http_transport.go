package notify

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strconv"
	"sync/atomic"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/model"
)

// ntfy turns a message over 4,096 bytes into an attachment, and rejects JSON of twice that size.
const (
	maxNtfyTextBytes = 4000
	maxNtfyBodyBytes = 8000
)

// webhookTransport implements the Standard Webhooks specification.
type webhookTransport config.Channel

func (webhookTransport) close() {}

func (t webhookTransport) send(ctx context.Context, message envelope) (sendOutcome, error) {
	body := encodeJSON(map[string]any{
		"type":      message.Type,
		"timestamp": message.createdAt,
		"title":     message.Subject,
		"text":      message.Text,
		"data":      message.Payload,
	})

	signer, err := standardwebhooks.NewWebhook(t.Secret)
	if err != nil {
		return outcomeChannelUnavailable, fmt.Errorf("parse webhook secret: %w", err)
	}

	now := time.Now() // The receiver compares it with its own clock.

	signature, err := signer.Sign(message.id, now, body)
	if err != nil {
		return outcomeChannelUnavailable, fmt.Errorf("sign webhook: %w", err)
	}

	return postJSON(ctx, t.WebhookURL, body, http.Header{
		"Webhook-Id":        {message.id},
		"Webhook-Timestamp": {strconv.FormatInt(now.Unix(), 10)},
		"Webhook-Signature": {signature},
	})
}

// ntfyTransport publishes as JSON, so that no message text goes into a header.
type ntfyTransport config.Channel

func (ntfyTransport) close() {}

func (t ntfyTransport) send(ctx context.Context, message envelope) (sendOutcome, error) {
	serverURL, topic := config.Channel(t).SplitNtfyURL()

	header := http.Header{}
	if t.Token != "" {
		header.Set("Authorization", "Bearer "+t.Token)
	}

	return postJSON(ctx, serverURL, buildNtfyBody(topic, message), header)
}

// buildNtfyBody truncates the text until the encoded body, with its title, link and escapes, is small enough.
func buildNtfyBody(topic string, message envelope) []byte {
	text := cmp.Or(message.Text, message.Subject)

	for maxTextBytes := maxNtfyTextBytes; ; maxTextBytes /= 2 {
		if len(text) > maxTextBytes {
			text = model.TruncateBytes(text, maxTextBytes) + "…"
		}

		body := encodeJSON(map[string]any{"topic": topic, "title": message.Subject, "message": text, "click": message.Link})
		if len(body) <= maxNtfyBodyBytes || maxTextBytes == 0 {
			return body
		}
	}
}

func encodeJSON(fields map[string]any) []byte {
	var body bytes.Buffer

	encoder := json.NewEncoder(&body)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(fields) // Strings, times and valid JSON always encode.

	return body.Bytes()
}

// postJSON does not follow redirects. Its errors omit targetURL, which often contains a secret.
func postJSON(ctx context.Context, targetURL string, body []byte, header http.Header) (sendOutcome, error) {
	var wasTransmitted atomic.Bool

	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		WroteRequest: func(info httptrace.WroteRequestInfo) { wasTransmitted.Store(info.Err == nil) },
	})

	request, err := http.NewRequestWithContext(ctx, http.MethodPost, targetURL, bytes.NewReader(body))
	if err != nil {
		return outcomeChannelUnavailable, errors.New("the channel's URL is not valid")
	}

	header.Set("Content-Type", "application/json")
	header.Set("User-Agent", "Shopwren")
	request.Header = header

	// Reusing a connection that the server has closed would make the next delivery uncertain.
	request.Close = true

	client := http.Client{
		Timeout:       sendTimeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}

	response, err := client.Do(request)
	if urlErr, ok := errors.AsType[*url.Error](err); ok {
		if wasTransmitted.Load() {
			return outcomeUnknown, urlErr.Err
		}

		return outcomeChannelUnavailable, urlErr.Err
	}
	defer response.Body.Close()

	if response.StatusCode/100 == 2 {
		return outcomeDelivered, nil
	}

	statusErr := fmt.Errorf("%s returned status %d", request.URL.Host, response.StatusCode)

	switch response.StatusCode {
	case http.StatusBadRequest, http.StatusRequestEntityTooLarge, http.StatusUnprocessableEntity:
		return outcomeDeferred, statusErr
	default:
		return outcomeChannelUnavailable, statusErr
	}
}
