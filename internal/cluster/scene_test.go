package cluster_test

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"gpuportal/internal/cluster"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
	"gpuportal/internal/site/builtin"
	"gpuportal/internal/site/sitefile"
)

// scene is a cluster at 20:00 UTC on monday, to which a test adds jobs and reservations.
type scene struct {
	site *site.Site
	*job.Snapshot
}

// slurmScene has node0 and node1 with four A100s each, and node2 with one L4, which Slurm prefers. All are in the partition gpu.
func slurmScene() scene {
	s := must(sitefile.Load("../../examples/sites/slurm-lab.yaml"))
	return scene{s, snapshotOf(s, "a100:. a100:. l4:.", monday)}
}

// pbsScene has two hosts of four vnodes, each with one GPU and 16 cores.
func pbsScene() scene {
	s := must(builtin.Load("cabeus"))
	sc := scene{s, snapshotOf(s, "mil_a100:.... mil_a100:....", monday)}
	sc.Server = "pbspl4"
	return sc
}

func after(hours float64) time.Time { return monday.Add(time.Duration(hours * float64(time.Hour))) }

func (sc scene) add(l job.Live) *job.Live {
	l.ID, l.User, l.Submitted = strconv.Itoa(len(sc.Jobs)+1), "pi", after(-1)
	l.Queue = "gpu"
	if sc.site.Scheduler == site.PBS {
		l.Queue = "gpu_normal"
	}
	sc.Jobs = append(sc.Jobs, l)
	return &sc.Jobs[len(sc.Jobs)-1]
}

// run starts a job with so many GPUs and two CPUs for each on every one of some nodes. It began an hour ago, and has some hours left.
func (sc scene) run(hours float64, gpus int, nodes ...int) *job.Live {
	l := job.Live{State: job.Running, Start: after(-1), Walltime: job.Some(after(hours).Sub(after(-1)))}
	var hosts, vnodes []string
	for _, at := range nodes {
		n := &sc.Nodes[at]
		hosts = append(hosts, n.Name)
		left := gpus
		for i := range n.Vnodes {
			v := &n.Vnodes[i]
			taken := min(left, v.Has.GPUs-v.Assigned.GPUs)
			if taken > 0 {
				v.Assigned = v.Assigned.Add(job.Resources{CPUs: 2 * taken, GPUs: taken})
				vnodes = append(vnodes, fmt.Sprintf("(%s:ncpus=%d:ngpus=%d)", v.Name, 2*taken, taken))
			}
			left -= taken
		}
	}
	l.Assigned = job.Allotment{Nodes: len(nodes), Resources: job.Resources{CPUs: 2 * gpus, GPUs: gpus}.Times(len(nodes))}
	l.Asked = l.Assigned
	if sc.site.Scheduler == site.PBS {
		l.ExecVnode = strings.Join(vnodes, "+")
	} else {
		l.NodeList = strings.Join(hosts, ",")
	}
	return sc.add(l)
}

// wait queues a job of two hours.
func (sc scene) wait(options string) *job.Live {
	l := job.Live{State: job.Queued, Options: strings.Fields(options), Walltime: job.Some(2 * time.Hour)}
	if sc.site.Scheduler == site.PBS {
		l.Select, l.Options = options, []string{"-l", "select=" + options}
	}
	return sc.add(l)
}

// plan queues a job of two hours that the scheduler will start on some nodes.
func (sc scene) plan(hours float64, nodes, options string) *job.Live {
	l := sc.wait(options)
	l.EstimatedStart, l.PlannedNodes = after(hours), nodes
	return l
}

func (sc scene) maintain(from, to float64, nodeList string) {
	sc.Reservations = append(sc.Reservations, job.Reservation{Start: after(from), End: after(to), Maintenance: true, NodeList: nodeList})
}

func (sc scene) view() cluster.View { return cluster.ViewOf(sc.site, sc.Snapshot) }

func (sc scene) submission(options string) cluster.Submission {
	return cluster.Submission{Estimate: estimated(sc.site, options, monday), User: "member"}
}

// answer reads "now on node0", "by 22:05" or "unknown", with times in UTC.
func answer(st cluster.Start) string {
	switch st.When {
	case cluster.StartsNow:
		return "now on " + strings.Join(st.Landing.Placement.Hosts(), ",")
	case cluster.StartsBy:
		return "by " + st.By.UTC().Format("15:04")
	case cluster.StartUnknown:
	}
	return string(st.When)
}
