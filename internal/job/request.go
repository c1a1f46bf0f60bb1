package job

import (
	"reflect"
	"slices"
	"strconv"
	"time"
)

// Request is what a user asks a scheduler for, as written: no default has been filled in.
type Request struct {
	// Queue is a PBS queue or a Slurm partition, and Server the part after "@".
	Queue, Server string
	QoS           string
	Walltime      Optional[time.Duration]
	Sharing       Sharing
	Array         Array
	Interactive   bool
	Name          string
	// Project is the value of the option that the site charges by.
	Project string
	Mail    Mail

	// Only the part for the site's scheduler is used.
	PBS   PBSRequest
	Slurm SlurmRequest
}

// With returns a changed copy of r.
func (r Request) With(change func(*Request)) Request {
	r.PBS.Chunks = slices.Clone(r.PBS.Chunks)
	for i := range r.PBS.Chunks {
		r.PBS.Chunks[i].Labels = slices.Clone(r.PBS.Chunks[i].Labels)
	}
	change(&r)
	return r
}

// Same reports whether two requests are written alike.
func (r Request) Same(other *Request) bool { return reflect.DeepEqual(r, *other) }

// HasSeveralParts reports whether the request describes its nodes in several terms, which no one change could scale alike.
func (r Request) HasSeveralParts() bool { return len(r.PBS.Chunks) > 1 }

// Jobs returns how many jobs the request starts.
func (r Request) Jobs() int { return max(1, r.Array.Tasks) }

// Sharing says what a job keeps from other jobs. Left empty, it is shared.
type Sharing string

// The sharings, by their PBS names. Slurm's --exclusive is ExclusiveNodes.
const (
	Shared          Sharing = "shared"
	ExclusiveVnodes Sharing = "excl"
	ExclusiveNodes  Sharing = "exclhost"
)

// Exclusive reports whether the job keeps anything from others.
func (s Sharing) Exclusive() bool { return s == ExclusiveVnodes || s == ExclusiveNodes }

// Array is a job array. The zero value is a single job.
type Array struct {
	// Indices is in the scheduler's own form, without the throttle: "1-10:2".
	Indices string
	Tasks   int
	// Throttle is how many tasks may run at once, or 0 for any number.
	Throttle int
}

// String writes the indices with any throttle, as both schedulers take them.
func (a Array) String() string {
	if a.Indices != "" && a.Throttle > 0 {
		return a.Indices + "%" + strconv.Itoa(a.Throttle)
	}
	return a.Indices
}

// Mail says whom the scheduler tells of what.
type Mail struct {
	Address          string
	Begin, End, Fail bool
}
