package estimate

import (
	"slices"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler"
	"gpuportal/internal/site"
)

// checkScheduler reports a source that was written for the other scheduler. If that stops it from running, its
// other faults only follow from this one, and fixing them would make a job that nobody asked for.
func (c *Check) checkScheduler() {
	meant, line := scheduler.WrittenFor(c.Job.Script, c.Reading.Command)
	if meant == "" || meant == c.Site.Scheduler {
		return
	}
	runs := c.Site.Scheduler.Title()
	f := job.Warnf(CodeOtherScheduler, "", "This is written for %s, and %s runs %s. Ask for the job in %s's own options, or choose a %s site.",
		meant.Title(), c.Site.Name, runs, runs, meant.Title()).OnLine(line)
	if !c.Readable || !c.OK() && len(c.Job.Args) == 0 {
		f.Severity = job.Error
		c.Estimate, c.Readable = Estimate{Site: c.Site, At: c.At}, false
	}
	c.Findings = slices.Insert(c.Findings, 0, Finding{Finding: f})
}

// Elsewhere returns the sites that the source was plainly written for, if it does not belong to its own.
// It asks for the list of sites only then, so that a caller need not load them.
func (c *Check) Elsewhere(sites func() []*site.Site) []*site.Site {
	if !c.Has(CodeOtherScheduler) && !c.namesUnknownThings() {
		return nil
	}
	var known, sameLanguage []*site.Site
	for _, s := range sites() {
		if s.ID == c.Site.ID {
			continue
		}
		there := check(s, c.Source, c.At, forComparison)
		if there.Has(CodeOtherScheduler) || s.Scheduler != c.Site.Scheduler && !c.Has(CodeOtherScheduler) {
			continue
		}
		sameLanguage = append(sameLanguage, s)
		if there.Readable && !there.namesUnknownThings() && there.namesAnything() {
			known = append(known, s)
		}
	}
	if known == nil && c.Has(CodeOtherScheduler) {
		return sameLanguage
	}
	return known
}

// namesUnknownThings reports an error that comes of naming a queue, QoS, resource or hardware that the site lacks.
func (c *Check) namesUnknownThings() bool {
	return slices.ContainsFunc(c.Findings, func(f Finding) bool {
		return f.Severity == job.Error && (f.Code == job.CodeUnknownQueue || f.Code == job.CodeUnknownHardware || f.Code == job.CodeUnknownOption)
	})
}

// namesAnything reports whether the request names a queue, QoS or hardware, without which it would suit any site.
func (c *Check) namesAnything() bool {
	r := c.Request
	return r.Queue+r.QoS+r.Slurm.Constraint+r.Slurm.Gres.Type+r.Slurm.GPUs.Type+r.Slurm.GPUsPerNode.Type != "" ||
		slices.ContainsFunc(r.PBS.Chunks, func(chunk job.Chunk) bool { return len(chunk.Labels) > 0 })
}
