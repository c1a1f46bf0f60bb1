package build_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"gpuportal/internal/account"
	"gpuportal/internal/browsertest"
	"gpuportal/internal/catalog"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
	"gpuportal/internal/site/builtin"
	"gpuportal/web/link"
	"gpuportal/web/spend/spendtest"
	"gpuportal/web/webtest"
)

func doubleRates(s *site.Site) {
	for i := range s.Rates {
		s.Rates[i].Terms[0].Price = s.Rates[i].Terms[0].Price.Mul(job.Whole(2))
	}
}

func halveWalltime(s *site.Site) { s.Queue("gpu_normal", "pbspl4").Limits.MaxWalltime = 12 * time.Hour }

func schedule(t *testing.T, p *webtest.Portal, from time.Time, change func(*site.Site)) {
	s := spendtest.Must(builtin.Load("cabeus"))
	change(s)
	spendtest.Must(p.Catalog.Publish(t.Context(), catalog.Publication{Site: s, From: from, By: "test", Reason: "test"}))
}

func editDraft(t *testing.T, p *webtest.Portal, by *account.Person, change func(*site.Site)) {
	spendtest.Must(p.Policy.Edit(t.Context(), by, "cabeus", func(s *site.Site) error {
		change(s)
		return nil
	}))
}

func signIn(tab *browsertest.Tab, p *webtest.Portal, who *account.Person, then string) {
	p.GivePassword(who)
	tab.Go(p.URL + link.ThenTo(link.SignIn, then))
	tab.Type("#login", who.Login)
	tab.Type("#password", webtest.Password)
	tab.Follow("main button")
}

func TestTheBuilderMentionsAComingChangeThatTouchesTheJob(t *testing.T) {
	p := webtest.Start(t)
	visitor := p.As(nil)
	schedule(t, p, p.Now().Add(job.Day), func(s *site.Site) {
		halveWalltime(s)
		s.Rates[0].Terms[0].Price = job.Whole(40)
	})
	for query, want := range map[string]string{
		"?time=3h":  "Prices change on 2 Mar 2027 04:00 PST. If this job starts then or later, it costs 30 SBU.",
		"?time=13h": "The rules change on 2 Mar 2027 04:00 PST, and this job will then not run. gpu_normal allows 12 h",
		"?hw=gh200": "",
	} {
		if got := visitor.Get(cabeus + query).Text("#coming"); !strings.HasPrefix(got, want) || want == "" && got != "" {
			t.Errorf("%s: got %q, want %q", query, got, want)
		}
	}
	p.Advance(job.Day)
	if reply := visitor.Get(cabeus + "?time=3h"); reply.Text("#coming") != "" || reply.Text("#total") != "30 SBU" {
		t.Errorf("once it is in force: %s", reply.Text("#estimate"))
	}
}

func TestAJobIsTriedOnTheDraftAndStaysThere(t *testing.T) {
	p := webtest.Start(t)
	person, onDraft := p.SiteAdmin("admin", "cabeus"), link.TryDraft("cabeus")
	admin := p.As(person)
	admin.Get(onDraft).Want(http.StatusOK, "The draft has no changes yet")
	editDraft(t, p, person, doubleRates)
	editDraft(t, p, person, halveWalltime)

	reply := admin.Get(onDraft+"?time=20h").Want(http.StatusOK, "378.6 SBU", "gpu_normal allows 12 h", "Today this job would run, for 189.3 SBU")
	admin.Get(cabeus+"?time=20h").Want(http.StatusOK, "189.3 SBU", "✓ Within")
	for _, node := range reply.Page.Find("#builder, #builder a").EachIter() {
		for _, attribute := range []string{"href", "action", "hx-post"} {
			if address := node.AttrOr(attribute, "#"); address[0] != '#' && !strings.HasPrefix(address, onDraft) {
				t.Errorf("%s leaves the draft", address)
			}
		}
	}
	if got := admin.Get(onDraft + "?start=sweep").Location(); !strings.HasPrefix(got, onDraft+"?") {
		t.Errorf("an example leads to %q", got)
	}

	editDraft(t, p, person, func(s *site.Site) { s.Queue("gpu_normal", "pbspl4").Limits.MinNodes = 33 })
	admin.Get(onDraft).Want(http.StatusConflict, "1 contradiction to fix before a job can be tried", "gpu_normal")
}

func TestASiteThatIsNotYetPublishedCanBeTried(t *testing.T) {
	p := webtest.Start(t)
	person, s := p.PortalAdmin("admin"), spendtest.Must(builtin.Load("cirrus"))
	s.ID = "new"
	spendtest.Must(0, p.Policy.Begin(t.Context(), person, s))
	p.As(person).Get(link.TryDraft("new")+"?gpus=2&time=3h").Want(http.StatusOK, "6 GPU-hours", "Users do not get them until you publish")
}

func TestTypingAndFixesStayOnTheDraft(t *testing.T) {
	p, tab := webtest.Start(t), browsertest.Open(t)
	person := p.SiteAdmin("admin", "cabeus")
	editDraft(t, p, person, doubleRates)
	editDraft(t, p, person, halveWalltime)
	signIn(tab, p, person, link.TryDraft("cabeus"))
	tab.Type("#time", "20h")
	tab.Expect("#total", "378.6")
	tab.Inspect("builder-draft")
	tab.Click("[data-code=walltime_limit] button")
	tab.Expect("#total", "227.16")

	editDraft(t, p, person, func(s *site.Site) { s.Queue("gpu_normal", "pbspl4").Limits.MinNodes = 33 })
	tab.Type("#gpus", "2")
	tab.Expect("#problems", "1 contradiction")
	tab.Inspect("builder-draft-invalid")
}
