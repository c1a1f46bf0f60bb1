package speed_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"time"

	"gpuportal/internal/job"
	"gpuportal/internal/site"
	"gpuportal/internal/site/builtin"
	"gpuportal/internal/site/sitefile"
)

// centre is a site grown to some size. Its nodes have four GPUs, and its urgent queue is served before its usual one.
type centre struct {
	*site.Site
	model         *site.Model
	host          string
	usual, urgent string
}

func pbsCentre(nodes int) centre {
	s := must(builtin.Load("cabeus"))
	s.Models[0].Nodes = nodes
	s.Queue("gpu_normal", "pbspl4").Limits.MaxNodes = nodes
	urgent := s.Queue("np_gpu_wide", "pbspl4")
	urgent.Limits, urgent.Windows = site.Limits{MaxWalltime: 2 * job.Day}, nil
	return centre{s, &s.Models[0], "cab", "gpu_normal", urgent.Name}
}

func slurmCentre(nodes int) centre {
	s := must(sitefile.Load("../../examples/sites/slurm-lab.yaml"))
	urgent := *s.Queue("gpu", "")
	urgent.Name, urgent.PriorityTier = "urgent", 2
	rate := s.Rates[1]
	rate.Queue = urgent.Name
	s.Queues, s.Rates = append(s.Queues, urgent), append(s.Rates, rate)
	m := s.Model("a100")
	m.Nodes, m.Hosts = nodes, []string{"a100-*"}
	return centre{s, m, "a100-", "gpu", urgent.Name}
}

// filler draws a nearly full cluster at random, the same each time.
type filler struct {
	centre
	*rand.Rand
	snap job.Snapshot
	// freeAt is when each node's last job will have ended. It is zero for a node that is down.
	freeAt []time.Time
}

// busy returns a snapshot in which about 94 % of the GPUs are in use, and all nodes are down for maintenance in 30 hours.
func (c centre) busy(jobs int, now time.Time) job.Snapshot {
	f := filler{centre: c, Rand: rand.New(rand.NewPCG(1, 2)), freeAt: make([]time.Time, c.model.Nodes)}
	f.snap = job.Snapshot{Server: c.Servers[0].Name, Taken: now, Interval: time.Minute, ListsReservations: true}
	var all []int
	for n := range c.model.Nodes {
		node := job.Node{Name: c.host + strconv.Itoa(n+1)}
		for v := range c.model.VnodeCount() {
			node.Vnodes = append(node.Vnodes, job.VnodeState{Name: f.vnode(n, v), Has: c.model.Vnode()})
		}
		f.snap.Nodes, all = append(f.snap.Nodes, node), append(all, n)
	}
	f.run()
	f.plan()
	for len(f.snap.Jobs) < jobs {
		f.wait()
	}
	maintenance := job.Reservation{Start: now.Add(30 * time.Hour), End: now.Add(38 * time.Hour), Maintenance: true}
	maintenance.NodeList, maintenance.ExecVnode = f.where(all, 0, 4)
	f.snap.Reservations = []job.Reservation{maintenance}
	return f.snap
}

// run gives a fifth of the turns to a job on whole nodes, and fills most other nodes with jobs of one or two GPUs.
func (f *filler) run() {
	for n := 0; n < len(f.freeAt); n++ {
		switch luck := f.IntN(100); {
		case luck < 2:
			for v := range f.snap.Nodes[n].Vnodes {
				f.snap.Nodes[n].Vnodes[v].Down = true
			}
		case luck < 4:
			f.freeAt[n] = f.snap.Taken // The scheduler is gathering it for a planned start.
		case luck < 24:
			nodes := []int{n}
			for size := 1 << f.IntN(5); len(nodes) < size && n+1 < len(f.freeAt); n++ {
				nodes = append(nodes, n+1)
			}
			f.start(nodes, 0, 4)
		default:
			for gpu, used := 0, 4-f.IntN(4)/3; gpu < used; {
				gpus := min(1+f.IntN(2), used-gpu)
				f.start([]int{n}, gpu, gpus)
				gpu += gpus
			}
		}
	}
}

func (f *filler) start(nodes []int, firstGPU, gpus int) {
	l := f.request(len(nodes), gpus)
	l.State, l.Assigned = job.Running, l.Asked
	l.Start = f.snap.Taken.Add(-time.Duration(f.Int64N(int64(l.Walltime.Value))).Truncate(time.Second))
	l.NodeList, l.ExecVnode = f.where(nodes, firstGPU, gpus)
	f.snap.Jobs = append(f.snap.Jobs, l)
	for _, n := range nodes {
		for gpu := firstGPU; gpu < firstGPU+gpus; gpu++ {
			v := &f.snap.Nodes[n].Vnodes[gpu%f.model.VnodeCount()]
			v.Assigned = v.Assigned.Add(perGPU)
		}
		f.freeAt[n] = slices.MaxFunc([]time.Time{f.freeAt[n], l.Start.Add(l.Walltime.Value)}, time.Time.Compare)
	}
}

// plan keeps the third of the nodes that come free first for waiting jobs, as a backfill cycle does.
func (f *filler) plan() {
	var order []int
	for n, at := range f.freeAt {
		if !at.IsZero() {
			order = append(order, n)
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return f.freeAt[a].Compare(f.freeAt[b]) })
	for planned, size := 0, len(order)/25; planned < len(order)/3; planned, size = planned+size, 1<<f.IntN(5) {
		nodes := order[planned : planned+size]
		l := f.request(size, 4)
		l.EstimatedStart = f.freeAt[nodes[size-1]]
		nodeList, execVnode := f.where(nodes, 0, 4)
		l.PlannedNodes = nodeList + execVnode
		f.snap.Jobs = append(f.snap.Jobs, l)
	}
}

// wait adds a job with no plan. A small one would have been started, so it must be held.
func (f *filler) wait() {
	l := f.request(1<<f.IntN(5), 4)
	if f.IntN(3) == 0 {
		l = f.request(1, 1)
		l.State = job.Held
	}
	f.snap.Jobs = append(f.snap.Jobs, l)
}

var perGPU = job.Resources{CPUs: 8, GPUs: 1, Mem: 64 * job.GiB}

func (f *filler) request(nodes, gpus int) job.Live {
	each := perGPU.Times(gpus)
	l := job.Live{
		ID: strconv.Itoa(100_000 + len(f.snap.Jobs)), State: job.Queued, User: "user" + strconv.Itoa(f.IntN(500)), Queue: f.usual,
		Submitted: f.snap.Taken.Add(-2 * job.Day), Walltime: job.Some(time.Duration(4+f.IntN(21)) * time.Hour),
		Asked: job.Allotment{Nodes: nodes, Resources: each.Times(nodes)},
	}
	if f.Scheduler == site.PBS {
		l.Select, l.Place = fmt.Sprintf("%d:ncpus=%d:ngpus=%d:mem=%dgb:model=mil_a100", nodes, each.CPUs, gpus, each.Mem/job.GiB), "scatter"
		l.Options = []string{"-l", "select=" + l.Select, "-l", "place=scatter"}
	} else {
		l.Options = strings.Fields(fmt.Sprintf("--nodes=%d --gpus-per-node=a100:%d --cpus-per-task=%d --mem=%dG", nodes, gpus, each.CPUs, each.Mem/job.GiB))
	}
	return l
}

// where writes some GPUs of some nodes in the scheduler's way, and leaves the other result empty.
func (f *filler) where(nodes []int, firstGPU, gpus int) (nodeList, execVnode string) {
	if f.Scheduler == site.Slurm {
		return strings.Join(job.Each(nodes, func(n int) string { return f.vnode(n, 0) }), ","), ""
	}
	var chunks []string
	for _, n := range nodes {
		var parts []string
		for gpu := firstGPU; gpu < firstGPU+gpus; gpu++ {
			parts = append(parts, f.vnode(n, gpu)+":ncpus=8:ngpus=1:mem=64gb")
		}
		chunks = append(chunks, "("+strings.Join(parts, "+")+")")
	}
	return "", strings.Join(chunks, "+")
}

func (f *filler) vnode(node, index int) string {
	if f.Scheduler == site.Slurm {
		return f.host + strconv.Itoa(node+1)
	}
	return fmt.Sprintf("%s%d[%d]", f.host, node+1, index)
}
