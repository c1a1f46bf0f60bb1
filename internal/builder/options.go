package builder

import (
	"slices"
	"strings"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler"
	"gpuportal/internal/scheduler/directive"
)

// readOptions reads the other options as the scheduler would. It returns the part of a request that they ask for, and
// keeps the rest for the script.
func (j *Job) readOptions() job.Request {
	slot, text := Slot{Key: KeyOptions}, strings.TrimSpace(j.Form.Options)
	if text == "" || j.readings[slot].Fault != "" {
		return job.Request{}
	}
	command, pasted := directive.ParseCommand(text)
	if !pasted || text[0] != '-' {
		j.fault(slot, "write options as on a command line, each with its dash")
		return job.Request{}
	}
	if rest := text[command.End.End:]; rest != "" && !command.Incomplete {
		j.fault(slot, "a shell would not take "+job.Quote(strings.TrimSpace(rest))+" for an option: quote it, or take it out")
	}
	reading := scheduler.For(j.Site).Read(job.Source{Script: text})
	for _, f := range reading.Findings {
		// What depends on the rest of the job is judged with it.
		if f.Severity == job.Error && f.Code != job.CodeConflictingOptions && f.Code != job.CodeMissingOption {
			j.fault(slot, strings.TrimSuffix(f.Message, "."))
		}
	}
	if len(reading.Partial) > 0 {
		j.fault(slot, "the builder cannot write "+job.Quote(strings.Join(reading.Partial[0], " "))+": add it to the script once you have copied it")
	}
	if reading.Program != "" {
		j.fault(slot, "what the job runs belongs under Command")
	}
	j.Launch.Options = reading.Others
	return reading.Request
}

// checkOptions refuses another option that a field has overruled, and judges the others beside the whole request.
func (j *Job) checkOptions(others job.Request) {
	if blank(j.Form.Options) {
		return
	}
	slot, batch := Slot{Key: KeyOptions}, scheduler.For(j.Site)
	written := batch.Options(j.Request)
	for _, option := range batch.Options(others) {
		if !slices.ContainsFunc(written, func(o directive.Option) bool { return slices.Equal(o.Words, option.Words) }) {
			j.fault(slot, job.Quote(strings.Join(option.Words, " "))+" has a field of its own: use that, and take it out here")
		}
	}
	header := batch.Script(j.Request, job.Launch{Launcher: job.Verbatim, Options: j.Launch.Options}, nil)
	if j.Request.Interactive {
		header = j.Interactive()
	}
	for _, f := range batch.Read(job.Source{Script: header}).Findings {
		f.Line, f.Fixes = 0, nil
		switch {
		case f.Field != "":
		case f.Severity == job.Error:
			j.fault(slot, strings.TrimSuffix(f.Message, "."))
		default:
			j.warnings = append(j.warnings, f)
		}
	}
}
