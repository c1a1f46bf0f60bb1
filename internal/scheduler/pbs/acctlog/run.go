package acctlog

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/record"
)

// parser turns a record's values into an entry. One serves a whole log, so that a record costs few allocations.
type parser struct {
	values *values
	vnodes []Vnode
	entry  record.Entry
}

// noProject is the project that PBS gives a job that named none.
const noProject = "_pbs_project_default"

// Project returns the project that a job named, or nothing.
func Project(text string) string {
	if text == noProject {
		return ""
	}
	return text
}

func (p *parser) parse(split *splitRecord, emit record.Emit) error {
	if split.rejected != nil {
		return emit(split.rejected)
	}
	p.values = &split.values
	p.entry = record.Entry{Line: split.line, Length: split.length}
	p.entry.Run.ID, p.entry.Run.Server = split.id, split.server
	var err error
	switch {
	case p.values.fromTorque():
		err = ErrTorque
	case split.kind == 'S':
		// No charge rests on this record, so a fault in it is left for the record of the job's end to show.
		p.entry.Kind = record.Unfinished
		p.entry.Run.Start, _ = parseEpoch("start", p.values.start)
	case p.values.imitated:
		err = errImitated
	case split.kind == 'E' || split.kind == 'R':
		err = p.ended(split)
	default:
		p.entry.Kind = record.Midway
		err = p.midway(split)
	}
	if err != nil {
		return emit(record.Reject(split.line, err))
	}
	return emit(&p.entry)
}

var (
	errCutShort = errors.New("the record is cut short; if the log is still being written, read it again later")
	errImitated = errors.New("the record gives its times or resources twice: either two lines have run together, " +
		"or a text that the job's owner chose, such as its account, imitates them")
)

func (p *parser) ended(split *splitRecord) error {
	v, r := p.values, &p.entry.Run
	// PBS writes these two last.
	if _, whole := Clock(v.elapsed); split.unterminated && !whole && v.runCount == "" {
		return errCutShort
	}
	if strings.ContainsFunc(r.ID, func(c rune) bool { return (c < '0' || c > '9') && c != '[' && c != ']' }) {
		return fmt.Errorf("%s is not a job id such as 123 or 123[4]", job.Quote(r.ID))
	}
	r.User = v.user
	r.Group = v.group
	r.Account = v.account
	r.Name = v.name
	r.Queue = v.queue
	r.Reservation = v.reservation
	r.Select, r.Place = v.selectStatement, v.place
	r.Count, _ = parseCount(v.runCount)
	r.Use = v.use
	r.JobWide = job.ResourceListOf(v.siteResources)
	r.Project = Project(v.project)
	if err := p.readTimes(); err != nil {
		return err
	}
	r.ClockOffset = offsetOf(split.stamp, r.End)
	if !r.NeverStarted {
		r.ExecHost, r.ExecVnode = v.execHost, v.execVnode
	}
	if err := p.readResources(); err != nil {
		return err
	}
	if v.exitStatus != "" {
		status, err := strconv.Atoi(v.exitStatus)
		if err != nil {
			return fmt.Errorf("the Exit_status %s is not a number", job.Quote(v.exitStatus))
		}
		r.ExitStatus = job.Some(status)
	}
	r.EndState = endStateOf(r, split.kind == 'R')
	return r.Check()
}

func (p *parser) readTimes() (err error) {
	v, r := p.values, &p.entry.Run
	r.End, err = parseEpoch("end", v.end)
	if err != nil {
		return err
	}
	r.NeverStarted = v.start == "0" || v.start == "" && v.execVnode == ""
	if r.NeverStarted {
		r.Start = r.End
	} else if r.Start, err = parseEpoch("start", v.start); err != nil {
		return err
	}
	r.Submitted, _ = parseEpoch("ctime", v.created) // No charge depends on it, nor on the time limit.
	r.Walltime.Value, r.Walltime.Set = Clock(v.walltime)
	r.Elapsed.Value, r.Elapsed.Set = Clock(v.elapsed)
	if !r.Elapsed.Set && v.elapsed != "" {
		return fmt.Errorf("resources_used.walltime %s is not a time such as 08:00:00", job.Quote(v.elapsed))
	}
	if r.NeverStarted && r.Duration() > 0 {
		return fmt.Errorf("the record has no start, and yet says that the job ran for %s", v.elapsed)
	}
	return nil
}

func (p *parser) readResources() (err error) {
	r := &p.entry.Run
	if r.ExecVnode == "" {
		return nil
	}
	p.vnodes, err = AppendVnodes(p.vnodes[:0], r.ExecHost, r.ExecVnode)
	if err != nil {
		return err
	}
	AddVnodes(&r.Assigned, p.vnodes)
	// PBS assigns what was asked for, though exec_vnode shows GPUs only if the server counts them by vnode.
	r.Asked = r.Assigned
	if r.Asked.GPUs == 0 && p.values.gpus != "" && CountsGPUs(r.Select) {
		if gpus, ok := parseCount(p.values.gpus); ok {
			r.Asked.GPUs = gpus
		}
	}
	return nil
}

// The exit statuses that PBS gives a job itself.
const (
	abortedOnRestart = -4
	sisterFailed     = -14
	motherFailed     = -20
	overVirtualMem   = -26
	overMem          = -27
	overCPUTime      = -28
	overWalltime     = -29
	killed           = 256 + 9
	terminated       = 256 + 15
)

func endStateOf(r *job.Run, rerun bool) job.EndState {
	switch status := r.ExitStatus.Value; {
	case status == abortedOnRestart || status == sisterFailed || status == motherFailed:
		return job.NodeFailure
	case rerun:
		return job.Requeued
	case r.NeverStarted:
		return job.Cancelled
	case !r.ExitStatus.Set:
		return ""
	case status == 0:
		return job.Completed
	case status == overWalltime || status == overCPUTime:
		return job.TimedOut
	case status == overMem || status == overVirtualMem:
		return job.OutOfMemory
	case (status == terminated || status == killed) && r.Walltime.Set && r.Duration() >= r.Walltime.Value:
		// Older servers have no status of their own for it.
		return job.TimedOut
	case status == terminated:
		return job.Cancelled
	default:
		return job.Failed
	}
}

func parseEpoch(key, text string) (time.Time, error) {
	if text == "" {
		return time.Time{}, fmt.Errorf("the record has no %s", key)
	}
	seconds, ok := parseDigits(text)
	if !ok || seconds == 0 || seconds >= 1<<36 {
		return time.Time{}, fmt.Errorf("%s=%s is not a time in seconds since 1970", key, job.Quote(text))
	}
	return time.Unix(seconds, 0).UTC(), nil
}

// Clock reads HH:MM:SS, in which the hours may have any number of digits.
func Clock(text string) (time.Duration, bool) {
	n := len(text)
	if n < len("0:00:00") || text[n-3] != ':' || text[n-6] != ':' {
		return 0, false
	}
	var total time.Duration
	for _, part := range [...]string{text[:n-6], text[n-5 : n-3], text[n-2:]} {
		value, ok := parseDigits(part)
		if !ok || value > job.MaxCount {
			return 0, false
		}
		total = total*60 + time.Duration(value)*time.Second
	}
	return total, true
}
