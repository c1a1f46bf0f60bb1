package build_test

import (
	"net/http"
	"net/url"
	"strconv"
	"testing"
	"time"

	"gpuportal/internal/access"
	"gpuportal/internal/account"
	"gpuportal/internal/allocation"
	"gpuportal/internal/browsertest"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
	"gpuportal/web/link"
	"gpuportal/web/spend/spendtest"
	"gpuportal/web/webtest"
)

// In these tests s1001 has 1,010 SBU, and has spent 396.94.

func TestTheBuilderShowsWhatAJobLeaves(t *testing.T) {
	p := spendtest.Start(t).Fill()
	member := p.Login("cat")

	t.Run("it opens on the member's project, and lists no other", func(t *testing.T) {
		reply := member.Get(cabeus).Want(http.StatusOK, "603.595 SBU would remain after this job", "group_list=s1001")
		if got, want := reply.Text("#own-projects, #time-and-project .field:last-child .hint"), "613.06 SBU available"; got != want {
			t.Errorf("the projects are %q, want %q", got, want)
		}
	})

	t.Run("a job that the balance does not cover is warned of, and still runs", func(*testing.T) {
		member.Get(cabeus+"?gpus=4&time=20h").Want(http.StatusOK, "✓ Within", "144.14 SBU overspent after this job",
			"s1001 has 613.06 SBU available and this job may cost 757.2, which is 144.14 more.")
	})

	t.Run("a cap warns only its own member", func(t *testing.T) {
		spendtest.Must(0, p.Projects.SetCap(t.Context(), account.Operator(), p.Project, "cat", "SBU", job.Some(job.Whole(30)), "test"))
		member.Get(cabeus+"?time=2h").Want(http.StatusOK, "Your cap in s1001 is 30 SBU. You have spent 18.93, and this job may cost 18.93.")
		for name, reply := range map[string]*webtest.Reply{"within it": member.Get(cabeus), "another member": p.Login("max").Get(cabeus + "?time=9h")} {
			if got := reply.Text("[data-code=over_cap]"); got != "" {
				t.Errorf("%s: %s", name, got)
			}
		}
	})

	t.Run("a field that cannot be read leaves the project chosen", func(*testing.T) {
		member.Get(cabeus+"?time=soon").Want(http.StatusOK, "613.06 SBU available")
	})

	t.Run("a project with no award is told what the site needs", func(*testing.T) {
		p.Login("dan").Get(cabeus).Want(http.StatusOK, "no award now", "Cabeus needs an award of SBU, and s2002 has none")
	})

	t.Run("nobody else sees the balance", func(t *testing.T) {
		for name, client := range map[string]*webtest.Client{"a visitor": p.As(nil), "a former member": p.Login("bob"), "another PI": p.Login("dan")} {
			if reply := client.Get(cabeus + "?project=s1001&gpus=4&time=20h"); reply.Page.Find("svg.balance, [data-code=not_covered]").Length() > 0 {
				t.Errorf("%s sees %s", name, reply.Text("#estimate"))
			}
		}
	})

	t.Run("an overspent project is said to be short", func(*testing.T) {
		p.Post(p.Project, p.Current, allocation.Correction, "-700", "SBU")
		member.Get(cabeus).Want(http.StatusOK, "s1001 is already 86.94 SBU short, and this job may cost 9.465 more.")
		p.Post(p.Project, p.Current, allocation.Correction, "700", "SBU")
	})

	t.Run("typing makes no query, and a lost database costs only the balance", func(t *testing.T) {
		member.Get(cabeus)
		p.DB.Pool.Close()
		member.Header.Set("HX-Target", "builder")
		member.Get(cabeus+"?v=1&project=s1001&time=2h").Want(http.StatusOK, "594.13 SBU would remain")
		p.Advance(2 * time.Minute)
		reply := member.Get(cabeus+"?v=1&project=s1001&time=2h").Want(http.StatusOK, "18.93")
		if reply.Page.Find("svg.balance").Length() > 0 {
			t.Errorf("an old balance is still shown: %s", reply.Text("#balance"))
		}
	})
}

func TestASiteThatNeedsTwoBalancesDrawsOne(t *testing.T) {
	p := spendtest.Start(t)
	client := p.As(p.Person("user001", "cirrus"))
	project := p.AddProject("cirrus", "t01", allocation.Newcomer{User: "user001", Role: access.PI})
	period := p.AddPeriod(project, "2027-01-01", "2027-12-31")
	p.Post(project, period, allocation.Grant, "100", "GPU-hours")
	client.Get("/sites/cirrus/build?gpus=2").Want(http.StatusOK, "98 GPU-hours would remain", "Cirrus needs an award of CPU core-hours")
	p.Post(project, period, allocation.Grant, "1", "CPU core-hours")
	if got := client.Get("/sites/cirrus/build?gpus=2").Text("[data-code=not_funded]"); got != "" {
		t.Errorf("with both balances: %s", got)
	}
}

func TestASavedJobIsSeenByItsOwnerAndItsProject(t *testing.T) {
	const saved = "/sites/cabeus/saved"
	p := spendtest.Start(t).Fill()
	owner, colleague, outsider := p.Login("cat"), p.Login("max"), p.Login("dan")
	save := func(client *webtest.Client, name string, project int64) *webtest.Reply {
		return client.Post(saved, url.Values{"job": {"v=1&gpus=2&time=3h"}, "name": {name}, "project": {strconv.FormatInt(project, 10)}})
	}
	save(owner, "<b>mine", 0).Follow().Want(http.StatusOK, "Saved as “<b>mine”", "56.79 SBU")
	save(owner, "ours", p.Project.ID).Follow()
	save(owner, " ", 0).Want(http.StatusUnprocessableEntity, "Give the job a name", "56.79 SBU")
	save(outsider, "theirs", p.Project.ID).Want(http.StatusUnprocessableEntity, "one of your own projects")
	owner.Get(saved+"?job=v%3D9").Want(http.StatusBadRequest, "format “9”")

	for client, want := range map[*webtest.Client]string{owner: "<b>mine ours", colleague: "ours", outsider: ""} {
		if got := client.Get(saved).Text("#saved-jobs h2"); got != want {
			t.Errorf("the saved jobs are %q, want %q", got, want)
		}
	}
	remove := owner.Get(saved).Page.Find("#saved-jobs form").Last().AttrOr("action", "")
	colleague.Post(remove, nil).Want(http.StatusNotFound)
	if got := owner.Post(remove, nil).Follow().Text("#saved-jobs h2"); got != "<b>mine" {
		t.Errorf("after deleting one, the saved jobs are %q", got)
	}
}

func TestSavingASharedJobAgainKeepsItShared(t *testing.T) {
	p, tab := spendtest.Start(t).Fill(), browsertest.Open(t)
	colleagueSees := func(want string) {
		t.Helper()
		if got := p.Login("max").Get("/sites/cabeus/saved").Text("#saved-jobs h2"); got != want {
			t.Errorf("a colleague sees %q, want %q", got, want)
		}
	}
	save := func(audience ...string) {
		tab.Follow("#save")
		tab.Type("#save-name", "ours")
		for _, value := range audience {
			tab.Set("#save-project", value)
		}
		tab.Inspect("save-again")
		tab.Follow("#save button")
	}
	signIn(tab, p.Portal, p.Find("cat"), cabeus)
	save(strconv.FormatInt(p.Project.ID, 10))
	colleagueSees("ours")
	save()
	tab.Expect(".flash", "and shared with s1001")
	colleagueSees("ours")
	save("nobody")
	colleagueSees("")
}

func TestAVisitorSignsInToSaveAJobAndKeepsIt(t *testing.T) {
	p, tab := spendtest.Start(t).Fill(), browsertest.Open(t)
	p.GivePassword(p.Find("cat"))
	tab.Go(p.URL + cabeus + "?gpus=2&time=8h")
	tab.Follow("#save")
	tab.Type("#login", "cat")
	tab.Type("#password", webtest.Password)
	tab.Follow("main button")
	tab.Type("#save-name", "Two GPUs")
	tab.Inspect("save-job")
	tab.Follow("#save button")
	tab.Click("#own-projects button")
	tab.Expect("#balance", "461.62 SBU would remain")
	tab.Type("#gpus", "4")
	tab.Type("#time", "20h")
	tab.Expect("#estimate", "144.14 more")
	tab.Inspect("builder-balance")
	tab.Click("#starters summary")
	tab.Follow("#starters a")
	tab.Expect("#total", "151.44")
}

func TestASiteThatRefusesSaysSoAsTheJobGrows(t *testing.T) {
	p, tab := spendtest.Start(t).Fill(), browsertest.Open(t)
	p.SetAwards(spendtest.Site, site.Awards{Refuse: site.RefuseUncovered, OverdraftPercent: 5, ExemptQueues: []string{"gpu_devel"}})
	signIn(tab, p.Portal, p.Find("cat"), cabeus+"?gpus=4&time=8h")
	tab.Expect("#estimate", "✓ Within")
	tab.Type("#time", "20h")
	tab.Expect("#estimate", "Refused for want of funds")
	tab.Expect("#estimate", "A project may overdraw its award by 5%. Jobs in gpu_devel are exempt.")
	tab.Inspect("builder-refused")
	p.Login("cat").Get(link.Project(p.Project.ID)).Want(http.StatusOK, "This site is set to refuse a job that could cost more")
}
