package cluster_test

import (
	"testing"
	"time"

	"gpuportal/internal/cluster"
	"gpuportal/internal/estimate"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

func labelled(offers []cluster.Offer) []string {
	var labels []string
	for _, o := range offers {
		labels = append(labels, o.Label+" for "+o.Cost.Total.String())
	}
	return labels
}

// An hour costs 2 for the CPUs, 1 for the memory, and 40 for each A100 or 10 for an L4.
func TestOffersAreTheNearestJobsThatWouldStartNow(t *testing.T) {
	const small = " -p gpu -c 2 --mem=4G "
	for name, c := range map[string]struct {
		arrange func(scene)
		options string
		want    []string
	}{
		"none for a job that starts": {func(scene) {}, small + "-t 60 --gres=gpu:1", nil},
		"none on a full cluster":     {func(sc scene) { sc.run(1, 4, 0, 1); sc.run(1, 1, 2) }, small + "-t 60 --gres=gpu:1", nil},
		"a shorter time": {
			func(sc scene) { sc.maintain(3.8, 9, "node[0-2]") }, small + "-t 8:00:00 --gres=gpu:a100:1",
			[]string{"3 h 40 min instead of 8 h fits before the maintenance for 157.666667"},
		},
		"the longest time that any node has": {
			func(sc scene) { sc.maintain(1, 9, "node0"); sc.plan(2.1, "node1", "--gres=gpu:a100:4") }, small + "-t 8:00:00 --gres=gpu:a100:4",
			[]string{"2 h instead of 8 h fits before a waiting job's planned start for 326"},
		},
		"fewer nodes": {func(sc scene) { sc.run(1, 4, 0) }, small + "-t 60 -N 2 --gres=gpu:a100:4", []string{"1 node instead of 2 for 163"}},
		"fewer GPUs":  {func(sc scene) { sc.run(1, 1, 0, 1) }, small + "-t 60 -N 2 --gres=gpu:a100:4", []string{"3 GPUs instead of 8 for 123"}},
		"both, where neither is enough": {
			func(sc scene) { sc.run(9, 4, 0); sc.maintain(2.1, 9, "node[0-2]") }, small + "-t 8:00:00 -N 2 --gres=gpu:a100:4",
			[]string{"1 node instead of 2, and 2 h instead of 8 h fits before the maintenance for 326"},
		},
		"other hardware": {
			func(sc scene) { sc.run(1, 4, 0, 1) }, small + "-t 60 --gres=gpu:a100:1", []string{"L4 24 GB instead of A100 80 GB for 13"},
		},
		"other hardware, with the cores and memory that it has for a GPU": {
			func(sc scene) {
				sc.run(1, 4, 0, 1)
				sc.site.Model("l4").GPUs[0].Count, sc.Nodes[2].Vnodes[0].Has.GPUs = 2, 2
				sc.run(1, 1, 2)
			}, "-p gpu -t 60 -c 16 --mem=4G --gres=gpu:a100:1", []string{"L4 24 GB instead of A100 80 GB for 19"},
		},
		"sharing comes before other hardware": {
			func(sc scene) { sc.run(1, 1, 0, 1) }, small + "-t 60 --gres=gpu:a100:1 --exclusive", []string{"Sharing its nodes for 43", "L4 24 GB instead of A100 80 GB for 27"},
		},
		"a queue that is served sooner": {
			func(sc scene) {
				sc.site.Queues = append(sc.site.Queues, site.Queue{Name: "quick", Models: []string{"a100"}, PriorityTier: 2})
				sc.site.Rates = append(sc.site.Rates, site.Rate{Queue: "quick", Terms: []site.Term{{Resource: site.GPU, Price: job.Whole(80)}}})
				sc.plan(0.1, "node[0-2]", "-N 3 --gres=gpu:1")
			}, small + "-t 60 --gres=gpu:a100:1", []string{"quick instead of gpu for 80"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			sc := slurmScene()
			c.arrange(sc)
			offers := sc.view().Offers(sc.submission(c.options))
			same(t, c.want, labelled(offers))
			for _, o := range offers {
				again := estimate.Request(sc.site, o.Request, monday)
				if !sc.view().StartsNow(cluster.Submission{Estimate: &again}) || o.GivesUp == "" {
					t.Errorf("%s would not start, or does not say what it gives up", o.Label)
				}
			}
		})
	}
}

func TestAPBSJobIsOfferedFewerChunks(t *testing.T) {
	sc := pbsScene()
	sc.run(1, 2, 0)
	offers := sc.view().Offers(sc.submission("-q gpu_normal@pbspl4 -l walltime=8:00:00 -l select=2:ncpus=8:ngpus=4:mem=8gb:model=mil_a100"))
	// Four GPUs at 9.465 for eight hours.
	same(t, []string{"1 node instead of 2 for 302.88"}, labelled(offers))
}

func TestAWaitingJobsOwnPlanIsNotInTheWayOfItsOffers(t *testing.T) {
	const options = "-N 2 -c 2 --mem=4G --gres=gpu:a100:4"
	sc := slurmScene()
	sc.run(1, 4, 0)
	l := sc.plan(1, "node[0-1]", options)
	j := cluster.Job{ID: l.ID, State: job.Queued, Waiting: 1, Queue: l.Queue, Options: l.Options, Walltime: l.Walltime}
	same(t, []string{"1 node instead of 2 for 326"}, labelled(sc.view().OffersFor(sc.site, &j, monday)))
	newcomer := sc.view().Offers(sc.submission("-p gpu -t 120 " + options))
	same(t, []string{"1 node instead of 2, and 50 min instead of 2 h fits before a waiting job's planned start for 135.833333"}, labelled(newcomer))

	j.Reason = "Dependency"
	same(t, nil, labelled(sc.view().OffersFor(sc.site, &j, monday)))
}

func TestAQueueIsFoundByTheNameThatIsPrintedForIt(t *testing.T) {
	s := pbsScene().site
	servers := func(name string) []string {
		return job.Each(cluster.QueuesNamed(s, name), func(q *site.Queue) string { return q.Server })
	}
	same(t, [][]string{{"pbspl4", "pbs05a"}, {"pbs05a"}, nil}, [][]string{servers("gpu_normal"), servers("gpu_normal@pbs05a"), servers("gpu_normal@other")})
}

func TestWindowsSayHowManyGPUsAreFreeForHowLong(t *testing.T) {
	sc := slurmScene()
	sc.run(9, 3, 0)
	sc.maintain(3.8, 9, "node1")
	sc.plan(0.1, "node2", "--gres=gpu:l4:1")
	same(t, []cluster.Window{
		{Model: "a100", GPUs: 5, CPUs: 122, Nodes: 2, WholeNodes: 1, MostGPUs: 4, For: job.Some(220 * time.Minute), EndedBy: cluster.Maintenance},
		{Model: "a100", GPUs: 1, CPUs: 58, Nodes: 1, MostGPUs: 1, For: job.Some(2 * job.Day)},
	}, sc.view().Feed("").Windows(sc.site, sc.site.Queue("gpu", ""), monday))
}
