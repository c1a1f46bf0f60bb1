package builder

import (
	"strings"
	"unicode/utf8"

	"gpuportal/internal/estimate"
	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/directive"
)

// Carried is a checked script as the builder would hold it.
type Carried struct {
	Form Form
	// Differences has a sentence for each way in which the builder's job is not the script's.
	Differences []string
}

// Carry moves a checked script into the form, commands and all. The check must be readable.
func Carry(c *estimate.Check) Carried {
	form := exactly(c.Site, c.Request, c.Reading.Others)
	form.Launcher = string(job.Verbatim)
	// A script that names no shell and uses setenv was written for csh.
	if c.Shell == job.Csh || c.Shell == "" && c.Has(estimate.CodeWrongShell) {
		form.Shell = string(job.Csh)
	}
	first, commands := partsOf(c)
	if !c.Request.Interactive && utf8.RuneCountInString(first+"\n"+commands) <= MaxCode {
		form.Command = commands
	}
	if first != "" && first != directive.FirstLine(c.Site, job.Shell(form.Shell)) {
		form.Command = strings.TrimSpace(first + "\n" + form.Command)
	}
	built := Build(c.Site, form, c.At)
	return Carried{built.Form, differences(c, built)}
}

// partsOf returns a script's #! line, if it has one, and its commands from the first on. Of a pasted command it returns what that runs.
func partsOf(c *estimate.Check) (first, commands string) {
	if c.Pasted || c.Job.Script == "" {
		return "", c.Reading.Program
	}
	script := c.Job.Script
	for line := range directive.Lines(script) {
		switch text := strings.TrimSpace(line.Text); {
		case line.Span.Line == 1 && strings.HasPrefix(text, "#!"):
			first = text
		case text != "" && text[0] != '#' && !strings.HasPrefix(text, "!/"):
			return first, strings.TrimSpace(strings.ReplaceAll(script[line.Span.Start:], "\r\n", "\n"))
		}
	}
	return first, c.Reading.Program
}
