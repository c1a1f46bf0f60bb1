package submit_test

import (
	"context"
	"crypto/sha256"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"gpuportal/internal/account"
	"gpuportal/internal/alert"
	"gpuportal/internal/stores"
	"gpuportal/web"
	webform "gpuportal/web/form"
	"gpuportal/web/link"
	"gpuportal/web/spend/spendtest"
	"gpuportal/web/webtest"
)

func TestARepeatGetsTheFirstAnswerAndAnyOtherFormActs(t *testing.T) {
	f := start(t)
	browser := f.As(f.admin)
	form := newToken(browser, "laptop")
	first, again := form.Send().Want(http.StatusOK), form.Send().Want(http.StatusOK)
	if secret := first.Text("#secret"); secret == "" || again.Text("#secret") != secret || again.Header.Get("Cache-Control") != "no-store" {
		t.Errorf("the repeat shows %q after %q, with %v", again.Text("#secret"), secret, again.Header)
	}
	f.wantCount(1, "api_tokens")
	f.wantUnreadable(first.Text("#secret"), form.Values.Get(webform.KeyField), "laptop")

	first.Form(tokenForm, "name", "laptop").Send()
	again.Form(tokenForm, "name", "laptop").Send()
	f.wantCount(3, "api_tokens")

	// After Back, a form is corrected, and then put back as it was.
	for _, name := range []string{"desktop", "laptop"} {
		form.Values.Set("name", name)
		form.Send().Want(http.StatusOK)
	}
	f.wantCount(5, "api_tokens")

	f.Advance(2 * time.Hour)
	if late := form.Send().Want(http.StatusConflict, "carried out on 1 Mar 2027 12:00 UTC"); late.Text("#secret") != "" {
		t.Error("a token is shown two hours on")
	}
	f.wantCount(5, "api_tokens")
}

func TestAnAnswerIsOnlyForWhoeverSentTheForm(t *testing.T) {
	f := start(t)
	browser := f.As(f.admin)
	form := newToken(browser, "laptop")
	secret := form.Send().Text("#secret")
	for _, other := range []*webtest.Client{f.As(nil), f.Login("ann")} {
		if reply := form.SendAs(other); !strings.HasPrefix(reply.Location(), link.SignIn) || strings.Contains(reply.Body, secret) {
			t.Errorf("another gets %d: %s", reply.Status, reply.Text("main"))
		}
	}
	form.Send().Want(http.StatusOK, secret)

	// The session ends, the page is reloaded, and its owner signs in again.
	f.endSessions()
	signIn(form.Send(), "admin").Form("#kept").Send().Want(http.StatusOK, secret)
	f.wantCount(1, "api_tokens")
	f.wantCount(2, "kept_forms")
}

func TestANewSessionReachesABrowserThatMissedIt(t *testing.T) {
	f := start(t)
	old := f.SessionCookie(f.admin)
	withOldCookie := func() *webtest.Client {
		browser := f.As(nil)
		browser.HTTP.Jar.SetCookies(spendtest.Must(url.Parse(f.URL)), []*http.Cookie{old})
		return browser
	}
	got, missed := withOldCookie(), withOldCookie()
	form := changePassword(got)
	for _, browser := range []*webtest.Client{got, missed, got} {
		form.SendAs(browser).Follow().Want(http.StatusOK, "Your password is changed")
	}
	f.wantCount(1, "sessions")
	fast := sha256.Sum256([]byte(newPassword))
	f.wantUnreadable(newPassword, string(fast[:]), missed.HTTP.Jar.Cookies(spendtest.Must(url.Parse(f.URL)))[0].Value)

	stranger := f.As(nil)
	form.SendAs(stranger)
	stranger.Get(link.Profile).Want(http.StatusSeeOther)
	f.endSessions()
	if reply := form.SendAs(withOldCookie()); !strings.HasPrefix(reply.Location(), link.SignIn) {
		t.Errorf("a session that has ended is handed out, on the way to %s", reply.Location())
	}
}

func TestOldPagesStillSignInAndOut(t *testing.T) {
	f := start(t)
	browser := f.As(nil)
	in := browser.Get(link.SignIn).Form("[name=password]", "login", "admin", "password", webtest.Password)
	out := in.Send().Follow().Form(".who form")
	for range 2 {
		out.Send().Follow().Want(http.StatusOK, "You have signed out")
		f.wantCount(0, "sessions")
		in.Send().Follow().Want(http.StatusOK, "Admin")
		f.wantCount(1, "sessions")
	}
}

func TestARefusalIsTriedAnewAndAWrongPasswordCountsOnce(t *testing.T) {
	f := start(t)
	browser := f.As(f.admin)
	invite := browser.Get(link.NewPerson).Form("[name=email]", "login", "user001", "email", "ann@example.org")
	invite.Send().Want(http.StatusUnprocessableEntity)
	spendtest.Must(0, f.Accounts.SetDetails(t.Context(), account.Operator(), f.Find("ann").ID, "ann", "other@example.org", "moved"))
	invite.Send().Want(http.StatusOK, "user001")

	guess := f.As(nil).Get(link.SignIn).Form("[name=password]", "login", "admin", "password", "a wrong guess")
	guess.Send().Want(http.StatusUnprocessableEntity)
	guess.Send().Want(http.StatusUnprocessableEntity)
	f.wantCount(3, "throttles WHERE attempts = 1")
}

func TestAPreviewIsWorkedOutAnew(t *testing.T) {
	f := start(t)
	form := f.As(f.admin).Get(link.ForSite(link.LoadProjects, spendtest.Site)).Form("#upload")
	form.Files["file"] = "Project,Title\ns3003,Sample\n"
	before := form.Send().Want(http.StatusOK).Text("main")
	f.AddProject(spendtest.Site, "s3003")
	if after := form.Send().Want(http.StatusOK).Text("main"); after == before {
		t.Errorf("the preview is stale: %s", after)
	}
}

func TestAnUploadIsKnownByItsFiles(t *testing.T) {
	f := start(t)
	form := f.As(f.admin).Get(link.ForSite(link.UsageImport, spendtest.Site)).Form("#import")
	runs := make([]spendtest.Run, 2000)
	for i := range runs {
		runs[i] = spendtest.Run{ID: 100 + i, User: "ann", End: "2027-02-28 12:00", Hours: 1}
	}
	form.Files["files"] = spendtest.Log(runs...)
	if len(form.Files["files"]) <= int(webform.LargestText) {
		t.Fatal("the file is no larger than a form of text")
	}
	first := form.Send().Want(http.StatusOK, "2,000").Text("#result")
	if again := form.Send().Text("#result"); again != first {
		t.Errorf("the repeat says %q after %q", again, first)
	}
	runs[len(runs)-1].ID = 9000
	form.Files["files"] = spendtest.Log(runs...)
	form.Send().Want(http.StatusOK)
	f.wantCount(len(spendtest.Runs)+2001, "runs")
}

func TestRepeatsAtAnotherServerWaitForAFirstThatItsBrowserHasLeft(t *testing.T) {
	f := start(t)
	config := f.Config
	config.Stores = stores.New(f.DB, f.Catalog, f.Now, alert.Mail{})
	other := httptest.NewServer(web.New(config))
	t.Cleanup(other.Close)
	browser := f.As(f.admin)
	form := newToken(browser, "laptop")

	hold := spendtest.Must(f.DB.Pool.Begin(t.Context()))
	spendtest.Must(hold.Exec(t.Context(), "LOCK audit_events IN SHARE MODE"))
	ctx, leave := context.WithCancel(t.Context())
	contentType, body := form.Encode()
	request := spendtest.Must(http.NewRequestWithContext(ctx, http.MethodPost, f.URL+form.Action, body))
	request.Header.Set("Content-Type", contentType)
	go browser.HTTP.Do(request) //nolint:errcheck // It is abandoned.
	const halfMade = "pg_stat_activity WHERE datname = current_database() AND wait_event = 'relation'"
	webtest.Eventually(t, "the first is half made", func() bool { return f.count(halfMade) == 1 })
	leave()

	// There are more of them than the pool has connections, and other pages go on all the same.
	form.Action = other.URL + form.Action
	repeats := int(f.DB.Pool.Config().MaxConns) + 2
	secrets, before := make(chan string, repeats), f.DB.Pool.Stat().AcquireCount()
	for range repeats {
		go func() { secrets <- form.Send().Text("#secret") }()
	}
	webtest.Eventually(t, "the repeats are waiting", func() bool { return f.DB.Pool.Stat().AcquireCount() > before+int64(6*repeats) })
	browser.Get(link.Projects).Want(http.StatusOK)
	spendtest.Must(0, hold.Rollback(t.Context()))

	for range repeats {
		// An attempt that had been given up would have used the first id.
		if token, err := f.Accounts.Token(t.Context(), <-secrets, account.Checked); err != nil || token.ID != 1 {
			t.Errorf("a repeat gets token %d: %v", token.ID, err)
		}
	}
	f.wantCount(1, "api_tokens")
}

func TestAFormThatIsStillArrivingKeepsNobodyWaiting(t *testing.T) {
	f := start(t)
	browser := f.As(f.admin)
	form := newToken(browser, "laptop")
	body, sender := io.Pipe()
	stalled := make(chan error)
	go func() {
		_, err := browser.HTTP.Post(f.URL+form.Action, "application/x-www-form-urlencoded", body) //nolint:bodyclose // It has no reply.
		stalled <- err
	}()
	spendtest.Must(io.WriteString(sender, form.Values.Encode()+"&name="))
	webtest.Eventually(t, "the first has begun", func() bool { return f.Posts() == 1 })
	form.Send().Want(http.StatusOK)
	sender.CloseWithError(io.ErrClosedPipe)
	if err := <-stalled; err == nil {
		t.Error("the first was not cut off")
	}
	f.wantCount(1, "api_tokens")
}

func TestAnAwardCountsOnceThoughItsServerDiedBeforeAnswering(t *testing.T) {
	f := start(t)
	form := f.As(f.admin).Get(link.AdminProject(f.Project.ID)).Form("#entry", "amount", "40", "reason", "agreed")
	form.Send().Want(http.StatusSeeOther)
	spendtest.Must(f.DB.Pool.Exec(t.Context(), "UPDATE sent_forms SET answer = NULL, lease_until = now() + '0.3 s'"))
	form.Send().Want(http.StatusSeeOther)
	f.wantCount(1, "award_entries WHERE amount = 40")
}

func TestAnswersExpireAndAVisitorsDoSoAtOnce(t *testing.T) {
	f := start(t)
	newToken(f.As(f.admin), "laptop").Send()
	visit := func() {
		key := f.As(nil).Get(link.SignIn).Form("[name=password]").Values.Get(webform.KeyField)
		f.As(nil).Post(link.SignOut, url.Values{webform.KeyField: {key}}).Want(http.StatusSeeOther)
	}
	for range 3 {
		visit()
		f.Advance(3 * time.Second)
	}
	f.wantCount(2, "sent_forms")
	f.Advance(30 * 24 * time.Hour)
	visit()
	f.wantCount(1, "sent_forms")
}

func TestALongChangeKeepsItsTurnUntilTheServerStops(t *testing.T) {
	running, stop := context.WithCancel(t.Context())
	f := start(t, func(c *web.Config) { c.Running = running })
	form := newToken(f.As(f.admin), "laptop")
	hold := spendtest.Must(f.DB.Pool.Begin(t.Context()))
	defer hold.Rollback(t.Context()) //nolint:errcheck // It has written nothing.
	spendtest.Must(hold.Exec(t.Context(), "LOCK audit_events IN SHARE MODE"))
	status := make(chan int, 1)
	go func() { status <- form.Send().Status }()
	webtest.Eventually(t, "the turn is taken", func() bool { return f.count("sent_forms") == 1 })
	spendtest.Must(f.DB.Pool.Exec(t.Context(), "UPDATE sent_forms SET lease_until = now()"))
	webtest.Eventually(t, "its lease is renewed", func() bool { return f.count("sent_forms WHERE lease_until > now()") == 1 })

	stop()
	if got := <-status; got < http.StatusInternalServerError {
		t.Errorf("a change that was cut off is answered with %d", got)
	}
	f.wantCount(0, "api_tokens")
	f.wantCount(0, "sent_forms WHERE lease_until > now()")
}
