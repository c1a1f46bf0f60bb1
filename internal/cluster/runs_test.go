package cluster_test

import (
	"bytes"
	"os"
	"slices"
	"strconv"
	"testing"
	"time"

	"gpuportal/internal/job"
	"gpuportal/internal/site"
	"gpuportal/internal/usage"
)

func (f *fixture) wantCommitted(s *site.Site, code string, jobs int, amount string) {
	f.t.Helper()
	c := must(f.Committed(f.t.Context(), f.database.Pool, s, code))[code]
	if got := c.Amounts.In(s.Unit).String(); !c.Known || c.Jobs != jobs || got != amount {
		f.t.Errorf("%s has committed %s for %d jobs (known: %t), want %s for %d", code, got, c.Jobs, c.Known, amount, jobs)
	}
}

func entryWithID(snap job.Snapshot, id string) *job.Live {
	return &snap.Jobs[slices.IndexFunc(snap.Jobs, func(l job.Live) bool { return l.ID == id })]
}

func TestAJobIsCommittedOrSpentButNeverBoth(t *testing.T) {
	f := open(t)
	f.fillCabeus()
	// At 9.465 a GPU hour: job 10 has 64 and eight others have one each. Job 18 can never run.
	f.wantCommitted(f.cabeus, "s1001", 9, "681.48")

	// The log holds the first run of job 15, which is running again.
	log := must(os.ReadFile("../scheduler/accounting/testdata/pbs.log"))
	must(usage.New(f.database, f.sites, func() time.Time { return f.now }).ImportFile(t.Context(), usage.Import{Site: "cabeus"}, "test", bytes.NewReader(log)))
	f.wantCommitted(f.cabeus, "s1001", 9, "681.48")

	// The snapshot still lists job 10.
	f.addRuns(f.cabeus, "pbspl4", entryWithID(pbsCapture(f.now), "10").RunFor("", time.Minute))
	f.wantCommitted(f.cabeus, "s1001", 8, "75.72")

	f.now = f.now.Add(time.Hour)
	same(t, false, must(f.Committed(t.Context(), f.database.Pool, f.cabeus, "s1001"))["s1001"].Known)
}

func TestATaskThatRanSinceTheSnapshotLeavesItsArraysCommitment(t *testing.T) {
	f := open(t)
	snap := slurmCapture(f.now)
	running, waiting := *entryWithID(snap, "10_2"), *entryWithID(snap, "10_[4-8]")
	snap.Jobs = []job.Live{running, waiting}
	f.ingest(f.lab, snap)
	// Each task bills 12 an hour for 20 minutes.
	f.wantCommitted(f.lab, "physics", 6, "24")

	running.ID, running.Start = "10_4", f.now.Add(time.Second)
	f.addRuns(f.lab, "lab", running.RunFor("", time.Second))
	f.wantCommitted(f.lab, "physics", 5, "20")

	running.ID = "10_5"
	requeued := running.RunFor("", time.Second)
	requeued.EndState = job.Requeued
	same(t, 1, f.addRuns(f.lab, "lab", requeued).Imported)
	f.wantCommitted(f.lab, "physics", 5, "20")

	// The rest of the range is cancelled as one.
	running.ID = waiting.ID
	f.addRuns(f.lab, "lab", running.RunFor("", 0))
	f.wantCommitted(f.lab, "physics", 1, "4")
}

func TestAJobThatIsToRunAgainStaysCommitted(t *testing.T) {
	// The times are those of the job's one run, counted from the second of the snapshot.
	for name, c := range map[string]struct {
		listed     job.State
		start, end time.Duration
		ending     job.EndState
		jobs       int
	}{
		"requeued in that second":             {job.Held, -time.Minute, 0, job.Requeued, 1},
		"started and requeued in that second": {job.Held, 0, 0, job.Requeued, 1},
		"lost its node in that second":        {job.Queued, 0, 0, job.NodeFailure, 1},
		"preempted while it was listed":       {job.Queued, -time.Minute, time.Second, job.Preempted, 1},
		"started and requeued since":          {job.Queued, time.Second, time.Minute, job.Requeued, 1},
		"requeued since":                      {job.Running, -time.Minute, time.Minute, job.Requeued, 1},
		"resized since":                       {job.Running, -time.Minute, time.Minute, job.Resized, 1},
		"failed in that second":               {job.Queued, 0, 0, job.Failed, 0},
		"started and preempted since":         {job.Queued, 0, time.Minute, job.Preempted, 0},
	} {
		t.Run(name, func(t *testing.T) {
			f := open(t)
			snap := slurmCapture(f.now.Add(time.Second / 2))
			live := *entryWithID(snap, "22")
			live.Start = f.now.Add(c.start)
			run := live.RunFor("", c.end-c.start)
			run.EndState = c.ending
			live.State = c.listed
			snap.Jobs = []job.Live{live}
			f.ingest(f.lab, snap)
			f.now = f.now.Add(time.Minute)
			same(t, 1, f.addRuns(f.lab, "lab", run).Imported)
			// It bills 2 an hour for a day.
			f.wantCommitted(f.lab, "biology", c.jobs, strconv.Itoa(48*c.jobs))
		})
	}
}

func TestTheCursorMovesOnlyWithItsRuns(t *testing.T) {
	f := open(t)
	run := entryWithID(pbsCapture(f.now), "10").RunFor("", time.Minute)
	cursor := func(server string) string { return must(f.Cursor(t.Context(), "cabeus", server)) }

	must(f.database.Pool.Exec(t.Context(), "ALTER TABLE runs ADD CONSTRAINT out_of_order CHECK (false)"))
	if _, err := f.AddRuns(t.Context(), usage.Import{Site: "cabeus"}, "pbspl4", []job.Run{run}, "further"); err == nil {
		t.Fatal("the run went in")
	}
	same(t, "", cursor("pbspl4"))

	must(f.database.Pool.Exec(t.Context(), "ALTER TABLE runs DROP CONSTRAINT out_of_order"))
	same(t, 1, f.addRuns(f.cabeus, "pbspl4", run).Imported)
	same(t, []string{"further", ""}, []string{cursor("pbspl4"), cursor("pbs05a")})
}

func TestARunThatNamesItsServerIsOneRunWhoeverSendsIt(t *testing.T) {
	f := open(t)
	run := entryWithID(pbsCapture(f.now), "10").RunFor("pbspl4.example.org", time.Minute)
	f.addRuns(f.cabeus, "pbspl4", run)
	f.addRuns(f.cabeus, "pbs05a", run)
	same(t, 1, f.rowsIn("runs"))
}
