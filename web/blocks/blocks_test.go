package blocks_test

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"gpuportal/internal/access"
	"gpuportal/internal/account"
	"gpuportal/internal/allocation"
	"gpuportal/internal/browsertest"
	"gpuportal/internal/job"
	"gpuportal/internal/usage"
	"gpuportal/web/link"
	"gpuportal/web/spend/spendtest"
	"gpuportal/web/webtest"
)

const site = "aws-pcs"

// fixture is a project with 100,000 USD, at noon on 1 March 2027. An hour of 9 nodes costs 380.952.
type fixture struct {
	*spendtest.Portal
	t *testing.T
}

func start(t *testing.T) fixture {
	p := spendtest.Start(t)
	p.Person("pi", site)
	p.SiteAdmin("admin", site)
	p.Project = p.AddProject(site, "train", allocation.Newcomer{User: "pi", Role: access.PI})
	p.Current = p.AddPeriod(p.Project, "2027-01-01", "2027-12-31")
	p.Post(p.Project, p.Current, allocation.Grant, "100000", "USD")
	return fixture{p, t}
}

// purchase is one u-p6e-gb200x72 at a round price.
func purchase(start, end string) url.Values {
	return url.Values{"offer": {"u-p6e-gb200x72"}, "count": {"1"}, "start": {start}, "end": {end}, "amount": {"$18,000.00"}, "reason": {"cr-0123"}}
}

func (f fixture) record(start, end string) {
	f.t.Helper()
	f.Login("admin").Post(link.Blocks(f.Project.ID), purchase(start, end)).Follow().Want(http.StatusOK, "Recorded the block. Its price of 18,000.00 USD is spent")
}

// runs writes sacct's output for jobs of 9 nodes, each given as "ID ACCOUNT START HOURS STATE".
func runs(rows ...string) string {
	const layout = "2006-01-02T15:04:05"
	text := "JobID|Account|State|Start|End|User|Partition|NodeList|AllocTRES\n"
	for _, row := range rows {
		words := strings.Fields(row)
		began := spendtest.Must(time.Parse(layout, "2027-02-"+words[2]+":00"))
		text += fmt.Sprintf("%s|%s|%s|%s|%s|pi|ultra|ultra-[1-9]|cpu=1296,gres/gpu=36,node=9\n",
			words[0], words[1], words[4], began.Format(layout), began.Add(spendtest.Must(job.ParseHours(words[3]))).Format(layout))
	}
	return text
}

// Around the block of 10 to 11 February, jobs 1 and 2 are inside, and the project's others take 4 hours.
var around = runs(
	"1 train 10T11:30 10 COMPLETED", "2 train 11T09:30 2 FAILED", "3 train 10T11:00 1 COMPLETED",
	"4 train 11T11:00 1 COMPLETED", "5 train 12T00:00 2 COMPLETED", "6 other 10T12:00 1 COMPLETED")

func (f fixture) wantSpent(want string) {
	f.t.Helper()
	b := spendtest.Must(f.Projects.Standing(f.t.Context(), access.Operator(), f.Project, f.Current.Last)).In("USD")
	if b.Spent.String() != want || b.Awarded.String() != "100000" {
		f.t.Errorf("%s of %s is spent, want %s of 100000", b.Spent, b.Awarded, want)
	}
	if wrong := spendtest.Must(f.Ledger.Verify(f.t.Context())).Wrong; wrong != nil {
		f.t.Errorf("the ledger does not verify: %+v", wrong)
	}
}

func TestRunsInsideABlockDrawNothingWhicheverCameFirst(t *testing.T) {
	for name, steps := range map[string]func(record, load func()){
		"the block": func(record, load func()) { record(); load() },
		"the runs":  func(record, load func()) { load(); record(); load() },
		"both at once": func(record, load func()) {
			var loading sync.WaitGroup
			loading.Go(load)
			record()
			loading.Wait()
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := start(t)
			steps(func() { f.record("2027-02-10", "2027-02-11") }, func() { f.Import(site, around) })
			f.wantSpent("19523.808") // 18,000 + 4 × 380.952
			other := spendtest.Must(f.Ledger.Totals(t.Context(), access.Operator(), usage.Filter{Site: site, Project: job.Some("other")}, usage.Overall))
			if got := other[0].Amount.String(); got != "380.952" {
				t.Errorf("another project's job draws %s", got)
			}
		})
	}
}

func TestThePIsPagesShowTheBlockAndItsUse(t *testing.T) {
	f := start(t)
	f.record("2027-02-10", "2027-02-11")
	f.Import(site, around)
	pi := f.Login("pi")
	pi.Get(link.Project(f.Project.ID)).Want(http.StatusOK, "19,523.81", "25% used: 432 of 1,728 GPU-hours", "13,500.00 USD went on idle time",
		"18,000.00 USD went on prepaid blocks", "if no more blocks are bought")
	run := spendtest.Must(f.Ledger.Runs(t.Context(), access.Operator(), usage.RunFilter{Filter: usage.Filter{Site: site}, JobID: "1"}, "", 1)).Runs[0]
	pi.Get(link.Run(run.ID)).Want(http.StatusOK, "3,809.52", "draws nothing")
	pi.Get(link.StatementFor(f.Project.ID, f.Current.Span, "")).Want(http.StatusOK, "80,476.192")
	pi.Get(link.StatementFor(f.Project.ID, f.Current.Span, ".csv")).
		Want(http.StatusOK, "prepaid block,USD,,18000,80476.192", "inside a prepaid block; its price is 3809.52")
	pi.Get(link.ProjectHistory(f.Project.ID)).Want(http.StatusOK, "Recorded the block 1 × u-p6e-gb200x72, from 10 Feb 2027 11:30 UTC")
}

func TestARunMayCrossIntoANeighbouringBlockButNotAGap(t *testing.T) {
	f := start(t)
	f.Import(site, runs("1 train 11T10:30 2 COMPLETED", "2 train 12T10:30 26 COMPLETED"))
	f.record("2027-02-10", "2027-02-11")
	f.record("2027-02-11", "2027-02-12")
	f.record("2027-02-13", "2027-02-14")
	f.wantSpent("63904.752") // 3 × 18,000 + 26 × 380.952
}

func TestBlocksFollowAChangeOfCode(t *testing.T) {
	f := start(t)
	f.record("2027-02-10", "2027-02-11")
	f.Import(site, around)
	spendtest.Must(0, f.Projects.Rename(t.Context(), account.Operator(), f.Project, "other", "Sample", "a slip"))
	f.wantSpent("19523.808") // The new code's one run lies inside the block.
	spendtest.Must(0, f.Projects.Disown(t.Context(), account.Operator(), f.Project, f.Project.Code, "a slip"))
	f.wantSpent("18000")
}

func TestABadPurchaseChangesNothingAndOneSentTwiceCountsOnce(t *testing.T) {
	f := start(t)
	admin := f.Login("admin")
	for change, want := range map[string]string{
		"offer=x": "has no offer “x”", "count=0": "is too few", "count=1001": "from 1 to 1,000", "start=soon": "is not a time",
		"end=2027-02-10 12:30": "must end after 10 Feb 2027 12:30", "end=2028-02-11": "182 days at most",
		"start=2026-12-31": "no award period on 31 Dec 2026", "amount=": "give the price", "amount=-1": "give the price",
		"amount=€5": "counted in USD, and not in “€”", "reason=": "give a reason",
	} {
		sent := purchase("2027-02-10", "2027-02-11")
		key, value, _ := strings.Cut(change, "=")
		sent.Set(key, value)
		if text := admin.Post(link.Blocks(f.Project.ID), sent).Want(http.StatusUnprocessableEntity).Text("[role=alert]"); !strings.Contains(strings.ToLower(text), strings.ToLower(want)) {
			t.Errorf("%s: got %q, want %q", change, text, want)
		}
	}
	f.wantSpent("0")
	sent := purchase("2027-02-10", "2027-02-11")
	sent.Set("form-key", "same")
	admin.Post(link.Blocks(f.Project.ID), sent).Follow()
	admin.Post(link.Blocks(f.Project.ID), sent).Follow()
	f.wantSpent("18000")
}

func TestLiveJobsInsideABlockAreNotCommitted(t *testing.T) {
	f := start(t)
	nine := job.Allotment{Nodes: 9, Resources: job.Resources{CPUs: 1296, GPUs: 36}}
	live := func(id string, state job.State, began time.Time) job.Live {
		return job.Live{
			ID: id, State: state, User: "pi", Account: "train", Queue: "ultra", Walltime: job.Some(2 * time.Hour), Submitted: f.Now().Add(-2 * time.Hour),
			Start: began, Asked: nine, Assigned: nine, NodeList: "ultra-[1-9]", Options: []string{"--nodes=9", "--gpus-per-node=4", "--exclusive"},
		}
	}
	spendtest.Must(f.Cluster.Ingest(t.Context(), site, job.Snapshot{
		Server: "pcs", Taken: f.Now(), Interval: time.Minute, Nodes: []job.Node{{Name: "ultra-1"}},
		Jobs: []job.Live{live("1", job.Running, f.Now().Add(-time.Hour)), live("2", job.Running, f.Now()), live("3", job.Queued, time.Time{})},
	}))
	f.Login("pi").Get(link.Project(f.Project.ID)).Want(http.StatusOK, "Committed2,285.71 USD")
	// Only the first job started before the block.
	f.record("2027-03-01", "2027-03-02")
	f.Login("pi").Get(link.Project(f.Project.ID)).Want(http.StatusOK, "Committed761.90 USD")
}

func TestTheBuilderWarnsOfAJobThatOutlastsTheBlock(t *testing.T) {
	f := start(t)
	f.Post(f.Project, f.Current, allocation.Correction, "-82000", "USD")
	f.record("2027-03-01", "2027-03-02")
	address := link.Builder(site) + "?v=1&project=train&nodes=9&time="
	pi := f.Login("pi")
	pi.Get(address+"23h").Want(http.StatusOK, "stops running jobs on 2 Mar 2027 10:30 UTC, which leaves 22 h 30 min at most. This job asks for 23 h.")
	if page := pi.Get(address+"22h30").Want(http.StatusOK, "this job draws nothing").Page; page.Find("[data-code=past_block], [data-code=not_covered]").Length() > 0 {
		t.Error("a job that fits a block which took the whole award gets a warning")
	}
	f.Advance(23 * time.Hour)
	f.Login("pi").Get(address+"1h").Want(http.StatusOK, "train has 0.00 USD available")
}

func TestAnAdminRecordsABlockAndUndoesIt(t *testing.T) {
	f, tab := start(t), browsertest.Open(t)
	f.Import(site, around)
	f.GivePassword(f.Find("admin"))
	tab.Go(f.URL + link.ThenTo(link.SignIn, link.Project(f.Project.ID)))
	tab.Type("#login", "admin")
	tab.Type("#password", webtest.Password)
	tab.Follow("main button.primary")
	tab.Follow(`.subnav a[href$="/blocks"]`)
	for name, values := range purchase("2027-02-10", "2027-02-11") {
		tab.Set("#record [name="+name+"]", values[0])
	}
	tab.Follow("#record button")
	tab.Expect("#blocks", "25% used")
	tab.Inspect("blocks")
	tab.Go(f.URL + link.Project(f.Project.ID))
	tab.Inspect("blocks-overview")

	tab.Go(f.URL + link.Blocks(f.Project.ID))
	id := fmt.Sprint(spendtest.Must(f.Projects.Blocks(t.Context(), access.Operator(), f.Project))[0].ID)
	tab.Set("#undo select", id)
	tab.Type("#undo [name=reason]", "the wrong project")
	tab.Follow("#undo button")
	tab.Expect("main", "Its price of 18,000.00 USD is given back")
	tab.Expect("main", "No block is recorded")
	f.Login("admin").Post(link.UndoBlock(f.Project.ID), url.Values{"block": {id}, "reason": {"again"}}).Want(http.StatusUnprocessableEntity, "undone already")
	f.wantSpent("6095.232") // 16 × 380.952
}

func TestTheBuilderCallsAJobPrepaidOnlyIfTheBlocksHoldIt(t *testing.T) {
	f := start(t)
	f.record("2027-03-01", "2027-03-02")
	pi, address := f.Login("pi"), link.Builder(site)+"?v=1&project=train&"
	pi.Get(address+"nodes=18&time=23h").Want(http.StatusOK, "cannot hold this job", "Plan a block for this job")
	pi.Get(address+"nodes=19&time=1h").Want(http.StatusOK, "cannot hold this job", "This job holds 76 GPUs, and train has booked 72")
	f.record("2027-03-01", "2027-03-03")
	if got := f.Login("pi").Get(address+"nodes=19&time=1h").Want(http.StatusOK, "this job draws nothing").Text("#plan-block"); got != "" {
		t.Errorf("a job that two blocks hold is offered %q", got)
	}
}

func TestAProjectIsNotExhaustedWhileItsBlockRuns(t *testing.T) {
	f := start(t)
	f.Post(f.Project, f.Current, allocation.Correction, "-82000", "USD")
	f.record("2027-03-02", "2027-03-03")
	client := f.As(nil)
	client.Header.Set("Authorization", "Bearer "+f.Token(f.Find("pi"), account.ReadBalances))
	for _, exhausted := range []string{"true", "false", "true"} {
		client.Get("/api/v1/balances").Want(http.StatusOK, `"available":"0"`, `"exhausted":`+exhausted)
		f.Advance(24 * time.Hour)
	}
}
