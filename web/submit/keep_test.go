package submit_test

import (
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"gpuportal/internal/account"
	"gpuportal/internal/account/submission"
	"gpuportal/web"
	webform "gpuportal/web/form"
	"gpuportal/web/link"
	"gpuportal/web/spend/spendtest"
	"gpuportal/web/webtest"
)

const typed = `<form method="post"> & "é"`

func TestTypingIsKeptHoweverTheSessionEnded(t *testing.T) {
	f := start(t)
	for name, end := range map[string]func(*webtest.Client){
		"revoked":                   func(*webtest.Client) { f.endSessions() },
		"expired":                   func(*webtest.Client) { f.Advance(account.SessionLife) },
		"signed out in another tab": func(c *webtest.Client) { c.Post(link.SignOut, nil) },
	} {
		browser := f.As(f.admin)
		form := newToken(browser, typed+name)
		end(browser)
		browser.Get(link.Home) // It drops the dead cookie.
		page := signIn(form.Send(), "admin").Want(http.StatusOK, "API tokens", typed+name)
		f.wantUnreadable(name)
		f.wantCount(0, "api_tokens WHERE name LIKE '%"+name+"'")

		kept := page.Form("#kept")
		if diff := cmp.Diff(form.Values, kept.Values); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
		kept.Send().Want(http.StatusOK, "Copy the token now", typed+name)
		f.wantCount(0, "kept_forms")
	}
}

func TestAKeptFormIsOnlyForItsPersonInTheirBrowser(t *testing.T) {
	f := start(t)
	f.GivePassword(f.PortalAdmin("user001"))
	browser := f.As(f.admin)
	form := newToken(browser, "private")
	f.endSessions()
	sent := form.Send()
	address := spendtest.Must(url.Parse(sent.Location())).Query().Get("next")
	for _, page := range []*webtest.Reply{signIn(sent, "user001"), f.As(f.admin).Get(address)} {
		if page.Want(http.StatusOK, "No form is waiting"); strings.Contains(page.Body, "private") {
			t.Error("the typing is shown")
		}
	}

	// The other person is signed in when the old tab's button is pressed again.
	signIn(form.Send(), "admin").Want(http.StatusOK, "private")
	f.wantCount(0, "api_tokens")
	f.Advance(submission.KeptLife)
	browser.Get(address).Want(http.StatusOK, "No form is waiting")
}

func TestAKeptFormOutlastsAForgottenPassword(t *testing.T) {
	f := start(t)
	browser := f.As(f.admin)
	form := newToken(browser, "laptop")
	f.endSessions()
	form.Send()
	reset := spendtest.Must(f.Accounts.NewLink(t.Context(), account.Operator(), f.admin.ID))
	choose := browser.Get(link.PasswordLink(reset.Secret)).Form("[name=again]", "password", newPassword, "again", newPassword)
	choose.Send().Follow().Want(http.StatusOK, "Your form was kept", "laptop")
}

func TestAPasswordIsNeverKept(t *testing.T) {
	f := start(t)
	browser := f.As(f.admin)
	form := changePassword(browser)
	f.endSessions()
	// The form was on the page that refused it before, whose address takes only forms.
	browser.Header.Set("Referer", f.URL+link.ProfilePassword)
	page := signIn(form.Send(), "admin").Want(http.StatusOK, "nothing was changed", "password, it was not kept")
	if back := page.Page.Find("main a").AttrOr("href", ""); back != link.Profile || strings.Contains(page.Body, newPassword) {
		t.Errorf("the page leads to %q: %s", back, page.Body)
	}
}

func TestVisitorsAndOtherSitesStoreNothingAndAPersonLittle(t *testing.T) {
	f := start(t)
	browser := f.As(f.admin)
	forms := make([]*webtest.Form, submission.MostKept+2)
	for i := range forms {
		forms[i] = newToken(browser, "token "+strconv.Itoa(i))
	}
	madeUp := newToken(browser, "made up")
	f.endSessions()

	nonce := "." + strings.Repeat("A", 26)
	for _, key := range []string{"", "\x00", nonce, "00000000-0000-0000-0000-000000000000" + nonce} {
		madeUp.Values.Set(webform.KeyField, key)
		madeUp.SendAs(f.As(nil)).Want(http.StatusSeeOther)
	}
	browser.Header.Set("Sec-Fetch-Site", "cross-site")
	forms[0].Send().Want(http.StatusForbidden)
	clear(browser.Header)
	f.wantCount(0, "kept_forms")

	var last *webtest.Reply
	for _, form := range forms {
		f.Advance(time.Second)
		last = form.Send()
	}
	f.wantCount(submission.MostKept, "kept_forms")
	signIn(last, "admin").Want(http.StatusOK, "token 11")
	browser.Get(link.KeptForms+"%00%ff").Want(http.StatusOK, "No form is waiting")
}

func TestAnUploadKeepsItsTypingAndAsksForItsFilesAgain(t *testing.T) {
	f := start(t)
	browser := f.As(f.admin)
	for _, size := range []int{1, 1 << 20, 33 << 20} {
		form := browser.Get(link.NewSite).Form("[name=id]", "id", "lab", "name", "The lab")
		form.Files["files"] = strings.Repeat("#", size)
		f.endSessions()
		page := signIn(form.Send(), "admin").Want(http.StatusOK, "The lab", "Files are not kept. Choose upload.txt again.")
		if diff := cmp.Diff(form.Values, page.Form("#kept[enctype='multipart/form-data'] [type=file][name=files]").Values); diff != "" {
			t.Errorf("with a file of %d bytes: %s", size, diff)
		}
	}
}

func TestASpreadsheetThatWasPreviewedIsKeptWhole(t *testing.T) {
	f := start(t)
	upload := f.As(f.admin).Get(link.ForSite(link.LoadProjects, spendtest.Site)).Form("#upload")
	upload.Files["file"] = "Project,Title\ns3003,Sample\n"
	preview := upload.Send()
	confirm := preview.Form("[name=confirm]", "reason", "a new year", "confirm", preview.Page.Find("[name=confirm]").AttrOr("value", ""))
	f.endSessions()
	signIn(confirm.Send(), "admin").Want(http.StatusOK, "a new year").Form("#kept").Send().Follow().Want(http.StatusOK, "Loaded 1 row")
}

func TestAClosedPortalKeepsAScriptForTheChecker(t *testing.T) {
	f := start(t, func(c *web.Config) { c.Closed = true })
	form := f.As(f.admin).Get(link.Checker(spendtest.Site)).Form("[name=script]", "script", "echo kept")
	f.endSessions()
	if got := signIn(form.Send(), "admin").Form("#kept").Send().Text("textarea"); got != "echo kept" {
		t.Errorf("the checker holds %q", got)
	}
}

func TestAClosedPortalKeepsTheBuildersJobInItsAddress(t *testing.T) {
	f := start(t, func(c *web.Config) { c.Closed = true })
	form := f.As(f.admin).Get(link.Builder(spendtest.Site)).Form("#builder", "cmd", "echo kept")
	f.endSessions()
	if script := signIn(form.Send(), "admin").Text("#script"); !strings.Contains(script, "echo kept") {
		t.Errorf("the script is %q", script)
	}
	f.wantCount(0, "kept_forms")
}
