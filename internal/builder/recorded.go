package builder

import (
	"slices"

	"gpuportal/internal/estimate"
	"gpuportal/internal/job"
	"gpuportal/internal/scheduler"
	"gpuportal/internal/site"
)

// From returns the form for a request that a scheduler recorded.
func From(e *estimate.Estimate) Form {
	r := scheduler.For(e.Site).Repeatable(e.Request, e.Placement)
	r.Walltime = e.Walltime
	j := Job{Site: e.Site}
	if !j.TasksGoToSrun() {
		return exactly(e.Site, r, nil)
	}
	form := exactly(e.Site, r.With(func(r *job.Request) { r.Slurm.TasksPerNode = 0 }), nil)
	form.Rows[0].Tasks = countText(r.Slurm.TasksPerNode)
	return form
}

// exactly returns the form that asks for a request and for nothing more.
func exactly(s *site.Site, r job.Request, others [][]string) Form {
	form := describe(s, hardwareOf(s, r, Choices(s)), r, others)
	form.Blanks = OmitBlanks
	if !slices.Contains(scheduler.For(s).Sharings(), job.Sharing(form.Share)) {
		form.Share = ""
	}
	return form
}
