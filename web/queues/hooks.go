package queues

import (
	"gpuportal/internal/job"
	"gpuportal/internal/site"
	"gpuportal/web/ui"
)

// hookRules words the job-wide resources that a site takes, and what those that choose a price factor cost.
func hookRules(s *site.Site) []ui.Fact {
	var facts []ui.Fact
	for _, name := range s.Rules.JobWideResources {
		text := "-l " + name + "=… applies to every chunk of a job."
		if s.Rules.JobWideRetired {
			text = name + " belongs inside select, and is no longer given for the whole job."
		}
		facts = append(facts, ui.Fact{Text: text, Status: s.Statuses.Within("rules", "job_wide_resources")})
	}
	for i := range s.PriceFactors {
		f := &s.PriceFactors[i]
		text := "-l " + f.Key()
		if f.Default {
			text += ", the default,"
		}
		text += " multiplies the price by " + f.Factor.String()
		if len(f.Queues) > 0 {
			text += " in " + job.List(f.Queues, "and")
		}
		facts = append(facts, ui.Fact{Text: text + ".", Status: s.Statuses.Within("price_factors", f.Key())})
	}
	return facts
}
