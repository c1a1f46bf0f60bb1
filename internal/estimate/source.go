package estimate

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler"
	"gpuportal/internal/scheduler/directive"
	"gpuportal/internal/site"
)

// Check is the estimate of a script, a pasted command or arguments. Its findings carry their lines.
type Check struct {
	Estimate
	// Source is as it was given. Job is the same in whole lines, or else the job that it submits.
	Source, Job job.Source
	// Readable is false when Request is too incomplete to estimate.
	Readable bool
	// Pasted says that Job.Script is a submit command.
	Pasted bool
	// Shell is the language of the script, if it is known to be bash's or csh's.
	Shell job.Shell
	// NotShell says that its first line names another language, such as Python.
	NotShell bool
	// Reading is Job as its scheduler takes it.
	Reading directive.Reading

	wrapper *directive.Wrapper
}

// Source reads and estimates a source, and tries out the fix for each finding. Nothing in it is ever run.
func Source(s *site.Site, source job.Source, at time.Time) Check {
	c := check(s, source, at, inFull)
	c.chooseFixes(c.trials(mostTrials))
	return c
}

// Arrival is what a submit hook knows of a job beside its arguments.
type Arrival struct {
	// DefaultProject is charged if the job names none.
	DefaultProject string
	// Server is the PBS server that it reached, and Queued says that it is being changed there.
	Server string
	Queued bool
}

// Submitted checks the arguments of a job that is on its way to the scheduler.
func Submitted(s *site.Site, args []string, arrival Arrival, at time.Time) Check {
	source := job.Source{Args: args}
	if len(args) == 0 {
		source.Script = "#!/bin/sh\ntrue\n"
	}
	return checkAsRead(s, source, at, withoutFixes, func(source job.Source) directive.Reading {
		reading := scheduler.For(s).Read(source)
		if !reading.Incomplete {
			reading = scheduler.FromHook(s, reading, arrival.Server, arrival.Queued)
			reading.Request.Project = cmp.Or(reading.Request.Project, arrival.DefaultProject)
		}
		return reading
	})
}

// Rewritten returns the source changed to ask for another request, such as a suggestion's.
func (c *Check) Rewritten(want job.Request) job.Source {
	rewritten, _ := scheduler.For(c.Site).Rewrite(c.Job, c.Reading, want)
	if whole, held := c.around(rewritten); held {
		return whole
	}
	return c.Source
}

// inLines returns the source as it is read, and as every fix leaves it: with no line that ends in a carriage return alone.
func (c *Check) inLines() job.Source {
	return job.Source{Script: directive.WithLineFeeds(c.Source.Script), Args: c.Source.Args, Env: c.Source.Env}
}

func check(s *site.Site, source job.Source, at time.Time, d depth) Check {
	return checkAsRead(s, source, at, d, scheduler.For(s).Read)
}

func checkAsRead(s *site.Site, source job.Source, at time.Time, d depth, read func(job.Source) directive.Reading) Check {
	c := Check{Estimate: Estimate{Site: s, At: at}, Source: source}
	if refusal, refused := refuse(source); refused {
		c.report(refusal)
		return c
	}
	if c.unwrap() {
		c.judge(read(c.Job), func(r job.Request) *Estimate { return evaluate(s, r, at, d) })
	}
	return c
}

// judge checks the source, given as its scheduler reads it and with the way to estimate its request.
func (c *Check) judge(reading directive.Reading, estimate func(job.Request) *Estimate) {
	c.Reading = reading
	c.Request, c.Readable, c.Pasted = reading.Request, !reading.Incomplete, reading.Command != ""
	var fromRequest []Finding
	if c.Readable {
		c.Estimate = *estimate(reading.Request)
		fromRequest, c.Findings = c.Findings, nil
	} else {
		fromRequest = c.destinationFindings(reading)
	}
	if c.inLines().Script != c.Source.Script {
		c.report(job.Errorf(job.CodeCRLF, "", "Lines of the script end in a carriage return alone, so %s reads them as one.", c.Site.Scheduler.Title()).
			OnLine(1).WithEdits("Use Unix line ends", job.Edit{}))
	}
	c.report(reading.Findings...)
	c.Findings = slices.Grow(c.Findings, len(fromRequest))
	for _, f := range fromRequest {
		if f.Line == 0 && f.Field != "" && f.Severity != job.Note {
			f.Line = reading.LineOf(f.Field)
		}
		c.Findings = append(c.Findings, f)
	}
	if !c.Pasted {
		c.checkBody()
		c.offerValues()
	}
	c.checkScheduler()
	c.placeInWrapper()
	c.sortFindings()
}

// destinationFindings returns what can be said of the queue and its time limit when some other part of a request cannot be read.
func (c *Check) destinationFindings(reading directive.Reading) []Finding {
	obscures := func(f job.Finding) bool {
		return f.Severity == job.Error && (slices.Contains([]job.Field{job.FieldQueue, job.FieldQoS, job.FieldWalltime}, f.Field) ||
			slices.Contains([]job.Code{job.CodeUnmatchedQuote, job.CodeShellSyntax, job.CodeTooLarge, job.CodeUnknownOption, job.CodeMissingOption}, f.Code))
	}
	if !job.HasError(reading.Findings) || slices.ContainsFunc(reading.Findings, obscures) {
		return nil
	}
	return slices.DeleteFunc(evaluate(c.Site, reading.Request, c.At, inFull).Findings, func(f Finding) bool {
		return !slices.Contains([]job.Code{job.CodeUnknownQueue, CodeQueueClosed, CodeWalltimeLimit, CodeJobLimit}, f.Code)
	})
}

func sizeOf(source job.Source) job.Size {
	size := len(source.Script)
	length := func(text string) int { return len(text) }
	return job.Size(size + job.Sum(source.Args, length) + job.Sum(source.Env, length))
}

func refuse(source job.Source) (job.Finding, bool) {
	switch {
	case sizeOf(source) > job.MaxScriptSize:
		return job.Errorf(job.CodeTooLarge, "", "The script and its options are over the portal's limit of %s.", job.MaxScriptSize), true
	case len(source.Args) > job.MaxArgs:
		return job.Errorf(job.CodeTooLarge, "", "There are %s, over the portal's limit of %s.",
			job.Count(len(source.Args), "argument"), job.Number(job.MaxArgs)), true
	case strings.ContainsRune(source.Script, 0):
		return job.Errorf(job.CodeInvalidValue, "",
			"This is not a plain text script: it holds NUL bytes, as a program or a file saved as UTF-16 does. Save it as UTF-8 text."), true
	case len(source.Args) == 0 && strings.TrimSpace(source.Script) == "":
		return job.Errorf(job.CodeMissingOption, "", "There is nothing to check: the script is empty, and no options are given."), true
	}
	return job.Finding{}, false
}
