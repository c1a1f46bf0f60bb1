package demo

import (
	"reflect"
	"slices"
	"testing"
	"time"

	"gpuportal/internal/site/builtin"
)

var founded = time.Date(2027, time.March, 1, 12, 0, 0, 0, time.UTC)

func eachWorkload(t *testing.T, test func(*testing.T, story, workload)) {
	t.Helper()
	for _, id := range builtin.IDs() {
		t.Run(id, func(t *testing.T) {
			t.Parallel()
			s, err := builtin.Load(id)
			if err != nil {
				t.Fatal(err)
			}
			at := slices.IndexFunc(stories, func(story story) bool { return story.site == s.ID })
			if at < 0 {
				t.Fatal("the site has no story")
			}
			test(t, stories[at], workloadOf(s, stories[at], founded))
		})
	}
}

func TestTheEngineRunsEveryHabitAndTheNodesHaveRoom(t *testing.T) {
	eachWorkload(t, func(t *testing.T, story story, w workload) {
		for _, p := range slices.Concat(story.allProjects(), story.strays) {
			for _, h := range p.habits {
				if !slices.ContainsFunc(w.routines, func(r *routine) bool { return r.habit == h }) {
					t.Errorf("the engine refuses %s, or there is no room for it", h.options)
				}
			}
		}
	})
}

func TestJobsHaveTheirOwnNumbersAndKeepTheirLimits(t *testing.T) {
	eachWorkload(t, func(t *testing.T, _ story, w workload) {
		numbered := map[string]bool{}
		for _, j := range w.endedBetween(founded.Add(-history), founded.Add(history)) {
			run := j.run()
			if numbered[run.ID] {
				t.Errorf("two jobs are number %s", run.ID)
			}
			numbered[run.ID] = true
			if j.start < j.submitted || j.elapsed() <= 0 || j.elapsed() > j.estimate.Walltime.Value {
				t.Errorf("job %d was submitted at %v, and ran from %v to %v", j.id(), j.submitted, j.start, j.end)
			}
		}
	})
}

func TestAJobIsListedFromItsSubmissionToItsEnd(t *testing.T) {
	eachWorkload(t, func(t *testing.T, _ story, w workload) {
		for _, j := range w.endedBetween(founded, founded.Add(12*time.Hour)) {
			listed := func(at time.Duration) bool { return slices.Contains(w.liveAt(j.began.Add(at)), j) }
			if listed(j.submitted-time.Second) || !listed(j.submitted) || !listed(j.end-time.Second) || listed(j.end) {
				t.Errorf("job %d of %s is not listed for just its life", j.id(), j.name)
			}
		}
	})
}

func TestStretchesOfTimeFitTogether(t *testing.T) {
	eachWorkload(t, func(t *testing.T, _ story, w workload) {
		const step = 37 * time.Minute
		var pieces []sampleJob
		at := founded
		for ; at.Before(founded.Add(crowdHistory - step)); at = at.Add(step) {
			pieces = append(pieces, w.endedBetween(at, at.Add(step))...)
		}
		if whole := w.endedBetween(founded, at); len(whole) == 0 || !slices.Equal(pieces, whole) {
			t.Errorf("the stretch has %d jobs when asked for whole, and %d in pieces", len(whole), len(pieces))
		}
	})
}

func TestARoundIsTheSameWheneverItIsPlayed(t *testing.T) {
	eachWorkload(t, func(t *testing.T, story story, w workload) {
		again := newWorkload(w.site, story, founded.AddDate(1, 0, 0))
		for _, server := range w.site.Servers {
			at := roundOf(founded).Add(round - time.Hour)
			if !reflect.DeepEqual(w.snapshot(server.Name, at), again.snapshot(server.Name, at)) {
				t.Errorf("the snapshots of %s differ", server.Name)
			}
		}
	})
}
