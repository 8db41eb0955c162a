package notify

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/wneessen/go-mail"

	"github.com/shopwren/shopwren/internal/storage/notifystore"
)

// SMTP reply codes (RFC 5321, section 4.2).
const (
	noSMTPReply              = 0
	smtpClosingConnection    = 421
	smtpMinPermanentNegative = 500
)

// errServerRefusal marks a permanent negative reply that the operator can resolve, such as a denied relay or a quota.
var errServerRefusal = errors.New("the mail server refused to send")

var (
	// recipientStatusPattern matches the enhanced status codes of a nonexistent or disabled mailbox (RFC 3463 and RFC 7505).
	recipientStatusPattern = regexp.MustCompile(`\b5\.(1\.(1|2|3|6|10)|2\.1)\b`)
	// The text patterns serve mail servers that send no specific enhanced status code.
	recipientTextPattern = regexp.MustCompile(`(?i)(no such|unknown|invalid) (user|mailbox|recipient)|` +
		`(user|mailbox|recipient|account) (is )?(unknown|unavailable|not found|disabled|does not exist)`)
	senderTextPattern = regexp.MustCompile(`(?i)sender|relay|quota|limit|auth`)
)

// classifySMTPError returns the outcome of a failed send, and its cause without the recipient's email.
// Only a refusal of the recipient is final: any other reply can change when the server is repaired.
func classifySMTPError(err error, recipient string) (sendOutcome, error) {
	cause := redactRecipient(err, recipient)

	sendErr, ok := errors.AsType[*mail.SendError](err)
	if !ok {
		return outcomeChannelUnavailable, cause
	}

	code := sendErr.ErrorCode()
	concernsMessage := sendErr.Reason == mail.ErrSMTPRcptTo || sendErr.Reason == mail.ErrSMTPDataClose

	if code >= smtpMinPermanentNegative {
		if concernsMessage && isRecipientRefusal(cause.Error()) {
			return outcomeRejected, cause
		}

		cause = fmt.Errorf("%w: %w", errServerRefusal, cause)
	}

	switch {
	case sendErr.Reason == mail.ErrSMTPDataClose && code == noSMTPReply:
		return outcomeUnknown, cause
	case !concernsMessage || code == noSMTPReply || code == smtpClosingConnection:
		return outcomeChannelUnavailable, cause
	default:
		return outcomeDeferred, cause
	}
}

func isRecipientRefusal(errorText string) bool {
	// The library appends the recipients and the message ID to the server's reply.
	reply, _, _ := strings.Cut(errorText, ", affected ")

	return recipientStatusPattern.MatchString(reply) || recipientTextPattern.MatchString(reply) && !senderTextPattern.MatchString(reply)
}

// FindSMTPRefusal returns the error of an email that is pending because the mail server refused it, or "".
func (o *Outbox) FindSMTPRefusal(ctx context.Context) (string, error) {
	counts, err := o.store.CountDeliveries(ctx, o.clock.Now())
	if err != nil {
		return "", err
	}

	for _, count := range counts {
		if count.State == notifystore.DeliveryWaiting && strings.HasPrefix(count.ErrorMessage, errServerRefusal.Error()) {
			return count.ErrorMessage, nil
		}
	}

	return "", nil
}
