package demo

import (
	"time"

	"gpuportal/internal/access"
	"gpuportal/internal/scheduler/sample"
)

// story is what goes on at one site. Its days are counted from the demo's first start, so it holds whenever that is.
type story struct {
	site     string
	projects []project
	// strays run under codes that no project has.
	strays []project
	// crowd keeps the rest of the nodes busy. Its jobs are dealt out among projects that none of the demo's people are in.
	crowd []habit
	// crowdCodes are those projects' codes.
	crowdCodes [len(crowdTitles)]string
	// gpuSource is what measures its GPUs, and withoutUse says that its records have no figures of use at all.
	gpuSource  sample.GPUSource
	withoutUse bool
	// measuredFor is how long before the first start its GPUs began to be measured, or zero if they always were.
	measuredFor time.Duration
}

type project struct {
	code, title string
	// pace is what the habits would spend in a whole period, as a percentage of its award.
	pace int64
	// daysLeft ends the first period that soon. Left at zero, a start-up period is followed by a year that began some months ago.
	daysLeft int
	members  []member
	habits   []habit
	// justification is that of a request for more that is left waiting.
	justification string
	// offer, if set, is booked for a week that began some days before the first start.
	offer string
	// inCrowd marks a project that has only the recent past.
	inCrowd bool
}

type member struct {
	user string
	role access.Role
	// leftDaysAgo is zero for a current member.
	leftDaysAgo int
	// cap is in the site's unit, and zero for none.
	cap int64
}

// habit is a job that someone submits again and again.
type habit struct {
	user, name string
	// options are those of qsub or sbatch, and give each node one chunk.
	options string
	rhythm  rhythm
	// every is about how far apart its jobs are, or how long each lasts if they come back to back.
	every time.Duration
	// copies is how many people of the crowd have the habit, and tasks is the size of its array, if it is one.
	copies, tasks int
	// These are the percentages of jobs that fail, that reach their time limit, and that run out of memory.
	failing, overrunning, outgrowing int
	waste                            waste
	// stoppedDaysAgo is zero for a habit that goes on.
	stoppedDaysAgo int
	// savedAs, if set, is the name under which the user shares the job with the project. They must be one of the demo's people.
	savedAs string
}

// rhythm is how a habit's jobs follow one another.
type rhythm int

const (
	// nowAndThen is submitted at intervals that are longer than the time limit.
	nowAndThen rhythm = iota
	// backToBack is submitted soon after the one before has ended.
	backToBack
	// chained is submitted sooner, and held until the one before has ended.
	chained
	// held is held by its owner, and hopeless asks for what can never be given. Each is deleted in time, and submitted again.
	held
	hopeless
)
