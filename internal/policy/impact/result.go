package impact

import (
	"time"

	"gpuportal/internal/allocation"
	"gpuportal/internal/builder"
	"gpuportal/internal/job"
	"gpuportal/internal/site/revise"
)

// Result is what a draft changes. Whatever the revision in force does too is left out.
type Result struct {
	// Runs and Projects count all that was replayed, and Unread the runs whose record does not hold the request.
	Runs, Projects, Unread int
	// Refused counts runs, and Users those who ran them. Within is the part that only asked for more time than it needed.
	Refused, Users, Within int
	// Limits are in order of the runs that they refuse. A run counts under each that it breaks.
	Limits []Limit
	// Renamed has each new name that scripts would have to use. Their runs are judged under it.
	Renamed []Renamed
	// Repriced counts the runs whose charge changes, and Unpriced those that would have no price any more.
	Repriced, Unpriced int
	// Charges has the whole site's for each unit in which a charge changes.
	Charges []Charges
	// Affected has each project with a run that is affected, those that go over an award first.
	Affected []Project

	Saved, Waiting Breakage
	// Snapshot is when the waiting jobs were listed, and is zero if they never have been.
	Snapshot time.Time
}

// None reports whether the draft was found to affect nothing.
func (r *Result) None() bool {
	return len(r.Affected) == 0 && len(r.Renamed) == 0 && r.Saved.Broken == 0 && r.Waiting.Broken == 0
}

// Renamed is a rename, and how many runs name the part.
type Renamed struct {
	revise.Rename
	Runs int
}

// Limit is one reason to refuse jobs.
type Limit struct {
	// Number counts from 1.
	Number int
	Rule
	Refused, Within int
}

// Rule tells one limit from another.
type Rule struct {
	// Destination names the queue, and the QoS if there is one. Stored results have it under its tag.
	Destination string `json:"Lane"`
	Code        job.Code
	// Brief is a few words: "16 h at most".
	Brief string
	// Longest is set for a limit on wall time.
	Longest time.Duration
}

// Charges are what runs cost in one unit under the revision in force, and under the draft.
type Charges struct {
	Unit       string
	Now, Draft job.Amount
}

// Change is Draft less Now.
func (c Charges) Change() job.Amount { return c.Draft.Sub(c.Now) }

// Project is what the draft does to the runs with one code, which is empty for runs that have none.
type Project struct {
	Code                        string
	Refused, Repriced, Unpriced int
	Charges                     []Charges
	Overruns                    []Overrun
}

// Overrun is an award that its project keeps within, and would not under the draft.
type Overrun struct {
	Period allocation.Span
	Unit   string
	By     job.Amount
}

// Breakage is what the draft does to saved jobs, or to waiting ones. An array counts once.
type Breakage struct {
	Checked, Broken int
	// Jobs holds the first MostListed of them.
	Jobs []BrokenJob
}

// MostListed bounds the jobs of a Breakage.
const MostListed = 200

// BrokenJob works under the revision in force, and not under the draft.
type BrokenJob struct {
	// Name is a saved job's name, or a waiting job's id.
	Name, Owner, Why string
	// Form is nil for a waiting job, and holds none of its owner's commands.
	Form *builder.Form
}

func (b *Breakage) add(broken BrokenJob) {
	b.Broken++
	if len(b.Jobs) < MostListed {
		b.Jobs = append(b.Jobs, broken)
	}
}
