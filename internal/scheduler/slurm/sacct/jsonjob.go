package sacct

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/record"
)

// jsonJob is what the portal uses of a job, in every version of the JSON since 22.05.
type jsonJob struct {
	JobID                                                            Number `json:"job_id"`
	Cluster, Name, User, Account, Partition, QoS, Nodes, Constraints string
	SubmitLine                                                       string `json:"submit_line"`
	Association                                                      struct{ User, Account string }
	Array                                                            struct {
		JobID  Number `json:"job_id"`
		TaskID Number `json:"task_id"`
		Task   string
		Limits struct {
			Max struct{ Running struct{ Tasks Number } }
		}
	}
	Het struct {
		JobID  Number `json:"job_id"`
		Offset Number `json:"job_offset"`
	}
	// 22.05 gives the name 0 for none.
	Reservation struct{ Name words }
	State       struct{ Current words }
	ExitCode    struct {
		ReturnCode Number `json:"return_code"`
	} `json:"exit_code"`
	Restarts Number `json:"restart_cnt"`
	Time     struct {
		Submission, Eligible, Start, End, Elapsed, Suspended, Limit Number
		Total                                                       jsonCPUTime
	}
	// Steps are read apart, since no charge rests on them.
	Steps   json.RawMessage
	Comment struct{ Administrator words }
	TRES    struct{ Allocated, Requested []jsonTRES }
}

type jsonTRES struct {
	jsonResource
	Count Number
}

type jsonResource struct{ Type, Name string }

// name is the one that the text gives the resource.
func (t jsonResource) name() string {
	return strings.ToLower(strings.TrimSuffix(t.Type+"/"+t.Name, "/"))
}

// Number is plain until 22.05, and then may be {set, infinite, number}.
type Number job.Optional[int]

// Slurm's own ways to write "unset" and "unlimited" in 32 bits.
const (
	noValue  = 1<<32 - 2
	infinite = 1<<32 - 1
)

// UnmarshalJSON leaves unset what Slurm writes for "unset" or "unlimited".
func (n *Number) UnmarshalJSON(data []byte) error {
	var value float64
	switch data[0] {
	case 'n':
		return nil
	case '{':
		var wrapped struct {
			Set, Infinite bool
			Number        float64
		}
		if err := json.Unmarshal(data, &wrapped); err != nil || !wrapped.Set || wrapped.Infinite {
			return err
		}
		value = wrapped.Number
	default:
		if err := json.Unmarshal(data, &value); err != nil {
			return err
		}
	}
	// Every count that matters is far below 2^53, and so is exact.
	if value >= 0 && value <= maxCount && value != noValue && value != infinite {
		*n = Number(job.Some(int(value)))
	}
	return nil
}

// Time reads the number as seconds since 1970, of which zero is no time.
func (n Number) Time() time.Time {
	if n.Value == 0 {
		return time.Time{}
	}
	return time.Unix(int64(n.Value), 0).UTC()
}

// Duration reads the number as a count of some unit of time.
func (n Number) Duration(unit time.Duration) job.Optional[time.Duration] {
	d, ok := parseCounted(strconv.Itoa(n.Value), unit)
	return job.Optional[time.Duration]{Value: d, Set: ok && n.Set}
}

// words is a string until 23.02, and then may be a list.
type words []string

func (w *words) UnmarshalJSON(data []byte) error {
	switch data[0] {
	case '[':
		return json.Unmarshal(data, (*[]string)(w))
	case '"':
		*w = words{""}
		return json.Unmarshal(data, &(*w)[0])
	}
	return nil
}

// entryOfJSON also gives used what the job and its steps used.
func entryOfJSON(raw []byte, used *usage) (*record.Entry, error) {
	var j struct {
		jsonJob
		QueueState json.RawMessage `json:"job_state"`
	}
	err := json.Unmarshal(raw, &j)
	if j.QueueState != nil {
		return nil, record.FileError("this JSON is from squeue, which knows nothing of past jobs; make the file with: sacct -a -D --json -S FROM -E TO")
	}
	mismatch, mismatched := errors.AsType[*json.UnmarshalTypeError](err)
	if mismatched {
		return nil, fmt.Errorf("the job has a %s for %s", mismatch.Value, cmp.Or(strings.TrimPrefix(mismatch.Field, "jsonJob."), "itself"))
	} else if err != nil {
		return nil, err
	}
	endState, err := endStateOf(j.State.Current...)
	if err != nil {
		return nil, err
	}
	assigned := tresOfJSON(j.TRES.Allocated)
	e := &record.Entry{SubmitLine: j.SubmitLine, RawID: strconv.Itoa(j.JobID.Value), Run: job.Run{
		ID: j.id(), Server: j.Cluster, Name: j.Name, User: cmp.Or(j.User, j.Association.User), Account: cmp.Or(j.Account, j.Association.Account),
		Queue: j.Partition, QoS: j.QoS, Reservation: strings.Join(j.Reservation.Name, ","), EndState: endState,
		Submitted: j.Time.Submission.Time(), Start: j.Time.Start.Time(), End: j.Time.End.Time(),
		Elapsed: j.Time.Elapsed.Duration(time.Second), Walltime: j.Time.Limit.Duration(time.Minute),
		ExitStatus: job.Optional[int](j.ExitCode.ReturnCode), NodeList: j.Nodes, Constraint: j.Constraints,
		Assigned: assigned.Allotment, Billing: assigned.billing, Asked: tresOfJSON(j.TRES.Requested).Allotment,
	}}
	suspended := j.Time.Suspended.Duration(time.Second).Value
	e.Run.Use = waits(j.Time.Eligible.Time(), suspended, j.Restarts.Value)
	*used = j.usage()
	revoke(&e.Run, j.State.Current...)
	return e, settle(e, suspended)
}

// id writes the job's id as the text does.
func (j *jsonJob) id() string {
	switch {
	case j.Array.JobID.Value > 0 && j.Array.TaskID.Set:
		return fmt.Sprintf("%d_%d", j.Array.JobID.Value, j.Array.TaskID.Value)
	case j.Array.JobID.Value > 0 && j.Array.Task != "":
		return shortID(fmt.Sprintf("%d_[%s]", j.Array.JobID.Value, taskList(j.Array.Task, j.Array.Limits.Max.Running.Tasks.Value)))
	case j.Het.JobID.Value > 0 && j.Het.Offset.Set:
		return fmt.Sprintf("%d+%d", j.Het.JobID.Value, j.Het.Offset.Value)
	case j.JobID.Value > 0:
		return strconv.Itoa(j.JobID.Value)
	}
	return ""
}

func tresOfJSON(list []jsonTRES) tres {
	var t tres
	for _, item := range list {
		if item.Count.Set {
			t.add(item.name(), item.Count.Value)
		}
	}
	t.settle()
	return t
}
