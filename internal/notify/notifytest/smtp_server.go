// Package notifytest provides tests with a real SMTP server on loopback.
package notifytest

import (
	"crypto/tls"
	"io"
	"mime"
	"mime/quotedprintable"
	"net"
	"net/mail"
	"strings"
	"sync"
	"testing"

	"github.com/emersion/go-sasl"
	"github.com/emersion/go-smtp"

	"github.com/shopwren/shopwren/internal/config"
)

// Email is a decoded message that the server accepted.
type Email struct {
	To, Subject, Text string
	Header            mail.Header
}

// Server accepts email from authenticated clients.
type Server struct {
	// Config holds the client settings for this server.
	Config config.Mail
	// OnRecipient can reject a recipient. Set it before any email is sent.
	OnRecipient func(email string) error
	// OnMessageReceived runs before the server acknowledges a message. Set it before any email is sent.
	OnMessageReceived func(connection net.Conn)

	mutex sync.Mutex
	inbox []Email
}

// StartServer runs a server without TLS until the test ends.
func StartServer(t testing.TB) *Server { return StartTLSServer(t, config.NoTLS, nil) }

// StartTLSServer runs a server with tlsMode until the test ends. With TLS, it refuses authentication in plain text.
func StartTLSServer(t testing.TB, tlsMode string, tlsConfig *tls.Config) *Server {
	t.Helper()

	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}

	s := &Server{Config: config.Mail{
		Host:     "127.0.0.1",
		Port:     listener.Addr().(*net.TCPAddr).Port,
		TLSMode:  tlsMode,
		User:     "wren",
		Password: "mail-password",
		From:     "Prices <alerts@prices.test>",
	}}

	server := smtp.NewServer(smtp.BackendFunc(func(connection *smtp.Conn) (smtp.Session, error) {
		return &smtpSession{server: s, connection: connection.Conn()}, nil
	}))

	server.AllowInsecureAuth = tlsMode == config.NoTLS
	server.TLSConfig = tlsConfig

	if tlsMode == config.ImplicitTLS {
		listener = tls.NewListener(listener, tlsConfig)
	}

	go func() { _ = server.Serve(listener) }()
	t.Cleanup(func() {
		_ = server.Close()
		_ = listener.Close()
	})

	return s
}

// DrainInbox returns the emails that arrived since the last call.
func (s *Server) DrainInbox() []Email {
	s.mutex.Lock()
	defer s.mutex.Unlock()

	emails := s.inbox
	s.inbox = nil

	return emails
}

type smtpSession struct {
	server          *Server
	connection      net.Conn
	isAuthenticated bool
	recipient       string
}

func (*smtpSession) AuthMechanisms() []string { return []string{sasl.Plain} }
func (*smtpSession) Reset()                   {}
func (*smtpSession) Logout() error            { return nil }

func (s *smtpSession) Auth(string) (sasl.Server, error) {
	return sasl.NewPlainServer(func(_, user, password string) error {
		s.isAuthenticated = user == s.server.Config.User && password == s.server.Config.Password
		if !s.isAuthenticated {
			return smtp.ErrAuthFailed
		}

		return nil
	}), nil
}

func (s *smtpSession) Mail(string, *smtp.MailOptions) error {
	if !s.isAuthenticated {
		return smtp.ErrAuthRequired
	}

	return nil
}

func (s *smtpSession) Rcpt(to string, _ *smtp.RcptOptions) error {
	s.recipient = to
	if s.server.OnRecipient != nil {
		return s.server.OnRecipient(to)
	}

	return nil
}

func (s *smtpSession) Data(data io.Reader) error {
	message, err := mail.ReadMessage(data)
	if err != nil {
		return err
	}

	subject, err := new(mime.WordDecoder).DecodeHeader(message.Header.Get("Subject"))
	if err != nil {
		return err
	}

	body, err := io.ReadAll(quotedprintable.NewReader(message.Body))
	if err != nil {
		return err
	}

	text := strings.ReplaceAll(string(body), "\r\n", "\n")

	s.server.mutex.Lock()
	s.server.inbox = append(s.server.inbox, Email{To: s.recipient, Subject: subject, Text: text, Header: message.Header})
	s.server.mutex.Unlock()

	if s.server.OnMessageReceived != nil {
		s.server.OnMessageReceived(s.connection)
	}

	return nil
}
