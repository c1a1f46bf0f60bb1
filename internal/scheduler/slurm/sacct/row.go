package sacct

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/record"
)

// row is a line's fields, one for each column of its header.
type row struct {
	*header
	fields []string
}

func (w row) get(c column) string {
	if w.at[c] < 0 {
		return ""
	}
	return strings.TrimSpace(w.fields[w.at[c]])
}

// splitID tells 123_4 from its step 123_4.batch, and both from text that is no id.
func splitID(text string) (id, step string, ok bool) {
	// The tasks of an array that have not started share a row, 123_[5-9%2], which has no steps and may end in dots.
	if array, _, several := strings.Cut(text, "_["); several {
		return shortID(text), "", job.IsDigits(array)
	}
	id, step, _ = strings.Cut(text, ".")
	number, task, isTask := strings.Cut(id, "_")
	if !isTask {
		number, task, isTask = strings.Cut(id, "+")
	}
	return id, step, job.IsDigits(number) && (!isTask || job.IsDigits(task))
}

// entry reads a row. A step has none, and is only checked for a state.
func (w row) entry(zone *time.Location) (*record.Entry, error) {
	id, step, ok := splitID(w.get(colJobID))
	if !ok {
		return nil, fmt.Errorf("%s is not a job id such as 123, 123_4 or 123+0", job.Quote(w.get(colJobID)))
	}
	endState, err := endStateOf(w.get(colState))
	if err != nil || step != "" {
		return nil, err
	}
	e := &record.Entry{SubmitLine: w.get(colSubmitLine), Run: job.Run{
		ID: id, Server: w.get(colCluster), Name: w.get(colJobName), User: w.get(colUser), Account: w.get(colAccount),
		Queue: w.get(colPartition), QoS: w.get(colQoS), Reservation: w.get(colReservation), EndState: endState,
		NodeList: w.get(colNodeList), Constraint: w.get(colConstraints),
	}}
	r := &e.Run
	if code, _, found := strings.Cut(w.get(colExitCode), ":"); found {
		if status, err := strconv.Atoi(code); err == nil {
			r.ExitStatus = job.Some(status)
		}
	}
	if err := w.readTimes(r, zone); err != nil {
		return nil, err
	}
	assigned, err := parseTRES("AllocTRES", w.get(colAllocTRES))
	if err != nil {
		return nil, err
	}
	asked, err := parseTRES("ReqTRES", w.get(colReqTRES))
	if err != nil {
		return nil, err
	}
	r.Assigned, r.Billing, r.Asked = assigned.Allotment, assigned.billing, asked.Allotment
	suspended, _ := parseSpan(w.get(colSuspended))
	// No charge rests on these, so one that cannot be read is left out.
	eligible, _ := parseMoment("", w.get(colEligible), zone)
	restarts, _ := strconv.Atoi(w.get(colRestarts))
	r.Use = waits(eligible[0], suspended, restarts)
	revoke(r, w.get(colState))
	return e, settle(e, suspended)
}

// anyStart is given to runs that have none, and are only counted.
var anyStart = time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC)

func (w row) readTimes(r *job.Run, zone *time.Location) error {
	var moments [3]moment
	for i, c := range [...]column{colSubmit, colStart, colEnd} {
		var err error
		moments[i], err = parseMoment(columnNames[c], w.get(c), zone)
		if err != nil {
			return err
		}
	}
	if text := w.get(colElapsedRaw); text != "" {
		r.Elapsed.Value, r.Elapsed.Set = parseCounted(text, time.Second)
		if !r.Elapsed.Set {
			return fmt.Errorf("the ElapsedRaw %s is not a number of seconds, up to %s", job.Quote(text), job.FormatDuration(job.MaxWalltime))
		}
	} else if text := w.get(colElapsed); text != "" {
		r.Elapsed.Value, r.Elapsed.Set = parseSpan(text)
		if !r.Elapsed.Set {
			return fmt.Errorf("the Elapsed %s is not a time such as 1-08:00:00", job.Quote(text))
		}
	}
	// Anything else, such as UNLIMITED or Partition_Limit, is no limit of the job's own.
	if limit, ok := parseCounted(w.get(colTimelimitRaw), time.Minute); ok {
		r.Walltime = job.Some(limit)
	} else if limit, ok := parseSpan(w.get(colTimelimit)); ok {
		r.Walltime = job.Some(limit)
	}
	if w.undated {
		r.Start = anyStart
		return nil
	}
	suspended, _ := parseSpan(w.get(colSuspended))
	setTimes(r, moments[0], moments[1], moments[2], suspended)
	return nil
}
