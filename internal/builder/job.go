package builder

import (
	"cmp"
	"slices"
	"time"

	"gpuportal/internal/estimate"
	"gpuportal/internal/job"
	"gpuportal/internal/scheduler"
	"gpuportal/internal/scheduler/directive"
	"gpuportal/internal/site"
)

// Job is a form once it has been read and estimated.
type Job struct {
	Site *site.Site
	// Form is as it was typed, with each choice that was left open filled in.
	Form Form
	// Hardware is the chosen one of the site's Choices.
	Hardware    site.Hardware
	Choices     []site.Hardware
	Destination site.Destination
	Request     job.Request
	Launch      job.Launch
	// Estimate is nil while a field that the job depends on cannot be read.
	Estimate *estimate.Estimate

	// Expected is how long the user thinks the job will run, and Budget a sum to count jobs against.
	Expected job.Optional[time.Duration]
	Budget   job.Optional[job.Amount]

	readings map[Slot]Reading
	rows     []counts
	work     directive.Work
	// warnings are those that the other options earn.
	warnings []job.Finding
	script   string
}

// Build reads a form and estimates its job as if it were submitted at that moment.
func Build(s *site.Site, form Form, at time.Time) *Job {
	j := read(s, Choices(s), form)
	if len(j.Faults()) > 0 {
		return j
	}
	e := estimate.Request(s, j.Request, at)
	j.Estimate = &e
	j.sizeSrunLine()
	j.script = j.writeScript()
	e.Add(j.warnings...)
	e.Add(j.checkLaunch()...)
	e.CheckCommands(j.script)
	j.attachFindings()
	return j
}

func read(s *site.Site, choices []site.Hardware, form Form) *Job {
	form.Rows = slices.Clone(form.Rows)
	j := &Job{Site: s, Choices: choices, Form: form, readings: make(map[Slot]Reading, 8)}
	j.checkLengths()
	choose(j, KeyBlanks, form.Blanks, "", OmitBlanks)
	j.readHardware()
	others := j.readOptions()
	j.readDestination()
	j.readSharing()
	j.readTime()
	j.readDetails()
	j.readCounts()
	j.readLaunch()
	resourceFieldsOf(s).read(j, others)
	j.readWhatIf()
	return j
}

func (j *Job) writeScript() string {
	batch := j.Request
	batch.Interactive = false
	var placement *job.Placement
	if j.Estimate != nil {
		placement = j.Estimate.Placement
	}
	return scheduler.For(j.Site).Script(batch, j.Launch, placement)
}

// Script returns the batch script. The job must have an estimate.
func (j *Job) Script() string { return j.script }

// Interactive returns the command that opens a shell with the job's resources.
func (j *Job) Interactive() string {
	return scheduler.For(j.Site).Interactive(j.Request, j.Launch.Options)
}

// Howto returns the commands that submit, watch and cancel the job.
func (j *Job) Howto() directive.Howto { return scheduler.For(j.Site).Howto(j.Request) }

// SubmitFrom returns the hosts to log in to.
func (j *Job) SubmitFrom() []string { return j.Site.Server(j.Destination.Queue.Server).SubmitFrom }

// Model returns the smallest model that the chosen hardware may be, which is the one that defaults must fit.
func (j *Job) Model() *site.Model {
	return slices.MinFunc(j.models(), func(a, b *site.Model) int { return cmp.Compare(a.Node().CPUs, b.Node().CPUs) })
}

// models returns those that the chosen hardware may be. Where some have GPUs, it leaves out those that have none.
func (j *Job) models() []*site.Model {
	if !slices.ContainsFunc(j.Hardware.Models, hasGPUs) {
		return j.Hardware.Models
	}
	return slices.DeleteFunc(slices.Clone(j.Hardware.Models), func(m *site.Model) bool { return !hasGPUs(m) })
}

func hasGPUs(m *site.Model) bool { return len(m.GPUs) > 0 }

// HasGPUs reports whether the chosen hardware has any.
func (j *Job) HasGPUs() bool { return slices.ContainsFunc(j.Hardware.Models, hasGPUs) }

// Nodes returns how many nodes, or chunks, the form asks for.
func (j *Job) Nodes() int {
	nodes := 0
	for _, row := range j.rows {
		nodes += max(1, row.nodes)
	}
	return nodes
}

// OmitsBlanks reports whether blank fields are left to the scheduler.
func (j *Job) OmitsBlanks() bool { return j.Form.Blanks == OmitBlanks }
