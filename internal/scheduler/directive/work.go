package directive

import (
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"gpuportal/internal/job"
)

// Work is a user's command, read as shell code for what it starts. It is parsed and never run.
type Work struct {
	Code string
	// Programs are the commands that a launcher could start, in order.
	Programs []Program
	// Own is nil unless the user wrote a launcher.
	Own *OwnLauncher
	// Fault says why the code cannot be parsed.
	Fault error
}

// Program is one program of a Work, which may run it several times, as in both branches of an if.
type Program struct {
	Name string
	// at holds each place in the code where a launcher goes.
	at []int
}

// ReadWork reads the command of a launch.
func ReadWork(launch job.Launch) Work {
	work := Work{Code: strings.TrimSpace(lineEnds.Replace(launch.Command))}
	code := work.Code
	if launch.Shell == job.Csh {
		// No parser reads csh. Its simple commands are bash's, so the lines that only csh has are blanked out.
		cshOnly := regexp.MustCompile(`(?m)^[ \t]*(?:if *\(.*\)(?: *then\b)?|(?:@|(?:foreach|while|else|endif|end|switch|case|default|breaksw|endsw|set)\b).*$)`)
		code = cshOnly.ReplaceAllStringFunc(code, func(line string) string { return strings.Repeat(" ", len(line)) })
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(code), "")
	if err != nil {
		work.Fault = err
		return work
	}
	var programs, probing []call
	for _, c := range calls(file, code) {
		switch {
		case c.isProbe():
			probing = append(probing, c)
		case !c.isHousekeeping():
			programs = append(programs, c)
			work.noteLauncher(c, launch.Setup+"\n"+work.Code)
		}
	}
	// What runs in the background beside a program, such as a monitor, only keeps it company.
	if slices.ContainsFunc(programs, func(c call) bool { return !c.background }) {
		programs = slices.DeleteFunc(programs, func(c call) bool { return c.background })
	}
	if programs == nil {
		programs = probing[:min(1, len(probing))]
	}
	for _, c := range programs {
		work.add(c)
	}
	return work
}

func (w *Work) add(c call) {
	name := c.program()
	i := slices.IndexFunc(w.Programs, func(p Program) bool { return p.Name == name })
	if i < 0 {
		i = len(w.Programs)
		w.Programs = append(w.Programs, Program{Name: name})
	}
	w.Programs[i].at = append(w.Programs[i].at, c.words[0].Span.Start)
}

// Takes reports whether a launcher can be put in front of a program.
func (w Work) Takes() bool { return w.Own == nil && len(w.Programs) > 0 }

// launched returns the code with its first program rewritten wherever it runs. Rewrite gets the code from there on.
func (w Work) launched(rewrite func(command string) string) string {
	code := w.Code
	for _, at := range slices.Backward(w.Programs[0].at) {
		code = code[:at] + rewrite(code[at:])
	}
	return code
}

// StartedBy returns the kind of launcher that starts the program: the user's own, or else the one that was asked for.
func (w Work) StartedBy(asked job.Launcher) job.Launcher {
	switch {
	case w.Own != nil && w.Own.PerGPU:
		return job.Torchrun
	case w.Own != nil:
		return job.MPI
	case w.Takes() || w.Code == "":
		return asked
	}
	return job.Plain
}
