package usage_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"gpuportal/internal/access"
	"gpuportal/internal/errcode"
	"gpuportal/internal/job"
	"gpuportal/internal/usage"
)

// sample has six runs of an hour on Cabeus. Run 3 ends on 1 April in UTC, and on 31 March in Los Angeles.
func sample(t *testing.T) *fixture {
	f := open(t)
	f.importText("cabeus", logOf(
		pbsJob{id: 1},
		pbsJob{id: 2, user: "bob", place: "exclhost", start: monday.Add(time.Minute)},
		pbsJob{id: 3, place: "exclhost", status: 1, queue: "gpu_devel", start: time.Date(2025, 4, 1, 5, 0, 0, 0, time.UTC)},
		pbsJob{id: 4, status: -29, start: time.Date(2025, 4, 1, 7, 0, 0, 0, time.UTC)},
		pbsJob{id: 5, group: "s2002", start: time.Date(2025, 4, 2, 7, 0, 0, 0, time.UTC)},
		pbsJob{id: 6, group: "s2002", user: "cat", vnodes: "(new1:ngpus=1)", selected: "1:model=new", start: time.Date(2025, 4, 3, 7, 0, 0, 0, time.UTC)},
	))
	return f
}

func day(text string) usage.Day { return must(usage.ParseDay(text)) }

func TestTotalsAreGroupedAndFiltered(t *testing.T) {
	f := sample(t)
	project := usage.Filter{Site: "cabeus", Project: job.Some("s1001")}
	same(t, []usage.Total{{Unit: "SBU", First: day("2025-03-03"), Last: day("2025-04-01"), Sums: usage.Sums{
		Runs: 4, GPUSeconds: amount("36000"), Amount: amount("94.65"), IdleGPUs: amount("28.395"), Failed: amount("37.86"), TimedOut: amount("9.465"),
	}}}, must(f.Totals(t.Context(), access.Operator(), project, usage.Overall)))

	for _, c := range []struct {
		filter usage.Filter
		by     usage.Grouping
		want   string
	}{
		{project, usage.ByDay, "2025-03-03=47.325 2025-03-31=37.86 2025-04-01=9.465"},
		{project, usage.ByMonth, "2025-03=85.185 2025-04=9.465"},
		{project, usage.ByUser, "ann=56.79 bob=37.86"},
		{project, usage.ByQueue, "gpu_devel=37.86 gpu_normal=56.79"},
		{project, usage.ByModel, "mil_a100=94.65"},
		{usage.Filter{Site: "cabeus"}, usage.ByProject, "s1001=94.65 s2002=9.465"},
		{usage.Filter{Site: "cabeus", User: job.Some("ann"), From: day("2025-03-31"), To: day("2025-04-01")}, usage.ByProject, "s1001=47.325"},
		{usage.Filter{Site: "cabeus", Queue: job.Some("gpu_devel"), Model: job.Some("mil_a100")}, usage.ByUser, "ann=37.86"},
		{usage.Filter{Site: "cabeus", Project: job.Some("")}, usage.Overall, ""},
		{usage.Filter{Site: "imperial"}, usage.Overall, ""},
	} {
		var got []string
		for _, total := range must(f.Totals(t.Context(), access.Operator(), c.filter, c.by)) {
			got = append(got, fmt.Sprintf("%s=%s", total.Key, total.Amount))
		}
		same(t, c.want, strings.Join(got, " "))
	}
}

func TestRunsAreListedLatestFirstAcrossPages(t *testing.T) {
	f := sample(t)
	for want, filter := range map[string]usage.RunFilter{
		"654321": {},
		"4321":   {Filter: usage.Filter{Project: job.Some("s1001")}},
		"5431":   {Filter: usage.Filter{User: job.Some("ann")}},
		"43":     {Filter: usage.Filter{From: day("2025-03-31"), To: day("2025-04-01")}},
		"5421":   {Filter: usage.Filter{Queue: job.Some("gpu_normal"), Model: job.Some("mil_a100")}},
		"6521":   {EndState: job.Completed},
		"1":      {JobID: "1"},
		"5":      {Search: "5.pbspl4"},
		"2":      {Avoidable: usage.IdleGPUs},
		"3":      {Avoidable: usage.Failed},
		"4":      {Avoidable: usage.TimedOut},
		"6":      {Cause: usage.NoModel},
		"":       {Filter: usage.Filter{User: job.Some("ann\x00")}},
	} {
		filter.Site = "cabeus"
		got := ""
		for page := (usage.Page{}); ; {
			page = must(f.Runs(t.Context(), access.Operator(), filter, page.Next, 2))
			for _, run := range page.Runs {
				got += run.Facts.ID
			}
			if page.Next == "" {
				break
			}
		}
		same(t, want, got)
	}
	if _, err := f.Runs(t.Context(), access.Operator(), usage.RunFilter{}, "1.99999999999999999.1", 2); !errors.Is(err, usage.ErrBadCursor) {
		t.Errorf("a made-up cursor gives %v", err)
	}
}

func TestAWalkSeesEachRunOnceAndNoneThatCameAfterItBegan(t *testing.T) {
	f := open(t)
	f.importText("cabeus", manyJobs(0, 2500))
	next := 0
	for run, err := range f.Walk(t.Context(), access.Operator(), usage.Filter{Site: "cabeus", Project: job.Some("s1001")}) {
		if next == 0 {
			f.importText("cabeus", manyJobs(2500, 2600))
		}
		same(t, fmt.Sprint(next), must(run, err).Facts.ID)
		next++
	}
	same(t, 2500, next)
}

func TestARunShowsItsChargeLineByLine(t *testing.T) {
	f := sample(t)
	detail := must(f.Run(t.Context(), access.Operator(), f.all("cabeus")[1].ID))
	same(t, []string{"4 GPUs held × 9.465 SBU per GPU-hour × 1 h"}, detail.Price.Arithmetic(detail.Facts.Duration(), 1))
	if _, err := f.Run(t.Context(), access.Operator(), 999); !errors.Is(err, errcode.ErrNotFound) {
		t.Errorf("an unknown id gives %v", err)
	}
}

func TestTheLedgerSaysWhatNeedsAttention(t *testing.T) {
	began := time.Now().Add(-time.Minute)
	f := sample(t)
	same(t, []usage.Unpriced{{
		Cause: usage.NoModel, Reason: "No node model lists the host “new1” or fits what the job was given.", Runs: 1, First: day("2025-04-03"), Last: day("2025-04-03"),
	}}, must(f.Unpriced(t.Context(), access.Operator(), usage.Filter{Site: "cabeus"})))
	same(t, []usage.Code{
		{"s1001", []string{"ann", "bob"}, 4, usage.Charged{{"SBU", amount("94.65")}}, day("2025-03-03"), day("2025-04-01")},
		{"s2002", []string{"ann", "cat"}, 2, usage.Charged{{"SBU", amount("9.465")}}, day("2025-04-02"), day("2025-04-03")},
	}, must(f.Codes(t.Context(), access.Operator(), "cabeus")))

	fresh := must(f.Freshness(t.Context(), "cabeus"))
	same(t, time.Date(2025, 4, 3, 8, 0, 0, 0, time.UTC), fresh.LatestEnd)
	same(t, true, fresh.ImportedAt.After(began))
	same(t, usage.Freshness{}, must(f.Freshness(t.Context(), "slurm-lab")))

	report := f.importText("slurm-lab", sacctHeader+sacctHour(1, "smt|normal|smt1|billing=6,cpu=6,node=1|")+sacctHour(2, "smt|normal|smt1|billing=7,cpu=6,node=1|"))
	same(t, 1, report.Flagged)
	same(t, 1, must(f.Flagged(t.Context(), access.Operator(), "slurm-lab")))
	flagged := must(f.Runs(t.Context(), access.Operator(), usage.RunFilter{Filter: usage.Filter{Site: "slurm-lab"}, Flagged: true}, "", 10)).Runs
	if len(flagged) != 1 || flagged[0].Facts.ID != "2" || flagged[0].ExpectedBilling != job.Some(6) {
		t.Errorf("the flagged runs are %+v", flagged)
	}
}
