package pbs

import (
	"cmp"
	"regexp"
	"slices"
	"time"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/directive"
	"gpuportal/internal/site"
)

// alterableID is that of a job or a whole array. PBS alters and moves no single subjob.
var alterableID = regexp.MustCompile(`^\d+(\[\])?$`)

// Alter writes the qalter and qmove commands with which a job's owner makes it ask for want, or nothing if there are none.
func (s Scheduler) Alter(w job.Waiting, want job.Request) []string {
	has, q := w.Request, s.site.Queue(w.Queue, w.Server)
	id := w.ID
	if w.WholeArray {
		id += "[]"
	}
	if q == nil || !alterableID.MatchString(id) || !s.canAlter(has, want) {
		return nil
	}
	if len(s.site.Servers) > 1 {
		id += "." + w.Server
	}
	moves := want.Queue != has.Queue && want.Queue != w.Queue
	var commands []string
	if resources := s.resourcesToSet(has, want, q, moves); resources != nil {
		// qalter holds the job to the limits of the queue that it has yet to leave.
		if q.Limits.BrokenBy(s.Demand(&want, q, nil)).Count() > 0 {
			return nil
		}
		commands = append(commands, directive.Join(job.InCommand, slices.Concat([]string{"qalter"}, resources, []string{id})...))
	}
	if moves {
		destination := want.Queue
		if len(s.site.Servers) > 1 {
			destination += "@" + w.Server
		}
		commands = append(commands, directive.Join(job.InCommand, "qmove", destination, id))
	}
	return commands
}

// canAlter reports whether the requests differ only in what the commands change as qsub would have.
func (s Scheduler) canAlter(has, want job.Request) bool {
	rules := &s.site.Rules
	// A hook that turns job-wide resources into a select statement at submission need not do so for qalter.
	hooked := rules.TotalsBecomeNodes || len(rules.JobWideResources) > 0
	switch {
	case want.Server != has.Server, want.PBS.Choices != has.PBS.Choices, has.Walltime.Set && !want.Walltime.Set:
		return false
	case want.Queue != has.Queue && (want.Queue == "" || rules.RoutesByLabels):
		return false
	}
	return !reshapes(has, want) || !hooked && len(want.PBS.Chunks) > 0
}

func reshapes(has, want job.Request) bool {
	return formatSelect(has.PBS.Chunks) != formatSelect(want.PBS.Chunks) || formatPlace(has) != formatPlace(want)
}

// resourcesToSet returns qalter's options. A move drops whatever the job has by default and applies the new queue's
// defaults, so a value that may be a default is set as well.
func (s Scheduler) resourcesToSet(has, want job.Request, q *site.Queue, moves bool) []string {
	var words []string
	if formatSelect(has.PBS.Chunks) != formatSelect(want.PBS.Chunks) {
		words = append(words, "-l", "select="+formatSelect(want.PBS.Chunks))
	}
	defaultPlace := func(q *site.Queue) bool { return q.Defaults.Arrangement != "" || q.Defaults.Sharing != "" }
	if reshapes(has, want) || moves && job.Find(s.site.Queues, defaultPlace) != nil {
		words = append(words, "-l", "place="+cmp.Or(formatPlace(want), string(job.Free)))
	}
	usual := s.site.Walltime(site.Destination{Queue: q}, job.Optional[time.Duration]{})
	if want.Walltime.Set && (want.Walltime != has.Walltime || moves && has.Walltime == usual) {
		words = append(words, "-l", "walltime="+job.FormatClock(want.Walltime.Value))
	}
	return words
}
