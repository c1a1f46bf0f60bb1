package demo

import (
	"maps"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"gpuportal/internal/account"
	"gpuportal/internal/builder"
	"gpuportal/internal/cluster"
	"gpuportal/internal/estimate"
	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/sample"
	"gpuportal/internal/site"
	"gpuportal/internal/site/builtin"
)

// eachSnapshot goes through a round in so many steps, which fall at all times of day, and then into the next.
func eachSnapshot(w workload, steps int, look func(*job.Snapshot)) {
	for i := range steps + 1 {
		at := roundOf(founded).Add(5*time.Minute + (round/time.Duration(steps)).Truncate(time.Second)*time.Duration(i))
		for _, server := range w.site.Servers {
			look(new(w.snapshot(server.Name, at)))
		}
	}
}

// asListed returns a waiting job as the portal's pages have it.
func asListed(server string, l *job.Live) *cluster.Job {
	return &cluster.Job{
		Server: server, ID: l.ID, User: l.User, Queue: l.Queue, QoS: l.QoS, State: l.State, Reason: l.Reason, Walltime: l.Walltime, Options: l.Options,
	}
}

func TestEveryQueuedJobHasATrueReason(t *testing.T) {
	eachWorkload(t, func(t *testing.T, _ story, w workload) {
		dialect, seen := sample.For(w.site), map[string]bool{}
		eachSnapshot(w, 29, func(snap *job.Snapshot) {
			view := cluster.ViewOf(w.site, snap)
			for i, l := range snap.Jobs {
				if l.State != job.Queued {
					continue
				}
				seen[l.Reason] = true
				request, _ := asListed(snap.Server, &l).Request(w.site)
				sub := cluster.Submission{Estimate: new(estimate.Request(w.site, request, snap.Taken))}
				hasRoom := view.Start(sub).Landing != nil
				switch {
				case l.Reason == dialect.NeverRuns && !sub.OK():
				case l.Reason == dialect.NoRoom && sub.OK() && !hasRoom:
				case l.Reason == dialect.RoomIsKept && hasRoom && mustWait(cluster.ViewOf(w.site, beforeJob(w.site, snap, i)), sub):
				default:
					t.Fatalf("at %v, job %s (%s) waits with %q", snap.Taken, l.ID, l.Name, l.Reason)
				}
			}
		})
		if !seen[dialect.NoRoom] || !seen[dialect.RoomIsKept] {
			t.Errorf("jobs waited only with %v", slices.Collect(maps.Keys(seen)))
		}
	})
}

func mustWait(v cluster.View, sub cluster.Submission) bool {
	return v.Start(sub).When == cluster.StartsBy
}

// beforeJob leaves out a queued job, and the later ones of the listing whose queue has no higher priority.
func beforeJob(s *site.Site, snap *job.Snapshot, at int) *job.Snapshot {
	priority := func(l job.Live) int { return s.Queue(l.Queue, snap.Server).Priority }
	before := *snap
	before.Jobs = slices.Concat(snap.Jobs[:at], slices.DeleteFunc(slices.Clone(snap.Jobs[at:]), func(l job.Live) bool {
		return l.State == job.Queued && priority(l) <= priority(snap.Jobs[at])
	}))
	return &before
}

func TestNoVnodeIsGivenOrPromisedTwice(t *testing.T) {
	eachWorkload(t, func(t *testing.T, _ story, w workload) {
		eachSnapshot(w, 61, func(snap *job.Snapshot) {
			var onNodes, ofJobs job.Resources
			for _, n := range cluster.ViewOf(w.site, snap).Feed(snap.Server).Nodes {
				for _, v := range n.Vnodes {
					onNodes = onNodes.Add(v.Assigned)
					if !v.Assigned.Within(v.Has) || v.Down && !v.Assigned.IsZero() {
						t.Fatalf("at %v, %+v", snap.Taken, v)
					}
				}
				for _, b := range n.Bookings {
					if isOverbooked(&n, slices.MaxFunc([]time.Time{b.From, snap.Taken}, time.Time.Compare)) {
						t.Fatalf("at %v, %s has %+v", snap.Taken, n.Name, n.Bookings)
					}
				}
			}
			for _, l := range snap.Jobs {
				ofJobs = ofJobs.Add(l.Assigned.Resources)
			}
			if onNodes != ofJobs {
				t.Fatalf("at %v the jobs have %+v and the nodes have given %+v", snap.Taken, ofJobs, onNodes)
			}
		})
	})
}

// isOverbooked reports whether a node's bookings at a moment share a maintenance or an exclusive vnode, or add up to too much.
func isOverbooked(n *cluster.Node, at time.Time) bool {
	held := slices.DeleteFunc(slices.Clone(n.Bookings), func(b cluster.Booking) bool { return b.From.After(at) || !b.Until.After(at) })
	given, users, exclusive := map[int]job.Resources{}, map[int]int{}, map[int]bool{}
	for _, b := range held {
		if len(held) > 1 && b.Kind == cluster.Maintenance {
			return true
		}
		for _, p := range b.Parts {
			given[p.Vnode], exclusive[p.Vnode] = given[p.Vnode].Add(p.Resources), exclusive[p.Vnode] || p.Exclusive
			users[p.Vnode]++
		}
	}
	for i, v := range n.Vnodes {
		if !given[i].Within(v.Has) || exclusive[i] && users[i] > 1 {
			return true
		}
	}
	return job.Sum(held, func(b cluster.Booking) int { return b.GPUs }) > n.GPUs().Total()
}

func TestNobodyRunsMoreThanAUserMay(t *testing.T) {
	eachWorkload(t, func(t *testing.T, _ story, w workload) {
		type userIn struct {
			user string
			site.Destination
		}
		jobs, gpus := map[userIn]int{}, map[userIn]int{}
		// A routine has one job or array at a time, apart from a chain's next.
		for _, r := range w.routines {
			in, most := userIn{r.user, r.estimate.Destination}, w.site.LimitsIn(r.estimate.Destination)
			jobs[in] += max(1, r.tasks)
			if r.starts() {
				gpus[in] += max(1, r.tasks) * r.asked.GPUs
			}
			over := func(has, most int) bool { return most > 0 && has > most }
			if over(jobs[in], most.MaxJobsPerUser) || over(jobs[in], most.MaxRunningPerUser) || over(gpus[in], most.MaxGPUsPerUser) {
				t.Errorf("%s can have %d jobs with %d GPUs in %s", r.user, jobs[in], gpus[in], in.Queue.Name)
			}
		}
	})
}

func TestTheBuildersFirstJobIsAlwaysToldWhenItWouldStart(t *testing.T) {
	const steps = 29
	eachWorkload(t, func(t *testing.T, story story, w workload) {
		told, withWindows := map[cluster.When]int{}, 0
		eachSnapshot(w, steps, func(snap *job.Snapshot) {
			if len(snap.Reservations) == 0 || snap.Reservations[0].Start.After(snap.Taken.Add(job.Day)) {
				t.Errorf("at %v, %s has no maintenance within a day", snap.Taken, snap.Server)
			}
			e := builder.Build(w.site, must(builder.Parse(w.site, url.Values{})), snap.Taken).Estimate
			if !w.site.SameServer(e.Destination.Queue.Server, snap.Server) {
				return
			}
			view := cluster.ViewOf(w.site, snap)
			told[view.Start(cluster.Submission{Estimate: e}).When]++
			withWindows += min(1, len(view.Feed(snap.Server).Windows(w.site, e.Destination.Queue, snap.Taken)))
		})
		now, later := told[cluster.StartsNow], told[cluster.StartsBy]
		if now+later != steps+1 || now == 0 || later == 0 && story.site == cirrus.site {
			t.Errorf("the answers were %v", told)
		}
		if 2*withWindows < steps {
			t.Errorf("its queue had free windows %d times of %d", withWindows, steps+1)
		}
	})
}

func TestTheDemosUserMostlyHasAWaitingJobWithAnOffer(t *testing.T) {
	const steps = 29
	for _, story := range []story{cabeus, cirrus} {
		w := workloadOf(must(builtin.Load(story.site)), story, founded)
		offered, beforeMaintenance := 0, 0
		eachSnapshot(w, steps, func(snap *job.Snapshot) {
			l := job.Find(snap.Jobs, func(l *job.Live) bool { return l.User == account.DemoUser && l.Name == "scaling" })
			if l == nil {
				return
			}
			offers := cluster.ViewOf(w.site, snap).OffersFor(w.site, asListed(snap.Server, l), snap.Taken)
			offered += min(1, len(offers))
			if slices.ContainsFunc(offers, func(o cluster.Offer) bool { return strings.HasSuffix(o.Label, "before the maintenance") }) {
				beforeMaintenance++
			}
		})
		if 2*offered < steps || beforeMaintenance == 0 {
			t.Errorf("of %d times at %s, %d have an offer, and %d one that fits before a maintenance", steps, story.site, offered, beforeMaintenance)
		}
	}
}

func TestNodesWithSeveralTypesListTheFreeGPUsOfEach(t *testing.T) {
	s := must(builtin.Load("sciencecluster"))
	s.Model("a100").GPUs = []job.GPUCount{{Type: "A100", Count: 6}, {Type: "L4", Count: 2}}
	eachSnapshot(newWorkload(s, scienceCluster, founded), 29, func(snap *job.Snapshot) {
		// Every sample job names its type, and each of these has one node.
		free := map[string]map[string]int{}
		for _, n := range snap.Nodes {
			if n.Model == "a100" && !n.Vnodes[0].Down {
				free[n.Name] = map[string]int{"A100": 6, "L4": 2}
			}
		}
		for _, l := range snap.Jobs {
			if left := free[l.NodeList]; left != nil {
				request, _ := asListed(snap.Server, &l).Request(s)
				left[request.Slurm.GPUs.Type] -= l.Assigned.GPUs
			}
		}
		for _, n := range snap.Nodes {
			var want []job.GPUCount
			if left := free[n.Name]; left != nil {
				want = []job.GPUCount{{Type: "A100", Count: left["A100"]}, {Type: "L4", Count: left["L4"]}}
			}
			if got := n.Vnodes[0].FreeGPUs; !slices.Equal(got, want) || slices.ContainsFunc(got, func(g job.GPUCount) bool { return g.Count < 0 }) {
				t.Fatalf("at %v, %s has %v free, want %v", snap.Taken, n.Name, got, want)
			}
		}
	})
}
