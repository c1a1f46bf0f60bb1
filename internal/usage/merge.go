package usage

import (
	"fmt"
	"time"

	"gpuportal/internal/job"
)

// merger fills the gaps in one record of a run from another, and notes the first fact on which they disagree.
type merger struct {
	// filled says that a fact was added which the charge may depend on, and noted that some other was.
	filled, noted bool
	disagreement  string
}

// merge gives kept the facts that only again has. They may differ, unreported, in what changes no charge or total.
func (m *merger) merge(kept *job.Run, again job.Run) {
	m.mergeTimes(kept, &again)
	m.mergeHosts(kept, &again)
	m.note(kept, &again)
	agree(m, "user", &kept.User, again.User, job.Quote)
	agree(m, "account", &kept.Account, again.Account, job.Quote)
	agree(m, "group", &kept.Group, again.Group, job.Quote)
	agree(m, "project", &kept.Project, again.Project, job.Quote)
	agree(m, "queue", &kept.Queue, again.Queue, job.Quote)
	agree(m, "QoS", &kept.QoS, again.QoS, job.Quote)
	agree(m, "elapsed time", &kept.Elapsed, again.Elapsed, func(d job.Optional[time.Duration]) string { return job.FormatDuration(d.Value) })
	agree(m, "end", &kept.End, again.End, func(t time.Time) string { return t.Format(time.RFC3339) })
	agree(m, "ending", &kept.EndState, again.EndState, func(e job.EndState) string { return string(e) })
	agree(m, "number of nodes", &kept.Assigned.Nodes, again.Assigned.Nodes, job.Number)
	agree(m, "number of CPUs", &kept.Assigned.CPUs, again.Assigned.CPUs, job.Number)
	agree(m, "number of GPUs", &kept.Assigned.GPUs, again.Assigned.GPUs, job.Number)
	agree(m, "memory", &kept.Assigned.Mem, again.Assigned.Mem, job.Size.String)
	types := gpuTypesText(kept.Assigned.GPUTypes)
	agree(m, "type of GPU", &types, gpuTypesText(again.Assigned.GPUTypes), job.Quote)
	kept.Assigned.GPUTypes = gpuTypesOf(types)
	shares := sharesText(kept.Assigned.Shares)
	agree(m, "share of a GPU", &shares, sharesText(again.Assigned.Shares), job.Quote)
	kept.Assigned.Shares = sharesOf(shares)
	agree(m, "place", &kept.Place, again.Place, job.Quote)
	agree(m, "exec_vnode", &kept.ExecVnode, again.ExecVnode, job.Quote)
	agree(m, "list of resources", &kept.JobWide, again.JobWide, func(w job.ResourceList) string { return job.Quote(string(w)) })
	agree(m, "node list", &kept.NodeList, again.NodeList, job.Quote)
	agree(m, "billing", &kept.Billing, again.Billing, func(n job.Optional[int]) string { return job.Number(n.Value) })

	fill(m, &kept.Name, again.Name)
	fill(m, &kept.Reservation, again.Reservation)
	fill(m, &kept.Submitted, again.Submitted)
	fill(m, &kept.NeverStarted, again.NeverStarted && kept.Assigned.IsZero())
	fill(m, &kept.ExitStatus, again.ExitStatus)
	fill(m, &kept.Walltime, again.Walltime)
	fill(m, &kept.Select, again.Select)
	fill(m, &kept.Constraint, again.Constraint)
	if again.Options.Whole && !kept.Options.Whole {
		kept.Options = job.Options{}
	}
	fill(m, &kept.Options, again.Options)
	if kept.Asked.IsZero() && !again.Asked.IsZero() {
		kept.Asked, m.filled = again.Asked, true
	}
	if kept.Asked.Shares == nil && again.Asked.Shares != nil {
		kept.Asked.Shares, m.filled = again.Asked.Shares, true
	}
}

// mergeTimes widens a run that sacct has cut to a window, and leaves the two with the same times if that is all that differs.
func (m *merger) mergeTimes(kept, again *job.Run) {
	own, other := kept.Outline(), again.Outline()
	switch {
	case own.IsWindowWith(other):
		whole := own.Join(other)
		if whole.Start != own.Start || whole.End != own.End {
			times := whole.Sketch()
			kept.Start, kept.End, m.filled = times.Start.UTC(), times.End.UTC(), true
			kept.Elapsed = job.Some(times.Elapsed.Value)
		}
		if whole.Start != own.Start && !again.Submitted.IsZero() {
			kept.Submitted = again.Submitted
		}
		again.End, again.Elapsed = kept.End, kept.Elapsed
	case kept.EndState == job.Requeued && again.End.Sub(kept.End).Abs() <= time.Minute:
		// Old PBS servers write a rerun twice, moments apart.
		again.End = kept.End
	}
}

// mergeHosts lets a count of nodes that was made from the names of vnodes give way to one from exec_host.
func (m *merger) mergeHosts(kept, again *job.Run) {
	switch {
	case kept.ExecVnode != again.ExecVnode && kept.ExecVnode != "":
	case again.ExecHost == "" && kept.ExecHost != "":
		again.Assigned.Nodes = kept.Assigned.Nodes
	case again.ExecHost != "" && kept.ExecHost == "":
		m.filled, m.noted = m.filled || kept.Assigned.Nodes != again.Assigned.Nodes, true
		kept.ExecHost, kept.Assigned.Nodes = again.ExecHost, again.Assigned.Nodes
		if !kept.Asked.IsZero() {
			kept.Asked.Nodes = again.Asked.Nodes
		}
	}
}

// note fills in what is no reason to price a run again.
func (m *merger) note(kept, again *job.Run) {
	var unpriced merger
	fill(&unpriced, &kept.Count, again.Count)
	fill(&unpriced, &kept.ClockOffset, again.ClockOffset)
	if own, other, differ := kept.Use.DisagreesOnIdleGPUs(again.Use); differ && m.disagreement == "" {
		m.disagreement = fmt.Sprintf("its number of idle GPUs is %d here and %d in the ledger", other, own)
	}
	use := kept.Use.With(again.Use)
	m.noted = m.noted || unpriced.filled || use != kept.Use
	kept.Use = use
}

func fill[T comparable](m *merger, kept *T, again T) {
	var missing T
	if *kept == missing && again != missing {
		*kept, m.filled = again, true
	}
}

func agree[T comparable](m *merger, fact string, kept *T, again T, show func(T) string) {
	var missing T
	fill(m, kept, again)
	if again != missing && again != *kept && m.disagreement == "" {
		m.disagreement = fmt.Sprintf("its %s is %s here and %s in the ledger", fact, show(again), show(*kept))
	}
}
