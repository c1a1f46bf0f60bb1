package cluster

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"gpuportal/internal/catalog"
	"gpuportal/internal/charge"
	"gpuportal/internal/job"
	"gpuportal/internal/postgres"
	"gpuportal/internal/scheduler"
	"gpuportal/internal/scheduler/pbs/acctlog"
	"gpuportal/internal/site"
	"gpuportal/internal/usage"
)

// pricer works out the jobs of one snapshot.
type pricer struct {
	former  usage.FormerCodes
	site    *site.Site
	history catalog.History
	snap    *job.Snapshot
	// predicted holds one waiting task for each distinct request.
	predicted map[requestKey]*prediction
}

type requestKey struct {
	options, queue, qos string
	walltime            job.Optional[time.Duration]
}

func (p *pricer) entry(l *job.Live) entry {
	e := entry{array: storable(l.Array), Job: Job{
		Server: p.snap.Server, ID: storable(l.ID), Name: storable(l.Name), User: storable(l.User),
		Project: p.projectOf(l), Queue: storable(l.Queue), QoS: l.QoS,
		State: l.State, InReservation: l.InReservation, Submitted: l.Submitted, Walltime: l.Walltime, Options: scheduler.For(p.site).OptionsOf(l),
		Nodes: l.Asked.Nodes, GPUs: l.Asked.GPUs, AskedGPUs: l.Asked.GPUs, Shares: job.TotalShares(l.Asked.Shares),
	}}
	if !l.State.Waiting() {
		e.counted = countedOf(l, p.snap.Taken, p.priceStarted(&e, l))
		return e
	}
	e.Waiting = l.Count()
	e.Reason = storable(l.Reason)
	e.EstimatedStart = l.EstimatedStart
	if before, _, several := strings.Cut(e.ID, "_["); several {
		e.taskPrefix = before + "_"
	} else if strings.HasSuffix(e.ID, "[]") {
		e.taskPrefix = strings.TrimSuffix(e.ID, "]")
	}
	key := requestKey{options: strings.Join(e.Options, "\x00"), queue: l.Queue, qos: l.QoS, walltime: l.Walltime}
	task := p.predicted[key]
	if task == nil {
		task = predict(p.site, &e.Job, p.snap.Taken)
		p.predicted[key] = task
	}
	e.prediction = task
	e.Queue = task.Queue
	e.Model = task.Model
	e.Cost = task.Cost
	e.CannotRun = task.CannotRun
	e.AtMost.Value = e.AtMost.Value.Mul(job.Whole(int64(e.Waiting)))
	if task.Nodes > 0 {
		e.Nodes, e.GPUs, e.AskedGPUs = task.Nodes, task.GPUs, task.AskedGPUs
		e.Shares = cmp.Or(task.Shares, e.Shares)
	}
	return e
}

// projectOf returns the code that the ledger will charge a job to.
func (p *pricer) projectOf(l *job.Live) string {
	return p.former.Follow(storable(p.site.ProjectCode(l.Account, l.Group, l.Project)), cmp.Or(l.Start, p.snap.Taken))
}

// priceStarted charges a job as the ledger will, and returns its price if it has one.
func (p *pricer) priceStarted(j *entry, l *job.Live) *charge.Price {
	j.Running = 1
	j.Start = l.Start
	j.Nodes = l.Assigned.Nodes
	j.Shares = job.TotalShares(l.Assigned.Shares)
	j.Hosts, j.GPUUse = hostsOf(l), l.GPUUse
	run := l.RunFor(j.Server, l.Walltime.Value)
	run.Start = cmp.Or(l.Start, p.snap.Taken)
	number, charged, working := usage.PriceByRevision(p.history, p.site, &run)
	if len(l.GPUUse) > 0 {
		revision, _ := p.history.Numbered(number)
		detail := usage.Detail{Run: usage.Run{Facts: run, Charge: charged}, Policy: revision.Site, Working: working}
		p.noteIdle(j, &startedJob{l, detail, p.snap.Taken})
	}
	j.Model, j.GPUs = charged.Model, charged.HeldGPUs.Or(l.Assigned.GPUs)
	if working.Price == nil {
		j.Caveat = charged.Reason
		return nil
	}
	j.Unit, j.PerHour = charged.Unit, working.Price.PerHour()
	if !l.Start.IsZero() {
		j.SoFar = working.Price.For(l.Elapsed(p.snap.Taken))
	}
	switch {
	case !l.Walltime.Set:
		j.Caveat = "The job has no time limit."
	case l.State == job.Running && j.SoFar.Cmp(charged.Amount) > 0:
		j.AtMost, j.Caveat = job.Some(j.SoFar), "The job has outrun its time limit, and is charged until it is stopped."
	default:
		j.AtMost = job.Some(charged.Amount)
	}
	return working.Price
}

func hostsOf(l *job.Live) string {
	const most = 4
	vnodes, err := acctlog.AppendVnodes(nil, l.ExecHost, l.ExecVnode)
	if err != nil {
		return storable(l.NodeList)
	}
	hosts := job.Each(vnodes, func(v acctlog.Vnode) string { return v.Host })
	hosts = slices.Compact(hosts)
	if len(hosts) > most {
		hosts = append(hosts[:most], "…")
	}
	return storable(strings.Join(hosts, ","))
}

// longestText bounds a name or a reason, which is only shown.
const longestText = 500

func storable(text string) string { return postgres.Storable(text[:min(len(text), longestText)]) }
