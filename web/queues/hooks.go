package queues

import (
	"gpuportal/internal/job"
	"gpuportal/internal/site"
	"gpuportal/web/ui"
)

// hookRules words a site's job-wide resources, the time that its larger jobs get, and its price factors.
func hookRules(s *site.Site) []ui.Fact {
	var facts []ui.Fact
	for _, name := range s.Rules.JobWideResources {
		text := "-l " + name + "=… applies to every chunk of a job."
		if s.Rules.JobWideRetired {
			text = name + " belongs inside select, and is no longer given for the whole job."
		}
		facts = append(facts, ui.Fact{Text: text, Status: s.Statuses.Within("rules", "job_wide_resources")})
	}
	for _, q := range s.Queues {
		steps := job.Each(q.WalltimeSteps, func(step site.WalltimeStep) string {
			return job.FormatDuration(step.MaxWalltime) + " above " + job.Count(step.AboveCPUs, "CPU")
		})
		if steps != nil {
			facts = append(facts, ui.Fact{Text: q.Name + " allows " + job.List(steps, "and") + ".", Status: s.Statuses.Within("queues", q.Key(), "walltime_steps")})
		}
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
