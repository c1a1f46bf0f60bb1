package sacct

import (
	"slices"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/record"
	"gpuportal/internal/scheduler/slurm/jobstats"
)

// output is where a file's entries go.
type output struct {
	emit    record.Emit
	noticed []string
	// previous is the id of the job before, since the starts of one job follow each other.
	previous string
}

// notice says each thing once in a file.
func (o *output) notice(line int, message string) error {
	if slices.Contains(o.noticed, message) {
		return nil
	}
	o.noticed = append(o.noticed, message)
	return o.emit(&record.Entry{Kind: record.Notice, Line: line, Message: message})
}

var beforeRestart = [...]job.EndState{job.Requeued, job.Preempted, job.NodeFailure}

// finish emits a job with the figures of what it used. Its comment goes no further.
func (o *output) finish(e *record.Entry, u *usage) error {
	r, line := &e.Run, e.Line
	r.Use = r.Use.With(u.figures(r))
	var unread error
	if blob := jobstats.Blob(u.adminComment); blob != "" && e.Kind == record.Finished && !r.NeverStarted {
		hosts, _ := Hosts(r.NodeList) // A list that cannot be read is reported when the run is priced.
		restarted := r.ID == o.previous || r.Use.Figure("restarts") != "" || slices.Contains(beforeRestart[:], r.EndState)
		figures, err := jobstats.Figures(blob, r, hosts, restarted)
		r.Use, unread = r.Use.With(figures), err
	}
	o.previous = r.ID
	e.Length += len(r.Use)
	if err := o.emit(e); err != nil || unread == nil {
		return err
	}
	return o.notice(line, "this job is read without jobstats' summary, as are any others like it: "+unread.Error())
}
