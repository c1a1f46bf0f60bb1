package usage_test

import (
	"context"
	"errors"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"gpuportal/internal/access"
	"gpuportal/internal/catalog"
	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/record"
	"gpuportal/internal/scheduler/slurm/sacct"
	"gpuportal/internal/site"
	"gpuportal/internal/usage"
)

func TestTheCabeusCaptureIsChargedOnce(t *testing.T) {
	f := open(t)
	log := capture("pbs.log")
	others := strings.Count(strings.Join(linesWith(log, ";E;", ";R;"), ""), "group=s2002")
	same(t, usage.Report{Imported: 14, Unmatched: others, Charged: usage.Charged{{"SBU", amount("0.489026")}}}, f.importText("cabeus", log))
	before := f.all("cabeus")
	same(t, usage.Report{Duplicates: 14}, f.importText("cabeus", log))
	same(t, before, f.all("cabeus"))
	f.verify()
}

func TestRunsWithNoCodeGetOneOnceTheSiteSaysWhereItIs(t *testing.T) {
	f, log := open(t), capture("pbs.log")
	f.publish(siteFile("cabeus", func(s *site.Site) { s.Rules.ProjectOption = site.Account }))
	same(t, 14, f.importText("cabeus", log).Unmatched)
	f.publish(siteFile("cabeus", func(*site.Site) {}))
	same(t, usage.Report{Duplicates: 14, Filled: 14}, f.importText("cabeus", log))
	for _, run := range f.all("cabeus") {
		same(t, run.Facts.Group, run.Project)
	}
	f.verify()
}

func linesWith(text string, marks ...string) []string {
	var lines []string
	for line := range strings.Lines(text) {
		for _, mark := range marks {
			if strings.Contains(line, mark) {
				lines = append(lines, line)
			}
		}
	}
	return lines
}

func TestSacctsTextAndJSONAreOneSetOfRuns(t *testing.T) {
	for version, want := range map[string]int{"22.05": 3, "24.11": 7} {
		for _, files := range [][]string{{"-sacct-X-D.txt", "-sacct.json.gz", "-sacct-steps.txt"}, {"-sacct.json.gz", "-sacct-steps.txt", "-sacct-X-D.txt"}} {
			f := open(t)
			var total usage.Report
			for _, file := range files {
				total.Add(f.importText("slurm-lab", capture(version+file)))
			}
			same(t, []usage.Diagnostic{{usage.Notice, 1, sacct.Forgeable}, {usage.Notice, 1, sacct.Forgeable}}, f.problems)
			same(t, [3]int{want, 0, 0}, [3]int{total.Imported, total.Unpriced, total.Flagged})
			f.verify()
		}
	}
}

func TestADuplicateFillsGapsButChangesNoFact(t *testing.T) {
	f := open(t)
	bare := f.importText("slurm-lab", "JobID|State|Start|End\n1|COMPLETED|2025-03-03T08:00:00|2025-03-03T09:00:00\n")
	same(t, usage.Report{Imported: 1, Unmatched: 1, Unpriced: 1}, bare)
	same(t, usage.Notice, f.problems[0].Kind)

	same(t, usage.Report{Changed: 1, ChangedBy: usage.Charged{{Unit: "billing-hours", Amount: amount("6")}}, Duplicates: 1, Filled: 1}, f.importText("slurm-lab", sacctHeader+sacctHour(1, "smt|normal|smt1|cpu=6,node=1|")))
	filled := f.all("slurm-lab")
	same(t, "physics", filled[0].Project)
	same(t, amount("6"), filled[0].Amount)

	f.problems = nil
	same(t, usage.Report{Duplicates: 1, Disagreements: 1}, f.importText("slurm-lab", sacctHeader+sacctHour(1, "smt|normal|smt1|cpu=8,mem=1G,node=1|")))
	same(t, []usage.Diagnostic{{usage.Disagreement, 2, "job “1” is left as it was: its number of CPUs is 8 here and 6 in the ledger"}}, f.problems)
	same(t, filled, f.all("slurm-lab"))
	f.verify()
}

func TestARerunThatWasWrittenTwiceIsOneRun(t *testing.T) {
	rerun := func(length time.Duration) string {
		return strings.Replace(pbsJob{length: length}.String(), ";E;", ";R;", 1)
	}
	untimed := strings.Replace(rerun(time.Hour+2*time.Second), "resources_used.walltime", "other", 1)
	want := usage.Report{Imported: 1, Duplicates: 1, Filled: 1, Charged: usage.Charged{{"SBU", amount("9.465")}}}
	same(t, want, open(t).importText("cabeus", untimed+rerun(time.Hour)))
}

// London's clocks show 01:10 on that day at 00:10 UTC and at 01:10 UTC.
func TestARunInTheRepeatedHourIsOneRun(t *testing.T) {
	row := func(start, end string) string {
		return sacctHeader + "1|ann|physics|REQUEUED|2025-10-26T" + start + "|2025-10-26T" + end + "|600|gpu-cascade|gpu|cascade1|gres/gpu=1,node=1|\n"
	}
	local, first, second := row("01:10:00", "01:20:00"), row("00:10:00Z", "00:20:00Z"), row("01:10:00Z", "01:20:00Z")
	for content, want := range map[[2]string]int{{local, second}: 1, {second, local}: 1, {local + second}: 1, {local, first}: 1, {first, second}: 2} {
		f := open(t)
		f.importText("cirrus", content[0])
		if content[1] != "" {
			f.importText("cirrus", content[1])
		}
		same(t, want, len(f.all("cirrus")))
		same(t, nil, f.problems)
	}
}

func TestARunsKeyHasTheSitesNameForItsServer(t *testing.T) {
	f := open(t)
	line := pbsJob{id: 1}.String()
	report := f.importText("cabeus", line+strings.Replace(line, ".pbspl4", ".PBSPL4.example.org", 1)+strings.Replace(line, ".pbspl4", ".pbs05a", 1))
	same(t, [2]int{2, 1}, [2]int{report.Imported, report.Duplicates})

	table := sacctHeader + sacctHour(1, "smt|normal|smt1|cpu=6,node=1|")
	f.importText("slurm-lab", table)
	f.publish(siteFile("slurm-lab", func(s *site.Site) { s.Servers[0].Name = "renamed" }))
	same(t, usage.Report{Duplicates: 1}, f.importText("slurm-lab", table))
}

func TestARunIsPricedByTheRevisionAtItsStartOrTheFirstLaterOneThatCan(t *testing.T) {
	f := open(t)
	revise := func(price string, hosts ...string) *site.Site {
		return siteFile("cabeus", func(s *site.Site) {
			s.Rates[0].Terms[0].Price, s.Models[0].Hosts = amount(price), append(s.Models[0].Hosts, hosts...)
		})
	}
	stranger := pbsJob{id: 2, vnodes: "(new1[0]:ngpus=1)", selected: "1:model=new"}
	same(t, 1, f.importText("cabeus", logOf(pbsJob{id: 1}, stranger)).Unpriced)
	f.publish(revise("40"))
	same(t, 0, must(f.PriceUnpriced(t.Context(), "cabeus")))

	must(f.sites.Publish(t.Context(), catalog.Publication{Site: revise("4000", "new*"), From: time.Now().Add(time.Hour)}))
	same(t, 0, must(f.PriceUnpriced(t.Context(), "cabeus")))
	withdraw := func(c *catalog.Change) error {
		_, err := c.Withdraw(t.Context(), "test")
		return err
	}
	if err := f.sites.Change(t.Context(), "cabeus", withdraw); err != nil {
		t.Fatal(err)
	}
	f.publish(revise("80", "new*"))
	f.publish(revise("120", "new*"))
	same(t, 1, must(f.PriceUnpriced(t.Context(), "cabeus")))

	f.Ledger = usage.New(f.database, f.sites, func() time.Time { return time.Now().Add(job.Day) })
	f.importText("cabeus", logOf(pbsJob{id: 3}, pbsJob{id: 4, start: time.Now().Add(time.Minute)}))
	got := map[string]string{}
	for _, run := range f.all("cabeus") {
		detail := must(f.Run(t.Context(), access.Operator(), run.ID))
		same(t, run.Amount, detail.Price.For(time.Hour))
		got[run.Facts.ID] = run.Amount.String()
	}
	same(t, map[string]string{"1": "9.465", "2": "20", "3": "9.465", "4": "30"}, got)
	f.verify()
}

func manyJobs(from, to int) string {
	var log strings.Builder
	for id := from; id < to; id++ {
		log.WriteString(pbsJob{id: id, start: monday.Add(time.Duration(id) * time.Minute)}.String())
	}
	return log.String()
}

func TestImportsAtOnceChargeEachRunOnce(t *testing.T) {
	f := open(t)
	var wg sync.WaitGroup
	reports := make([]usage.Report, 3)
	for i, log := range []string{manyJobs(0, 6000), manyJobs(1000, 7000), manyJobs(0, 7000)} {
		wg.Go(func() { reports[i] = f.importText("cabeus", log) })
	}
	wg.Wait()
	reports[0].Add(reports[1])
	reports[0].Add(reports[2])
	same(t, usage.Report{Imported: 7000, Duplicates: 12000, Charged: usage.Charged{{"SBU", amount("66255")}}}, reports[0])
	f.verify()
}

func TestKnownRunsAfterAWholeBatchOfNewOnesAreChargedOnce(t *testing.T) {
	f := open(t)
	f.importText("cabeus", manyJobs(5500, 5600))
	same(t, usage.Report{Imported: 5900, Duplicates: 100, Charged: usage.Charged{{"SBU", amount("55843.5")}}}, f.importText("cabeus", manyJobs(0, 6000)))
	f.verify()
}

func TestAnImportThatIsStoppedCanBeRunAgain(t *testing.T) {
	f, log := open(t), manyJobs(0, 11000)
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	var read int64
	half, err := f.ImportFile(ctx, usage.Import{Site: "cabeus", Progress: func(n int64, _ usage.Report) { read = n; stop() }}, "test", strings.NewReader(log))
	if !errors.Is(err, context.Canceled) || half.Imported != 5000 || read < int64(len(log))*5/11 || read > int64(len(log))*9/11 {
		t.Fatalf("got %d runs from %d bytes, and %v", half.Imported, read, err)
	}
	f.verify()
	same(t, usage.Report{Imported: 6000, Duplicates: 5000, Charged: usage.Charged{{"SBU", amount("56790")}}}, f.importText("cabeus", log))
	f.verify()
}

func TestAFileFromTheOtherSchedulerIsRefused(t *testing.T) {
	_, err := open(t).ImportFile(t.Context(), usage.Import{Site: "cirrus"}, "test", strings.NewReader(capture("pbs.log")))
	same[error](t, record.FileError("this file is from PBS, and Cirrus runs Slurm"), err)
}

func TestAListOfRunsGoesInWithWhatIsAlongsideOrNotAtAll(t *testing.T) {
	f := open(t)
	runs := factsOf(logOf(pbsJob{id: 1}, pbsJob{id: 2}))
	runs[0].Asked.GPUTypes = []job.GPUCount{{Type: "\x00", Count: 1}}
	runs[0].Name, runs[1].End = "a\x00\xffb", monday.Add(-time.Hour)
	in := usage.Import{Site: "cabeus", Diagnostic: func(p usage.Diagnostic) { f.problems = append(f.problems, p) }}

	stale := errors.New("stale cursor")
	if _, err := f.ImportRuns(t.Context(), in, runs, func(pgx.Tx) error { return stale }); !errors.Is(err, stale) || f.all("cabeus") != nil {
		t.Fatalf("got %v, and the runs %v", err, f.all("cabeus"))
	}
	same(t, 1, must(f.ImportRuns(t.Context(), in, runs, nil)).Imported)
	same(t, []usage.Diagnostic{{usage.RejectedRow, 2, "the job ends before it starts"}}, f.problems)
	runs[0].Name, runs[0].Asked.GPUTypes[0].Type = "a\uFFFD\uFFFDb", "\uFFFD"
	same(t, []job.Run{runs[0]}, []job.Run{f.all("cabeus")[0].Facts})
}

func TestVerifyFindsEveryKindOfWrongTotal(t *testing.T) {
	f := open(t)
	f.importText("cabeus", logOf(pbsJob{id: 1, user: "a"}, pbsJob{id: 2, user: "b"}, pbsJob{id: 3, user: "c"}, pbsJob{id: 4, user: "d"}))
	must(f.database.Pool.Exec(t.Context(), `UPDATE daily_totals SET amount = 9 WHERE user_name = 'a';
		DELETE FROM daily_totals WHERE user_name = 'b'; DELETE FROM runs WHERE user_name = 'c'`))
	of := func(user string) usage.DailyKey {
		return usage.DailyKey{"cabeus", "s1001", user, "gpu_normal", "mil_a100", "SBU", must(usage.ParseDay("2025-03-03"))}
	}
	right := usage.Sums{Runs: 1, GPUSeconds: amount("3600"), Amount: amount("9.465")}
	same(t, usage.Verification{Runs: 3, Totals: 3, Wrong: []usage.WrongTotal{
		{Of: of("a"), Kept: usage.Sums{Runs: 1, GPUSeconds: amount("3600"), Amount: amount("9")}, FromRuns: right},
		{Of: of("b"), FromRuns: right},
		{Of: of("c"), Kept: right},
	}}, must(f.Verify(t.Context())))
}
