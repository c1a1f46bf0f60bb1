package alert

import (
	"context"
	"net"
	"slices"
	"strings"
	"testing"
	"time"

	"gpuportal/internal/access"
	"gpuportal/internal/allocation"
	"gpuportal/internal/mail"
	"gpuportal/internal/mail/mailtest"
)

func (c *centre) send(sender *mail.Sender) {
	c.together(func() error { return c.server(sender).deliver(c.t.Context(), c.log) })
}

func (c *centre) expectMail(smtp *mailtest.Server, count int) {
	c.t.Helper()
	if c.send(smtp.Sender); smtp.Waiting() != count {
		c.t.Fatalf("%d messages have arrived, want %d", smtp.Waiting(), count)
	}
}

// exhaust raises one alert, for the PI and the managers.
func (c *centre) exhaust() {
	c.spend(1_000)
	c.expect(reached(100))
}

// brokenServer hangs up on everyone.
func brokenServer(t *testing.T) *mail.Sender {
	listener := must(new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0"))
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			_ = conn.Close()
		}
	}()
	settings := map[string]string{"PORTAL_SMTP_URL": "smtp+plain://" + listener.Addr().String(), "PORTAL_MAIL_FROM": "portal@example.org"}
	return must(mail.FromEnvironment(func(name string) string { return settings[name] }))
}

func TestSendersAtOnceMailEachAlertOnce(t *testing.T) {
	smtp := mailtest.Start(t)
	c := start(t, smtp.Sender)
	want := []string{"manager@example.org", "pi@example.org"}
	for _, letter := range "qrstuvwxyz" {
		want = append(want, c.join(string(letter), access.Manager).Email)
	}
	c.exhaust()
	c.expectMail(smtp, len(want))
	c.clock = c.clock.Add(2 * longestRetry)
	c.expectMail(smtp, len(want))
	var got []string
	for range want {
		message := smtp.Next()
		if got = append(got, message.Recipients...); message.Subject != reached(100) ||
			!strings.HasSuffix(message.Body, "has 0 GPU-hours left.\n\nhttps://portal.example.org/threshold\n") {
			t.Errorf("the message is %q: %q", message.Subject, message.Body)
		}
	}
	if slices.Sort(got); !slices.Equal(got, want) {
		t.Errorf("mail went to %v, want %v", got, want)
	}
}

func TestMailOutlastsAnOutageAndARestart(t *testing.T) {
	smtp, broken := mailtest.Start(t), brokenServer(t)
	c := start(t, broken)
	c.exhaust()
	for _, minutes := range []int{1, 2, 4, 8, 16, 32, 60, 60} {
		c.send(broken)
		c.clock = c.clock.Add(time.Duration(minutes)*time.Minute - time.Second)
		c.expectMail(smtp, 0)
		c.clock = c.clock.Add(time.Second)
	}
	c.expectMail(smtp, 2)
}

func TestARefusedAddressHoldsUpNoOtherAndIsGivenUp(t *testing.T) {
	smtp := mailtest.Start(t)
	c := start(t, smtp.Sender)
	c.ok(c.people.SetDetails(t.Context(), operator, c.pi.ID, "pi", "pi@refused.example.org", "test"))
	c.exhaust()
	c.expectMail(smtp, 1)
	for range mostAttempts - 1 {
		c.clock = c.clock.Add(longestRetry)
		c.ok(c.deliver(t.Context(), c.log))
	}
	c.ok(c.people.SetDetails(t.Context(), operator, c.pi.ID, "pi", "pi@example.org", "test"))
	c.clock = c.clock.Add(longestRetry)
	c.expectMail(smtp, 1)
}

func TestSomeoneDisabledMeanwhileGetsNoMail(t *testing.T) {
	smtp := mailtest.Start(t)
	c := start(t, smtp.Sender)
	c.exhaust()
	c.ok(c.people.SetDisabled(t.Context(), operator, c.manager.ID, true, "test"))
	c.expectMail(smtp, 1)
}

func TestSettingUpMailSendsNoOldAlerts(t *testing.T) {
	c := start(t, nil)
	c.exhaust()
	c.expectMail(mailtest.Start(t), 0)
}

func TestTheDemoMailsNothing(t *testing.T) {
	smtp := mailtest.Start(t)
	c := start(t, smtp.Sender)
	must(c.database.Pool.Exec(t.Context(), "INSERT INTO installation (demo) VALUES (true) ON CONFLICT (only_row) DO UPDATE SET demo = true"))
	c.exhaust()
	c.expectMail(smtp, 0)
}

func TestWhatPeopleTypedStaysTextInMail(t *testing.T) {
	smtp := mailtest.Start(t)
	c := start(t, smtp.Sender)
	const title = "=?utf-8?q?Other?= <b>Zürich</b> =41 100%s"
	id := must(c.projects.Apply(t.Context(), c.admin, allocation.Application{
		Kind: allocation.NewProject, Project: allocation.Project{Site: siteID, Title: title}, Terms: c.terms(5), Justification: "test",
	}, ""))
	c.ok(c.projects.Decline(t.Context(), c.admin, id, "No\r\n.\r\nBcc: other@example.org"))
	c.expect()
	c.expectMail(smtp, 1)
	message := smtp.Next()
	if message.Subject != "Your request 1 at Cirrus was declined" || len(message.Recipients) != 1 || message.Header.Get("Bcc") != "" ||
		!strings.HasPrefix(message.Header.Get("Content-Type"), "text/plain") {
		t.Errorf("the message went to %v with the header %v", message.Recipients, message.Header)
	}
	if !strings.Contains(message.Body, "("+title+")") || !strings.Contains(message.Body, "Reason: No . Bcc: other@example.org\n") {
		t.Errorf("the body is %q", message.Body)
	}
}

func TestWatchRaisesAndMailsUntilItIsStopped(t *testing.T) {
	smtp := mailtest.Start(t)
	c := start(t, smtp.Sender)
	c.askForMore()
	ctx, stop := context.WithCancel(t.Context())
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		c.Watch(ctx, c.log)
	}()
	if message := smtp.Next(); !slices.Equal(message.Recipients, []string{"admin@example.org"}) {
		t.Errorf("%q went to %v", message.Subject, message.Recipients)
	}
	// The server has the message, and the sender may not yet have struck it off.
	stop()
	<-stopped
	c.clock = c.clock.Add(longestRetry)
	c.expectMail(smtp, 0)
}
