package estimate

import (
	"slices"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler"
)

// trials tries fixes on the check's source. Each checks it anew, so a source that is much work gets fewer.
func (c *Check) trials(most int) *trials {
	// Work is counted in bytes of script, and a finding or a select term is about as much as a few lines.
	const workPerTrial, workPerItem = 24 * job.KiB, 256
	work := 1 + sizeOf(c.Source) + workPerItem*job.Size(len(c.Findings)+len(c.Request.PBS.Chunks))
	affordable := job.Size(most) * workPerTrial / work
	return &trials{left: min(most, int(affordable)), try: c.try}
}

// try applies a fix to the source, and estimates what that gives.
func (c *Check) try(fix job.Fix) (*Estimate, job.Source) {
	batch := scheduler.For(c.Site)
	source := c.Job
	reading := c.Reading
	if len(fix.Edits) > 0 {
		source = source.Apply(fix.Edits)
		reading = batch.Read(source)
	}
	if fix.Request != nil {
		source, reading = batch.Rewrite(source, reading, *fix.Request)
	}
	whole, held := c.around(source)
	if !held {
		return &c.Estimate, c.Source
	}
	fixed := Check{Estimate: Estimate{Site: c.Site, At: c.At}, Source: whole, Job: source, wrapper: c.wrapper}
	if refusal, refused := refuse(whole); refused {
		fixed.report(refusal)
	} else {
		fixed.judge(reading, c.with)
	}
	return &fixed.Estimate, whole
}

// Fixed applies fixes one after another until none is left but the user's own choices.
// It returns the check of the fixed source and the labels of the fixes.
func (c *Check) Fixed() (Check, []string) {
	fixed := *c
	t := fixed.trials(2 * mostTrials)
	var applied []string
	earlier := []job.Source{c.Source}
	for fix := fixed.firstNeededFix(t, earlier); fix != nil; fix = fixed.firstNeededFix(t, earlier) {
		fixed = check(c.Site, fix.Source, c.At, inFull)
		applied = append(applied, fix.Label)
		earlier = append(earlier, fix.Source)
	}
	if applied != nil {
		fixed.chooseFixes(fixed.trials(mostTrials))
	}
	return fixed, applied
}

// firstNeededFix prefers faults in the text, since fixing one may remove others that only follow from it.
// It passes over a fix that leads back to an earlier source, as happens when two rules cannot both be kept.
func (c *Check) firstNeededFix(t *trials, earlier []job.Source) *Fix {
	for _, inText := range [...]bool{true, false} {
		for _, f := range c.Findings {
			needed := slices.ContainsFunc(f.Fixes, func(fix job.Fix) bool { return !fix.Optional })
			if !needed || (len(f.Fixes[0].Edits) > 0) != inText {
				continue
			}
			fixes := c.workingFixes(f.Finding, t)
			if len(fixes) > 0 && !fixes[0].Optional && !slices.ContainsFunc(earlier, fixes[0].Source.Equal) {
				return fixes[0]
			}
		}
	}
	return nil
}
