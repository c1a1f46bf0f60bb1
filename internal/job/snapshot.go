package job

import (
	"errors"
	"fmt"
	"time"
)

// Snapshot is one server's nodes and jobs at a moment, or else why they could not be listed. It holds no price.
type Snapshot struct {
	// Server is the site's name for the PBS server or Slurm cluster.
	Server string
	// Taken is when the listing began, and Interval how soon the next is due.
	Taken    time.Time
	Interval time.Duration
	// Failure is set in place of Nodes and Jobs.
	Failure string
	Nodes   []Node
	Jobs    []Live
	// Reservations are those in force or to come. A nil slice with ListsReservations set means that there are none.
	Reservations      []Reservation
	ListsReservations bool
	// NoBackfill says that the scheduler starts no job ahead of one that waits for the same nodes.
	NoBackfill bool
	// BackfillFull says that so many jobs wait that the scheduler may not come to another.
	BackfillFull bool
}

// Reservation is a stretch of time for which nodes are kept from ordinary jobs. One that repeats has an entry for each time.
type Reservation struct {
	Start, End  time.Time
	Maintenance bool
	// NodeList is Slurm's, whose nodes count as reserved whole. ExecVnode is PBS's resv_nodes, and Place its place statement.
	NodeList, ExecVnode, Place string
}

// Node is one host as the scheduler lists it.
type Node struct {
	Name string
	// Model is the value of PBS's model resource, if the node has one.
	Model string
	// Queues are the only ones that may use it. None means that the listing does not say.
	Queues []string
	// Vnodes leaves out a PBS parent that has no resources. A Slurm node is one vnode.
	Vnodes []VnodeState
}

// VnodeState is what one vnode has, and what jobs have been given of it.
type VnodeState struct {
	Name string
	// State is in the scheduler's words, and Note is an admin's or a health check's.
	State, Note string
	// Down says that it takes no new job, and Exclusive that a job or a reservation keeps others from it for now.
	Down, Exclusive bool
	Has, Assigned   Resources
	Shares          ShareState `json:",omitzero"`
	// FreeGPUs divides by type the GPUs that no job has, with a count of zero where none is left. It is set only on a
	// node with several types.
	FreeGPUs []GPUCount `json:",omitempty"`
}

// Sum adds up the node's vnodes.
func (n *Node) Sum() (has, assigned Resources) {
	for _, v := range n.Vnodes {
		has, assigned = has.Add(v.Has), assigned.Add(v.Assigned)
	}
	return has, assigned
}

// The limits of a snapshot.
const (
	maxSnapshotJobs  = 500_000
	maxSnapshotNodes = 100_000
	maxInterval      = Day
	// MaxReservations counts each time of one that repeats.
	MaxReservations = 20_000
)

// Check returns the first reason why s cannot be a real snapshot, or nil.
func (s *Snapshot) Check() error {
	switch {
	case s.Taken.Unix() < year2000:
		return errors.New("the snapshot does not say when it was taken")
	case s.Interval < time.Second || s.Interval > maxInterval:
		return errors.New("the snapshot's interval is not between 1 second and 1 day")
	case s.Failure != "" && len(s.Nodes)+len(s.Jobs)+len(s.Reservations) > 0:
		return errors.New("a snapshot is whole or a failure, and this one is both")
	case s.Failure == "" && len(s.Nodes) == 0:
		return errors.New("the snapshot has no nodes and reports no failure")
	case len(s.Jobs) > maxSnapshotJobs || len(s.Nodes) > maxSnapshotNodes:
		return fmt.Errorf("the snapshot is over the portal's limit of %s jobs and %s nodes", Number(maxSnapshotJobs), Number(maxSnapshotNodes))
	case len(s.Reservations) > MaxReservations:
		return fmt.Errorf("the snapshot is over the portal's limit of %s reservations", Number(MaxReservations))
	}
	for i := range s.Reservations {
		if err := s.Reservations[i].Check(); err != nil {
			return fmt.Errorf("reservation %d: %w", i+1, err)
		}
	}
	for i := range s.Nodes {
		if err := s.Nodes[i].Check(); err != nil {
			return fmt.Errorf("node %s: %w", Quote(s.Nodes[i].Name), err)
		}
	}
	for i := range s.Jobs {
		if err := s.Jobs[i].Check(); err != nil {
			return fmt.Errorf("job %s: %w", Quote(s.Jobs[i].ID), err)
		}
	}
	return nil
}

// Check returns the first reason why the facts cannot be those of a real reservation, or nil.
func (r *Reservation) Check() error {
	switch {
	case r.Start.Unix() < 0 || r.End.Unix() >= year3000:
		return errors.New("its start is missing, or one of its times is outside the years 1970 to 2999")
	case r.End.Before(r.Start):
		return errors.New("it ends before it starts")
	case r.NodeList == "" && r.ExecVnode == "":
		return errors.New("it has no nodes")
	}
	return nil
}

// Check returns the first reason why the facts cannot be those of a real node, or nil.
func (n *Node) Check() error {
	if n.Name == "" || len(n.Name) > maxRunName {
		return fmt.Errorf("its name is empty or over %d bytes", maxRunName)
	}
	var sum Resources
	for _, v := range n.Vnodes {
		for _, r := range [...]Resources{v.Has, v.Assigned, sum.Add(v.Has)} {
			if !(Resources{}).Within(r) || !r.Within(Resources{MaxCount, MaxCount, MaxSize}) {
				return fmt.Errorf("its resources are below zero, or over %s CPUs or GPUs or %s", Number(MaxCount), MaxSize)
			}
		}
		if !v.Shares.inRange() {
			return fmt.Errorf("its shares of GPUs are not shard or mps, or are below zero or over %s", Number(maxRunCount))
		}
		for _, free := range v.FreeGPUs {
			if free.Count < 0 || free.Count > v.Has.GPUs {
				return errors.New("its free GPUs of a type are below zero, or more than it has")
			}
		}
		sum = sum.Add(v.Has)
	}
	return nil
}
