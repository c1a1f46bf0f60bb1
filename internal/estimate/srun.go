package estimate

import (
	"slices"
	"strings"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler"
	"gpuportal/internal/scheduler/directive"
)

// These read a task count from sbatch, and would be left with none.
var readCounts = []string{"SLURM_NTASKS", "SLURM_NPROCS", "SLURM_CPUS_PER_TASK", "mpirun", "mpiexec"}

// offerSrun keeps a count that the site's sbatch refuses by moving it to each srun that lacks it. Where anything else
// depends on the count, taking it away is left to the user.
func (c *Check) offerSrun(sruns []statement) {
	for i := range c.Findings {
		f := &c.Findings[i]
		isCount := f.Field == job.FieldTasks || f.Field == job.FieldCPUs
		if f.Code != job.CodeForbiddenOption || !isCount || len(f.Fixes) == 0 || f.Fixes[0].Request == nil {
			continue
		}
		fix := f.Fixes[0]
		option := c.dropped(*fix.Request)
		for _, srun := range sruns {
			if !givesOption(srun.words[1:], option.Key) {
				end := srun.words[0].Span.End
				fix.Label = "Move --" + option.Key + " to srun"
				fix.Edits = append(fix.Edits, job.Edit{Span: job.Span{Start: end, End: end}, Text: " " + option.Words[0]})
			}
		}
		fix.Optional = slices.ContainsFunc(readCounts, func(word string) bool { return strings.Contains(c.Job.Script, word) })
		f.Fixes = []job.Fix{fix}
	}
}

// dropped returns the option that another request lacks.
func (c *Check) dropped(after job.Request) directive.Option {
	batch := scheduler.For(c.Site)
	kept := batch.Options(after)
	gone := slices.DeleteFunc(batch.Options(c.Request), func(o directive.Option) bool {
		return slices.ContainsFunc(kept, func(k directive.Option) bool { return k.Key == o.Key })
	})
	return gone[0]
}

// givesOption reports whether srun's words settle a count already. A total of tasks settles their number on each node too.
func givesOption(words []directive.Word, name string) bool {
	_, given := valueOf(words, "--"+name)
	if name == "cpus-per-task" {
		return given || len(words) > 0 && slices.ContainsFunc(words[:len(words)-1], func(w directive.Word) bool { return strings.HasPrefix(w.Text, "-c") })
	}
	ranks, _ := directive.RanksLaunched(words)
	return given || ranks > 0
}
