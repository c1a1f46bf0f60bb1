package estimate

import (
	"slices"
	"strings"
	"time"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler"
	"gpuportal/internal/site"
)

// Report is a check in the JSON form that the command and the API share. Programs rely on its names.
type Report struct {
	Site            string           `json:"site"`
	OK              bool             `json:"ok" doc:"False when any finding is an error."`
	Queue           string           `json:"queue" doc:"The queue or partition that the job goes to, or empty."`
	Server          string           `json:"server,omitempty" doc:"The queue's server, at a site that has several."`
	QoS             string           `json:"qos,omitempty"`
	WalltimeSeconds *int64           `json:"walltime_seconds" doc:"Null when no time limit applies."`
	Jobs            int              `json:"jobs" doc:"The size of the array, or 1."`
	Placement       *PlacementReport `json:"placement" doc:"For one job. Null when it cannot be placed."`
	Cost            *CostReport      `json:"cost" doc:"Null when the job cannot be placed, or no rate or time limit applies."`
	Findings        []FindingReport  `json:"findings" nullable:"false"`
	Sharings        []SharingReport  `json:"sharings,omitempty" doc:"With advise: the same job under each sharing."`
	Advice          []AdviceReport   `json:"advice,omitempty" doc:"With advise: at most three suggestions, the largest saving first."`
	OtherSites      []string         `json:"other_sites,omitempty" doc:"Sites that the request seems to be written for."`
	Fixed           *FixedReport     `json:"fixed,omitempty" doc:"Present when fixing was asked for, unless the script is too large."`
}

// PlacementReport is what one job gets.
type PlacementReport struct {
	Model    string          `json:"model" doc:"Several models are joined by +."`
	Nodes    int             `json:"nodes"`
	Hosts    []string        `json:"hosts,omitempty" doc:"Only under now: the names of those nodes."`
	Assigned ResourcesReport `json:"assigned" doc:"What the scheduler gives the job."`
	Held     ResourcesReport `json:"held" doc:"What the job is charged on."`
}

// ResourcesReport is an amount of resources.
type ResourcesReport struct {
	Vnodes *int  `json:"vnodes,omitempty" doc:"PBS only."`
	GPUs   int   `json:"gpus"`
	Shards int   `json:"shards,omitempty" doc:"Shares of GPUs, which gpus leaves out."`
	MPS    int   `json:"mps,omitempty" doc:"The same, through MPS."`
	CPUs   int   `json:"cpus"`
	MemMiB int64 `json:"mem_mib"`
}

// CostReport is the price of a placement.
type CostReport struct {
	Unit       string      `json:"unit"`
	PerHour    job.Amount  `json:"per_hour" doc:"For one job."`
	Total      job.Amount  `json:"total" doc:"For every job, each run to its time limit."`
	TotalMin   *job.Amount `json:"total_min,omitempty" doc:"Present when a busy cluster could change the total."`
	TotalMax   *job.Amount `json:"total_max,omitempty"`
	GPUHours   job.Amount  `json:"gpu_hours" doc:"GPU time held in all. A MIG slice, a shard or an MPS share counts as its part of a card."`
	Arithmetic []string    `json:"arithmetic" nullable:"false" doc:"The total written out for people."`
}

// FindingReport is one finding.
type FindingReport struct {
	Severity    job.Severity `json:"severity" enum:"error,warning,note"`
	Code        job.Code     `json:"code"`
	Message     string       `json:"message"`
	Field       job.Field    `json:"field,omitempty"`
	Line        int          `json:"line,omitempty"`
	Fix         string       `json:"fix,omitempty" doc:"With advise or fix: what would remove the finding."`
	FixOptional bool         `json:"fix_optional,omitempty" doc:"The fix is a choice that only the user can make, so fixing leaves it alone."`
	OtherFixes  []string     `json:"other_fixes,omitempty" doc:"Further ways out of an error. One that shrinks the job comes last."`
}

// SharingReport is the job's price under one sharing.
type SharingReport struct {
	Sharing  job.Sharing `json:"sharing" enum:"shared,excl,exclhost"`
	Title    string      `json:"title"`
	Chosen   bool        `json:"chosen"`
	OK       bool        `json:"ok"`
	Total    *job.Amount `json:"total,omitempty"`
	Option   string      `json:"option" doc:"How to ask the scheduler for it."`
	Obstacle string      `json:"obstacle,omitempty" doc:"The error that this sharing has and the chosen one does not."`
}

// AdviceReport is one suggestion.
type AdviceReport struct {
	Kind    SuggestionKind `json:"kind"`
	Label   string         `json:"label"`
	Saves   job.Amount     `json:"saves"`
	Gain    string         `json:"gain"`
	GivesUp string         `json:"gives_up"`
}

// FixedReport is the source after every fix that needs no choice.
type FixedReport struct {
	Script  string      `json:"script"`
	Args    []string    `json:"args,omitempty"`
	Applied []string    `json:"applied,omitempty"`
	OK      bool        `json:"ok"`
	Cost    *CostReport `json:"cost,omitempty" doc:"Present when the fixed job has a price that the engine can vouch for."`
	// Findings are those that remain.
	Findings []FindingReport `json:"findings" nullable:"false"`
}

// Report writes the check out, with the fixed source if withFixed is set. See Elsewhere for sites.
func (c *Check) Report(withFixed bool, sites func() []*site.Site) Report {
	r := Report{Site: c.Site.ID, OK: c.OK(), Jobs: c.Request.Jobs(), Findings: c.findingReports()}
	if queue := c.Destination.Queue; queue != nil {
		r.Queue = queue.Name
		if len(c.Site.Servers) > 1 {
			r.Server = c.Site.Server(queue.Server).Name
		}
	}
	if c.Destination.QoS != nil {
		r.QoS = c.Destination.QoS.Name
	}
	if c.Walltime.Set {
		r.WalltimeSeconds = new(int64(c.Walltime.Value / time.Second))
	}
	r.Placement, r.Cost = c.PlacementReport(), c.CostReport()
	r.OtherSites = job.Each(c.Elsewhere(sites), func(s *site.Site) string { return s.ID })
	// A caller may have read only the start of a source that is too large, so none of it is handed back.
	if withFixed && sizeOf(c.Source) <= job.MaxScriptSize {
		fixed, applied := c.Fixed()
		r.Fixed = &FixedReport{
			Script: fixed.Source.Script, Args: fixed.Source.Args, Applied: applied, OK: fixed.OK(), Findings: fixed.findingReports(),
		}
		if !fixed.Has(job.CodeUncertain) {
			r.Fixed.Cost = fixed.CostReport()
		}
	}
	return r
}

// Add puts in findings that the engine does not make, each after those as grave.
func (r *Report) Add(findings ...job.Finding) {
	r.Findings = append(r.Findings, job.Each(findings, findingReport)...)
	slices.SortStableFunc(r.Findings, func(a, b FindingReport) int { return a.Severity.Compare(b.Severity) })
	r.OK = r.OK && !job.HasError(findings)
}

func findingReport(f job.Finding) FindingReport {
	return FindingReport{Severity: f.Severity, Code: f.Code, Message: f.Message, Field: f.Field, Line: f.Line}
}

// PlacementReport is nil for a job that is not placed.
func (e *Estimate) PlacementReport() *PlacementReport {
	if e.Placement == nil {
		return nil
	}
	totals := e.Placement.Totals()
	shares := e.Placement.Shares()
	resources := func(r job.Resources, vnodes int) ResourcesReport {
		report := ResourcesReport{GPUs: r.GPUs, CPUs: r.CPUs, MemMiB: r.Mem.In(job.MiB)}
		if r.GPUs == 0 {
			report.Shards, report.MPS = shares.Of(job.Shard), shares.Of(job.MPS)
		}
		if scheduler.TraitsOf(e.Site.Scheduler).HasVnodes {
			report.Vnodes = &vnodes
		}
		return report
	}
	return &PlacementReport{
		Model: strings.Join(e.Models(), "+"), Nodes: totals.Nodes,
		Assigned: resources(totals.Assigned, totals.AssignedVnodes), Held: resources(totals.Held, totals.HeldVnodes),
	}
}

// CostReport is nil for a job that has no price.
func (e *Estimate) CostReport() *CostReport {
	if e.Cost == nil {
		return nil
	}
	report := &CostReport{Unit: e.Cost.Unit, PerHour: e.Cost.PerHour(), Total: e.Cost.Total, GPUHours: e.GPUHours(), Arithmetic: e.Arithmetic()}
	if e.Cost.Varies() {
		report.TotalMin, report.TotalMax = &e.Cost.Min, &e.Cost.Max
	}
	return report
}

func (e *Estimate) adviceReports() []AdviceReport {
	return job.Each(e.Advise(), func(s Suggestion) AdviceReport {
		return AdviceReport{Kind: s.Kind, Label: s.Label, Saves: s.Saves, Gain: s.Gain, GivesUp: s.GivesUp}
	})
}

func (e *Estimate) sharingReports() []SharingReport {
	if e.Cost == nil {
		return nil
	}
	var reports []SharingReport
	for _, v := range e.Variants() {
		report := SharingReport{Sharing: v.Sharing, Title: v.Title, Option: v.Option, Chosen: v.Chosen, OK: v.OK()}
		if obstacle := v.newError(e); obstacle != nil {
			report.Obstacle = obstacle.Message
		}
		if e.sameUnit(v.Estimate) {
			report.Total = &v.Cost.Total
		}
		reports = append(reports, report)
	}
	return reports
}

func (e *Estimate) findingReports() []FindingReport {
	reports := make([]FindingReport, len(e.Findings))
	for i, f := range e.Findings {
		reports[i] = findingReport(f.Finding)
		if f.Fix != nil {
			reports[i].Fix, reports[i].FixOptional = f.Fix.Label, f.Fix.Optional
		}
		reports[i].OtherFixes = job.Each(f.OtherFixes, func(fix *Fix) string { return fix.Label })
	}
	return reports
}
