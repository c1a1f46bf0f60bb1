// Package scheduler is the one place that chooses between PBS and Slurm.
package scheduler

import (
	"strings"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/directive"
	"gpuportal/internal/scheduler/pbs"
	"gpuportal/internal/scheduler/record"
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
	// Demand returns a job as the limits of a queue see it. The placement is nil if the job has none.
	Demand(r *job.Request, q *site.Queue, p *job.Placement) job.Demand
	// Entrance returns the queue to name so that a job runs in q, which is empty where it should name none.
	// If no queue that a user may submit to would send the job there, it returns q's own name and false.
	Entrance(r job.Request, q *site.Queue) (name string, found bool)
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
	// Alter gives the commands with which its owner makes a waiting job ask for want. It gives none if they cannot.
	Alter(w job.Waiting, want job.Request) []string

	// Sharings returns those that the site allows, from the most open to the most exclusive.
	Sharings() []job.Sharing
	// Smallest changes r to ask for so many nodes and GPUs on each, and for as little else as the site allows.
	Smallest(r *job.Request, h site.Hardware, nodes, gpus int)
	// OfferRanks adds to a finding the fix that makes room in r for so many ranks, if there is one.
	OfferRanks(f job.Finding, r job.Request, ranks int) job.Finding

	// HardwareOf returns the hardware that a request names, and whether it asks for GPUs.
	HardwareOf(r job.Request) (named site.Hardware, wantsGPUs bool)
	// SetHardware changes r to ask for the same on other hardware.
	SetHardware(r *job.Request, h site.Hardware)

	// Scale changes r, which has the placement p, to use so many nodes, each as before.
	Scale(r *job.Request, p *job.Placement, nodes int)
	// Pack keeps all that r asks for on fewer nodes, whose number divides the present one.
	Pack(r *job.Request, p *job.Placement, nodes int)
	// SetGPUsPerNode changes r to ask for so many GPUs on each node.
	SetGPUsPerNode(r *job.Request, p *job.Placement, gpus int)
	// LimitMemory keeps r within so much on each node, and returns the size that it writes.
	LimitMemory(r *job.Request, p *job.Placement, perNode job.Size) job.Size
	// Trim cuts cores and memory down to their share. It returns the first part of r that it cuts, as it was and as it is.
	Trim(r *job.Request, p *job.Placement, shareOf func(job.Resources) job.Resources) (asked, kept job.Resources)

	// Footprint reads where a run was. Its error is record.ErrNoFootprint if the record leaves that out.
	Footprint(run *job.Run) (record.Footprint, error)
	// RequestOf returns the resources that a run asked for, and whether the record says enough.
	RequestOf(run *job.Run) (job.Request, bool)
	// Unrecorded names what a run may have asked for without its record showing it, if that would account for what it
	// was given. model is that of its first node, nodes is all that its nodes have, and accounts tries one request.
	Unrecorded(run *job.Run, model *site.Model, nodes job.Resources, accounts func(job.Request) bool) string
	// OptionsOf returns the options that ask the site for what a live job has asked for.
	OptionsOf(l *job.Live) []string
	// Repeatable rewords a recorded request as a user would write it. The placement is nil if the job has none.
	Repeatable(r job.Request, p *job.Placement) job.Request
}

// For returns the scheduler of a site.
func For(s *site.Site) Scheduler {
	if s.Scheduler == site.PBS {
		return pbs.New(s)
	}
	return slurm.New(s)
}

// FromHook completes the reading of what a submit hook sent.
func FromHook(s *site.Site, reading directive.Reading, server string, queued bool) directive.Reading {
	if s.Scheduler == site.PBS {
		return pbs.New(s).FromHook(reading, server, queued)
	}
	return slurm.New(s).FromHook(reading, server)
}

// WrittenFor returns the scheduler that a text plainly addresses, and the first line that shows it.
func WrittenFor(script, command string) (site.Scheduler, int) {
	switch command {
	case "":
	case "qsub":
		return site.PBS, 1
	default:
		return site.Slurm, 1
	}
	var meant site.Scheduler
	first := 0
	for line := range directive.Lines(script) {
		var addressed site.Scheduler
		switch text := strings.TrimSpace(line.Text); {
		case strings.HasPrefix(text, "#PBS"):
			addressed = site.PBS
		case strings.HasPrefix(text, "#SBATCH"):
			addressed = site.Slurm
		default:
			continue
		}
		if meant == "" {
			meant, first = addressed, line.Span.Line
		} else if meant != addressed {
			return "", 0
		}
	}
	return meant, first
}
