package cluster

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"gpuportal/internal/estimate"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// prediction is one task of every waiting job that asks for the same.
type prediction struct {
	Job
	// estimate is nil if the request cannot be read.
	estimate *estimate.Estimate
	// models and hasNoRoom keep what has been worked out for an earlier such job.
	models    []string
	hasNoRoom bool
}

// usableModels returns those that the job could land on, or none if it may be any in its queues.
func (p *prediction) usableModels() []string {
	e := p.estimate
	if p.models != nil || e == nil || e.Placer == nil || len(e.WithRivals()) > 1 {
		return p.models
	}
	for i := range e.Site.Models {
		name := e.Site.Models[i].Name
		if _, usable := e.Placer.Need(name); usable {
			p.models = append(p.models, name)
		}
	}
	return p.models
}

// predict returns where the engine would place one task of a waiting job, at what cost, or why it cannot run.
func predict(s *site.Site, j *Job, at time.Time) *prediction {
	task := &prediction{}
	task.Queue, _, _ = strings.Cut(j.Queue, ",")
	reading := j.read(s)
	if reading.Incomplete {
		task.Caveat = "The portal cannot read what the job asks for."
		return task
	}
	e := estimate.Request(s, reading.Request, at)
	task.estimate = &e
	findings := reading.Findings
	for _, f := range e.Findings {
		findings = append(findings, f.Finding)
	}
	if e.Destination.Queue != nil && task.Queue != j.Queue {
		task.Queue = e.Destination.Queue.Name
	}
	doubt := firstMessage(findings, job.CodeUncertain)
	if doubt == "" {
		task.CannotRun = obstacleOf(&e)
	}
	if e.Placement != nil {
		models := e.Models()
		totals := e.Placement.Totals()
		slices.Sort(models)
		task.Model = strings.Join(models, "+")
		task.Nodes = totals.Nodes
		task.GPUs = totals.Held.GPUs
		task.AskedGPUs = totals.Asked.GPUs
		task.Shares = e.Placement.Shares()
	} else if e.Destination.Queue != nil {
		task.Model = onlyModel(s, e.Destination.Queue)
	}
	switch {
	case e.Cost != nil:
		task.Cost = Cost{Unit: e.Cost.Unit, PerHour: e.Cost.PerHour(), AtMost: job.Some(e.Cost.Max),
			Caveat: cmp.Or(doubt, firstMessage(findings, estimate.CodePriceRange, estimate.CodeNoRate))}
	case !e.OK() && e.Placement == nil:
		task.Caveat = e.Findings[0].Message
	default:
		task.Caveat = cmp.Or(firstMessage(findings, estimate.CodeNoRate, estimate.CodeNoTimeLimit), doubt, "The portal cannot place the job.")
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
	finding, _ := job.First(findings, func(f job.Finding) bool { return slices.Contains(codes, f.Code) })
	return finding.Message
}
