package notify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/wneessen/go-mail"

	"github.com/shopwren/shopwren/internal/config"
)

// smtpTransport is one connection to the mail server.
type smtpTransport struct {
	client    *mail.Client
	from      string
	domain    string // for HELO and Message-ID
	recipient string // the channel's email; empty if each message has its own
}

// CheckSMTPConnection connects and authenticates to the mail server without sending a message.
func (o *Outbox) CheckSMTPConnection(ctx context.Context) error {
	sender, err := dialSMTP(ctx, o.settings, "")
	if err != nil {
		return err
	}

	sender.close()

	return nil
}

func dialSMTP(ctx context.Context, settings *config.Config, recipient string) (transport, error) {
	server := settings.Mail
	domain := cmp.Or(append(settings.HostNames(), "localhost")...)

	client, err := mail.NewClient(server.Host, buildSMTPOptions(server, domain)...)
	if err != nil {
		return nil, fmt.Errorf("configure mail server %s, port %d: %w", server.Host, server.Port, err)
	}

	if err := client.DialWithContext(ctx); err != nil {
		return nil, fmt.Errorf("connect to mail server %s, port %d: %w", server.Host, server.Port, err)
	}

	return &smtpTransport{client: client, from: server.From, domain: domain, recipient: recipient}, nil
}

func buildSMTPOptions(server config.Mail, domain string) []mail.Option {
	options := []mail.Option{mail.WithPort(server.Port), mail.WithTimeout(sendTimeout), mail.WithHELO(domain)}
	authType := mail.SMTPAuthAutoDiscover

	switch server.TLSMode {
	case config.ImplicitTLS:
		options = append(options, mail.WithSSL())
	case config.NoTLS:
		options = append(options, mail.WithTLSPolicy(mail.NoTLS))
		authType = mail.SMTPAuthPlainNoEnc
	default:
		options = append(options, mail.WithTLSPolicy(mail.TLSMandatory))
	}

	if server.User != "" {
		options = append(options, mail.WithSMTPAuth(authType), mail.WithUsername(server.User), mail.WithPassword(server.Password))
	}

	return options
}

func (t *smtpTransport) close() {
	_ = t.client.Close() // The outcome of every message is already known.
}

func (t *smtpTransport) send(_ context.Context, message envelope) (sendOutcome, error) {
	message.recipient = cmp.Or(t.recipient, message.recipient)

	email, err := t.composeEmail(message)
	if err != nil {
		return outcomeRejected, redactRecipient(err, message.recipient)
	}

	err = t.client.Send(email)
	if email.IsDelivered() {
		return outcomeDelivered, nil
	}

	return classifySMTPError(err, message.recipient)
}

func (t *smtpTransport) composeEmail(message envelope) (*mail.Msg, error) {
	email := mail.NewMsg(mail.WithNoDefaultUserAgent())

	if err := email.From(t.from); err != nil {
		return nil, err
	}

	if err := email.To(message.recipient); err != nil {
		return nil, err
	}

	email.Subject(message.Subject)
	email.SetMessageIDWithValue(message.id + "@" + t.domain)
	email.SetGenHeader("Auto-Submitted", "auto-generated") // RFC 3834: suppresses automatic replies

	if message.Language != "" {
		email.SetGenHeader(mail.HeaderContentLang, message.Language)
	}

	if message.Unsubscribe != "" {
		email.SetListUnsubscribe(message.Unsubscribe)
		email.SetListUnsubscribePost()
	}

	email.SetBodyString(mail.TypeTextPlain, message.Text)

	return email, nil
}

// redactRecipient keeps a shopper's email, which servers repeat in their replies, out of the logs.
func redactRecipient(err error, recipient string) error {
	return errors.New(strings.ReplaceAll(err.Error(), recipient, "the recipient"))
}
