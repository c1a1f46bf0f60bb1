package directive

import (
	"path"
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

// Program is one command of a Work.
type Program struct {
	Name string
	// at is where a launcher goes in the code.
	at int
}

// Words that start a command which is never the job's program.
var (
	shellWords = strings.Fields(`: . [ alias break builtin cd continue eval exit false getopts hash limit popd printf pushd pwd read
		readarray mapfile rehash return set setenv shift shopt source test trap true type ulimit umask unalias unlimit unset unsetenv wait which`)
	setupTools = strings.Fields(`module ml use spack activate deactivate workon pip pip3 virtualenv git wget curl make cmake ninja
		cc CC ftn gcc g++ gfortran nvcc nvc nvc++ nvfortran mpicc mpicxx mpic++ mpif90 mpifort qsub sbatch scontrol`)
	fileTools = strings.Fields(`awk cat chmod cp cut df du find grep gunzip gzip head ln ls mkdir mktemp mv rm rmdir rsync scp sed sort
		tail tar tee touch tr uniq unzip wc zcat zip`)
	// Environment managers start a program only with their "run".
	environmentTools = strings.Fields("conda mamba micromamba pixi poetry pyenv uv")
	// probes are the program only where there is no other, as in a first test of a cluster.
	probes = strings.Fields("date echo env free hostname ldd lscpu nproc nvidia-smi printenv rocm-smi sleep uname whoami")
	// prefixes are the shell's own, so the launcher goes behind them.
	prefixes = strings.Fields("command exec nohup")
)

// No parser reads csh. Its simple commands are bash's, so the lines that only csh has are blanked out.
var cshOnly = job.NewPattern(`(?m)^[ \t]*(?:@|(?:foreach|while|if|else|endif|end|switch|case|default|breaksw|endsw|set)\b).*$`)

// ReadWork reads the command of a launch.
func ReadWork(launch job.Launch) Work {
	work := Work{Code: strings.TrimSpace(lineEnds.Replace(launch.Command))}
	code := work.Code
	if launch.Shell == job.Csh {
		code = cshOnly().ReplaceAllStringFunc(code, func(line string) string { return strings.Repeat(" ", len(line)) })
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(code), "")
	if err != nil {
		work.Fault = err
		return work
	}
	var probing []Program
	for _, call := range calls(file, code) {
		program := Program{call.words[0].Text, call.words[0].Span.Start}
		switch {
		case call.isProbe():
			probing = append(probing, program)
		case !call.isHousekeeping():
			work.Programs = append(work.Programs, program)
			work.noteLauncher(call, launch.Setup+"\n"+work.Code)
		}
	}
	if work.Programs == nil && probing != nil {
		work.Programs = probing[:1]
	}
	return work
}

// Takes reports whether a launcher can be put in front of a program.
func (w Work) Takes() bool { return w.Own == nil && len(w.Programs) > 0 }

// Split parts the code where the launcher goes. The work must take one.
func (w Work) Split() (before, program string) {
	at := w.Programs[0].at
	return w.Code[:at], w.Code[at:]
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

// call is a simple command, without its quotes and the shell's prefixes.
type call struct {
	words      []Word
	background bool
}

// calls returns the commands of some code in order, apart from those that only make a value or call the code's own functions.
func calls(file *syntax.File, code string) []call {
	var found []call
	var functions []string
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.CmdSubst, *syntax.ProcSubst:
			return false
		case *syntax.FuncDecl:
			if node.Name != nil {
				functions = append(functions, node.Name.Value)
			}
		case *syntax.Stmt:
			if simple, is := node.Cmd.(*syntax.CallExpr); is {
				found = append(found, call{wordsOf(simple, code), node.Background})
			}
		}
		return true
	})
	return slices.DeleteFunc(found, func(c call) bool { return len(c.words) == 0 || slices.Contains(functions, c.words[0].Text) })
}

func wordsOf(simple *syntax.CallExpr, code string) []Word {
	var words []Word
	for _, arg := range simple.Args {
		word := Word{literal(arg.Parts, code, false), job.Span{Start: int(arg.Pos().Offset())}}
		if words != nil || !slices.Contains(prefixes, word.Text) {
			words = append(words, word)
		}
	}
	return words
}

func (c call) name() string { return path.Base(c.words[0].Text) }

func (c call) hasArgument(texts ...string) bool {
	return slices.ContainsFunc(c.words[1:], func(w Word) bool { return slices.Contains(texts, w.Text) })
}

func (c call) isProbe() bool {
	if c.name() == "env" {
		return len(c.words) == 1
	}
	return slices.Contains(probes, c.words[0].Text) || c.name() == "hostname" || c.name() == "nvidia-smi"
}

func (c call) isHousekeeping() bool {
	// A path names the user's own program, such as ./test, unless it leads to the system's.
	word := strings.TrimPrefix(strings.TrimPrefix(c.words[0].Text, "/usr"), "/bin/")
	switch {
	case slices.Contains(environmentTools, word):
		return !c.hasArgument("run")
	case strings.HasPrefix(c.name(), "python") && len(c.words) > 2 && c.words[1].Text == "-m":
		return c.words[2].Text == "pip" || c.words[2].Text == "venv"
	case len(c.words) == 2 && c.hasArgument("--version", "-V"), word == "-v": // The last is what is left of "command -v".
		return true
	}
	return slices.Contains(shellWords, word) || slices.Contains(setupTools, word) || slices.Contains(fileTools, word)
}
