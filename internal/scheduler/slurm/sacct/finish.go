package sacct

import (
	"slices"

	"gpuportal/internal/scheduler/record"
	"gpuportal/internal/scheduler/slurm/jobstats"
)

// output is where a file's entries go.
type output struct {
	emit    record.Emit
	noticed []string
}

// notice says each thing once in a file.
func (o *output) notice(line int, message string) error {
	if slices.Contains(o.noticed, message) {
		return nil
	}
	o.noticed = append(o.noticed, message)
	return o.emit(&record.Entry{Kind: record.Notice, Line: line, Message: message})
}

// finish emits a job with the figures of what it used. Its comment goes no further.
func (o *output) finish(e *record.Entry, u *usage) error {
	r, line := &e.Run, e.Line
	r.Use = r.Use.With(u.figures(r))
	var unread error
	if blob := jobstats.Blob(u.adminComment); blob != "" && e.Kind == record.Finished && !r.NeverStarted {
		figures, err := jobstats.Figures(blob, r)
		r.Use, unread = r.Use.With(figures), err
	}
	e.Length += len(r.Use)
	if err := o.emit(e); err != nil || unread == nil {
		return err
	}
	return o.notice(line, "this job is read without jobstats' summary, as are any others like it: "+unread.Error())
}
