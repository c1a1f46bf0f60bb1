package directive

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// IndexVariable holds an array task's index in every script that the portal writes, whatever the scheduler.
const IndexVariable = "TASK_ID"

// Writer builds a job script in bash or csh.
type Writer struct {
	launch job.Launch
	site   *site.Site
	text   strings.Builder
}

// FirstLine returns the line that names a shell as the site needs it.
func FirstLine(s *site.Site, shell job.Shell) string {
	if shell == job.Csh {
		return "#!/bin/csh"
	}
	if s.Rules.ModulesNeedLoginShell {
		return "#!/bin/bash -l"
	}
	return "#!/bin/bash"
}

// NewWriter starts a script with its first line and its directives. A verbatim command may bring a first line of its own.
func NewWriter(s *site.Site, launch job.Launch, prefix string, options []Option) *Writer {
	w := &Writer{launch: launch, site: s}
	first := FirstLine(s, launch.Shell)
	if launch.Launcher == job.Verbatim && strings.HasPrefix(launch.Command, "#!") {
		first, w.launch.Command, _ = strings.Cut(lineEnds.Replace(launch.Command), "\n")
	}
	w.Line(first)
	for _, words := range Words(options, launch.Options) {
		w.Line(prefix + " " + Join(job.InDirective, words...))
	}
	return w
}

// Words returns the words of each of a request's options, and then of the others.
func Words(options []Option, others [][]string) [][]string {
	return append(job.Each(options, func(o Option) []string { return o.Words }), others...)
}

// Verbatim ends the script with nothing but what the user chose or typed.
func (w *Writer) Verbatim() string {
	w.Line("")
	w.LoadPreset()
	w.UserCode(w.launch.Setup)
	w.UserCode(w.launch.Command)
	return w.String()
}

// Interpreter returns the path of the script's shell.
func (w *Writer) Interpreter() string { return "/bin/" + string(cmp.Or(w.launch.Shell, job.Bash)) }

// Line adds one line of the portal's own shell code.
func (w *Writer) Line(code string) { w.text.WriteString(code + "\n") }

// Default adds an option that the portal recommends, unless the user gave it a value of their own.
func (w *Writer) Default(prefix string, words ...string) {
	name := func(words []string) string { before, _, _ := strings.Cut(words[0], "="); return before }
	if !slices.ContainsFunc(w.launch.Options, func(own []string) bool { return name(own) == name(words) }) {
		w.Line(prefix + " " + Join(job.InDirective, words...))
	}
}

// Export sets an environment variable to a shell expression.
func (w *Writer) Export(name, expression string) {
	if w.launch.Shell == job.Csh {
		w.Line("setenv " + name + " " + expression)
	} else {
		w.Line("export " + name + "=" + expression)
	}
}

// LoadPreset loads the modules of any preset and sets its variables. It returns the launcher that was chosen, or else the preset's.
func (w *Writer) LoadPreset() job.Launcher {
	preset := w.site.Preset(w.launch.Preset)
	if preset == nil {
		return w.launch.Launcher
	}
	if len(preset.Modules) > 0 {
		w.Line("module load " + Join(job.InCommand, preset.Modules...))
	}
	for _, v := range preset.Environment {
		w.Export(v.Name, QuoteForShell(v.Value))
	}
	return cmp.Or(w.launch.Launcher, preset.Launcher)
}

var (
	lookalike = regexp.MustCompile(`(?m)^([ \t]*)#(PBS|SBATCH|SLURM|BSUB)`)
	// sbatch reads other schedulers' directives even below the first command.
	foreign      = regexp.MustCompile(`(?m)^()#(PBS|BSUB)`)
	hereDocument = regexp.MustCompile(`(?m)^[ \t]*[^#\s].*<<`)
)

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\x00", "")

// UserCode adds the user's own shell code. No line of it can be taken for a directive.
func (w *Writer) UserCode(code string) {
	code = strings.TrimSpace(lineEnds.Replace(code))
	if code == "" {
		return
	}
	// From a here-document on, directives may belong to a script that this one writes, and stay as they are where that is safe.
	written := ""
	if at := hereDocument.FindStringIndex(code); at != nil {
		code, written = code[:at[1]], code[at[1]:]
	}
	if w.site.Scheduler == site.Slurm {
		written = foreign.ReplaceAllString(written, "$1## $2")
	}
	w.Line(lookalike.ReplaceAllString(code, "$1## $2") + written)
}

// Finish ends the script with the user's setup and command. MPI goes in front of the program if that is the launcher,
// and writeTorchrun writes the command for a program that torchrun starts.
func (w *Writer) Finish(work Work, launcher job.Launcher, mpi string, writeTorchrun func()) string {
	w.UserCode(w.launch.Setup)
	w.Line("")
	switch {
	case work.Code == "" && launcher == job.MPI:
		w.Line("# Your command goes here, behind: " + mpi)
	case work.Code == "":
		w.Line("# Your command goes here.")
	case work.Takes() && launcher == job.MPI:
		w.UserCode(work.launched(func(command string) string { return mpi + " " + command }))
	case work.Takes() && launcher == job.Torchrun:
		writeTorchrun()
	default:
		w.UserCode(work.Code)
	}
	return w.String()
}

// String returns the script.
func (w *Writer) String() string { return w.text.String() }
