// Package mail sends plain-text messages by SMTP.
package mail

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	netmail "net/mail"
	"net/url"
	"strconv"
	"strings"
	"time"

	gomail "github.com/wneessen/go-mail"
)

// Message is a plain-text mail to one person.
type Message struct {
	ToName, ToAddress string
	Subject, Body     string
}

// Sender hands messages to one SMTP server. A nil *Sender means that mail is not set up.
type Sender struct {
	from    *netmail.Address
	host    string
	options []gomail.Option
}

// FromEnvironment reads the PORTAL_SMTP_* and PORTAL_MAIL_FROM settings. It returns nil if no server is named.
func FromEnvironment(getenv func(string) string) (*Sender, error) {
	if getenv("PORTAL_SMTP_URL") == "" {
		return nil, nil
	}
	host, options, err := parseServer(getenv("PORTAL_SMTP_URL"))
	if err != nil {
		return nil, err
	}
	from, err := netmail.ParseAddress(getenv("PORTAL_MAIL_FROM"))
	if err != nil {
		return nil, errors.New("PORTAL_MAIL_FROM must be the sender's address, such as GPU Portal <portal@example.org>")
	}
	if user := getenv("PORTAL_SMTP_USER"); user != "" {
		options = append(options, gomail.WithSMTPAuth(gomail.SMTPAuthAutoDiscover),
			gomail.WithUsername(user), gomail.WithPassword(getenv("PORTAL_SMTP_PASSWORD")))
	}
	return &Sender{from: from, host: host, options: options}, nil
}

// schemes gives the encryption and the usual port of each kind of PORTAL_SMTP_URL.
var schemes = map[string]struct {
	security  gomail.Option
	usualPort string
}{
	"smtp":       {gomail.WithTLSPolicy(gomail.TLSMandatory), "587"},
	"smtps":      {gomail.WithSSL(), "465"},
	"smtp+plain": {gomail.WithTLSPolicy(gomail.NoTLS), "25"},
}

func parseServer(address string) (host string, options []gomail.Option, err error) {
	unreadable := errors.New("PORTAL_SMTP_URL must be smtp://HOST[:PORT] (STARTTLS), smtps://HOST[:PORT] (TLS) or " +
		"smtp+plain://HOST[:PORT] (unencrypted); a user and password go in PORTAL_SMTP_USER and PORTAL_SMTP_PASSWORD")
	server, err := url.Parse(address)
	if err != nil || server.Hostname() == "" || server.User != nil {
		return "", nil, unreadable
	}
	scheme, known := schemes[server.Scheme]
	port, err := strconv.ParseUint(cmp.Or(server.Port(), scheme.usualPort), 10, 16)
	if !known || err != nil || port == 0 {
		return "", nil, unreadable
	}
	return server.Hostname(), []gomail.Option{scheme.security, gomail.WithPort(int(port)), gomail.WithTimeout(15 * time.Second)}, nil
}

// Send returns once the server has taken the message. Several may be sent at once.
func (s *Sender) Send(ctx context.Context, m Message) error {
	to, err := netmail.ParseAddress(m.ToAddress)
	if err != nil {
		return fmt.Errorf("send mail to %q: %w", m.ToAddress, err)
	}
	// net/mail writes an unreadable header for a name that has both a backslash and an accent.
	if !strings.Contains(m.ToName, `\`) {
		to.Name = headerText(m.ToName)
	}
	message := gomail.NewMsg(gomail.WithNoDefaultUserAgent())
	message.FromMailAddress(s.from)
	message.ToMailAddress(to)
	message.Subject(headerText(m.Subject))
	message.SetGenHeader("Auto-Submitted", "auto-generated")
	message.SetBodyString(gomail.TypeTextPlain, m.Body)

	client, err := gomail.NewClient(s.host, s.options...)
	if err == nil {
		err = client.DialAndSendWithContext(ctx, message)
	}
	if err != nil {
		return fmt.Errorf("send mail through %s: %w", s.host, err)
	}
	return nil
}

// headerText keeps text on one line. An invisible joiner stops a mail reader from decoding what looks like an encoded word.
func headerText(text string) string {
	return strings.ReplaceAll(strings.Join(strings.Fields(text), " "), "=?", "=\u2060?")
}
