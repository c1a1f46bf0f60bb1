// Package scheduler is the one place that chooses between PBS and Slurm.
package scheduler

import (
	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/directive"
	"gpuportal/internal/scheduler/pbs"
	"gpuportal/internal/scheduler/slurm"
	"gpuportal/internal/site"
)

// Scheduler is one site's batch system, as far as the portal predicts it.
type Scheduler interface {
	// Read takes a script, a pasted command or arguments as the submit command would.
	Read(source job.Source) directive.Reading
	// Place chooses the queue and the nodes, and reports what the scheduler or the site's rules would not run.
	// Queue limits, windows, notices and prices are not its concern.
	Place(r job.Request) job.Outcome
	// Extent adds up what a request asks for.
	Extent(r job.Request) job.Extent
	// Rewrite changes a source, and so its reading, to ask for want. It touches only the options that differ.
	Rewrite(source job.Source, reading directive.Reading, want job.Request) (job.Source, directive.Reading)

	// ParseArray reads an array's indices, with any throttle, as a user types them into a form.
	ParseArray(text string) (job.Array, error)
	// Options returns the options that ask for a request.
	Options(r job.Request) []directive.Option
	// Script writes a batch script that reads back as r. The placement is nil if the job has none.
	Script(r job.Request, launch job.Launch, p *job.Placement) string
	// Interactive writes the command that opens a shell with r's resources, and with any other options.
	Interactive(r job.Request, others [][]string) string
	// Howto gives the commands that submit, watch and cancel r.
	Howto(r job.Request) directive.Howto
}

// For returns the scheduler of a site.
func For(s *site.Site) Scheduler {
	if s.Scheduler == site.PBS {
		return pbs.New(s)
	}
	return slurm.New(s)
}
