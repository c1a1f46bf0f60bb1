package cluster_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"gpuportal/internal/cluster"
	"gpuportal/internal/job"
)

// fillList has jobs 1 and 2 in s1001, array 3 and job 4 in s2002, and job 5 with no user or project.
func (f *fixture) fillList() {
	queued := func(id, user, group, name string, gpus, minutesAgo int) job.Live {
		return job.Live{
			ID: id, State: job.Queued, User: user, Group: group, Name: name, Queue: "gpu_normal", Walltime: job.Some(time.Hour),
			Submitted: f.now.Add(-time.Duration(minutesAgo) * time.Minute),
			Options:   []string{"-l", fmt.Sprintf("select=1:ncpus=1:ngpus=%d:mem=1gb:model=mil_a100", gpus)},
		}
	}
	held, array, never := queued("1", "member", "s1001", "Train_100%", 2, 50), queued("3[]", "user01", "s2002", "sweep", 1, 30), queued("4", "user01", "s2002", "train", 4, 20)
	held.State, array.Array, array.Tasks = job.Held, "3", 10
	never.Options[1], never.QoS, never.Reason = "select=1:model=user01", "s2002", "Not Running: Server job limit reached for user user01"
	jobs := []job.Live{held, queued("2", "pi", "s1001", "test", 3, 40), array, never, queued("5", "", "", "nameless", 4, 10)}
	f.ingest(f.cabeus, job.Snapshot{Server: "pbspl4", Taken: f.now, Interval: time.Minute, Nodes: listed("pbsnodes-av").Nodes, Jobs: jobs})
}

func TestJobsAreFilteredSortedAndPaged(t *testing.T) {
	f := open(t)
	f.fillList()
	member, admin := cluster.Viewer{Projects: []string{"s1001"}, Users: []string{"member"}}, cluster.Viewer{All: true}
	for name, c := range map[string]struct {
		filter cluster.Filter
		want   string
	}{
		"the oldest first, and held jobs last":   {cluster.Filter{}, "2 3 4 5 1"},
		"a page says that there is more":         {cluster.Filter{Offset: 1, Limit: 2}, "3 4 …"},
		"the last page does not":                 {cluster.Filter{Offset: 3, Limit: 2}, "5 1"},
		"bounds below zero are none":             {cluster.Filter{Offset: -1, Limit: -1}, "2 3 4 5 1"},
		"by wait":                                {cluster.Filter{Sort: cluster.ByWait}, "5 4 3 2 1"},
		"by GPUs for each task":                  {cluster.Filter{Sort: cluster.ByGPUs, Model: "mil_a100"}, "4 3 1 2 5"},
		"by cost over all tasks":                 {cluster.Filter{Sort: cluster.ByCost, Descending: true}, "3 5 2 1 4"},
		"those that cannot run":                  {cluster.Filter{Only: cluster.OnlyCannotRun}, "4"},
		"none is running":                        {cluster.Filter{Only: cluster.OnlyRunning}, ""},
		"another server":                         {cluster.Filter{Server: "pbs05a"}, ""},
		"an array's entries":                     {cluster.Filter{Array: "3", Search: "3[].pbspl4"}, "3[]"},
		"a task's id finds its array":            {cluster.Filter{Search: "3_7"}, "3"},
		"as does the id that qsub printed":       {cluster.Filter{Search: "3[].pbspl4"}, "3"},
		"a task that waits finds its entry":      {cluster.Filter{Array: "3", Search: "3[7].pbspl4"}, "3[]"},
		"sbatch's whole message is an id":        {cluster.Filter{Search: "Submitted batch job 2"}, "2"},
		"a whole id is no part of a name":        {cluster.Filter{Viewer: admin, Search: "100.pbspl4"}, ""},
		"another server's job is not this one":   {cluster.Filter{Search: "4.pbs05a"}, ""},
		"an id finds a hidden job":               {cluster.Filter{Search: "4.pbspl4.example.org"}, "4"},
		"a name finds only what may be seen":     {cluster.Filter{Viewer: member, Search: "TRAIN"}, "1"},
		"an admin finds every name":              {cluster.Filter{Viewer: admin, Search: "train"}, "4 1"},
		"a search has no wildcards":              {cluster.Filter{Viewer: admin, Search: "%"}, "1"},
		"a hidden user cannot be probed for":     {cluster.Filter{Viewer: member, User: "user01"}, ""},
		"nor a project, with a known id":         {cluster.Filter{Viewer: member, Project: "s2002", Search: "4"}, ""},
		"one's own job is seen in any project":   {cluster.Filter{Viewer: cluster.Viewer{Users: []string{"user01"}}, Project: "s2002"}, "3 4"},
		"text that PostgreSQL refuses is no job": {cluster.Filter{Queue: "\x00\xff"}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			page := must(f.Jobs(t.Context(), f.cabeus, c.filter))
			var ids []string
			for _, j := range page.Jobs {
				ids = append(ids, j.ID)
			}
			if page.More {
				ids = append(ids, "…")
			}
			same(t, c.want, strings.Join(ids, " "))
		})
	}

	t.Run("no field of a hidden job names anyone", func(t *testing.T) {
		never := cluster.Filter{Viewer: member, Only: cluster.OnlyCannotRun}
		hidden := must(f.Jobs(t.Context(), f.cabeus, never)).Jobs[0]
		never.Viewer = admin
		shown := must(f.Jobs(t.Context(), f.cabeus, never)).Jobs[0]
		for _, name := range []string{"user01", "s2002", "train"} {
			if strings.Contains(fmt.Sprint(hidden, *hidden.CannotRun), name) || !strings.Contains(fmt.Sprint(shown), name) {
				t.Errorf("%s is in %+v, or not in %+v", name, hidden, shown)
			}
		}
		same(t, "It would take its owner past their limit on running jobs.", hidden.Why)
	})
}

func TestAWholeIDFindsOnlyItsJobAndABareNumberFindsItFirst(t *testing.T) {
	f := open(t)
	var jobs []job.Live
	for i, id := range []string{"60", "61+0", "61+1", "6"} {
		jobs = append(jobs, job.Live{ID: id, State: job.Queued, Queue: "gpu_normal", Submitted: f.now.Add(time.Duration(i-10) * time.Minute)})
	}
	f.ingest(f.cabeus, job.Snapshot{Server: "pbspl4", Taken: f.now, Interval: time.Minute, Nodes: listed("pbsnodes-av").Nodes, Jobs: jobs})
	for search, want := range map[string][]string{
		"6.pbspl4": {"6"}, "6": {"6", "60", "61+0", "61+1"}, "Submitted batch job 61": {"61+0", "61+1"}, "61+1": {"61+1"},
	} {
		var ids []string
		for _, j := range must(f.Jobs(t.Context(), f.cabeus, cluster.Filter{Search: search})).Jobs {
			ids = append(ids, j.ID)
		}
		same(t, want, ids)
	}
}
