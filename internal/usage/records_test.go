package usage_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"gpuportal/internal/access"
	"gpuportal/internal/account"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
	"gpuportal/internal/usage"
	"gpuportal/internal/usage/backtest"
)

// openLater is a ledger whose clock is past the end of every sample.
func openLater(t *testing.T) *fixture {
	f := open(t)
	f.Ledger = usage.New(f.database, f.sites, func() time.Time { return time.Date(2027, 2, 1, 0, 0, 0, 0, time.UTC) })
	return f
}

// wantLedger checks a site's runs, their charge and their GPU-hours, and that its totals follow them.
func (f *fixture) wantLedger(siteID string, runs int, charge, gpuHours string) {
	f.t.Helper()
	var sums usage.Sums
	for _, run := range f.all(siteID) {
		sums = sums.Add(run.Sums())
	}
	same(f.t, fmt.Sprint(runs, " ", charge, " ", gpuHours), fmt.Sprint(sums.Runs, " ", sums.Amount, " ", sums.GPUHours()))
	f.verify()
}

func (f *fixture) voidImport(siteID string, number int) {
	must(f.Void(f.t.Context(), account.Operator(), siteID, number, "test"))
}

// atCabeus moves a sample of a site whose GPU-hour costs 1 to one where it costs 9.465.
var atCabeus = strings.NewReplacer(".pbs;", ".pbspl4;", "queue=gpu4", "queue=gpu_normal", "(p1:", "(cab01:", "(p2:", "(cab02:").Replace

func TestAwkwardPBSRecordsAreChargedRightAndOnce(t *testing.T) {
	for name, want := range map[string]struct {
		runs             int
		charge, gpuHours string
	}{
		"pbs-same-second.log":    {2, "378.6", "40"},
		"released.log":           {1, "416.46", "44"},
		"vnode-name.log":         {1, "75.72", "8"},
		"pbs-max-as-default.log": {1, "0", "0"},
		"pbs-start-zero.log":     {1, "0", "0"},
	} {
		t.Run(name, func(t *testing.T) {
			f := openLater(t)
			for range 2 {
				same(t, 0, f.importText("cabeus", atCabeus(capture(name))).Unpriced)
				f.wantLedger("cabeus", want.runs, want.charge, want.gpuHours)
			}
			same(t, nil, f.problems)
		})
	}
}

// A ledger from before runs had counts and hosts kept the first of the runs in one second, and took each vnode for a host.
func TestImportingAnOldFileAgainMendsWhatWasStoredOfIt(t *testing.T) {
	f := openLater(t)
	log := atCabeus(capture("pbs-same-second.log"))
	launch, rest, _ := strings.Cut(log, "\n")
	log = launch + "\n" + strings.Replace(launch, "run_count=1", "run_count=2", 1) + "\n" + strings.Replace(rest, "run_count=2", "run_count=3", 1)
	hosts := strings.Replace(capture("vnode-name.log"), "exec_host=", "other=", 1)
	f.importText("cabeus", launch+"\n"+hosts+linesWith(capture("released.log"), ";E;")[0])
	must(f.database.Pool.Exec(t.Context(), "UPDATE runs SET run_count = 0, exec_host = '', clock_offset = NULL, used = ''"))
	f.wantLedger("cabeus", 3, "908.64", "96")

	for _, added := range []int{2, 0} {
		same(t, added, f.importText("cabeus", log+capture("vnode-name.log")+capture("released.log")).Imported)
		f.wantLedger("cabeus", 5, "870.78", "92")
	}
	same(t, nil, f.problems)
}

func TestAReleaseCountsWhicheverLogComesFirst(t *testing.T) {
	log := capture("released.log")
	release, end := strings.Join(linesWith(log, ";u;", ";c;"), ""), strings.Join(linesWith(log, ";e;", ";E;"), "")
	// The record of a rerun has only what the job had left.
	rerun := strings.Replace(linesWith(log, ";e;")[0], ";e;", ";R;", 1)
	for _, logs := range [][]string{{release, end}, {end, release}, {release, rerun}, {rerun, release}} {
		f := openLater(t)
		f.importText("cabeus", logs[0])
		f.importText("cabeus", logs[1])
		f.wantLedger("cabeus", 1, "416.46", "44")
		same(t, nil, f.problems)

		detail := must(f.Run(t.Context(), access.Operator(), f.all("cabeus")[0].ID))
		same(t, []string{
			"8 GPUs held × 9.465 SBU per GPU-hour × 1 h", "After a release of nodes: 4 GPUs held × 9.465 SBU per GPU-hour × 9 h",
		}, detail.Arithmetic())
		same(t, backtest.Exact, backtest.Judge(detail.Policy, &detail.Run, detail.Working).Verdict)

		f.voidImport("cabeus", slices.Index(logs, release)+1)
		if slices.Contains(logs, end) {
			f.wantLedger("cabeus", 1, "757.2", "80")
		} else {
			f.wantLedger("cabeus", 1, "340.74", "36")
		}
	}
}

func TestAReleaseBelongsToOneRunOfARequeuedJob(t *testing.T) {
	f, log := openLater(t), capture("released.log")
	first := strings.Join(linesWith(log, ";u;", ";c;"), "") + strings.Replace(linesWith(log, ";e;")[0], ";e;", ";R;", 1)
	second := strings.NewReplacer("start=1790841600", "start=1790877600", "end=1790877600", "end=1790913600", "10/01/2026 18", "10/02/2026 04",
		"run_count=1", "run_count=2").Replace(linesWith(log, ";E;")[0])
	f.importText("cabeus", first+second)
	f.wantLedger("cabeus", 2, "1173.66", "124")
}

func TestTheLeastTimeAndTheRoundingApplyOnceToARunWithPhases(t *testing.T) {
	f := openLater(t)
	f.importText("cabeus", capture("recorded-released-twice.log"))
	facts := f.all("cabeus")[0].Facts
	for least, want := range map[time.Duration]string{
		// 316 GPU-seconds at 1 an hour. Its phases, rounded one by one, would come to 0.087777.
		0: "0.087778",
		// It ran for 45 s, so its first 12 GPUs are billed for 15 s more.
		time.Minute: "0.137778",
	} {
		s := siteFile("cabeus", func(s *site.Site) {
			s.Rates[0].Terms[0].Price = job.Whole(4) // It is for four GPUs.
			s.Queue("gpu_normal", "pbspl4").Billing.MinTime = least
		})
		charge, _ := usage.Price(s, &facts)
		same(t, want, charge.Amount.String())
	}
}

// hours writes a row of a job that holds 6 CPUs, which cost 1 an hour each, from one hour of a day to another.
func hours(from, to int, state string) string {
	return fmt.Sprintf("7|user001|physics|%s|%d|%d|%d|smt|normal|smt1|cpu=6,node=1|\n", state,
		monday.Unix()+3600*int64(from), monday.Unix()+3600*int64(to), 3600*(to-from))
}

func TestWindowsOfOneRunAreChargedOnceForItsWholeTime(t *testing.T) {
	const done = "COMPLETED"
	for name, c := range map[string]struct {
		rows   []string
		runs   int
		charge string
	}{
		"overlapping":           {[]string{hours(0, 20, done), hours(10, 30, done)}, 1, "180"},
		"touching":              {[]string{hours(0, 15, done), hours(15, 30, done)}, 1, "180"},
		"two and the whole":     {[]string{hours(0, 5, done), hours(25, 30, done), hours(0, 30, done)}, 1, "180"},
		"one while it ran":      {[]string{hours(0, 15, "RUNNING"), hours(15, 30, done)}, 1, "180"},
		"that and the whole":    {[]string{hours(0, 15, "RUNNING"), hours(15, 30, done), hours(0, 30, done)}, 1, "180"},
		"a requeue":             {[]string{hours(0, 15, "REQUEUED"), hours(15, 30, done)}, 2, "180"},
		"a resize in no time":   {[]string{hours(0, 0, "RESIZING"), hours(0, 30, done)}, 2, "180"},
		"an id that came again": {[]string{hours(0, 5, done), hours(25, 30, done)}, 2, "60"},
	} {
		t.Run(name, func(t *testing.T) {
			backwards := slices.Clone(c.rows)
			slices.Reverse(backwards)
			for _, files := range [][]string{c.rows, backwards, {strings.Join(c.rows, "")}} {
				f := open(t)
				for _, file := range slices.Concat(files, files) {
					f.importText("slurm-lab", sacctHeader+file)
				}
				f.wantLedger("slurm-lab", c.runs, c.charge, "0")
				same(t, nil, f.problems)
				same(t, "2025-03-04", slices.MaxFunc(f.all("slurm-lab"), func(a, b usage.Run) int { return int(a.Day - b.Day) }).Day.String())
			}
		})
	}
}

func TestVoidingTheWholeRecordLeavesItsWindows(t *testing.T) {
	f := open(t)
	for _, row := range []string{hours(0, 5, "COMPLETED"), hours(25, 30, "COMPLETED"), hours(0, 30, "COMPLETED")} {
		f.importText("slurm-lab", sacctHeader+row)
	}
	f.voidImport("slurm-lab", 3)
	f.wantLedger("slurm-lab", 2, "60", "0")
	f.voidImport("slurm-lab", 2)
	f.wantLedger("slurm-lab", 1, "30", "0")
}

func TestASecondRecordAddsWhatTheRunUsedAndTakesOffSuspendedTime(t *testing.T) {
	f := open(t)
	const columns, row = "JobID|User|Account|State|Start|End|Partition|QOS|NodeList|AllocTRES", "7|user001|physics|COMPLETED|1741000000|1741036000|smt|normal|smt1|cpu=6,node=1"
	f.importText("slurm-lab", columns+"|TotalCPU\n"+row+"|01:00\n")
	f.wantLedger("slurm-lab", 1, "60", "0")
	same(t, 1, f.importText("slurm-lab", columns+"|Suspended|MaxRSS\n"+row+"|08:00:00|1K\n").Filled)
	f.wantLedger("slurm-lab", 1, "12", "0")
	same(t, "total_cpu=60 suspended=28800 max.mem=1024", f.all("slurm-lab")[0].Facts.Use)
}
