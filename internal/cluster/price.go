package cluster

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"gpuportal/internal/catalog"
	"gpuportal/internal/estimate"
	"gpuportal/internal/job"
	"gpuportal/internal/postgres"
	"gpuportal/internal/scheduler/pbs/acctlog"
	"gpuportal/internal/site"
	"gpuportal/internal/usage"
)

// pricer works out the jobs of one snapshot.
type pricer struct {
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

// prediction is what the engine makes of one waiting task.
type prediction struct {
	queue, model           string
	nodes, gpus, askedGPUs int
	cost                   Cost
	cannotRun              *Obstacle
}

func (p *pricer) entry(l *job.Live) entry {
	e := entry{array: storable(l.Array), Job: Job{
		Server: p.snap.Server, ID: storable(l.ID), Name: storable(l.Name), User: storable(l.User),
		Project: storable(p.site.ProjectCode(l.Account, l.Group, l.Project)), Queue: storable(l.Queue), QoS: l.QoS,
		State: l.State, Submitted: l.Submitted, Walltime: l.Walltime, Options: l.Options,
		Nodes: l.Asked.Nodes, GPUs: l.Asked.GPUs, AskedGPUs: l.Asked.GPUs,
	}}
	if !l.State.Waiting() {
		p.priceStarted(&e.Job, l)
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
	key := requestKey{options: strings.Join(l.Options, "\x00"), queue: l.Queue, qos: l.QoS, walltime: l.Walltime}
	task := p.predicted[key]
	if task == nil {
		task = predict(p.site, &e.Job, p.snap.Taken)
		p.predicted[key] = task
	}
	e.Queue = task.queue
	e.Model = task.model
	e.Cost = task.cost
	e.CannotRun = task.cannotRun
	e.AtMost.Value = e.AtMost.Value.Mul(job.Whole(int64(e.Waiting)))
	if task.nodes > 0 {
		e.Nodes, e.GPUs, e.AskedGPUs = task.nodes, task.gpus, task.askedGPUs
	}
	return e
}

// priceStarted charges a job as the ledger will.
func (p *pricer) priceStarted(j *Job, l *job.Live) {
	j.Running = 1
	j.Start = l.Start
	j.Nodes = l.Assigned.Nodes
	j.Hosts = hostsOf(l)
	run := l.RunFor(j.Server, l.Walltime.Value)
	_, charged, working := usage.PriceByRevision(p.history.Since(cmp.Or(l.Start, p.snap.Taken)), p.site, &run)
	j.Model, j.GPUs = charged.Model, charged.HeldGPUs.Or(l.Assigned.GPUs)
	if working.Price == nil {
		j.Caveat = charged.Reason
		return
	}
	j.Unit, j.PerHour = charged.Unit, working.Price.PerHour()
	if !l.Start.IsZero() {
		j.SoFar = working.Price.For(max(0, p.snap.Taken.Sub(l.Start)))
	}
	switch {
	case !l.Walltime.Set:
		j.Caveat = "The job has no time limit."
	case l.State == job.Running && j.SoFar.Cmp(charged.Amount) > 0:
		j.AtMost, j.Caveat = job.Some(j.SoFar), "The job has outrun its time limit, and is charged until it is stopped."
	default:
		j.AtMost = job.Some(charged.Amount)
	}
}

func hostsOf(l *job.Live) string {
	const most = 4
	vnodes, err := acctlog.AppendVnodes(nil, l.ExecVnode)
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

func predict(s *site.Site, j *Job, at time.Time) *prediction {
	task := &prediction{}
	task.queue, _, _ = strings.Cut(j.Queue, ",")
	reading := j.read(s)
	if reading.Incomplete {
		task.cost.Caveat = "The portal cannot read what the job asks for."
		return task
	}
	e := estimate.Request(s, reading.Request, at)
	findings := reading.Findings
	for _, f := range e.Findings {
		findings = append(findings, f.Finding)
	}
	if e.Destination.Queue != nil && task.queue != j.Queue {
		task.queue = e.Destination.Queue.Name
	}
	doubt := firstMessage(findings, job.CodeUncertain)
	if doubt == "" {
		task.cannotRun = obstacleOf(&e)
	}
	if e.Placement != nil {
		models := e.Models()
		totals := e.Placement.Totals()
		slices.Sort(models)
		task.model = strings.Join(models, "+")
		task.nodes = totals.Nodes
		task.gpus = totals.Held.GPUs
		task.askedGPUs = totals.Asked.GPUs
	} else if e.Destination.Queue != nil {
		task.model = onlyModel(s, e.Destination.Queue)
	}
	switch {
	case e.Cost != nil:
		task.cost = Cost{Unit: e.Cost.Unit, PerHour: e.Cost.PerHour(), AtMost: job.Some(e.Cost.Max),
			Caveat: cmp.Or(doubt, firstMessage(findings, estimate.CodePriceRange, estimate.CodeNoRate))}
	case !e.OK() && e.Placement == nil:
		task.cost.Caveat = e.Findings[0].Message
	default:
		task.cost.Caveat = cmp.Or(firstMessage(findings, estimate.CodeNoRate, estimate.CodeNoTimeLimit), doubt, "The portal cannot place the job.")
	}
	return task
}

// onlyModel names the hardware of a queue that has one kind, so that a job which fits no node is still counted there.
func onlyModel(s *site.Site, q *site.Queue) string {
	if served := s.ModelsOf(q); len(served) == 1 {
		return served[0].Name
	}
	return ""
}

func firstMessage(findings []job.Finding, codes ...job.Code) string {
	if at := slices.IndexFunc(findings, func(f job.Finding) bool { return slices.Contains(codes, f.Code) }); at >= 0 {
		return findings[at].Message
	}
	return ""
}

// longestText bounds a name or a reason, which is only shown.
const longestText = 500

func storable(text string) string { return postgres.Storable(text[:min(len(text), longestText)]) }
