package estimate

import (
	"path"
	"slices"
	"strings"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/directive"
	"gpuportal/internal/site"
)

const (
	visibleDevices = "CUDA_VISIBLE_DEVICES"
	// mostFindings ends the reading of a hopeless script.
	mostFindings = 200
)

// Add adds what only the caller can know of a request, such as faults in the command that goes with it.
func (e *Estimate) Add(findings ...job.Finding) {
	e.report(findings...)
	e.sortFindings()
}

// CheckCommands adds the traps in the commands of a script that was written for the estimate's request. They come with no fix.
func (e *Estimate) CheckCommands(script string) {
	c := Check{Estimate: *e, Job: job.Source{Script: script}}
	c.Findings = nil
	c.checkBody()
	for _, f := range c.Findings {
		f.Line, f.Fixes = 0, nil
		if !slices.ContainsFunc(e.Findings, func(known Finding) bool { return known.Message == f.Message }) {
			e.Findings = append(e.Findings, f)
		}
	}
	e.sortFindings()
}

// checkBody looks through a script's commands for the traps that sites are known to have.
func (c *Check) checkBody() {
	var first directive.Line
	for first = range directive.Lines(c.Job.Script) {
		break
	}
	shell, isShell := shellOf(first.Text, c.Reading.Shell)
	c.Shell, c.NotShell = shell, !isShell
	if c.NotShell {
		return
	}
	var sruns []statement
	defer func() { c.offerSrun(sruns) }()
	for s := range statements(c.Job.Script, c.trapWords()) {
		if s.name() == "srun" {
			sruns = append(sruns, s)
		}
		if len(c.Findings) >= mostFindings {
			return
		}
		if !c.checkVisibleDevices(s) {
			c.checkShell(s)
		}
		if s.name() == "module" || s.name() == "ml" {
			c.checkLoginShell(first, s)
			c.checkHardwareModules(s)
		}
		if c.Placement != nil {
			c.checkRanks(s)
			c.checkTorchrun(s)
		}
	}
}

// trapWords are those without which a line can hold no trap at this site and in this shell, and need not be parsed.
func (c *Check) trapWords() []string {
	words := []string{"mpirun", "mpiexec", "srun", "torchrun", visibleDevices, "setenv"}
	if c.Shell == job.Csh {
		words = append(words, "export")
	}
	if c.Site.Rules.ModulesNeedLoginShell || c.Site.HasHardwareModules() {
		words = append(words, "module", "ml ")
	}
	return words
}

// shellOf returns the language that a script runs in, which is unknown when the user's login shell decides.
func shellOf(firstLine, chosen string) (shell job.Shell, isShell bool) {
	interpreter, _, _ := strings.Cut(chosen, "@")
	if command, ok := strings.CutPrefix(firstLine, "#!"); ok {
		for word := range strings.FieldsSeq(command) {
			interpreter = word
			if path.Base(word) != "env" && word[0] != '-' {
				break
			}
		}
	}
	switch path.Base(interpreter) {
	case ".":
		return "", true
	case "bash", "sh", "zsh", "ksh", "dash":
		return job.Bash, true
	case "csh", "tcsh":
		return job.Csh, true
	}
	return "", false
}

func (c *Check) checkVisibleDevices(s statement) (found bool) {
	if !c.Site.Rules.SetsVisibleDevices {
		return false
	}
	overwrites := func(w directive.Word) bool {
		value, assigns := strings.CutPrefix(w.Text, visibleDevices+"=")
		return assigns && !strings.Contains(value, visibleDevices)
	}
	var edit job.Edit
	switch all := slices.Concat(s.assignments, s.words); {
	case len(s.words) == 3 && s.name() == "setenv" && s.words[1].Text == visibleDevices && !strings.Contains(s.words[2].Text, visibleDevices):
		edit = s.removal()
	case !slices.ContainsFunc(s.assignments, overwrites) && (s.name() != "export" && s.name() != "env" || !slices.ContainsFunc(s.words, overwrites)):
		return false
	case len(all) == 1 || len(all) == 2 && s.name() == "export":
		edit = s.removal()
	default:
		at := slices.IndexFunc(all, overwrites)
		edit.Span = all[at].Span
		if at+1 < len(all) {
			edit.Span.End = all[at+1].Span.Start
		}
	}
	c.report(job.Warnf(CodeVisibleDevices, "", "%s sets %s to the GPUs that the job was given. Overwriting it can put your program on another job's GPUs.",
		c.Site.Scheduler.Title(), visibleDevices).OnLine(s.span.Line).WithEdits("Stop setting "+visibleDevices, edit))
	return true
}

func (c *Check) checkShell(s statement) {
	switch {
	case s.name() == "setenv" && c.Shell == "" && !c.Has(CodeWrongShell):
		c.report(job.Notef(CodeWrongShell, "", "The script names no shell, and setenv works only if your login shell is csh.").OnLine(s.span.Line).
			WithFix(job.Fix{Label: "Run it in csh", Edits: []job.Edit{{Text: "#!/bin/csh\n"}}, Optional: true}))
	case s.name() == "setenv" && c.Shell == job.Bash:
		f := job.Warnf(CodeWrongShell, "", "setenv belongs to csh. In this script's shell it fails, and the variable stays unset.").OnLine(s.span.Line)
		if len(s.words) == 3 {
			f = f.WithEdits("Use export", job.Edit{Span: s.span, Text: "export " + s.words[1].Text + "=" + s.words[2].Text})
		}
		c.report(f)
	case s.name() == "export" && c.Shell == job.Csh:
		f := job.Warnf(CodeWrongShell, "", "export belongs to bash. In csh it fails, and the variable stays unset.").OnLine(s.span.Line)
		if name, value, assigns := strings.Cut(s.words[len(s.words)-1].Text, "="); assigns && len(s.words) == 2 {
			f = f.WithEdits("Use setenv", job.Edit{Span: s.span, Text: "setenv " + name + " " + value})
		}
		c.report(f)
	}
}

func (c *Check) checkLoginShell(first directive.Line, s statement) {
	isLogin := slices.ContainsFunc(strings.Fields(first.Text), func(word string) bool {
		return word == "--login" || word[0] == '-' && !strings.HasPrefix(word, "--") && strings.Contains(word, "l")
	})
	if !c.Site.Rules.ModulesNeedLoginShell || c.Shell != job.Bash || isLogin || !strings.HasPrefix(first.Text, "#!") || c.Has(CodeLoginShell) {
		return
	}
	f := job.Warnf(CodeLoginShell, "", "At %s the module command, used on line %d, exists only in a login shell. Start the script with #!/bin/bash -l.",
		c.Site.Name, s.span.Line).OnLine(1)
	if strings.HasSuffix(strings.TrimSpace(first.Text), "bash") {
		f = f.WithEdits("Use a login shell", job.Edit{Span: first.Span, Text: "#!/bin/bash -l"})
	}
	c.report(f)
}

func (c *Check) checkHardwareModules(s statement) {
	modules := s.words[1:]
	if len(modules) > 0 && (modules[0].Text == "load" || modules[0].Text == "add") {
		modules = modules[1:]
	} else if s.name() == "module" {
		return
	}
	known := c.Site.Hardware()
	for _, module := range modules {
		at := slices.IndexFunc(known, func(h site.Hardware) bool { return h.Module == module.Text })
		if at < 0 {
			continue
		}
		hardware := known[at]
		edit := s.removal()
		if len(modules) > 1 {
			edit = job.Edit{Span: module.Span}
			edit.Span.Start--
		}
		changed := c.Request.With(func(r *job.Request) {
			// A type can be named only beside a count.
			if hardware.GPUType != "" && !r.Slurm.CountsGPUs() {
				r.Slurm.GPUs.Count = 1
			}
			hardware.AskSlurm(&r.Slurm)
		})
		c.report(job.Warnf(CodeLateHardwareModule, "",
			"Module %s chooses hardware, so it must be loaded in your shell before sbatch. Inside the script it comes too late.", module.Text).
			OnLine(s.span.Line).WithFix(job.Fix{Label: "Ask for " + hardware.Title + " in a directive", Edits: []job.Edit{edit}, Request: &changed}))
	}
}
