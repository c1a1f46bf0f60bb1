package api_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"
	"time"

	"gpuportal/internal/access"
	"gpuportal/internal/account"
	"gpuportal/internal/allocation"
	"gpuportal/internal/hook"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
	"gpuportal/web"
	"gpuportal/web/api"
	"gpuportal/web/link"
	"gpuportal/web/spend/spendtest"
)

// In these tests s1001 has 1,010 − 396.94 = 613.06 SBU left, and an hour of one GPU costs 9.465.

// hookFor speaks as the cluster's hook does for one of its users.
func (p *portal) hookFor(user string) script {
	s := p.holding(p.HookToken(spendtest.Site))
	s.client.Header.Set(hook.UserHeader, user)
	return s
}

// qsub gives the arguments for some GPUs, each in a chunk of its own.
func qsub(group string, gpus, hours int, more ...string) []string {
	args := strings.Fields(fmt.Sprintf("-q gpu_normal -l walltime=%d:00:00 -l select=%d%s", hours, gpus, oneGPU[1:]))
	if group != "" {
		args = append(args, "-W", "group_list="+group)
	}
	return append(args, more...)
}

func (s script) judge(sub hook.Submission) hook.Answer {
	s.t.Helper()
	return decode[hook.Answer](s.t, s.post(cabeus+"/submissions", string(spendtest.Must(json.Marshal(sub)))).Want(http.StatusOK).Body)
}

func (s script) submit(args []string) hook.Answer {
	s.t.Helper()
	return s.judge(hook.Submission{Args: args})
}

func (s script) estimate(args []string) api.Report {
	s.t.Helper()
	body := fmt.Sprintf(`{"args": %s}`, spendtest.Must(json.Marshal(args)))
	return decode[api.Report](s.t, s.post(cabeus+"/estimate", body).Want(http.StatusOK).Body)
}

func wantAnswer(t *testing.T, got hook.Answer, refused bool, phrases ...string) {
	t.Helper()
	for _, phrase := range append(phrases, "") {
		if got.Refused != refused || !strings.Contains(got.Message, phrase) {
			t.Errorf("got refused=%t %q, want refused=%t and %q", got.Refused, got.Message, refused, phrase)
			return
		}
	}
}

func (p *portal) available() string {
	return spendtest.Must(p.Projects.Standings(p.t.Context(), access.Operator(), []allocation.Project{p.Project}))[0].In("SBU").Available().String()
}

func waitingJob(id int, submitted time.Time) job.Live {
	return job.Live{
		ID: strconv.Itoa(id), State: job.Queued, User: "cat", Group: "s1001", Queue: "gpu_normal", Submitted: submitted,
		Walltime: job.Some(10 * time.Hour), Select: oneGPU, Options: []string{"-l", "select=" + oneGPU},
	}
}

// list reports a snapshot of each server. The first has waiting jobs of cat's, each of 10 hours and submitted at one of the times.
func (p *portal) list(submitted ...time.Time) {
	p.listAt("pbspl4", submitted...)
	p.listAt("pbs05a")
}

func (p *portal) listAt(server string, submitted ...time.Time) {
	var jobs []job.Live
	for i, at := range submitted {
		jobs = append(jobs, waitingJob(100+i, at))
	}
	snap := job.Snapshot{Server: server, Taken: p.Now(), Interval: time.Minute, Nodes: []job.Node{{Name: "cab01"}}, Jobs: jobs}
	spendtest.Must(p.Cluster.Ingest(p.t.Context(), spendtest.Site, snap))
}

func TestTheHookTheEstimateAndTheCheckerGiveOneAnswerOnFunds(t *testing.T) {
	uncovered, exhausted := site.Awards{Refuse: site.RefuseUncovered}, site.Awards{Refuse: site.RefuseExhausted}
	for name, c := range map[string]struct {
		awards           site.Awards
		correction, cap  string
		args             []string
		covered, refused bool
		says             string
	}{
		"a job that fits":         {awards: uncovered, args: qsub("s1001", 8, 8), covered: true},
		"to the last unit":        {awards: uncovered, correction: "-7.3", args: qsub("s1001", 8, 8), covered: true},
		"a thousandth over":       {awards: uncovered, correction: "-7.301", args: qsub("s1001", 8, 8), refused: true, says: "which is 0.001 more"},
		"over, by default":        {args: qsub("s1001", 8, 10), says: "s1001 has 613.06 SBU available and this job may cost 757.2, which is 144.14 more."},
		"over, but not exhausted": {awards: exhausted, args: qsub("s1001", 8, 10), says: "144.14 more"},
		"every task of an array":  {awards: uncovered, args: qsub("s1001", 1, 10, "-J", "1-8"), refused: true, says: "144.14 more"},
		"within the overdraft": {
			awards: site.Awards{Refuse: site.RefuseUncovered, OverdraftPercent: 15}, args: qsub("s1001", 8, 10), says: "That is within its overdraft of 151.5.",
		},
		"past the overdraft": {
			awards: site.Awards{Refuse: site.RefuseUncovered, OverdraftPercent: 14}, args: qsub("s1001", 8, 10), refused: true, says: "That is past its overdraft of 141.4.",
		},
		"exhausted":             {awards: exhausted, correction: "-613.06", args: qsub("s1001", 1, 1), refused: true, says: "s1001 has spent 396.94 of its 396.94 SBU."},
		"exhausted, by default": {correction: "-613.06", args: qsub("s1001", 1, 1), says: "s1001 has 0 SBU available"},
		"exhausted, with an overdraft": {
			awards: site.Awards{Refuse: site.RefuseExhausted, OverdraftPercent: 1}, correction: "-613.06", args: qsub("s1001", 1, 1), says: "past its overdraft of 3.969",
		},
		"exhausted, in an exempt queue": {
			awards: site.Awards{Refuse: site.RefuseUncovered, ExemptQueues: []string{"gpu_normal"}}, correction: "-613.06", args: qsub("s1001", 1, 1), says: "0 SBU available",
		},
		"over the cap":               {awards: uncovered, cap: "100", args: qsub("s1001", 1, 9), refused: true, says: "Your cap in s1001 is 100 SBU. You have spent 18.93"},
		"over the cap, but not dry":  {awards: exhausted, cap: "100", args: qsub("s1001", 1, 9), says: "Your cap"},
		"a group with its host name": {awards: uncovered, args: qsub("s1001@pbspl4", 8, 10), refused: true, says: "144.14 more"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := start(t)
			p.SetAwards(spendtest.Site, c.awards)
			if c.correction != "" {
				p.Post(p.Project, p.Current, allocation.Correction, c.correction, "SBU")
			}
			if c.cap != "" {
				spendtest.Must(0, p.Projects.SetCap(t.Context(), account.Operator(), p.Project, "cat", "SBU", job.Some(spendtest.Must(job.ParseAmount(c.cap))), "test"))
			}
			report := p.as("cat").estimate(c.args)
			same(t, fmt.Sprint(*report.Funds.Covered, report.Funds.Refused, report.OK), fmt.Sprint(c.covered, c.refused, !c.refused))
			same(t, strings.Contains(fmt.Sprint(report.Findings), c.says), true)

			script := "#!/bin/bash\n#PBS " + strings.Join(c.args, " ") + "\nnvidia-smi\n"
			checker := p.Login("cat").Get(link.Checker(spendtest.Site)).Form("form:has(textarea)", "script", script).Send()
			checker.Want(http.StatusOK, c.says)
			same(t, strings.Contains(checker.Text("#estimate"), "Refused for want of funds"), c.refused)

			wantAnswer(t, p.hookFor("cat").submit(c.args), c.refused, c.says)
		})
	}
}

func TestFundsAreOnlyForThoseWhoMayReadTheBalance(t *testing.T) {
	p := start(t)
	funds := func(s script) string {
		return string(spendtest.Must(json.Marshal(s.estimate(qsub("s1001", 8, 10)).Funds)))
	}
	const seen = `{"project":"s1001","unit":"SBU","available":"613.06","covered":false,"refused":false}`
	for _, s := range []script{p.as("cat"), p.service("cabeus"), p.hookFor("cat"), p.holding(p.Token(p.Find("cat"), account.ReadBalances))} {
		same(t, funds(s), seen)
	}
	for _, s := range []script{p.holding(""), p.as("dan"), p.as("bob"), p.service("cirrus"), p.hookFor("dan"), p.holding(p.Token(p.Find("cat"), account.Estimate))} {
		same(t, funds(s), "null")
	}
}

func TestTheHooksLineHasThePriceTheBalanceAndTheBestSaving(t *testing.T) {
	p := start(t)
	cat := p.hookFor("cat")
	answer := cat.judge(hook.Submission{Args: qsub("", 4, 8), Group: "s1001"})
	same(t, fmt.Sprint(answer.Message, answer.Price, answer.Unit), "Up to 302.88 SBU; s1001 has 613.06 left.302.88SBU")
	// A whole node is four GPUs, of which three would be idle.
	wantAnswer(t, cat.submit(qsub("s1001", 1, 8, "-l", "place=free:exclhost")), false, "Up to 302.88 SBU; s1001 has 613.06 left. To save 227.16 SBU: ")
	p.list(p.Now())
	wantAnswer(t, cat.submit(qsub("s1001", 1, 1)), false, "s1001 has 518.41 left after its other jobs.")
	wantAnswer(t, cat.submit(qsub("s1001", 1, 900)), false, "The portal expects this job not to run: ")
	if got := cat.submit(qsub("s1001", 1, 1, "-q", "a\x1b[2J\nb")).Message; strings.ContainsAny(got, "\x1b\n") {
		t.Errorf("%q is not one plain line", got)
	}
}

func TestARefusalLinksToWhatWouldMendIt(t *testing.T) {
	p := start(t)
	p.SetAwards(spendtest.Site, site.Awards{Refuse: site.RefuseUncovered})
	follow := func(a hook.Answer) string {
		return strings.TrimPrefix(a.Message[strings.LastIndex(a.Message, " ")+1:], p.URL)
	}
	p.Login("cat").Get(follow(p.hookFor("cat").submit(qsub("s1001", 8, 10)))).Want(http.StatusOK, "144.14 more", "Refused for want of funds", "set to refuse a job",
		// 613.06 ÷ 75.72 an hour is 8 h 5.8 min.
		"It would pass with a time limit of 8 h 5 min.")
	p.Post(p.Project, p.Current, allocation.Correction, "-613.06", "SBU")
	same(t, follow(p.hookFor("cat").submit(qsub("s1001", 1, 1))), link.Project(p.Project.ID))
}

func TestAPriceInDoubtIsRefusedOnlyToAProjectWithNothing(t *testing.T) {
	p := start(t)
	p.SetAwards(spendtest.Site, site.Awards{Refuse: site.RefuseUncovered})
	doubtful, cat := qsub("s1001", 8, 10, "-l", "place=group=rack"), p.hookFor("cat")
	if covered := cat.estimate(doubtful).Funds.Covered; covered != nil {
		t.Errorf("covered is %t", *covered)
	}
	answer := cat.submit(doubtful)
	wantAnswer(t, answer, false, "cannot vouch")
	same(t, answer.Price == nil, true)
	wantAnswer(t, cat.submit(doubtful), true, "already 144.14 SBU short")
}

func TestASpentCapRefusesEvenAPriceInDoubt(t *testing.T) {
	p := start(t)
	p.SetAwards(spendtest.Site, site.Awards{Refuse: site.RefuseUncovered})
	spendtest.Must(0, p.Projects.SetCap(t.Context(), account.Operator(), p.Project, "cat", "SBU", job.Some(job.Whole(18)), "test"))
	wantAnswer(t, p.hookFor("cat").submit(qsub("s1001", 1, 1, "-l", "place=group=rack")), true, "Your cap", "ask the project's PI")
}

func TestASiteThatRefusesSaysWhenAJobWasNotWeighed(t *testing.T) {
	p := start(t)
	p.SetAwards(spendtest.Site, site.Awards{Refuse: site.RefuseUncovered})
	for project, want := range map[string]string{"": "names no project, so no balance was checked", "s2002": "This site may refuse the job."} {
		same(t, strings.Contains(fmt.Sprint(p.as("cat").estimate(qsub(project, 1, 1)).Findings), want), true)
		p.Login("cat").Get(link.Builder(spendtest.Site)+"?project="+project).Want(http.StatusOK, want)
	}
	p.As(nil).Get(link.Builder(spendtest.Site)+"?project=s1001").Want(http.StatusOK, "Sign in to have this one weighed")

	p.Post(p.Project, p.Current, allocation.Correction, "-613.06", "SBU")
	p.Login("cat").Get(link.Project(p.Project.ID)).Want(http.StatusOK, "Its jobs are refused until it is granted more.")
}

func TestOnPBSTheHookChecksMembership(t *testing.T) {
	p := start(t)
	for _, user := range []string{"dan", "bob", "stranger"} {
		answer := p.hookFor(user).submit(qsub("s1001", 1, 1))
		wantAnswer(t, answer, true, "“s1001”, which is not one of your projects", p.URL+link.Projects)
		same(t, strings.Contains(answer.Message, "613.06"), false)
	}
	wantAnswer(t, p.hookFor("root").submit(qsub("s1001", 1, 1)), false)
	// A member needs no account in the portal.
	spendtest.Must(0, p.Projects.AddMember(t.Context(), account.Operator(), p.Project, allocation.Newcomer{User: "u7", Role: access.Member}, "test"))
	wantAnswer(t, p.hookFor("u7").submit(qsub("s1001", 1, 1)), false, "613.06 left")

	cat := p.hookFor("cat")
	wantAnswer(t, cat.submit(qsub("users", 1, 1)), false, "Up to 9.465 SBU.")
	p.SetAwards(spendtest.Site, site.Awards{Refuse: site.RefuseExhausted, ExemptQueues: []string{"gpu_devel"}})
	wantAnswer(t, cat.submit(qsub("users", 1, 1)), true, "You can use s1001.")
	wantAnswer(t, cat.submit(qsub("", 1, 1)), true, "names no project")
	wantAnswer(t, cat.submit(qsub("users", 1, 1, "-q", "gpu_devel")), false)
}

func TestAHooksTokenHasOnlyTheRightsOfTheUserThatItNames(t *testing.T) {
	p := start(t)
	p.SiteAdmin("boss", spendtest.Site)
	spendtest.Must(0, p.Accounts.SetSchedulerUser(t.Context(), account.Operator(), p.Find("boss").ID, spendtest.Site, "boss", ""))
	same(t, p.hookFor("cat").column("/api/v1/balances", "projects", "code"), "s1001")
	same(t, p.hookFor("boss").column("/api/v1/balances?project=s1001", "projects", "code"), "")
	same(t, p.hookFor("cat").column(cabeus+"/runs", "runs", "job_id"), p.as("cat").column(cabeus+"/runs", "runs", "job_id"))
	p.hookFor("ann").get(project).Want(http.StatusForbidden, "lacks the scope")
	p.hookFor("ann").post("/api/v1/sites/cirrus/submissions", "{}").Want(http.StatusForbidden, "serves only cabeus")
	p.hookFor("").get("/api/v1/balances").Want(http.StatusForbidden, hook.UserHeader)

	personal := p.as("dan")
	personal.client.Header.Set(hook.UserHeader, "ann")
	personal.get("/api/v1/balances").Want(http.StatusForbidden, "cannot act for")

	// Whoever has the name on the cluster after cat does not see cat's runs.
	spendtest.Must(0, p.Accounts.SetSchedulerUser(t.Context(), account.Operator(), p.Find("cat").ID, spendtest.Site, "cat2", ""))
	p.hookFor("cat").get(cabeus+"/runs").Want(http.StatusOK, `"runs":[]`)
	same(t, p.hookFor("cat2").column("/api/v1/balances", "projects", "code"), "s1001")
}

func TestOnSlurmAnAccountThatThePortalLacksIsLeftToSlurm(t *testing.T) {
	p := start(t)
	physics := p.AddProject("sciencecluster", "physics", allocation.Newcomer{User: "u1", Role: access.Member})
	submit := func(user string, sub hook.Submission) hook.Answer {
		s := p.holding(p.HookToken("sciencecluster"))
		s.client.Header.Set(hook.UserHeader, user)
		sub.Args = append(sub.Args, "--gpus=1", "--time=1:00:00")
		return decode[hook.Answer](t, s.post("/api/v1/sites/sciencecluster/submissions", string(spendtest.Must(json.Marshal(sub)))).Want(http.StatusOK).Body)
	}
	wantAnswer(t, submit("u2", hook.Submission{Account: "physics"}), false)
	p.SetAwards("sciencecluster", site.Awards{Refuse: site.RefuseExhausted})
	wantAnswer(t, submit("u2", hook.Submission{Account: "physics"}), true, "not one of your projects")
	wantAnswer(t, submit("u1", hook.Submission{Account: "physics", Args: []string{"--account=staff"}}), false)
	// Slurm lower-cases an account.
	wantAnswer(t, submit("u1", hook.Submission{Args: []string{"--account=PHYSICS"}}), true, "physics has no award", link.Project(physics.ID))
}

func TestAdminsAreToldWhileARefusingSiteHasNoWorkingHook(t *testing.T) {
	p := start(t)
	admin := p.SiteAdmin("admin", spendtest.Site)
	checklist := func(phrase string) {
		p.As(admin).Get(link.ForSite(link.Admin, spendtest.Site)).Want(http.StatusOK, phrase)
	}
	p.SetAwards(spendtest.Site, site.Awards{Refuse: site.RefuseExhausted})
	cat := p.hookFor("cat")
	checklist("no hook with a valid token has asked")
	cat.submit(qsub("s1001", 1, 1))
	checklist("Its token was last used on 1 Mar 2027 04:00 PST.")
	p.Advance(71 * 24 * time.Hour)
	checklist("it will then let every job through")
	p.Advance(30 * 24 * time.Hour)
	checklist("no hook with a valid token has asked")
}

func TestARefusedJobIsNotSaidToStart(t *testing.T) {
	p := start(t)
	p.listBeforeMaintenance()
	p.Post(p.Project, p.Current, allocation.Correction, "-613.06", "SBU")
	for _, refusal := range []site.Refusal{site.RefuseNothing, site.RefuseExhausted} {
		p.SetAwards(spendtest.Site, site.Awards{Refuse: refusal, FirstMonth: 1})
		same(t, p.as("cat").estimate(qsub("s1001", 1, 1)).Now != nil, refusal == site.RefuseNothing)
		same(t, p.Login("cat").Get(link.Builder(spendtest.Site)).Text("#when") != "", refusal == site.RefuseNothing)
	}
}

func TestAHookIsNotHeldToTheLimitOnRequests(t *testing.T) {
	p := spendtest.Start(t, func(c *web.Config) { c.RateLimit = 2 }).Fill()
	status := func(secret, user string) (last int) {
		for range 5 {
			r := httptest.NewRequest(http.MethodGet, "/api/v1/balances", nil)
			r.Header.Set("Authorization", "Bearer "+secret)
			r.Header.Set(hook.UserHeader, user)
			w := httptest.NewRecorder()
			p.Router.ServeHTTP(w, r)
			last = w.Code
		}
		return last
	}
	same(t, status(p.HookToken(spendtest.Site), "cat"), http.StatusOK)
	same(t, status("made-up", "cat"), http.StatusTooManyRequests)
}
