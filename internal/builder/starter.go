package builder

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler"
	"gpuportal/internal/scheduler/directive"
	"gpuportal/internal/site"
)

const sampleCommand = "./my_program"

// opening returns the job that the builder opens on: an hour of one GPU, or of all on a node that cannot be shared, with
// the software that the site recommends.
func opening(s *site.Site, hardware string) Form {
	return openingFrom(s, Form{Hardware: hardware})
}

// openingFrom is opening for a form that may name its queue and QoS too. The job is as much larger as they demand.
func openingFrom(s *site.Site, form Form) Form {
	choices := Choices(s)
	first := mostOpen(s, choices, "")[0].Name
	if form.Hardware == "" && first != choices[0].Name {
		form.Hardware = first
	}
	form.Rows, form.Command = []Row{{Nodes: "1", GPUs: "1"}}, sampleCommand
	j := read(s, choices, form)
	limits := s.LimitsIn(j.Destination)
	gpus := max(1, limits.MinGPUs, j.leastAdmitted().GPUs)
	nodes := max(1, limits.MinNodes, limits.MinChunks, sharedOut(gpus, cmp.Or(j.Model().Node().GPUs, gpus)))
	form.Rows[0] = Row{Nodes: strconv.Itoa(nodes), GPUs: strconv.Itoa(sharedOut(gpus, nodes))}
	if limits.NoGPUs {
		form.Rows[0].GPUs = "0"
	}
	form.Time = job.FormatDuration(max(limits.MinWalltime, min(time.Hour, cmp.Or(limits.MaxWalltime, time.Hour))))
	if gpus := j.Model().Node().GPUs; j.HoldsWholeNodes() && gpus > 0 {
		form.Rows[0].GPUs = strconv.Itoa(gpus)
	}
	for _, preset := range j.Presets() {
		if preset.Recommended {
			form.Preset = preset.Name
		}
	}
	return form
}

// sharedOut divides, and rounds up.
func sharedOut(n, among int) int { return (n + among - 1) / among }

// Starter is a common kind of job to begin from.
type Starter struct {
	Name, Title, About string

	shape func(*Form, site.Hardware)
}

// Starters returns the kinds of job to begin from.
func Starters() []Starter {
	return []Starter{
		{"single", "One GPU", "An hour on a single GPU.", func(f *Form, _ site.Hardware) { f.Rows[0].GPUs = "1" }},
		{"interactive", "Interactive", "A shell on a GPU node, for testing.", func(f *Form, _ site.Hardware) {
			f.Tab, f.Time = TabInteractive, "30 min"
		}},
		{"nodes", "Several nodes", "Two whole nodes, one MPI rank for each GPU.", func(f *Form, h site.Hardware) {
			f.Rows[0] = Row{Nodes: "2", GPUs: strconv.Itoa(h.Models[0].Node().GPUs)}
			f.Time = "4 h"
			f.Share = string(job.ExclusiveNodes)
			f.Launcher = string(job.MPI)
		}},
		{"sweep", "Sweep", "Ten runs of one program, each with its own index.", func(f *Form, _ site.Hardware) {
			f.Array, f.Launcher, f.Command = "1-10%4", string(job.Plain), sampleCommand+" $"+directive.IndexVariable
		}},
	}
}

// Begin returns the starter's job on the current form's hardware if it can run there. What was typed of the work itself stays.
func (st Starter) Begin(s *site.Site, current Form, at time.Time) Form {
	// The examples are of whole GPUs.
	current.Hardware, _, _ = strings.Cut(current.Hardware, ":")
	all := Choices(s)
	choices := mostOpen(s, all, current.Project)
	chosen := slices.IndexFunc(all, func(h site.Hardware) bool { return h.Name == current.Hardware })
	if chosen >= 0 {
		choices = slices.Insert(choices, 0, all[chosen])
	}
	on := func(h site.Hardware) Form {
		form := opening(s, h.Name)
		form.Project, form.Shell = current.Project, current.Shell
		form.Name = current.Name
		form.Mail = current.Mail
		form.MailOn = current.MailOn
		form.Setup = current.Setup
		st.shape(&form, h)
		if s.Rules.TotalsBecomeNodes {
			form.Share = ""
		}
		if !blank(current.Command) && !strings.HasPrefix(current.Command, sampleCommand) {
			form.Command = current.Command
		}
		return form
	}
	for _, h := range choices {
		if form, fits := fitted(s, on(h), at); fits {
			return form
		}
	}
	return on(choices[0])
}

// fitted returns the form moved to the first queue and QoS that take its job, and reports whether any does.
func fitted(s *site.Site, form Form, at time.Time) (Form, bool) {
	j := Build(s, form, at)
	if j.Estimate == nil || j.Estimate.OK() {
		return j.Form, j.Estimate != nil
	}
	for _, destination := range s.Destinations() {
		if !s.Offers(destination.Queue, j.Hardware) || !destination.OpenTo(form.Project) {
			continue
		}
		if there := j.Estimate.In(destination); there.OK() {
			return j.Asking(there.Request), true
		}
	}
	return j.Form, false
}

// In returns a small job that the destination takes, on the first of its hardware.
func In(s *site.Site, destination site.Destination) Form {
	choices := Choices(s)
	first := max(0, slices.IndexFunc(choices, func(h site.Hardware) bool { return s.LeadsTo(destination.Queue, h) }))
	form := Form{Hardware: choices[first].Name, Queue: destination.Queue.Name}
	if destination.QoS != nil {
		form.QoS = destination.QoS.Name
	}
	return openingFrom(s, form)
}

// Example returns a script for the checker to find something in: one GPU on a node of its own, with a word processor's dash.
func Example(s *site.Site, at time.Time) string {
	form := opening(s, "")
	sharings := scheduler.For(s).Sharings()
	form.Rows[0].GPUs, form.Share = "1", string(sharings[len(sharings)-1])
	j := Build(s, form, at)
	if j.Estimate == nil {
		return ""
	}
	return strings.NewReplacer(" -l walltime", " –l walltime", " --time", " –time").Replace(j.Script())
}
