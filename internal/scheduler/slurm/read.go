package slurm

import (
	"cmp"
	"slices"
	"strings"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/directive"
	"gpuportal/internal/site"
)

// reader gathers a Reading from the parts of a source, in the order in which they override each other.
type reader struct {
	directive.Reading
	site    *site.Site
	source  job.Source
	options []option
	// inForce holds the last use of each option, in the order first seen.
	inForce []use
	// foreignLines delete the #PBS and #BSUB lines that set a part of the request.
	foreignLines []job.Edit
}

// Read takes a script, a pasted command or arguments as sbatch would.
func (s Scheduler) Read(source job.Source) directive.Reading { return s.read(source).Reading }

func (s Scheduler) read(source job.Source) *reader {
	r := &reader{site: s.site, source: source, options: sbatchOptions()}
	r.End = job.Span{In: job.InArgs}
	command, pasted := directive.ParseCommand(source.Script)
	var directives, commandLine []use
	switch {
	case len(source.Args) > job.MaxArgs:
		r.refuse(job.Errorf(job.CodeTooLarge, "", "There are more arguments than the portal's limit of %s.", job.Number(job.MaxArgs)))
		return r
	case pasted:
		commandLine = r.readCommand(command)
	case strings.TrimSpace(source.Script) != "":
		directives = r.getopt(r.directives())
	}
	args := r.getopt(r.tidy(directive.Args(source.Args)))
	if r.End.In == job.InArgs && len(args) > 0 {
		r.End.Start, r.End.End = args[len(args)-1].span.End, args[len(args)-1].span.End
	}
	commandLine = append(commandLine, args...)
	written := slices.Concat(directives, commandLine)
	environment := withoutOverruled(r.fromEnvironment(), written)
	r.apply(directives)
	ignoresPBS := func(u use) bool { return u.name == "ignore-pbs" }
	if !pasted && !slices.ContainsFunc(written, ignoresPBS) && !slices.ContainsFunc(environment, ignoresPBS) {
		r.readForeign()
	}
	r.apply(environment)
	r.apply(commandLine)
	r.noteVariables(environment, commandLine)
	r.spellOutTres()
	for _, module := range slices.Concat(source.Modules, command.Modules) {
		if hardware, found := s.site.HardwareOfModule(module); found {
			hardware.AskSlurm(&r.Request.Slurm)
		}
	}
	r.Request.Interactive = r.Command == "salloc" || r.uses("pty")
	r.finish()
	return r
}

func (r *reader) readCommand(c directive.Command) []use {
	r.Command, r.End, r.options = c.Name, c.End, optionsFor(c.Name)
	if c.Name == "qsub" {
		r.Incomplete = true
		return nil
	}
	r.Incomplete = c.Incomplete
	r.report(c.Findings...)
	uses := r.getopt(r.tidy(c.Words))
	if len(uses) > 0 {
		last := uses[len(uses)-1].span
		r.End.Start, r.End.End = last.End, last.End
	}
	return uses
}

// finish judges the options that are left in force.
func (r *reader) finish() {
	for _, u := range r.inForce {
		given := directive.Given{Key: u.name, Span: u.span, Others: u.others}
		if u.field != "" {
			given.Fields = []job.Field{u.field}
		}
		if u.field == job.FieldGPUs && !r.uses("constraint") {
			given.Fields = append(given.Fields, job.FieldHardware)
		}
		r.Given = append(r.Given, given)
		r.judge(u)
		r.sortOut(u)
	}
	r.judgeSiteOptions()
	slices.SortStableFunc(r.Findings, func(a, b job.Finding) int { return cmp.Compare(a.Line, b.Line) })
}

func (r *reader) uses(name string) bool {
	return slices.ContainsFunc(r.inForce, func(u use) bool { return u.name == name })
}

// mostFindings keeps the answer to a page of nonsense short. Past it, only a new kind of finding is added.
const mostFindings = 100

func (r *reader) report(findings ...job.Finding) {
	for _, f := range findings {
		sameKind := func(other job.Finding) bool { return other.Code == f.Code && other.Severity == f.Severity }
		if len(r.Findings) < mostFindings || !slices.ContainsFunc(r.Findings, sameKind) {
			r.Findings = append(r.Findings, f)
		}
	}
}

// refuse reports a fault that leaves the request too incomplete to price.
func (r *reader) refuse(f job.Finding) {
	r.Incomplete = true
	r.report(f)
}
