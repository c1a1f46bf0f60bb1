// Package mailtest runs an SMTP server on loopback, for tests.
package mailtest

import (
	"io"
	"mime"
	"mime/quotedprintable"
	"net"
	netmail "net/mail"
	"strings"
	"testing"
	"time"

	"github.com/emersion/go-smtp"

	"gpuportal/internal/mail"
)

// Server keeps what it is sent, except that it refuses any address at refused.example.org.
type Server struct {
	// Address is its host and port, and Sender sends to it.
	Address string
	Sender  *mail.Sender

	t     testing.TB
	inbox chan Received
}

// Received is a message, decoded.
type Received struct {
	// Recipients are the envelope's.
	Recipients    []string
	Header        netmail.Header
	Subject, Body string
}

// Start serves until the test ends.
func Start(t testing.TB) *Server {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	s := &Server{Address: listener.Addr().String(), t: t, inbox: make(chan Received, 1000)}
	server := smtp.NewServer(smtp.BackendFunc(func(*smtp.Conn) (smtp.Session, error) { return &delivery{inbox: s.inbox}, nil }))
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(func() {
		_ = listener.Close()
		_ = server.Close()
	})

	settings := map[string]string{"PORTAL_SMTP_URL": "smtp+plain://" + s.Address, "PORTAL_MAIL_FROM": "GPU Portal <portal@example.org>"}
	if s.Sender, err = mail.FromEnvironment(func(name string) string { return settings[name] }); err != nil {
		t.Fatal(err)
	}
	return s
}

// Next waits for a message, and takes it.
func (s *Server) Next() Received {
	s.t.Helper()
	select {
	case message := <-s.inbox:
		return message
	case <-time.After(time.Minute):
		s.t.Fatal("no mail arrived")
		return Received{}
	}
}

// Waiting counts the messages that have arrived and were not taken.
func (s *Server) Waiting() int { return len(s.inbox) }

type delivery struct {
	inbox      chan<- Received
	recipients []string
}

func (d *delivery) Reset()                               { d.recipients = nil }
func (d *delivery) Logout() error                        { return nil }
func (d *delivery) Mail(string, *smtp.MailOptions) error { return nil }

func (d *delivery) Rcpt(to string, _ *smtp.RcptOptions) error {
	if strings.HasSuffix(to, "@refused.example.org") {
		return &smtp.SMTPError{Code: 550, Message: "no such mailbox"}
	}
	d.recipients = append(d.recipients, to)
	return nil
}

func (d *delivery) Data(r io.Reader) error {
	message, err := netmail.ReadMessage(r)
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
	d.inbox <- Received{d.recipients, message.Header, subject, strings.ReplaceAll(string(body), "\r\n", "\n")}
	return nil
}
