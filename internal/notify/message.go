package notify

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/notifystore"
)

const (
	defaultMessageTTL = 3 * 24 * time.Hour
	maxSubjectRunes   = 150
	messageIDBytes    = 16
)

// Message is the content of a notification. All text is plain text.
type Message struct {
	// DeduplicationKey identifies the event. A second message with the same key and destination is dropped.
	DeduplicationKey string `json:"-"`
	Type             string // the webhook event type, such as "alert.drop"
	Subject          string
	Text             string
	Link             string `json:",omitempty"` // the click target of an ntfy message; an email has its links in Text
	Data             any    `json:"-"`          // the webhook payload; it must be encodable as JSON

	// Language is the Content-Language of an email, such as "de".
	Language string `json:",omitempty"`
	// Unsubscribe is the URL for one-click unsubscription (RFC 8058).
	Unsubscribe string `json:",omitempty"`

	// Topic groups messages for Outbox.CancelTopic.
	Topic string `json:"-"`
	// Shops are the shops whose listings the message shows. It is dropped if one of them is no longer public at delivery.
	Shops []string `json:",omitempty"`
	// TTL is how long delivery is attempted. Zero means three days.
	TTL time.Duration `json:"-"`
}

// storedMessage is the JSON form of a message in the outbox.
type storedMessage struct {
	Message
	Payload json.RawMessage `json:",omitempty"`
}

// PrepareEmail returns the outbox row of an email, which the caller enqueues in its own transaction.
// It returns apperr.Unavailable if no mail server is configured.
func (o *Outbox) PrepareEmail(email string, message Message) (notifystore.OutboxMessage, error) {
	if !o.CanSendEmail() {
		return notifystore.OutboxMessage{}, apperr.Unavailable.Errorf("this installation sends no mail")
	}

	recipient, err := ParseEmail(email)
	if err != nil {
		return notifystore.OutboxMessage{}, err
	}

	return o.encodeOutboxRow("", recipient, message)
}

// PrepareChannelMessages returns one outbox row for each channel, which the caller enqueues in its own transaction.
func (o *Outbox) PrepareChannelMessages(channels []config.Channel, message Message) ([]notifystore.OutboxMessage, error) {
	rows := make([]notifystore.OutboxMessage, len(channels))

	for i, channel := range channels {
		row, err := o.encodeOutboxRow(channel.Name, "", message)
		if err != nil {
			return nil, err
		}

		rows[i] = row
	}

	return rows, nil
}

func (o *Outbox) encodeOutboxRow(channelName, recipient string, message Message) (notifystore.OutboxMessage, error) {
	if message.DeduplicationKey == "" {
		return notifystore.OutboxMessage{}, apperr.Invalid.Errorf("message %q has no deduplication key", message.Subject)
	}

	payload, err := json.Marshal(message.Data)
	if err != nil {
		return notifystore.OutboxMessage{}, fmt.Errorf("encode data of message %q: %w", message.Subject, err)
	}

	message.Subject = sanitizeSubject(message.Subject)

	content, err := json.Marshal(storedMessage{Message: message, Payload: payload})
	if err != nil {
		return notifystore.OutboxMessage{}, fmt.Errorf("encode message %q: %w", message.Subject, err)
	}

	hash := sha256.Sum256([]byte(channelName + "\x00" + recipient + "\x00" + message.DeduplicationKey))
	now := o.clock.Now()

	return notifystore.OutboxMessage{
		ID:        hex.EncodeToString(hash[:messageIDBytes]),
		Channel:   channelName,
		Recipient: recipient,
		Topic:     message.Topic,
		Content:   string(content),
		CreatedAt: now,
		ExpiresAt: now.Add(cmp.Or(message.TTL, defaultMessageTTL)),
	}, nil
}

// sanitizeSubject keeps untrusted text from ending a header, or from being decoded as an RFC 2047 encoded word.
func sanitizeSubject(subject string) string {
	subject = model.SanitizeLine(subject)
	subject = strings.ReplaceAll(subject, "=?", "= ?")

	return model.TruncateWithEllipsis(subject, maxSubjectRunes)
}
