package site

import (
	"slices"
	"strings"

	"gpuportal/internal/job"
)

// hookRules checks the rules that stand for what a PBS hook does.
func (v *validator) hookRules() {
	s, r := v.site, &v.site.Rules
	isLabel := func(name string) bool {
		return slices.ContainsFunc(s.Models, func(m Model) bool { return job.HasLabel(m.Labels, name) })
	}
	for i, name := range r.JobWideResources {
		if !isLabel(name) {
			v.report(&r.JobWideResources[i], "no node model has a label %s, so it would choose no nodes", job.Quote(name))
		}
	}
	if r.JobWideRetired && len(r.JobWideResources) == 0 {
		v.report(&r.JobWideRetired, "is about job_wide_resources, and there are none")
	}
	for _, options := range [][]string{r.RequiredOptions, r.RecommendedOptions} {
		for i, option := range options {
			if r.TotalsBecomeNodes && (option == "select" || option == "place") {
				v.report(&options[i], "a job that gives totals has no %s", option)
			}
		}
	}
	for _, q := range s.Queues {
		for i, step := range q.WalltimeSteps {
			if step.MaxWalltime == 0 {
				v.report(&q.WalltimeSteps[i].MaxWalltime, "must be above zero; max_cpus refuses larger jobs")
			}
		}
	}
	ownedByPBS := []string{"select", "place", "walltime", "nodes", "ncpus", "ngpus", "mem", "mpiprocs", "ompthreads"}
	for i := range s.PriceFactors {
		f := &s.PriceFactors[i]
		if isLabel(f.Resource) || slices.Contains(ownedByPBS, strings.ToLower(f.Resource)) {
			v.report(&f.Resource, "%s says what a job runs on or for how long, which a rate prices", job.Quote(f.Resource))
		}
		first := job.Find(s.PriceFactors, func(other *PriceFactor) bool { return other.Default && other.Resource == f.Resource })
		if f.Default && first != f {
			v.report(&f.Default, "%s is already the default", job.Quote(first.Key()))
		}
	}
}
