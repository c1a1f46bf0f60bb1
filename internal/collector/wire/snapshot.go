package wire

import (
	"math"
	"time"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/record"
)

// Snapshot is one server's nodes and live jobs, or else why they could not be listed.
type Snapshot struct {
	Taken           time.Time    `json:"taken" doc:"When the listing began."`
	IntervalSeconds int32        `json:"interval_seconds" doc:"How soon the next is due."`
	Failure         string       `json:"failure,omitempty" doc:"Given in place of nodes and jobs."`
	Nodes           []ListedNode `json:"nodes,omitempty"`
	Jobs            []LiveJob    `json:"jobs,omitempty"`

	Reservations      []ListedReservation `json:"reservations,omitempty" doc:"Those in force or to come. One that repeats has an entry for each time."`
	ListsReservations bool                `json:"lists_reservations,omitempty" doc:"False if they could not be listed, and so are unknown."`
	NoBackfill        bool                `json:"no_backfill,omitempty" doc:"The scheduler starts no job ahead of one that waits for the same nodes."`
	BackfillFull      bool                `json:"backfill_full,omitempty" doc:"So many jobs wait that the scheduler may not come to another."`
}

// ListedReservation is a job.Reservation.
type ListedReservation struct {
	Start       time.Time `json:"start"`
	End         time.Time `json:"end"`
	Maintenance bool      `json:"maintenance,omitempty"`
	NodeList    string    `json:"node_list,omitempty" doc:"Slurm's."`
	ExecVnode   string    `json:"exec_vnode,omitempty" doc:"PBS's resv_nodes."`
	Place       string    `json:"place,omitempty"`
}

// SnapshotReceipt answers a Snapshot.
type SnapshotReceipt struct {
	Stored bool `json:"stored" doc:"False if the portal has a report that is as new."`
}

// ListedNode is a job.Node.
type ListedNode struct {
	Name   string        `json:"name"`
	Model  string        `json:"model,omitempty"`
	Queues []string      `json:"queues,omitempty" doc:"The only ones that may use it, where the listing says."`
	Vnodes []ListedVnode `json:"vnodes" doc:"A Slurm node has one."`
}

// ListedVnode is a job.VnodeState.
type ListedVnode struct {
	Name      string       `json:"name"`
	State     string       `json:"state,omitempty"`
	Note      string       `json:"note,omitempty"`
	Down      bool         `json:"down,omitempty" doc:"It takes no new job."`
	Exclusive bool         `json:"exclusive,omitempty" doc:"A job or a reservation keeps others from it."`
	Has       Allotment    `json:"has"`
	Assigned  Allotment    `json:"assigned,omitzero"`
	Shares    ListedShares `json:"shares,omitzero" doc:"Where Slurm shares out its GPUs."`
	FreeGPUs  []TypedGPUs  `json:"free_gpus,omitempty" doc:"Those that no job has, on a node with several types."`
}

// ListedShares is a job.ShareState.
type ListedShares struct {
	Kind     job.ShareKind `json:"kind" enum:"shard,mps"`
	Has      int           `json:"has"`
	Assigned int           `json:"assigned"`
	Free     int           `json:"free" doc:"Leaves out those of GPUs that a job has whole."`
	MostFree int           `json:"most_free" doc:"On one GPU."`
	GPUs     int           `json:"gpus" doc:"How many have a share in use. They count among the assigned GPUs."`
}

// LiveJob is a job.Live.
type LiveJob struct {
	JobFacts
	Array          string        `json:"array,omitempty" doc:"The number of its array."`
	Tasks          int           `json:"tasks,omitempty" doc:"How many waiting tasks it stands for, if not one."`
	State          job.State     `json:"state" enum:"running,suspended,queued,held,deferred"`
	Reason         string        `json:"reason,omitempty"`
	EstimatedStart time.Time     `json:"estimated_start,omitzero"`
	PlannedNodes   string        `json:"planned_nodes,omitempty" doc:"Those kept for it from its estimated start: a Slurm node list or a PBS exec_vnode."`
	InReservation  bool          `json:"in_reservation,omitempty" doc:"It runs, or will run, on reserved nodes."`
	RanSeconds     *int32        `json:"ran_seconds,omitempty" doc:"The scheduler's count of the time that it has run, without time spent suspended."`
	Resumed        time.Time     `json:"resumed,omitzero" doc:"When it was last resumed, if ran_seconds counts only up to then."`
	Options        []string      `json:"options,omitempty" doc:"qsub's or sbatch's for the same resources."`
	Exclusive      bool          `json:"exclusive,omitempty"`
	Billing        *int          `json:"billing,omitempty"`
	GPUUse         []MeasuredGPU `json:"gpu_use,omitempty" doc:"An entry for each of a running job's GPUs that is being measured."`
}

// MeasuredGPU is a job.LiveGPU.
type MeasuredGPU struct {
	MeanTenths  int   `json:"mean_tenths" doc:"Its utilisation over the recent past, from 0 to 1000. It is 0 only if no use at all was seen."`
	IdleSeconds int32 `json:"idle_seconds,omitempty" doc:"How long every sample up to now has been 0, with none missing."`
}

func measuredGPUOf(g job.LiveGPU) MeasuredGPU {
	return MeasuredGPU{MeanTenths: int(math.Round(10 * job.RoundMean(g.Mean))), IdleSeconds: *secondsOf(job.Some(g.IdleFor))}
}

func (g MeasuredGPU) facts() job.LiveGPU {
	return job.LiveGPU{Mean: float64(g.MeanTenths) / 10, IdleFor: durationOf(&g.IdleSeconds).Value}
}

// SnapshotOf returns what is sent of a snapshot, which has no paths.
func SnapshotOf(s *job.Snapshot) Snapshot {
	return Snapshot{
		Taken: s.Taken, IntervalSeconds: *secondsOf(job.Some(s.Interval)), Failure: record.WithoutPaths(s.Failure),
		Nodes: job.Each(s.Nodes, nodeOf), Jobs: job.Each(s.Jobs, liveJobOf),
		Reservations:      job.Each(s.Reservations, func(r job.Reservation) ListedReservation { return ListedReservation(r) }),
		ListsReservations: s.ListsReservations, NoBackfill: s.NoBackfill, BackfillFull: s.BackfillFull,
	}
}

// Facts returns the snapshot of a server, unchecked.
func (s *Snapshot) Facts(server string) job.Snapshot {
	return job.Snapshot{
		Server: server, Taken: s.Taken, Interval: durationOf(&s.IntervalSeconds).Value, Failure: s.Failure,
		Nodes: job.Each(s.Nodes, ListedNode.facts), Jobs: job.Each(s.Jobs, LiveJob.facts),
		Reservations:      job.Each(s.Reservations, func(r ListedReservation) job.Reservation { return job.Reservation(r) }),
		ListsReservations: s.ListsReservations, NoBackfill: s.NoBackfill, BackfillFull: s.BackfillFull,
	}
}

func nodeOf(n job.Node) ListedNode {
	return ListedNode{Name: n.Name, Model: n.Model, Queues: n.Queues, Vnodes: job.Each(n.Vnodes, func(v job.VnodeState) ListedVnode {
		return ListedVnode{
			Name: v.Name, State: v.State, Note: record.WithoutPaths(v.Note), Down: v.Down, Exclusive: v.Exclusive,
			Has: allotmentOf(job.Allotment{Resources: v.Has}), Assigned: allotmentOf(job.Allotment{Resources: v.Assigned}),
			Shares: ListedShares(v.Shares), FreeGPUs: job.Each(v.FreeGPUs, typedGPUsOf),
		}
	})}
}

func (n ListedNode) facts() job.Node {
	return job.Node{Name: n.Name, Model: n.Model, Queues: n.Queues, Vnodes: job.Each(n.Vnodes, func(v ListedVnode) job.VnodeState {
		return job.VnodeState{
			Name: v.Name, State: v.State, Note: v.Note, Down: v.Down, Exclusive: v.Exclusive,
			Has: v.Has.facts().Resources, Assigned: v.Assigned.facts().Resources, Shares: job.ShareState(v.Shares),
			FreeGPUs: job.Each(v.FreeGPUs, TypedGPUs.facts),
		}
	})}
}

func liveJobOf(l job.Live) LiveJob {
	return LiveJob{
		JobFacts: factsOf(new(l.RunFor("", 0))),
		Array:    l.Array, Tasks: l.Tasks, State: l.State, Reason: record.WithoutPaths(l.Reason), EstimatedStart: l.EstimatedStart,
		Options: job.Each(l.Options, withoutPathValues), Exclusive: l.Exclusive, RanSeconds: secondsOf(l.Ran), Resumed: l.Resumed, Billing: l.Billing.Pointer(),
		PlannedNodes: l.PlannedNodes, InReservation: l.InReservation, GPUUse: job.Each(l.GPUUse, measuredGPUOf),
	}
}

func (l LiveJob) facts() job.Live {
	return job.Live{
		ID: l.ID, Array: l.Array, Tasks: l.Tasks, State: l.State, Reason: l.Reason,
		Name: l.Name, User: l.User, Account: l.Account, Group: l.Group, Project: l.Project, Queue: l.Queue, QoS: l.QoS,
		Submitted: l.Submitted, Start: l.Start, EstimatedStart: l.EstimatedStart, Walltime: durationOf(l.WalltimeSeconds),
		Options: l.Options, Asked: l.Asked.facts(), Assigned: l.Assigned.facts(),
		Ran: durationOf(l.RanSeconds), Resumed: l.Resumed, ExecHost: l.ExecHost,
		Select: l.Select, Place: l.Place, ExecVnode: l.ExecVnode, JobWide: job.ResourceList(l.JobWide), NodeList: l.NodeList, Exclusive: l.Exclusive,
		Billing: optional(l.Billing), PlannedNodes: l.PlannedNodes, InReservation: l.InReservation, GPUUse: job.Each(l.GPUUse, MeasuredGPU.facts),
	}
}
