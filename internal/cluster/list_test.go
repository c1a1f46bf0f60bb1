package cluster_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"gpuportal/internal/access"
	"gpuportal/internal/account"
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
	user := func(name string, in ...access.Membership) access.Viewer {
		return access.Viewer{Person: &account.Person{Names: account.OnlyName("cabeus", name)}, Memberships: in}
	}
	member := user("member", access.Membership{Site: "cabeus", Code: "s1001", Role: access.Member})
	visitor, admin := access.Viewer{}, access.Operator()
	for name, c := range map[string]struct {
		viewer access.Viewer
		filter cluster.Filter
		want   string
	}{
		"the oldest first, and held jobs last":   {visitor, cluster.Filter{}, "2 3 4 5 1"},
		"a page says that there is more":         {visitor, cluster.Filter{Offset: 1, Limit: 2}, "3 4 …"},
		"the last page does not":                 {visitor, cluster.Filter{Offset: 3, Limit: 2}, "5 1"},
		"bounds below zero are none":             {visitor, cluster.Filter{Offset: -1, Limit: -1}, "2 3 4 5 1"},
		"by wait":                                {visitor, cluster.Filter{Sort: cluster.ByWait}, "5 4 3 2 1"},
		"by GPUs for each task":                  {visitor, cluster.Filter{Sort: cluster.ByGPUs, Model: "mil_a100"}, "4 3 1 2 5"},
		"by cost over all tasks":                 {visitor, cluster.Filter{Sort: cluster.ByCost, Descending: true}, "3 5 2 1 4"},
		"those that cannot run":                  {visitor, cluster.Filter{Only: cluster.OnlyCannotRun}, "4"},
		"none is running":                        {visitor, cluster.Filter{Only: cluster.OnlyRunning}, ""},
		"another server":                         {visitor, cluster.Filter{Server: "pbs05a"}, ""},
		"an array's entries":                     {visitor, cluster.Filter{Array: "3", Search: "3[].pbspl4"}, "3[]"},
		"a task's id finds its array":            {visitor, cluster.Filter{Search: "3_7"}, "3"},
		"as does the id that qsub printed":       {visitor, cluster.Filter{Search: "3[].pbspl4"}, "3"},
		"a task that waits finds its entry":      {visitor, cluster.Filter{Array: "3", Search: "3[7].pbspl4"}, "3[]"},
		"sbatch's whole message is an id":        {visitor, cluster.Filter{Search: "Submitted batch job 2"}, "2"},
		"a whole id is no part of a name":        {admin, cluster.Filter{Search: "100.pbspl4"}, ""},
		"another server's job is not this one":   {visitor, cluster.Filter{Search: "4.pbs05a"}, ""},
		"an id finds a hidden job":               {visitor, cluster.Filter{Search: "4.pbspl4.example.org"}, "4"},
		"a name finds only what may be seen":     {member, cluster.Filter{Search: "TRAIN"}, "1"},
		"an admin finds every name":              {admin, cluster.Filter{Search: "train"}, "4 1"},
		"a search has no wildcards":              {admin, cluster.Filter{Search: "%"}, "1"},
		"a hidden user cannot be probed for":     {member, cluster.Filter{User: "user01"}, ""},
		"nor a project, with a known id":         {member, cluster.Filter{Project: "s2002", Search: "4"}, ""},
		"one's own job is seen in any project":   {user("user01"), cluster.Filter{Project: "s2002"}, "3 4"},
		"text that PostgreSQL refuses is no job": {visitor, cluster.Filter{Queue: "\x00\xff"}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			page := must(f.Jobs(t.Context(), c.viewer, f.cabeus, c.filter))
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
		never := cluster.Filter{Only: cluster.OnlyCannotRun}
		hidden := must(f.Jobs(t.Context(), member, f.cabeus, never)).Jobs[0]
		shown := must(f.Jobs(t.Context(), admin, f.cabeus, never)).Jobs[0]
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
		for _, j := range must(f.Jobs(t.Context(), access.Viewer{}, f.cabeus, cluster.Filter{Search: search})).Jobs {
			ids = append(ids, j.ID)
		}
		same(t, want, ids)
	}
}
