package estimate

import (
	"slices"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/directive"
)

// unwrap finds the job that the source is or submits. It reports false if there is none that can be read.
func (c *Check) unwrap() bool {
	c.Job = c.inLines()
	wrapper, followed := directive.Unwrap(c.Job)
	if !followed {
		c.report(job.Errorf(CodeSubmittedJob, "", "This text submits a job in a way that the portal cannot follow. Give it the job's own script, or the submit command alone."))
	}
	if wrapper != nil {
		c.wrapper, c.Job = wrapper, wrapper.Job
	}
	return followed
}

// around returns the source with a changed job in the place of its own. It reports false if the text cannot hold the change.
func (c *Check) around(changed job.Source) (job.Source, bool) {
	if c.wrapper == nil {
		return changed, true
	}
	return c.wrapper.Around(changed)
}

// placeInWrapper moves the findings to the wrapper's lines, and says what of it was estimated.
func (c *Check) placeInWrapper() {
	w := c.wrapper
	if w == nil {
		return
	}
	c.Findings = slices.DeleteFunc(c.Findings, func(f Finding) bool { return c.isFilledByShell(f) && c.Readable })
	for i := range c.Findings {
		f := &c.Findings[i]
		if c.isFilledByShell(*f) {
			f.Message, f.Fixes = "Only your shell knows the value of a variable on this line. Write it out to have the job checked.", nil
			f.Line = w.LineOf(f.Line)
		} else if f.Line > 0 {
			f.Line = w.LineOf(f.Line)
		}
	}
	if c.Reading.Program == "" {
		c.Reading.Program = w.Program
	}
	note := job.Notef(CodeSubmittedJob, "", "This is the estimate of the job that line %d submits.", w.Line).OnLine(w.Line)
	if w.Repeated {
		note.Message += " That line may run several times, and the price is for one."
	}
	c.report(note)
	if w.Unseen {
		c.report(job.Warnf(job.CodeUncertain, "", "The script that this command is fed was not seen, and its directives may ask for more.").OnLine(w.Line))
	}
	if w.Others > 0 {
		c.report(job.Warnf(job.CodeUncertain, "", "The text has %s, and only the first is priced.", job.Count(w.Others+1, "submit command")).OnLine(w.Line))
	}
}

// isFilledByShell reports a finding about a variable that the scheduler would never see.
func (c *Check) isFilledByShell(f Finding) bool {
	return f.Code == job.CodeUnexpandedVariable && c.wrapper.Expands(f.Line)
}
