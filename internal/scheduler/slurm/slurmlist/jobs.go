package slurmlist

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
	"gpuportal/internal/scheduler/slurm/sacct"
)

type listedJob struct {
	ID          number `json:"job_id"`
	ArrayID     number `json:"array_job_id"`
	ArrayTask   number `json:"array_task_id"`
	ArrayTasks  string `json:"array_task_string"`
	HetID       number `json:"het_job_id"`
	HetOffset   number `json:"het_job_offset"`
	State       words  `json:"job_state"`
	Reason      string `json:"state_reason"`
	User        string `json:"user_name"`
	Name        string
	Account     string
	Partition   string
	QoS         string
	Submitted   number `json:"submit_time"`
	Start       number `json:"start_time"`
	Eligible    number `json:"eligible_time"`
	Planned     string `json:"scheduled_nodes"`
	Reservation string `json:"resv_name"`
	// RanBefore is the seconds that it had run when it was last suspended, and Switched when it was last suspended or resumed.
	RanBefore    sacct.Number `json:"pre_sus_time"`
	Switched     number       `json:"suspend_time"`
	LimitMinutes number       `json:"time_limit"`
	Nodes        string
	Asked        string   `json:"tres_req_str"`
	Assigned     string   `json:"tres_alloc_str"`
	GresDetail   []string `json:"gres_detail"`
	// Steps marks an entry of sacct, whose list is also called jobs.
	Steps json.RawMessage
	request
	// fault says why the entry could not be read whole.
	fault error
}

func addJobs(l *record.Listing, entries []listedJob, hidesExclusive bool) error {
	for i := range entries {
		j := &entries[i]
		err := j.fault
		if j.Steps != nil {
			return record.FileError("this is the output of sacct, which portal usage inspect reads")
		}
		if err == nil && len(j.State) == 0 {
			err = errors.New("it has no job_state")
		}
		if err != nil {
			l.AddJob(job.Live{ID: strconv.Itoa(j.ID.Value)}, err)
		} else if state := j.state(); state != "" {
			live, err := j.live(state)
			if hidesExclusive {
				live.Options = nil // Without --exclusive, they could be priced at a fraction of the job's cost.
			}
			l.AddJob(live, err)
		}
	}
	return nil
}

// state is empty for a job that has ended, which squeue lists for some minutes more, or that another cluster of a
// federation has taken.
func (j *listedJob) state() job.State {
	switch {
	case j.State.has("REVOKED"):
		return ""
	case j.State.has("PENDING", "REQUEUED", "REQUEUE_HOLD", "REQUEUE_FED", "SPECIAL_EXIT", "RESV_DEL_HOLD"):
	case j.State.has("SUSPENDED", "STOPPED"):
		return job.Suspended
	case j.State.has("RUNNING", "CONFIGURING", "RESIZING", "SIGNALING"):
		return job.Running
	default:
		return ""
	}
	switch {
	case j.Reason == "BeginTime":
		return job.Deferred
	case strings.HasPrefix(j.Reason, "JobHeld"), strings.HasPrefix(j.Reason, "Dependency"), j.State.has("REQUEUE_HOLD", "SPECIAL_EXIT", "RESV_DEL_HOLD"):
		return job.Held
	}
	return job.Queued
}

func (j *listedJob) live(state job.State) (job.Live, error) {
	l := job.Live{
		ID: strconv.Itoa(j.ID.Value), State: state, Name: j.Name, User: j.User, Account: j.Account, Queue: j.Partition, QoS: j.QoS,
		Submitted: j.Submitted.moment(), Exclusive: j.exclusive(), InReservation: j.Reservation != "",
	}
	if limit := j.LimitMinutes.Value; limit > 0 && limit <= int(job.MaxWalltime/time.Minute) {
		l.Walltime = job.Some(time.Duration(limit) * time.Minute)
	}
	var askedErr, assignedErr error
	idErr := j.identify(&l)
	l.Asked, askedErr = sacct.Allotment("tres_req_str", j.Asked)
	if l.Asked.GPUs == 0 {
		l.Asked.GPUs = j.gpus()
	}
	if l.Asked.Shares == nil {
		l.Asked.Shares = j.shares()
	}
	l.Options = j.options(l.Asked)
	if state.Waiting() {
		if j.Reason != "None" {
			l.Reason = j.Reason
		}
		if state == job.Deferred {
			l.EstimatedStart = cmp.Or(j.Eligible.moment(), j.Start.moment())
		}
		setPlan(&l, record.Plan{Start: j.Start.moment(), Nodes: j.Planned})
		return l, cmp.Or(idErr, askedErr)
	}
	if raw := strconv.Itoa(j.ID.Value); raw != l.ID {
		l.RawID = raw
	}
	l.Start, l.NodeList = j.Start.moment(), j.Nodes
	l.Billing = sacct.Billing(j.Assigned)
	if j.Switched.Value > 0 {
		l.Ran = j.RanBefore.Duration(time.Second)
		if state == job.Running {
			l.Resumed = j.Switched.moment()
		}
	}
	// A cluster that keeps no account of GPUs still lists them here.
	l.Assigned, assignedErr = sacct.Allotment("tres_alloc_str", j.Assigned)
	if l.Assigned.GPUs == 0 {
		detail := strings.Join(j.GresDetail, ",")
		l.Assigned.GPUs = countIn(detail)
		l.Assigned.GPUTypes = typesIn(detail)
	}
	if l.Assigned.Shares == nil && l.Asked.Shares != nil {
		l.Assigned.Shares = sharesIn(strings.Join(j.GresDetail, ","))
	}
	return l, cmp.Or(idErr, askedErr, assignedErr)
}

// identify gives the job the id that sacct will.
func (j *listedJob) identify(l *job.Live) (err error) {
	if j.HetID.Value > 0 {
		l.ID = fmt.Sprintf("%d+%d", j.HetID.Value, j.HetOffset.Value)
	}
	if j.ArrayID.Value == 0 {
		return nil
	}
	l.Array = strconv.Itoa(j.ArrayID.Value)
	if j.ArrayTasks == "" {
		l.ID = l.Array + "_" + strconv.Itoa(j.ArrayTask.Value)
		return nil
	}
	const longestShown = 60
	indices, _, _ := strings.Cut(j.ArrayTasks, "%")
	l.Tasks, err = countTasks(indices)
	if len(indices) > longestShown {
		indices = indices[:longestShown] + "..."
	}
	l.ID = l.Array + "_[" + indices + "]"
	return err
}

// countTasks counts 1,4-8,10-20:2. Slurm ends a list that it has shortened with dots, and then the count is too low.
func countTasks(indices string) (int, error) {
	if strings.HasSuffix(indices, "...") {
		indices = indices[:max(0, strings.LastIndexByte(indices, ','))]
	}
	tasks := 0
	for item := range strings.SplitSeq(indices, ",") {
		span, by, _ := strings.Cut(item, ":")
		from, to, _ := strings.Cut(span, "-")
		first, firstErr := strconv.ParseInt(from, 10, 32)
		last, lastErr := strconv.ParseInt(cmp.Or(to, from), 10, 32)
		step, stepErr := strconv.ParseInt(cmp.Or(by, "1"), 10, 32)
		if cmp.Or(firstErr, lastErr, stepErr) != nil || last < first || step < 1 {
			return 0, fmt.Errorf("%s is not a list of array tasks", job.Quote(indices))
		}
		tasks += int((last-first)/step) + 1
	}
	return tasks, nil
}
