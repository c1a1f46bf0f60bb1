// Package sample writes made-up jobs and nodes as each scheduler would list and account for them, for the demo.
package sample

import (
	"cmp"
	"fmt"
	"strings"

	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// Dialect is how one kind of scheduler writes its listings.
type Dialect struct {
	// Describe fills in whom a job is charged to and what it asks for, and Locate the nodes that it runs on.
	Describe func(*job.Live, Job)
	Locate   func(*job.Live, []job.Node)
	// Reserve fills in the nodes of a reservation, and Nodes writes those that are kept for a waiting job.
	Reserve func(*job.Reservation, []job.Node)
	Nodes   func([]job.Node) string
	// Record adds what a run used to an accounting file.
	Record func(*Accounting, *job.Run, []NodeUse, GPUSource)
	// TaskID formats an array's number and a task's index.
	TaskID     string
	ExitStatus map[job.EndState]int
	// These are the reasons why a job waits.
	HeldByUser, Dependent, NeverRuns, NoRoom, RoomIsKept string
	// These are the states of a vnode.
	InMaintenance                           string
	down, exclusive, full, partlyUsed, idle string
}

// Job is a submitted job. Options are as on a command line, and QoS may be nil.
type Job struct {
	Site             *site.Site
	QoS              *site.QoS
	Options, Project string
}

var pbs = Dialect{
	Describe: describeToPBS, Record: recordToPBS, Nodes: execVnode, TaskID: "%s[%d]",
	Locate: func(l *job.Live, nodes []job.Node) { l.ExecVnode = execVnode(nodes) },
	Reserve: func(r *job.Reservation, nodes []job.Node) {
		r.ExecVnode, r.Place = execVnode(nodes), string(job.ExclusiveNodes)
	},
	ExitStatus:    map[job.EndState]int{job.Failed: 1, job.TimedOut: -29, job.OutOfMemory: -27, job.Cancelled: 271},
	NeverRuns:     "Can Never Run: Insufficient amount of resource",
	NoRoom:        "Not Running: Insufficient amount of resource: ngpus",
	RoomIsKept:    "Not Running: Job would conflict with reservation or top job",
	InMaintenance: "resv-exclusive",
	down:          "offline", exclusive: "job-exclusive", full: "job-busy", partlyUsed: "free", idle: "free",
}

var slurm = Dialect{
	Describe: describeToSlurm, Record: recordToSlurm, Nodes: nodeList, TaskID: "%s_%d",
	Locate:     func(l *job.Live, nodes []job.Node) { l.NodeList = nodeList(nodes) },
	Reserve:    func(r *job.Reservation, nodes []job.Node) { r.NodeList = nodeList(nodes) },
	ExitStatus: map[job.EndState]int{job.Failed: 1},
	HeldByUser: "JobHeldUser", Dependent: "Dependency", NeverRuns: "QOSMaxWallDurationPerJobLimit", NoRoom: "Resources", RoomIsKept: "Priority",
	InMaintenance: "IDLE+MAINTENANCE+RESERVED",
	down:          "IDLE+DRAIN", exclusive: "ALLOCATED", full: "ALLOCATED", partlyUsed: "MIXED", idle: "IDLE",
}

// For returns the dialect of a site's scheduler.
func For(s *site.Site) *Dialect {
	if s.Scheduler == site.PBS {
		return &pbs
	}
	return &slurm
}

// StateOf returns the scheduler's word for the state of a vnode.
func (d *Dialect) StateOf(v *job.VnodeState) string {
	switch {
	case v.Down:
		return d.down
	case v.Exclusive:
		return d.exclusive
	case v.Assigned.CPUs == v.Has.CPUs:
		return d.full
	case !v.Assigned.IsZero():
		return d.partlyUsed
	}
	return d.idle
}

func describeToSlurm(l *job.Live, j Job) {
	l.Account, l.QoS = j.Project, "normal"
	l.Exclusive = strings.Contains(j.Options, "--exclusive")
	if j.QoS != nil {
		l.QoS = j.QoS.Name
	}
}

func nodeList(nodes []job.Node) string {
	names := job.Each(nodes, func(node job.Node) string { return node.Name })
	return strings.Join(names, ",")
}

func describeToPBS(l *job.Live, j Job) {
	resource := func(name string) string {
		_, rest, _ := strings.Cut(j.Options, "-l "+name+"=")
		value, _, _ := strings.Cut(rest, " ")
		return value
	}
	l.Group, l.Select = "users", resource("select")
	l.Place = cmp.Or(resource("place"), string(job.Free))
	switch j.Site.Rules.ProjectOption {
	case site.GroupList:
		l.Group = j.Project
	case site.Project:
		l.Project = j.Project
	default:
		l.Account = j.Project
	}
}

func execVnode(nodes []job.Node) string {
	var chunks, keptIdle []string
	for _, node := range nodes {
		var parts []string
		for _, v := range node.Vnodes {
			if !v.Assigned.IsZero() {
				parts = append(parts, v.Name+pbsResources(v.Assigned))
			} else if v.Exclusive {
				keptIdle = append(keptIdle, v.Name)
			}
		}
		chunks = append(chunks, strings.Join(parts, "+"))
	}
	return "(" + strings.Join(append(chunks, keptIdle...), ")+(") + ")"
}

func pbsResources(r job.Resources) (text string) {
	if r.CPUs > 0 {
		text += fmt.Sprintf(":ncpus=%d", r.CPUs)
	}
	if r.GPUs > 0 {
		text += fmt.Sprintf(":ngpus=%d", r.GPUs)
	}
	if r.Mem > 0 {
		text += fmt.Sprintf(":mem=%dkb", r.Mem.In(job.KiB))
	}
	return text
}
