package directive

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"gpuportal/internal/job"
)

// Words that start a command which is never the job's program.
var (
	shellWords = strings.Fields(`: . [ alias break builtin cd continue date echo eval exit false getopts hash limit popd printf pushd pwd read
		readarray mapfile rehash return set setenv shift shopt sleep source test trap true type ulimit umask unalias unlimit unset unsetenv wait which`)
	setupTools = strings.Fields(`module ml use spack activate deactivate workon pip pip3 virtualenv git wget curl wandb hf huggingface-cli make cmake ninja
		cc CC ftn gcc g++ gfortran nvcc nvc nvc++ nvfortran mpicc mpicxx mpic++ mpif90 mpifort qsub sbatch scontrol`)
	fileTools = strings.Fields(`awk cat chmod cp cut df du find grep gunzip gzip head ln ls mkdir mktemp mv rm rmdir rsync scp sed sort
		tail tar tee touch tr uniq unzip wc zcat zip`)
	// Environment managers start a program only with their "run".
	environmentTools = strings.Fields("conda mamba micromamba pixi poetry pyenv uv")
	// probes are the program only where there is no other, as in a first test of a cluster.
	probes = strings.Fields("env free hostname ldd lscpu nproc nvidia-smi printenv rocm-smi uname whoami")
	// prefixes are the shell's own, so the launcher goes behind them.
	prefixes = strings.Fields("command exec nohup")
)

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

var interpreters = strings.Fields("julia Rscript perl bash sh singularity apptainer timeout env conda uv")

// program names what the command runs. An interpreter or a wrapper says little, so its words up to a script's count too.
func (c call) program() string {
	if !slices.Contains(interpreters, c.name()) && strings.TrimRight(c.name(), "0123456789.") != "python" {
		return c.words[0].Text
	}
	end := slices.IndexFunc(c.words[1:], func(w Word) bool { return path.Ext(w.Text) != "" && path.Ext(w.Text) != ".sif" })
	if end < 0 {
		return strings.Join(Texts(c.words), " ")
	}
	return strings.Join(Texts(c.words[:end+2]), " ")
}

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
