package recovery_test

import (
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"gpuportal/internal/mail/mailtest"
	"gpuportal/internal/postgres/pgtest"
	"gpuportal/internal/usage"
	"gpuportal/web/link"
)

func TestTwoServersThatStartOnANewDatabaseAgree(t *testing.T) {
	t.Parallel()
	settings := []string{"DATABASE_URL=" + pgtest.UnmigratedURL(t)}
	for _, s := range []*server{launch(t, settings), launch(t, settings)} {
		estimate(s.ready()).want(t, http.StatusOK, `"total":"36.68"`)
	}
}

func TestTwoServersShareSessionsAndPolicyAndSendEachAlertOnce(t *testing.T) {
	t.Parallel()
	c, mail := newCentre(t), mailtest.Start(t)
	// 30 runs cost 567.9 of the 1,000 SBU, which passes one threshold.
	must(usage.New(c.db, c.sites, time.Now).ImportFile(t.Context(), usage.Import{Site: siteID}, "test", strings.NewReader(recentRuns(1, 30))))
	c.askForMore()
	settings := c.settings("PORTAL_URL=http://127.0.0.1", "PORTAL_SMTP_URL=smtp+plain://"+mail.Address, "PORTAL_MAIL_FROM=portal@example.org")
	one, other := launch(t, settings), launch(t, settings)

	admin := signIn(one.ready(), "admin")
	admin.get(other.ready(), link.Projects).want(t, http.StatusOK)
	admin.post(one, link.Policy(siteID)+"/publish", url.Values{"mark": {c.draftPrice(100)}, "reason": {"a new price"}}).want(t, http.StatusSeeOther)
	waitUntil(t, "the other server has the new price", func() bool { return estimate(other).says(`"total":"200"`) })

	// A copy of the cookie must end with the session, whichever server ends it.
	copied, address := newBrowser(), must(url.Parse(one.url))
	copied.client.Jar.SetCookies(address, admin.client.Jar.Cookies(address))
	copied.get(one, link.Projects).want(t, http.StatusOK)
	admin.post(other, link.SignOut, nil).want(t, http.StatusSeeOther)
	copied.get(one, link.Projects).want(t, http.StatusSeeOther)

	waitUntil(t, "both alerts are mailed", func() bool { return mail.Waiting() >= 2 && c.count("SELECT count(*) FROM alert_outbox") == 0 })
	one.stop()
	other.stop()
	var told []string
	for mail.Waiting() > 0 {
		told = append(told, mail.Next().Recipients...)
	}
	slices.Sort(told)
	if alerts := c.count("SELECT count(*) FROM alerts"); alerts != 2 || !slices.Equal(told, []string{"admin@example.org", "pi@example.org"}) {
		t.Errorf("%d alerts were mailed to %v, want the request to the admin and the threshold to the PI", alerts, told)
	}
}
