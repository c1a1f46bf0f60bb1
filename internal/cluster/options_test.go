package cluster_test

import (
	"testing"
	"time"

	"gpuportal/internal/access"
	"gpuportal/internal/job"
	"gpuportal/internal/usage"
	"gpuportal/internal/usage/backtest"
)

func TestARunGetsTheOptionsThatItsJobWasFirstListedWith(t *testing.T) {
	f := open(t)
	snap := slurmCapture(f.now)
	f.ingest(f.lab, snap)
	ended := func(id string) job.Run { return entryWithID(snap, id).RunFor("", time.Minute) }
	exclusive, task, ownLine, anothers := ended("7"), ended("10_2"), ended("5"), ended("8")
	ownLine.Options = job.Options{Text: "--gpus=1 --cpus-per-task=5", Whole: true}
	anothers.User = "user009"

	// Neither a later view of a job nor its leaving the list changes what it asked for.
	f.now = f.now.Add(time.Minute)
	later := slurmCapture(f.now)
	later.Jobs = []job.Live{*entryWithID(later, "10_2")}
	later.Jobs[0].Options = []string{"--nodes=3"}
	f.ingest(f.lab, later)
	f.addRuns(f.lab, "lab", exclusive, task, ownLine, anothers)

	page := must(usage.New(f.database, f.sites, func() time.Time { return f.now }).Runs(t.Context(), access.Operator(), usage.RunFilter{Filter: usage.Filter{Site: f.lab.ID}}, "", 10))
	got, tally := map[string]string{}, backtest.NewTally(f.lab)
	for _, run := range page.Runs {
		got[run.Facts.ID] = run.Facts.Options.Text
	}
	tally.Add(page.Runs)
	same(t, map[string]string{
		"7": "--gres=gpu:a100:1 --exclusive", "10_2": "--cpus-per-task=2 --gres=gpu:l4:1", "5": ownLine.Options.Text, "8": "",
	}, got)
	// Job 8 had --hint, and the view that shows it is of another user's job.
	same(t, backtest.Counted{Runs: 4, Exact: 3, UnknownRequest: 1}, tally.Report().Counted)
}
