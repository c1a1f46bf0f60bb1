package wire

import (
	"regexp"
	"strings"
	"time"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/record"
)

// Batch is finished runs, and the cursor that holds once they are in the ledger.
type Batch struct {
	Cursor     string        `json:"cursor" maxLength:"500" doc:"In the collector's own terms."`
	Runs       []FinishedRun `json:"runs,omitempty"`
	OwnServers []string      `json:"own_servers,omitempty" doc:"The names in these records that stand for the server in the path: its own, and those in the ids of PBS jobs that were moved to it."`
	Failure    string        `json:"failure,omitempty" doc:"Why the accounting could not be read. Such a batch has no runs, and leaves the cursor where it is."`
}

// BatchReceipt answers a Batch.
type BatchReceipt struct {
	Cursor     string   `json:"cursor" doc:"Committed with the runs."`
	Imported   int      `json:"imported"`
	Duplicates int      `json:"duplicates"`
	Problems   []string `json:"problems,omitempty" doc:"Runs that were rejected or held back, or that disagree with the ledger. Sending them again changes nothing."`
}

// FinishedRun is a job.Run.
type FinishedRun struct {
	JobFacts
	Server             string        `json:"server,omitempty" doc:"As the record names it. Left out, it is the one in the path."`
	Reservation        string        `json:"reservation,omitempty"`
	End                time.Time     `json:"end"`
	NeverStarted       bool          `json:"never_started,omitempty" doc:"Its start is then its end."`
	ElapsedSeconds     *int32        `json:"elapsed_seconds,omitempty"`
	EndState           job.EndState  `json:"ending,omitempty" enum:"completed,failed,out_of_memory,timed_out,cancelled,requeued,preempted,node_failure,resized"`
	ExitStatus         *int          `json:"exit_status,omitempty"`
	Options            string        `json:"options,omitempty" doc:"The resource options of a Slurm job's submit line, with spaces between them."`
	OptionsWhole       bool          `json:"options_whole,omitempty" doc:"No script can have added to them."`
	Constraint         string        `json:"constraint,omitempty"`
	Billing            *int          `json:"billing,omitempty"`
	Count              int           `json:"run_count,omitempty"`
	ClockOffsetSeconds *int32        `json:"clock_offset_seconds,omitempty" doc:"How far the PBS server's clocks were ahead of UTC at its end."`
	Use                job.Use       `json:"use,omitempty" doc:"The record's figures of what the run used: cput=00:10:00 mem=7068kb."`
	Event              job.EventKind `json:"event,omitempty" enum:"before_release,after_release,suspension,resumption,still_running" doc:"Marks a record from the course of a run."`
	EventClock         time.Time     `json:"event_clock,omitzero" doc:"That record's stamp, read as if in UTC."`
}

// BatchOf returns what is sent of runs, which has no paths.
func BatchOf(runs []job.Run, cursor string, ownServers ...string) Batch {
	return Batch{Cursor: cursor, OwnServers: ownServers, Runs: job.Each(runs, func(r job.Run) FinishedRun {
		return FinishedRun{
			JobFacts: factsOf(&r), Server: r.Server, Reservation: r.Reservation, End: r.End, NeverStarted: r.NeverStarted,
			ElapsedSeconds: secondsOf(r.Elapsed), EndState: r.EndState, ExitStatus: r.ExitStatus.Pointer(),
			Options: r.Options.Text, OptionsWhole: r.Options.Whole, Constraint: r.Constraint, Billing: r.Billing.Pointer(),
			Count: r.Count, ClockOffsetSeconds: secondsOf(r.ClockOffset), Use: r.Use, Event: r.Event.Kind, EventClock: r.Event.Clock,
		}
	})}
}

// Facts returns the runs, unchecked.
func (b *Batch) Facts() []job.Run {
	return job.Each(b.Runs, func(r FinishedRun) job.Run {
		return job.Run{
			Server: r.Server, ID: r.ID, Name: r.Name, User: r.User, Account: r.Account, Group: r.Group, Project: r.Project,
			Queue: r.Queue, QoS: r.QoS, Reservation: r.Reservation,
			Submitted: r.Submitted, Start: r.Start, End: r.End, NeverStarted: r.NeverStarted, Elapsed: durationOf(r.ElapsedSeconds),
			EndState: r.EndState, ExitStatus: optional(r.ExitStatus), Walltime: durationOf(r.WalltimeSeconds),
			Asked: r.Asked.facts(), Assigned: r.Assigned.facts(), Select: r.Select, Place: r.Place, ExecVnode: r.ExecVnode,
			JobWide: job.ResourceList(r.JobWide), Constraint: r.Constraint, NodeList: r.NodeList, Billing: optional(r.Billing),
			Options: job.Options{Text: r.Options, Whole: r.OptionsWhole}, ExecHost: r.ExecHost,
			Count: r.Count, ClockOffset: durationOf(r.ClockOffsetSeconds), Use: r.Use, Event: job.Event{Kind: r.Event, Clock: r.EventClock},
		}
	})
}

func factsOf(r *job.Run) JobFacts {
	return JobFacts{
		ID: r.ID, Name: record.WithoutPaths(r.Name), User: r.User, Account: r.Account, Group: r.Group, Project: r.Project,
		Queue: r.Queue, QoS: r.QoS, Submitted: r.Submitted, Start: r.Start, WalltimeSeconds: secondsOf(r.Walltime),
		Asked: allotmentOf(r.Asked), Assigned: allotmentOf(r.Assigned),
		Select: withoutPathValues(r.Select), Place: r.Place, ExecHost: cpuIndex.ReplaceAllString(r.ExecHost, ""), ExecVnode: r.ExecVnode,
		JobWide: string(r.JobWide), NodeList: r.NodeList,
	}
}

// cpuIndex is what follows each host in an exec_host.
var cpuIndex = regexp.MustCompile(`/[^+]*`)

var pathValue = regexp.MustCompile(`=(?:"[^"]*/[^"]*"|'[^']*/[^']*'|[^:+=]*/[^:+]*)`)

// withoutPathValues replaces each value in a select that is a path, as a container's image is.
func withoutPathValues(statement string) string {
	if !strings.Contains(statement, "/") {
		return statement
	}
	return pathValue.ReplaceAllString(statement, "=path")
}

func optional(n *int) job.Optional[int] {
	if n == nil {
		return job.Optional[int]{}
	}
	return job.Some(*n)
}
