package cluster

import (
	"slices"
	"strings"
	"time"

	"gpuportal/internal/estimate"
	"gpuportal/internal/job"
	"gpuportal/internal/scheduler"
	"gpuportal/internal/site"
)

// Submission is a job as someone would submit it.
type Submission struct {
	*estimate.Estimate
	// User is their name in the scheduler. Without one, their other jobs are not weighed.
	User string
	// Options are those that the request does not hold, each in the words of a command line.
	Options [][]string

	// waiting is set where the job is one that waits already.
	waiting *Job
	// unplanned keeps each calendar as that job sees it, for all the changes to it that are tried.
	unplanned map[*calendar]*calendar
}

// When is the kind of answer to when a job would start.
type When string

// The answers.
const (
	StartsNow    When = "now"
	StartsBy     When = "by"
	StartUnknown When = "unknown"
)

// Start says when a job, or the first task of an array, would start.
type Start struct {
	// When is empty for a job that would not run, and where no collector has ever reported.
	When When
	By   time.Time
	// Reason says why the job would wait, or why that is not known. For one that starts now it is a caveat, or empty.
	Reason string
	// AsOf is the time of the snapshot.
	AsOf time.Time
	// Landing is the job placed and priced on what is free, or nil if that does not hold it. It may have to wait all the same.
	Landing *estimate.Estimate
}

// Headline is the answer without its reason.
func (st Start) Headline(s *site.Site) string {
	switch st.When {
	case StartsNow:
		return "Starts now"
	case StartsBy:
		return "Starts by " + clock(s, st.By) + " at the latest, if nothing overtakes it"
	case StartUnknown:
		return "Start unknown"
	}
	return ""
}

func clock(s *site.Site, t time.Time) string { return s.Local(t).Format("Mon 2 Jan 15:04 MST") }

// Start answers from memory.
func (v View) Start(sub Submission) Start {
	f := v.feedOf(sub)
	if f == nil || f.Reported.IsZero() {
		return Start{}
	}
	st := Start{When: StartUnknown, AsOf: f.Taken, Reason: f.doubtAbout(sub)}
	prospects := f.prospectsOf(sub)
	for _, p := range prospects {
		if st.Landing == nil && st.Reason == "" {
			st.Landing = p.On(p.vacanciesNow())
		}
	}
	switch {
	case st.Landing != nil:
		st.When = StartsNow
	case !sub.OK():
		st.When, st.Reason = "", ""
	case st.Reason == "":
		later := slices.MinFunc(job.Each(prospects, (*prospect).later), sooner)
		st.When, st.By, st.Reason = later.When, later.By, later.Reason
	}
	if st.When == StartsNow || st.When == StartsBy {
		st.Reason = strings.TrimSpace(st.Reason + f.caveatsFor(sub))
	}
	for _, p := range prospects {
		if st.Landing == nil {
			st.Landing = p.On(p.vacanciesTo(untilNow))
		}
	}
	return st
}

const unlistedReservations = "Reservations were not listed, so maintenance is not weighed."

func (f *Feed) caveatsFor(sub Submission) (text string) {
	if sub.Request.Jobs() > 1 {
		text += " That is for the array's first task."
	}
	if !f.ListsReservations {
		text += " " + unlistedReservations
	}
	return text
}

func sooner(a, b Start) int {
	if a.When != b.When {
		return strings.Compare(string(a.When), string(b.When)) // By comes before unknown.
	}
	return a.By.Compare(b.By)
}

// StartsNow reports whether Start would say so, in less time.
func (v View) StartsNow(sub Submission) bool { return v.landNow(sub) != nil }

// Foresees reports whether a job of which StartsNow is false is known to wait.
func (v View) Foresees(sub Submission) bool {
	f := v.feedOf(sub)
	return f != nil && f.doubtAbout(sub) == ""
}

// landNow returns the job where it would start at once, or nil.
func (v View) landNow(sub Submission) *estimate.Estimate {
	f := v.feedOf(sub)
	if f == nil || f.doubtAbout(sub) != "" {
		return nil
	}
	for _, p := range f.prospectsOf(sub) {
		if landed := p.On(p.vacanciesNow()); landed != nil {
			return landed
		}
	}
	return nil
}

// feedOf is nil for a job that even an empty cluster would not hold.
func (v View) feedOf(sub Submission) *Feed {
	if sub.Estimate == nil || sub.Placer == nil || sub.Destination.Queue == nil {
		return nil
	}
	return new(v.Feed(sub.Destination.Queue.Server))
}

// doubtAbout says what keeps the portal from any answer, whatever room there is.
func (f *Feed) doubtAbout(sub Submission) string {
	switch {
	case !f.Fresh || !f.Booked:
		return "The view of the queues is out of date."
	case !sub.OK():
		return "The job would not run."
	case f.NodesOnly:
		return "The jobs were not listed."
	case sub.Has(job.CodeUncertain):
		return "The portal cannot vouch for how the scheduler places this job."
	case sub.Request.Slurm.Reservation != "":
		return "The portal does not follow jobs in a reservation."
	}
	for _, words := range sub.Options {
		given := strings.Join(words, " ")
		for _, option := range scheduler.TraitsOf(sub.Site.Scheduler).StartOptions {
			if strings.HasPrefix(given, option) {
				return "It depends on " + option + ", which the portal does not follow."
			}
		}
	}
	return ""
}
