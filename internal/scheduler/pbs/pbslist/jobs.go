package pbslist

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/pbs/acctlog"
	"gpuportal/internal/scheduler/record"
)

// jobReader relies on qstat listing an array's subjobs straight after their parent.
type jobReader struct {
	listing *record.Listing
	zone    *time.Location
	// parent is the array being read, and stateCount its array_state_count until a subjob is seen.
	parent     job.Live
	stateCount string
	// orphan is the array of the latest subjob that came without its parent.
	orphan string
}

// states leaves out those of jobs that have finished or moved to another server.
var states = map[string]job.State{
	"R": job.Running, "E": job.Running, "S": job.Suspended, "U": job.Suspended,
	"Q": job.Queued, "T": job.Queued, "B": job.Queued, "H": job.Held, "W": job.Deferred,
}

func (r *jobReader) add(fullID string, a attributes) {
	l := a.live(fullID, r.listing.Taken, r.zone)
	r.listing.NoBackfill = r.listing.NoBackfill || l.State == job.Queued && inStrictOrder.MatchString(l.Reason)
	r.listing.SoftLimits = r.listing.SoftLimits || a["Resource_List.soft_walltime"] != ""
	if l.Array == "" || l.Array != r.parent.Array {
		r.closeArray()
	} else {
		r.stateCount = ""
		// A subjob that has not started shows only some of its parent's attributes, and not its hold.
		l.Account = cmp.Or(l.Account, r.parent.Account)
		l.Group = cmp.Or(l.Group, r.parent.Group)
		l.Project = cmp.Or(l.Project, r.parent.Project)
		l.JobWide = cmp.Or(l.JobWide, r.parent.JobWide)
		l.InReservation = l.InReservation || r.parent.InReservation
		if l.State == job.Queued && r.parent.State.Waiting() {
			l.State, l.Reason = r.parent.State, cmp.Or(l.Reason, r.parent.Reason)
			l.EstimatedStart, l.PlannedNodes = r.parent.EstimatedStart, r.parent.PlannedNodes
			if l.State == job.Queued {
				// An array's plan is for its next subjob alone.
				r.parent.EstimatedStart, r.parent.PlannedNodes = time.Time{}, ""
			}
		}
	}
	switch code := a["job_state"]; {
	case code == "F" || code == "X" || code == "M":
	case strings.HasSuffix(l.ID, "[]") && l.Array == r.orphan:
		r.listing.Caveat = "an array comes after its subjobs, so their holds and projects may be lost. Keep the order in which qstat prints them"
	case strings.HasSuffix(l.ID, "[]"):
		r.parent, r.stateCount = l, a["array_state_count"]
	default:
		if l.Array != r.parent.Array {
			r.orphan = l.Array
		}
		l.State = cmp.Or(l.State, job.State(code))
		err := readAssigned(&l)
		r.listing.AddJob(l, err)
	}
}

// closeArray counts the tasks of an array that was listed without its subjobs, as it is without qstat -t.
func (r *jobReader) closeArray() {
	for item := range strings.FieldsSeq(r.stateCount) {
		state, digits, _ := strings.Cut(item, ":")
		tasks := r.parent
		tasks.Tasks, _ = strconv.Atoi(digits)
		if tasks.Tasks == 0 {
			continue
		}
		switch state {
		case "Running", "Exiting":
			tasks.State, tasks.Reason = job.Running, ""
			tasks.EstimatedStart, tasks.PlannedNodes = time.Time{}, ""
			r.listing.AddJob(tasks, nil)
		case "Queued":
			r.listing.AddJob(tasks, nil)
		}
	}
	r.parent, r.stateCount = job.Live{}, ""
}

func (a attributes) live(fullID string, listed time.Time, zone *time.Location) job.Live {
	owner, _, _ := strings.Cut(a["Job_Owner"], "@")
	group, _, _ := strings.Cut(strings.ReplaceAll(a["group_list"], "@", ","), ",")
	l := job.Live{
		State: states[a["job_state"]], Name: a["Job_Name"], User: cmp.Or(a["euser"], owner), Queue: a["queue"],
		Account: a["Account_Name"], Group: cmp.Or(a["egroup"], group), Project: acctlog.Project(a["project"]),
		Submitted: moment(a["ctime"], zone), Select: a["Resource_List.select"], Place: a["Resource_List.place"], JobWide: a.jobWide(),
		InReservation: a["reserve_ID"] != "",
	}
	l.ID, _, _ = strings.Cut(fullID, ".")
	if number, _, inArray := strings.Cut(l.ID, "["); inArray {
		l.Array = number
	}
	l.Walltime.Value, l.Walltime.Set = acctlog.Clock(a["Resource_List.walltime"])
	// These totals are only shown. The price comes from select.
	l.Asked.Resources, _ = a.resources("Resource_List.")
	l.Asked.Nodes = a.count("Resource_List.nodect")
	if l.Select != "" {
		l.Options = []string{"-l", "select=" + l.Select, "-l", "place=" + cmp.Or(l.Place, string(job.Free))}
	}
	if !l.State.Waiting() {
		l.Start, l.ExecHost, l.ExecVnode = moment(a["stime"], zone), a["exec_host"], a["exec_vnode"]
		l.Ran.Value, l.Ran.Set = acctlog.Clock(a["resources_used.walltime"])
		return l
	}
	l.Reason = a.reason(l.State)
	if l.State == job.Queued {
		plan := a.plan(listed, zone)
		l.EstimatedStart, l.PlannedNodes = plan.Start, plan.Nodes
	}
	if l.State == job.Deferred {
		l.EstimatedStart = moment(a["Execution_Time"], zone)
	}
	return l
}

func (a attributes) jobWide() job.ResourceList {
	var entries []string
	for key, value := range a {
		name, listed := strings.CutPrefix(key, "Resource_List.")
		if listed && acctlog.IsSiteResource(name, value) {
			entries = append(entries, name+"="+value)
		}
	}
	return job.ResourceListOf(entries)
}

// reason uses Slurm's words for a hold or a start time, on which PBS makes no comment of its own.
func (a attributes) reason(state job.State) string {
	comment := record.WithoutPaths(strings.TrimSpace(a["comment"]))
	if strings.HasPrefix(comment, "Job Array Began") || strings.HasPrefix(comment, "Job run at") {
		comment = ""
	}
	switch holds := a["Hold_Types"]; {
	case state == job.Deferred:
		return "BeginTime"
	case state != job.Held:
		return comment
	case strings.Contains(holds, "u"):
		return "JobHeldUser"
	case holds == "s" && strings.Contains(a["depend"], "after"):
		return "Dependency"
	}
	return cmp.Or(comment, "JobHeldAdmin")
}

func moment(text string, zone *time.Location) time.Time {
	if seconds, err := strconv.ParseUint(text, 10, 34); err == nil && seconds > 0 {
		return time.Unix(int64(seconds), 0).UTC()
	}
	at, _ := time.ParseInLocation(time.ANSIC, text, zone)
	return at.UTC()
}

func readAssigned(l *job.Live) error {
	if l.ExecVnode == "" {
		return nil
	}
	vnodes, err := acctlog.AppendVnodes(nil, l.ExecHost, l.ExecVnode)
	acctlog.AddVnodes(&l.Assigned, vnodes)
	if !acctlog.CountsGPUs(l.Select) {
		l.Asked.GPUs = l.Assigned.GPUs
	}
	return err
}
