package cluster_test

import (
	"slices"
	"testing"
	"time"

	"gpuportal/internal/access"
	"gpuportal/internal/account"
	"gpuportal/internal/cluster"
	"gpuportal/internal/job"
	"gpuportal/internal/usage"
)

func TestALiveJobIsWhoeverHadItsUserNameOnTheDayItWasSubmitted(t *testing.T) {
	f := open(t)
	passedOn := usage.DayOf(f.cabeus.Local(f.now)) - 2
	lateOn := func(id, user string, day usage.Day) job.Live {
		submitted := must(time.ParseInLocation(time.DateTime, day.String()+" 23:30:00", f.cabeus.Zone.Location()))
		return job.Live{ID: id, Name: "train", User: user, Project: "s1001", Queue: "gpu_normal", State: job.Held, Submitted: submitted}
	}
	jobs := []job.Live{lateOn("1", "ann", passedOn-1), lateOn("2", "ann", passedOn), lateOn("3", "ann", passedOn+1), lateOn("4", "anna", passedOn+1)}
	f.ingest(f.cabeus, job.Snapshot{Server: "pbspl4", Taken: f.now, Interval: time.Minute, Nodes: listed("pbsnodes-av").Nodes, Jobs: jobs})

	first := append(account.OnlyName("cabeus", "anna"), account.HeldName{Site: "cabeus", User: "ann", KnownAs: "anna", Last: (passedOn - 1).Time()})
	next := account.HeldNames{{Site: "cabeus", User: "ann", KnownAs: "ann", First: (passedOn + 1).Time()}}
	for _, c := range []struct {
		names account.HeldNames
		want  []string
	}{{first, []string{"1", "4"}}, {next, []string{"3"}}} {
		v := access.Viewer{Person: &account.Person{Names: c.names}}
		for _, filter := range []cluster.Filter{{}, {User: c.names.KnownAs()}, {Search: "train"}} {
			found := must(f.Jobs(t.Context(), v, f.cabeus, filter)).Jobs
			if filter == (cluster.Filter{}) {
				found = slices.DeleteFunc(found, func(j cluster.Job) bool { return j.Hidden })
			}
			if ids := job.Each(found, func(j cluster.Job) string { return j.ID }); !slices.Equal(ids, c.want) {
				t.Errorf("%s finds %v with %+v, want %v", c.names.KnownAs(), ids, filter, c.want)
			}
		}
	}
}
