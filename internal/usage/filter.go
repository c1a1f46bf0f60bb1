package usage

import (
	"gpuportal/internal/job"
	"gpuportal/internal/postgres"
)

// Filter chooses runs of one site. What it leaves unset matches all, while job.Some("") matches runs that have none.
type Filter struct {
	Site string
	// Project is a project's code. User is whoever has that scheduler user name now, with the runs of each name on the days
	// that they had it. It may also be a key of ByUser, or a name that nobody has, which matches as runs record it.
	Project, User, Queue, Model job.Optional[string]
	// From and To are the first and last day on which a run may have ended. Zero is no bound.
	From, To Day
}

// RunFilter narrows a Filter by what only single runs have. Each field left at zero matches all.
type RunFilter struct {
	Filter
	// JobID is written in any way that the scheduler prints it. That of an array keeps all of its tasks.
	JobID string
	// Search is such an id if some run has it, and otherwise part of a name in any case.
	Search    string
	Name      NamePattern
	EndState  job.EndState
	Avoidable Avoidable
	// Unpriced keeps the runs that have no price, and Cause those that have none for one cause.
	Unpriced bool
	Cause    Cause
	// Flagged keeps the runs whose billing, as Slurm recorded it, disagrees with the portal's rate.
	Flagged bool
	// Import keeps the runs that one import answers for, and Refunded those that were refunded.
	Import   int
	Refunded bool
	// SatIdle keeps the runs that had an idle GPU, whatever it cost.
	SatIdle bool
}

// Avoidable is a kind of spend that bought nothing. No part of a charge counts under two kinds.
type Avoidable string

// The kinds, which are the parts of Sums of the same names.
const (
	IdleGPUs   Avoidable = "idle_gpus"
	UnusedGPUs Avoidable = "unused_gpus"
	Failed     Avoidable = "failed"
	TimedOut   Avoidable = "timed_out"
)

// AvoidableKinds is the order in which pages show them.
var AvoidableKinds = [...]Avoidable{UnusedGPUs, IdleGPUs, Failed, TimedOut}

// match turns a name into a query's argument. Bytes that PostgreSQL refuses are changed as they are on import.
func match(name job.Optional[string]) *string {
	if !name.Set {
		return nil
	}
	return new(postgres.Storable(name.Value))
}

func matchUnlessEmpty[T ~string](name T) *string {
	return match(job.Optional[string]{Value: string(name), Set: name != ""})
}
