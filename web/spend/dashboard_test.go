package spend_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"gpuportal/internal/access"
	"gpuportal/internal/account"
	"gpuportal/internal/allocation"
	"gpuportal/internal/job"
	"gpuportal/internal/usage"
	"gpuportal/web/link"
	"gpuportal/web/spend/spendtest"
	"gpuportal/web/webtest"
)

func same[T any](t *testing.T, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func href(reply *webtest.Reply, selector string) string {
	return reply.Page.Find(selector).AttrOr("href", "/none")
}

func TestBalanceAndForecast(t *testing.T) {
	p := spendtest.Start(t).Fill()
	page := p.Login("ann").Get(link.Project(p.Project.ID)).Want(http.StatusOK, "usage imported", "This site refuses no job")
	// 396.94 of 1,010, on day 152 of 365. A node costs 37.86 an hour.
	same(t, "Spent 396.94 SBU 39% of the award, 42% of the period gone", page.Text("#spent p"))
	same(t, "Unknown", page.Text("#committed .figure"))
	same(t, "Available, at most 613.06 SBU about 16 h of one mil_a100 node", page.Text("#available p"))
	// 613.06 lasts 81.2 days at 226.57 in 30. The 213 days left would take 1,608.647.
	same(t, "At the last 30 days' pace Runs out 22 May 131 days early, and 996 SBU short", page.Text("#outlook p"))
	same(t, "By 1 Mar 2027, 396.94 of 1,010 SBU was spent. An even pace would have spent 420.603.", page.Page.Find(".chart > svg").AttrOr("aria-label", ""))
	// The plot reaches 8% above the award. Today ends 152 days in, and 22 May 234.
	same(t, "41.64,63.61 64.11,7.41 ", page.Page.Find(".chart .projected").AttrOr("points", ""))

	p.Post(p.Project, p.Current, allocation.Grant, "1000", "SBU")
	same(t, "At the last 30 days' pace 4.413 SBU will expire unused on 30 Sep 2027", p.Login("ann").Get(link.Project(p.Project.ID)).Text("#outlook p"))

	p.Post(p.Project, p.Current, allocation.Correction, "-1700", "SBU")
	page = p.Login("ann").Get(link.Project(p.Project.ID))
	same(t, "-86.94 SBU Nothing left", page.Text("#available .figure, #outlook .figure"))
}

func TestEachRowOfABreakdownOpensItsJobs(t *testing.T) {
	p := spendtest.Start(t).Fill()
	ann := p.Login("ann")
	for by, want := range map[usage.Grouping][]string{
		usage.ByUser:  {"ann | 2 | 283.95", "bob left 31 Dec 2026 | 1 | 75.72", "cat | 1 | 18.93", "eve not a member | 1 | 18.34"},
		usage.ByQueue: {"gpu_normal | 4 | 378.01", "gpu_devel | 1 | 18.93"},
		usage.ByModel: {"mil_a100 | 4 | 378.6", "gh200 | 1 | 18.34"},
		usage.ByMonth: {"Oct 2026 | 1 | 94.65", "Nov 2026 | 1 | 75.72", "Feb 2027 | 3 | 226.57"},
	} {
		page := ann.Get(link.Spend(p.Project.ID, 0, "", by))
		same(t, want, spendtest.Rows(page, "#breakdown"))
		for i, row := range page.Page.Find(".bars tbody a").EachIter() {
			cells, list := strings.Split(want[i], " | "), ann.Get(row.AttrOr("href", ""))
			list.Want(http.StatusOK, " cost "+cells[2]+" SBU.")
			same(t, cells[1], job.Number(len(spendtest.Rows(list, "#runs"))))
		}
	}
}

func TestPastPeriodsAndUnfundedSpend(t *testing.T) {
	p := spendtest.Start(t).Fill()
	ann := p.Login("ann")
	page := ann.Get(link.Project(p.Project.ID))
	same(t, []string{
		"1 Oct 2026 to 30 Sep 2027 | 1,010 | 396.94 | 613.06 | SBU",
		"1 Oct 2025 to 30 Sep 2026 | 100 | 37.86 | 62.14 | SBU",
		"10 Sep 2025 unfunded | no award | 18.93 | SBU",
	}, spendtest.Rows(page, "#periods"))
	past := ann.Get(href(page, "#periods tr:nth-child(2) a")).Want(http.StatusOK, "This is not the current period.")
	same(t, "Expired unused 62.14 SBU when the period ended on 30 Sep 2026", past.Text("#available p"))
	ann.Get(href(page, "#periods tr:nth-child(3) a")).Want(http.StatusOK, "1 priced job cost 18.93 SBU.")

	unawarded := p.Login("dan").Get(link.Project(spendtest.Must(p.Projects.ByCode(t.Context(), access.Operator(), spendtest.Site, "s2002")).ID))
	unawarded.Want(http.StatusOK, "No award period covers today", "85.185 SBU spent with no award")
}

func TestAvoidableSpendLeadsToRequestsThatTheBuilderPricesLower(t *testing.T) {
	p := spendtest.Start(t).Fill()
	ann := p.Login("ann")
	page := ann.Get(link.Project(p.Project.ID)).Want(http.StatusOK, "236.625 SBU may have been avoidable",
		"GPUs held but not asked for: 141.975", "Failed jobs: 18.93", "Timed-out jobs: 75.72", "Job 5 held 4 GPUs and asked for 1, at a cost of 141.975 of its 189.3 SBU")
	// The job that failed had reached its limit too.
	same(t, 2, strings.Count(page.Text("#avoidable"), "Try more time, or save checkpoints."))

	failed := p.OnWholeNodes(40, 1)
	failed.EndState = job.Failed
	p.Add(failed)
	page = ann.Get(link.Project(p.Project.ID))
	var totals []string
	for _, cheaper := range page.Page.Find("a.cheaper").EachIter() {
		totals = append(totals, ann.Get(cheaper.AttrOr("href", "")).Want(http.StatusOK).Text("#total"))
	}
	// One GPU for 5 hours where four were held, and then four for a quarter of an hour.
	same(t, []string{"47.325 SBU", "9.465 SBU"}, totals)
	ann.Get(href(page, "#avoidable li a")).Want(http.StatusOK, "GPUs held but not asked for cost 141.975 SBU.")
}

func TestUnitsAreNeverAddedUp(t *testing.T) {
	p := spendtest.Start(t)
	pi := p.As(p.Person("ann", "cirrus"))
	project := p.AddProject("cirrus", "ec01", allocation.Newcomer{User: "ann", Role: access.PI})
	period := p.AddPeriod(project, "2027-01-01", "2027-12-31")
	p.Post(project, period, allocation.Grant, "50", "GPU-hours")
	pi.Get(link.Project(project.ID)).Want(http.StatusOK, "no usage imported yet", "No job has been charged", "needs an award of CPU core-hours")

	p.Post(project, period, allocation.Grant, "700", "CPU core-hours")
	p.Import("cirrus", spendtest.Sacct("ec01", "1|ann|gpu-cascade|gpu|cascade1|cpu=20,gres/gpu=2,node=1", "2|ann|gpu-cascade|gpu|cascade1|"))
	page := pi.Get(link.Project(project.ID)).Want(http.StatusOK, "leave out 1 job with no price yet")
	same(t, "48 left of 50 700 left of 700", page.Text(".units .hint"))
	same(t, "700 CPU core-hours", pi.Get(href(page, ".units a:last-child")).Text("#available .figure"))

	p.Advance(2 * job.Day)
	p.Login("ann").Get(link.Project(project.ID)).Want(http.StatusOK, "The latest job imported for Cirrus ended on 27 Feb 2027.")
}

func TestWhoSeesWhat(t *testing.T) {
	p := spendtest.Start(t).Fill()
	id := p.Project.ID
	// What each role gets for the first page, the jobs and the statements.
	for who, want := range map[*account.Person][3]int{
		p.Find("ann"): {200, 200, 200}, p.Find("max"): {200, 200, 200}, p.SiteAdmin("own", spendtest.Site): {200, 200, 200},
		p.Find("cat"): {200, 200, 403},
		p.Find("bob"): {404, 404, 404}, p.Find("dan"): {404, 404, 404}, p.SiteAdmin("other", "cirrus"): {404, 404, 404},
		nil: {303, 303, 303},
	} {
		c := p.As(who)
		c.Get(link.Project(id)).Want(want[0])
		c.Get(link.ProjectJobs(id)).Want(want[1])
		for _, extension := range []string{"", ".csv", ".xlsx"} {
			c.Get(link.Statement(id) + extension).Want(want[2])
		}
	}

	for _, query := range []string{"", "?by=user", "?by=month", "?user=ann"} {
		page := p.Login("cat").Get(link.Project(id)+query).Want(http.StatusOK, "613.06", "Your own jobs cost 18.93 SBU")
		for _, others := range []string{"ann", "bob", "not a member", "18.34", "141.975", "75.72", "283.95", "unfunded"} {
			if strings.Contains(page.Text("main"), others) {
				t.Errorf("at %q a member sees %q", query, others)
			}
		}
	}
	for _, query := range []string{"?period=999", "?period=x", "?unit=gold", "?by=project"} {
		p.Login("ann").Get(link.Project(id) + query).Want(http.StatusNotFound)
	}
}

func TestAMemberWithNoUserNameDoesNotOwnRunsWithNone(t *testing.T) {
	p := spendtest.Start(t).Fill()
	nameless := p.As(p.Person("nameless"))
	spendtest.Must(0, p.Projects.AddMember(t.Context(), account.Operator(), p.Project, allocation.Newcomer{Account: "nameless", Role: access.Member}, "test"))
	p.Import(spendtest.Site, spendtest.Log(spendtest.Run{ID: 50, End: "2027-02-01 12:00", Hours: 7}))
	for _, address := range []string{link.Project(p.Project.ID), link.ProjectJobs(p.Project.ID) + "?user=", link.MyJobs + "?user="} {
		if text := nameless.Get(address).Want(http.StatusOK, "does not know your scheduler user name").Text("main"); strings.Contains(text, "66.255") {
			t.Errorf("%s shows the run: %s", address, text)
		}
	}
	nameless.Get(link.Run(p.RunID("50"))).Want(http.StatusNotFound)
}
