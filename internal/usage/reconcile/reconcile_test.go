package reconcile_test

import (
	"fmt"
	"log/slog"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"gpuportal/internal/access"
	"gpuportal/internal/account"
	"gpuportal/internal/alert"
	"gpuportal/internal/catalog"
	"gpuportal/internal/job"
	"gpuportal/internal/postgres/pgtest"
	"gpuportal/internal/scheduler/slurm/sreport"
	"gpuportal/internal/site"
	"gpuportal/internal/site/sitefile"
	"gpuportal/internal/stores"
	"gpuportal/internal/usage"
	"gpuportal/internal/usage/reconcile"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// recorded returns what a real Slurm printed for the jobs of internal/slurmlab.
func recorded(name string) string {
	return string(must(os.ReadFile("../../scheduler/slurm/sreport/testdata/" + name + ".txt")))
}

var midnight = time.Date(2025, time.March, 10, 0, 0, 0, 0, time.UTC)

// fixture is the lab, whose QoS lowprio costs half.
type fixture struct {
	stores.Stores
	t   *testing.T
	lab *site.Site
	now time.Time
}

func open(t *testing.T, change func(*site.Site)) *fixture {
	f := &fixture{t: t, lab: must(sitefile.Load("../../../examples/sites/slurm-lab.yaml")), now: time.Now()}
	f.lab.QoSNamed("lowprio").Billing.Factor = new(must(job.ParseAmount("0.5")))
	change(f.lab)
	database := pgtest.Open(t)
	sites := must(catalog.Open(t.Context(), database, slog.New(slog.DiscardHandler)))
	must(sites.Publish(t.Context(), catalog.Publication{Site: f.lab, By: "test", Reason: "test"}))
	f.Stores = stores.New(database, sites, func() time.Time { return f.now }, alert.Mail{})
	return f
}

func asItIs(*site.Site) {}

func (f *fixture) importText(text string) {
	must(f.Ledger.ImportFile(f.t.Context(), usage.Import{Site: f.lab.ID}, "sacct.txt", strings.NewReader(text)))
}

// importBut imports the recorded jobs but one.
func (f *fixture) importBut(id string) {
	var kept strings.Builder
	for line := range strings.Lines(recorded("sacct")) {
		if !strings.HasPrefix(line, id+"|") {
			kept.WriteString(line)
		}
	}
	f.importText(kept.String())
}

// expect also checks that each account's parts add up to its difference.
func (f *fixture) expect(report string, given sreport.Given, want ...string) reconcile.Reconciliation {
	f.t.Helper()
	found := must(f.Reconciler.Compare(f.t.Context(), access.Operator(), f.lab, []byte(report), given))
	var got []string
	for _, a := range found.Accounts {
		line := fmt.Sprintf("%s %s - %s", a.Account, a.Scheduler, a.Ledger)
		rest := a.Scheduler.Sub(a.Ledger)
		for _, p := range a.Parts {
			rest = rest.Sub(p.Amount)
			line += fmt.Sprintf(", %s %s", p.Cause, p.Amount)
			for _, u := range p.Users {
				line += " " + u.User
			}
			for _, j := range p.Examples {
				line += " #" + j.Job
			}
		}
		if !rest.IsZero() || !a.Difference.Equal(a.Scheduler.Sub(a.Ledger)) {
			f.t.Errorf("the parts of %s are %s short of %s", line, rest, a.Difference)
		}
		got = append(got, line)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		f.t.Errorf("(-want +got):\n%s", diff)
	}
	return found
}

func TestARealReportIsExplainedInEachTRESAndUnit(t *testing.T) {
	f := open(t, asItIs)
	f.importBut("900004")
	f.expect(recorded("seconds"), sreport.Given{},
		"optics 364 - 304, missing_from_ledger 60 user002, started_before -120 #900002, ended_after 120 #900003",
		"chemistry-of-stars 1.333333 - 1.333333",
		"lasers 300.333333 - 180.166667, suspended 60 #900006, factor 60.166666 #900005")

	f.importBut("")
	f.expect(recorded("hours"), sreport.Given{TRES: "billing"},
		"chemistry-of-stars 1 - 1.333333, rounding -0.333333",
		"lasers 300 - 180.166667, suspended 60 #900006, factor 60.166666 #900005, rounding -0.333333",
		"optics 364 - 364, started_before -120 #900002, ended_after 120 #900003")
	f.expect(recorded("gpu"), sreport.Given{},
		"lasers 5.005556 - 4.005556, suspended 1 #900006",
		"optics 6 - 6, started_before -2 #900002, ended_after 2 #900003")
	// Slurm counts no CPUs while a job is suspended.
	f.expect(recorded("cpu"), sreport.Given{},
		"chemistry-of-stars 0.666667 - 0.666667",
		"lasers 16.022222 - 16.022222",
		"optics 28 - 28, started_before -8 #900002, ended_after 8 #900003")
}

const heading = "Cluster/Account/User Utilization 2025-03-10T00:00:00 - 2025-03-10T23:59:59 (86400 secs)\n" +
	"Usage reported in TRES Seconds\nCluster|Account|Login|TRES Name|Used\n"

// sacct writes jobs of user001 that start at 10:00. Each row holds JobID|Account|Partition|QOS|State|End|NodeList|AllocTRES.
func sacct(rows ...string) string {
	return "Cluster|User|Start|JobID|Account|Partition|QOS|State|End|NodeList|AllocTRES\nlab|user001|2025-03-10T10:00:00|" +
		strings.Join(rows, "\nlab|user001|2025-03-10T10:00:00|") + "\n"
}

func TestEachRuleOfTheSiteIsAPartOfItsOwn(t *testing.T) {
	f := open(t, func(s *site.Site) {
		s.Rates[0].FloorHourly = false
		s.Rates[2].Unit = "GPU-hours"
		s.QoSNamed("short").Billing.MinTime = 2 * time.Hour
		s.Charging.WaiveNodeFailure = true
	})
	const hour = "|2025-03-10T11:00:00|"
	f.importText(sacct(
		"1|a|smt|normal|COMPLETED"+hour+"smt1|billing=2,cpu=2,mem=2G,node=1",
		"2|b|smt|normal|COMPLETED"+hour+"smt1|billing=10,cpu=2,mem=8G,node=1",
		"3|c|smt|short|COMPLETED"+hour+"smt1|billing=4,cpu=2,mem=8G,node=1",
		"4|d|smt|normal|NODE_FAIL"+hour+"smt1|billing=4,cpu=2,mem=8G,node=1",
		"5|e|gone|normal|COMPLETED"+hour+"smt1|billing=4,cpu=2,mem=8G,node=1",
		"6|f|prorata|normal|COMPLETED"+hour+"v100-1|billing=1,cpu=10,gres/gpu=1,mem=8G,node=1",
		"7|g|smt|normal|COMPLETED"+hour+"smt1|billing=4,cpu=2,mem=8G,node=1",
		"8|g|smt|normal|COMPLETED"+hour+"smt1|billing=8,cpu=4,mem=16G,node=1"))
	report := heading + "elsewhere|a|user001|billing|999\n"
	for account, hours := range map[string]int{"a": 2, "b": 10, "c": 4, "d": 4, "e": 4, "f": 1, "g": 8} {
		report += fmt.Sprintf("lab|%s|user001|billing|%d\n", account, hours*3600)
	}
	found := f.expect(report, sreport.Given{},
		"g 8 - 12, missing_from_report -4 user001 #7",
		"a 2 - 2.5, whole_billing -0.5 #1",
		"b 10 - 4, other_rate 6 #2",
		"c 4 - 8, minimum_time -4 #3",
		"d 4 - 0, waived 4 #4",
		"e 4 - 0, unpriced 4 #5",
		"f 1 - 0, other_unit 1 #6")
	if !strings.Contains(found.Notes[0], "rows for “elsewhere” are left out") {
		t.Errorf("the notes are %q", found.Notes)
	}
}

func TestRefundsAndBlocksLowerOnlyTheLedgersFigure(t *testing.T) {
	f := open(t, asItIs)
	const hour = "|a|smt|normal|COMPLETED|2025-03-10T11:00:00|smt1|billing=4,cpu=2,mem=8G,node=1"
	f.importText(sacct("1"+hour, "2"+hour))
	claim := usage.Claim{RunFilter: usage.RunFilter{Filter: usage.Filter{Site: f.lab.ID}}, Jobs: []string{"1"}, Amount: job.Some(job.Whole(3))}
	must(f.Ledger.Refund(t.Context(), account.Operator(), claim, "", "test"))
	// The lab sells no blocks.
	must(f.DB.Pool.Exec(t.Context(), "UPDATE runs SET prepaid = true WHERE job_id = '2'"))
	f.expect(heading+"lab|a|user001|billing|28800\n", sreport.Given{}, "a 8 - 1, prepaid 4 #2, refunded 3 #1")
}

func TestARunningJobCountsUpToTheLastWholeHourAndOnlyOnce(t *testing.T) {
	f := open(t, asItIs)
	f.now = midnight.Add(12*time.Hour + 40*time.Minute)
	running := func(id string, start time.Duration) job.Live {
		return job.Live{
			ID: id, State: job.Running, User: "user001", Account: "a", Queue: "smt", QoS: "lowprio", NodeList: "smt1", Start: midnight.Add(start),
			Assigned: job.Allotment{Nodes: 1, Resources: job.Resources{CPUs: 2, Mem: 8 * job.GiB}}, Billing: job.Some(5),
		}
	}
	jobs := []job.Live{running("1", -time.Hour), running("2", 10*time.Hour)}
	nodes := []job.Node{{Name: "smt1", Vnodes: []job.VnodeState{{Name: "smt1"}}}}
	must(f.Cluster.Ingest(t.Context(), f.lab.ID, job.Snapshot{Server: "lab", Taken: f.now.Add(-20 * time.Minute), Interval: time.Minute, Nodes: nodes, Jobs: jobs}))
	// A command has no snapshot in memory.
	f.Stores = stores.New(f.DB, f.Catalog, f.Now, alert.Mail{})
	f.importText(sacct("2|a|smt|normal|COMPLETED|2025-03-10T12:30:00|smt1|billing=4,cpu=2,mem=8G,node=1"))
	f.expect(heading+fmt.Sprintf("lab|a|user001|billing|%d\n", (12*5+2*4)*3600), sreport.Given{},
		"a 68 - 10, still_running 60 #1, not_rolled_up -2 #2")
}

func TestAJobThatEndsDaysLaterOrAtMidnightIsAcrossTheEdge(t *testing.T) {
	f := open(t, asItIs)
	f.importText(sacct(
		"1|a|smt|normal|COMPLETED|2025-03-11T00:00:00|smt1|billing=4,cpu=2,mem=8G,node=1",
		"2|a|smt|normal|COMPLETED|2025-03-20T00:00:00|smt1|billing=8,cpu=4,mem=16G,node=1"))
	f.expect(heading+fmt.Sprintf("lab|a|user001|billing|%d\n", 14*12*3600), sreport.Given{}, "a 168 - 0, ended_after 168 #2 #1")
}

func TestSuspensionAcrossAnEdgeIsNoMissingRun(t *testing.T) {
	f := open(t, asItIs)
	// Of its 28 hours, half are in the period, and so were all of the 4 for which it was suspended.
	f.importText("Cluster|User|Start|End|ElapsedRaw|JobID|Account|Partition|QOS|State|NodeList|AllocTRES\n" +
		"lab|user001|2025-03-10T10:00:00|2025-03-11T14:00:00|86400|1|a|smt|normal|COMPLETED|smt1|billing=4,cpu=2,mem=8G,node=1\n")
	f.expect(heading+"lab|a|user001|cpu|72000\n", sreport.Given{}, "a 20 - 0, ended_after 24 #1, suspended -4")
}

func TestOnlyThoseWhoSeeASlurmSiteReconcileItsOwnReport(t *testing.T) {
	f := open(t, asItIs)
	cabeus, _ := f.Catalog.Site("cabeus", f.now)
	for phrase, c := range map[string]struct {
		viewer access.Viewer
		site   *site.Site
	}{
		"for the admins":        {access.Viewer{}, f.lab},
		"is for Slurm":          {access.Operator(), cabeus},
		"is about “elsewhere”,": {access.Operator(), f.lab},
	} {
		_, err := f.Reconciler.Compare(t.Context(), c.viewer, c.site, []byte(heading+"elsewhere|a|user001|billing|1\n"), sreport.Given{})
		if err == nil || !strings.Contains(err.Error(), phrase) {
			t.Errorf("got %v, want %q", err, phrase)
		}
	}
}

func TestTheSampleReportHasOneUserWithRunsThatTheLedgerLacks(t *testing.T) {
	f := open(t, asItIs)
	f.importBut("")
	f.now = midnight.AddDate(0, 0, 5)
	f.expect(must(f.Reconciler.Sample(t.Context(), access.Operator(), f.lab)), sreport.Given{},
		"chemistry-of-stars 1.466667 - 1.333333, missing_from_ledger 0.133333 user001, rounding 0.000001",
		"lasers 300.333333 - 180.166667, suspended 60 #900006, factor 60.166666 #900005",
		"optics 664 - 664")
}
