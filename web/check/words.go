package check

import (
	"slices"
	"strings"

	"gpuportal/internal/estimate"
	"gpuportal/internal/job"
)

// tally counts the findings by severity: "2 errors and 1 note".
func tally(c *estimate.Check) string {
	var parts []string
	for _, severity := range [...]job.Severity{job.Error, job.Warning, job.Note} {
		found := job.Where(c.Findings, func(f *estimate.Finding) bool { return f.Severity == severity })
		if len(found) > 0 {
			parts = append(parts, job.Count(len(found), string(severity)))
		}
	}
	if parts == nil {
		return "Nothing to report in its lines"
	}
	return job.List(parts, "and")
}

func fixable(c *estimate.Check) bool {
	return slices.ContainsFunc(c.Findings, func(f estimate.Finding) bool { return f.Fix != nil && !f.Fix.Optional })
}

func (r *remedy) outcome() string {
	text := strings.Join(r.labels, ". ") + ". "
	if cost := r.after.Cost; cost != nil && !r.after.Has(job.CodeUncertain) {
		text += "It then costs " + cost.Total.DisplayIn(cost.Unit) + ". "
	}
	if len(r.after.Findings) == 0 {
		return text + "Nothing is left to report."
	}
	return text + "That leaves " + tally(&r.after) + "."
}
