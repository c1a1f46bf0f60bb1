package submit_test

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"gpuportal/internal/access"
	"gpuportal/internal/account"
	"gpuportal/internal/allocation"
	"gpuportal/internal/browsertest"
	"gpuportal/internal/builder"
	"gpuportal/web/link"
	"gpuportal/web/spend/spendtest"
	"gpuportal/web/webtest"
)

// desk is the admin at a browser.
type desk struct {
	fixture
	tab *browsertest.Tab
}

func (d desk) fill(address string, typed ...string) {
	d.t.Helper()
	if address != "" {
		d.tab.Go(d.URL + address)
	}
	for i := 0; i < len(typed); i += 2 {
		d.tab.Type(typed[i], typed[i+1])
	}
}

func (d desk) signIn() {
	d.t.Helper()
	d.fill("", "#login", "admin", "#password", webtest.Password)
	d.tab.Follow("main button")
}

func (d desk) upload(selector, content string) {
	path := filepath.Join(d.t.TempDir(), "upload.txt")
	spendtest.Must(0, os.WriteFile(path, []byte(content), 0o600))
	d.tab.Upload(selector, path)
}

// doubleClick clicks again while the reply to the first click is on its way, and looks for words on the page that follows.
// With late, a redirect and its cookies have arrived by then, and it is the next page that is on its way.
func (d desk) doubleClick(late bool, button, want string) {
	d.t.Helper()
	before := d.Posts()
	held := d.HoldReply(func(status int) bool { return !late || status != http.StatusSeeOther })
	d.tab.ClickTwice(button, func() { webtest.Eventually(d.t, "a click on "+button+" is answered", held) })
	if posts, got := d.Posts()-before, d.tab.Text("main"); posts != 2 || !strings.Contains(got, want) {
		d.t.Fatalf("%s sent %d requests, for a page that should say %q: %s", button, posts, want, got)
	}
}

func TestADoubleClickActsOnceAndSaysSoInChromium(t *testing.T) {
	for name, c := range map[string]struct{ late, scripts bool }{
		"with scripts, before the first reply": {scripts: true},
		"without scripts, after its redirect":  {late: true},
	} {
		t.Run(name, func(t *testing.T) {
			d := desk{start(t), browsertest.Open(t)}
			if !c.scripts {
				d.tab.DisableScripts()
			}
			d.SetLatency(50 * time.Millisecond)
			d.doubleClickAccountForms(c.late)
			d.doubleClickProjectForms(c.late)
			d.doubleClickSiteForms(c.late)

			if !c.scripts { // The script of this page disables its button.
				d.fill(link.ForSite(link.UsageImport, spendtest.Site))
				d.upload("#files", spendtest.Log(spendtest.Run{ID: 100, User: "ann", End: "2027-02-28 12:00", Hours: 1}))
				d.doubleClick(c.late, "#import button", "Imported 1 new run")
			}
			d.tab.Click(".who summary")
			d.doubleClick(c.late, ".who button", "You have signed out.")
			d.fill("", "#login", "admin", "#password", webtest.Password)
			d.doubleClick(c.late, "main button", "Admin")
			d.wantCount(1, "sessions")
		})
	}
}

func (d desk) doubleClickAccountForms(late bool) {
	invitation := spendtest.Must(d.Accounts.NewLink(d.t.Context(), account.Operator(), d.PortalAdmin("user001").ID))
	d.fill(link.PasswordLink(invitation.Secret), "#password", webtest.Password, "#again", webtest.Password)
	d.doubleClick(late, "main button", "Your password is set.")

	d.fill(link.Profile, "#current", webtest.Password, "#password", newPassword, "#again", newPassword)
	d.doubleClick(late, "form:has(#current) button", "Your password is changed")
	d.wantCount(1, "sessions")

	d.fill(link.NewPerson, "#login", "user002")
	d.doubleClick(late, "main form button", "It works once")
	_, secret, _ := strings.Cut(d.tab.Text("#secret"), "key=")
	if _, err := d.Accounts.LinkHolder(d.t.Context(), secret); err != nil {
		d.t.Errorf("the invitation that is shown does not work: %v", err)
	}

	d.fill(link.PersonalTokens, "#name", "laptop")
	d.doubleClick(late, "form:has(#days) button", "Copy the token now")
	token := d.tab.Text("#secret")
	d.tab.Reload()
	d.tab.Expect("#secret", token)
	d.wantCount(1, "api_tokens")
	d.doubleClick(late, ".items button", "The token is revoked.")
}

func (d desk) doubleClickProjectForms(late bool) {
	d.fill(link.Members(d.Project.ID), "main [name=user]", "user003", "main [name=reason]", "joined")
	d.doubleClick(late, "main form:has([name=user]) button", "Added")

	d.fill(link.AdminProject(d.Project.ID), "#entry [name=amount]", "40", "#entry [name=reason]", "agreed")
	d.doubleClick(late, "#entry button", "40")
	d.wantCount(1, "award_entries WHERE amount = 40")

	d.AddPeriod(spendtest.Must(d.Projects.ByCode(d.t.Context(), access.Operator(), spendtest.Site, "s2002")), "2027-01-01", "2027-12-31")
	d.fill(link.AdminProject(d.Project.ID), "#entry [name=amount]", "7", "#entry [name=to]", "s2002", "#entry [name=reason]", "lent")
	d.tab.Set("#entry [name=kind]", string(allocation.Transfer))
	d.doubleClick(late, "#entry button", "s2002")
	d.wantCount(1, "award_entries WHERE kind = 'transfer'")

	training := d.AddProject("aws-pcs", "train")
	d.Post(training, d.AddPeriod(training, "2027-01-01", "2027-12-31"), allocation.Grant, "100000", "USD")
	const record = "form:has([name=offer]) "
	d.fill(link.Blocks(training.ID), record+"[name=count]", "1", record+"[name=amount]", "18000",
		record+"[name=start]", "2027-02-10", record+"[name=end]", "2027-02-11", record+"[name=reason]", "bought")
	d.doubleClick(late, record+"button", "Recorded the block")
	d.tab.Set("[name=block]", "1")
	d.fill("", "form:has([name=block]) [name=reason]", "a mistake")
	d.doubleClick(late, "form:has([name=block]) button", "No block is recorded")
	if d.tab.Text(".flash") == "" || d.tab.Text("main [role=alert]") != "" {
		d.t.Errorf("undoing a block ends in: %s", d.tab.Text("main"))
	}

	d.fill(link.ForSite(link.LoadProjects, spendtest.Site))
	d.upload("[name=file]", "Project,Title\ns3003,Sample\n")
	d.doubleClick(late, "#upload button", "s3003")
	d.fill("", "[name=reason]", "a new year")
	d.doubleClick(late, "[name=confirm]", "Loaded 1 row.")
}

func (d desk) doubleClickSiteForms(late bool) {
	spendtest.Must(d.Projects.SaveJob(d.t.Context(), d.Find("user001"), spendtest.Site, "training", builder.Form{}, 0))
	d.fill(link.SavedJobs(spendtest.Site))
	d.tab.Click("#saved-jobs summary")
	d.doubleClick(late, "#saved-jobs button", "The job was deleted.")

	d.fill(develQueue, maxWalltime, "3 h")
	d.doubleClick(late, "#part button.primary", "is saved in the draft")
	d.fill(link.Review(spendtest.Site), "[name=reason]", "longer tests")
	d.doubleClick(late, "form[action$=publish] button", "longer tests")
	d.wantCount(2, "site_revisions WHERE site_id = 'cabeus'")
}

var develQueue = link.EditPart(spendtest.Site, "queues", "gpu_devel@pbspl4")

const maxWalltime = "[name='limits.max_walltime']"

func TestTypingIsKeptThroughSignInInChromium(t *testing.T) {
	d := desk{start(t), browsertest.Open(t)}
	d.SetLatency(50 * time.Millisecond)
	d.fill(link.SignIn)
	d.signIn()

	d.fill(develQueue, maxWalltime, "3 h")
	d.endSessions()
	d.doubleClick(false, "#part button.primary", "Sign in to the same account")
	d.tab.Inspect("signed-out")
	d.signIn()
	d.tab.Expect("main dl", "3 h")
	d.tab.Inspect("kept-policy")
	d.doubleClick(false, "#kept button", "is saved in the draft")
	d.tab.Expect(".flash", "3 h")

	d.fill(link.ForSite(link.UsageImport, spendtest.Site))
	file := spendtest.Log(spendtest.Run{ID: 100, User: "ann", End: "2027-02-28 12:00", Hours: 1})
	d.upload("#files", file)
	d.endSessions()
	d.tab.Follow("#import button")
	d.signIn()
	d.tab.Inspect("kept-upload")
	d.upload("#files", file)
	d.tab.Follow("#kept button")
	d.tab.Expect("#result", "Imported 1 new run")

	d.fill(link.Profile, "#current", webtest.Password, "#password", newPassword, "#again", newPassword)
	d.endSessions()
	d.tab.Follow("form:has(#current) button")
	d.signIn()
	d.tab.Inspect("kept-password")
	d.tab.Follow("main a")
	d.tab.Expect("h1", "Your account")

	d.tab.DisableScripts()
	d.fill(link.Builder(spendtest.Site))
	d.tab.Follow("#save")
	d.fill("", "main [name=name]", typed)
	d.endSessions()
	d.tab.Follow("main form button")
	d.signIn()
	d.tab.Follow("#kept button")
	d.fill(link.SavedJobs(spendtest.Site))
	d.tab.Expect("#saved-jobs h2", typed)
}

func TestAFormThatIsCorrectedAfterBackActsInChromium(t *testing.T) {
	d := desk{start(t), browsertest.Open(t)}
	d.fill(link.AdminProject(d.Project.ID))
	d.signIn()
	for _, amount := range []string{"40", "50"} {
		d.fill("", "#entry [name=amount]", amount, "#entry [name=reason]", "agreed")
		d.tab.Follow("#entry button")
		d.wantCount(1, "award_entries WHERE amount = "+amount)
		d.tab.Back()
	}
}

func TestTheSameFilesAreImportedAnewFromOnePageInChromium(t *testing.T) {
	d := desk{start(t), browsertest.Open(t)}
	d.fill(link.ForSite(link.UsageImport, spendtest.Site))
	d.signIn()
	for _, want := range []string{"Imported 1 new run", "Imported 0 new runs"} {
		d.upload("#files", spendtest.Log(spendtest.Run{ID: 100, User: "ann", End: "2027-02-28 12:00", Hours: 1}))
		d.tab.Click("#import button")
		d.tab.Expect("#result", want)
	}
}
