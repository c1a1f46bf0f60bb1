package builder_test

import (
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"gpuportal/internal/builder"
	"gpuportal/internal/estimate"
	"gpuportal/internal/job"
)

func TestTheLauncherGoesBeforeTheProgram(t *testing.T) {
	// Each command has a ^ where the launcher belongs, or none.
	for _, command := range []string{
		"^./a.out", "module load python\n^python x.py", "# first\n^./a.out # then", "cd run && ^./a.out > log 2>&1", "source env.sh; . other.sh; ^./a.out",
		"export A=1\nB=2 ^./a.out", "conda activate x\npython --version\nnvidia-smi\n^python x.py | tee log", "mkdir -p out\ncat in | ^./a.out",
		"time ^./a.out", "exec ^./a.out", "for i in 1 2; do ^./a.out $i; done", "if [ -f x ]; then ^./a.out; fi", "A=$(./size)\n^./a.out $A",
		"run() { ^./a.out; }\nrun", "cat > in <<END\n./not_this\nEND\n^./a.out", "^hostname", "^./test", "^$PROGRAM --fast", "which mpirun; echo srun\n^./a.out",
		"^conda run python x.py", "module load a \\\n  b\n^./a.out",
		"if [ -f ck ]; then\n  ^./a.out -r\nelse\n  ^./a.out\nfi", "wandb login\ntensorboard --logdir x &\n^python t.py", "^python t.py 1\n^python t.py 2\npython plot.py",
		"OUT=$(./a.out)\necho $OUT", "module load python", "# nothing", "cd run", "mpiexec -np 4 ./a.out", "module load x\nmpirun ./a.out", "srun ./a.out", "torchrun train.py",
		"python -m torch.distributed.run train.py", "./prepare\ntimeout 1h /opt/mpi/bin/mpirun ./a.out", "$MPIRUN ./a.out", "GO='mpirun -np 4'\n$GO ./a.out",
		"bash -c 'srun ./a.out'", "accelerate launch train.py", "echo 'never closed",
	} {
		typed := url.QueryEscape(strings.ReplaceAll(command, "^", ""))
		for site, launcher := range map[string]string{"cabeus": "mpiexec -np 4 ", "cirrus": "srun --ntasks=4 --ntasks-per-node=4 --cpus-per-task=10 "} {
			script := build(t, site, "gpus=4&tasks=4&cmd="+typed).Script()
			if want := "\n\n" + strings.ReplaceAll(command, "^", launcher) + "\n"; !strings.HasSuffix(script, want) {
				t.Errorf("%s writes\n%s\nwant it to end in%s", site, script, want)
			}
		}
	}
}

func TestTorchrunAndCshAreReadAlike(t *testing.T) {
	for query, want := range map[string]string{
		"launch=torchrun&cmd=" + url.QueryEscape("cd x\npython -u train.py"):                        "\ncd x\ntorchrun --standalone --nproc_per_node=2 train.py\n",
		"shell=csh&cmd=" + url.QueryEscape("if ($n > 2) ./a.out"):                                   "if ($n > 2) mpiexec -np 2 ./a.out\n",
		"launch=torchrun&cmd=" + url.QueryEscape("python -m train"):                                 "\ntorchrun --standalone --nproc_per_node=2 -m train\n",
		"launch=torchrun&cmd=" + url.QueryEscape("python -O train.py"):                              "=2 --no_python python -O train.py\n",
		"launch=torchrun&cmd=" + url.QueryEscape("torchrun train.py"):                               "\n\ntorchrun train.py\n",
		"shell=csh&cmd=" + url.QueryEscape("setenv A 1\nforeach i (1 2)\n  ./a.out $i >& log\nend"): "foreach i (1 2)\n  mpiexec -np 2 ./a.out $i >& log\nend\n",
	} {
		if script := build(t, "cabeus", "gpus=2&"+query).Script(); !strings.HasSuffix(script, want) {
			t.Errorf("%s gives\n%s\nwant it to end in %q", query, script, want)
		}
	}
}

func TestADoubtfulCommandIsNeverPassedInSilence(t *testing.T) {
	for query, want := range map[string]job.Code{
		"cmd=module+load+python":               builder.CodeNoProgram,
		"nodes=2&launch=plain":                 estimate.CodeFirstNodeOnly,
		"nodes=2&cmd=torchrun+t.py":            estimate.CodeFirstNodeOnly,
		"cmd=torchrun+--nproc_per_node=8+t.py": estimate.CodeTooManyRanks,
		"cmd=./prepare%0A./solve":              builder.CodeSeveralPrograms,
		"cmd=echo+%27open":                     job.CodeShellSyntax,
		"launch=plain":                         builder.CodeUnstartedTasks,
		"cmd=srun+-n+2+./a.out":                builder.CodeUnstartedTasks,
		"launch=torchrun&cmd=train.py":         builder.CodeUnstartedTasks,
	} {
		if j := build(t, "sciencecluster", "hw=a100&gpus=2&tasks=4&"+query); !j.Estimate.Has(want) {
			t.Errorf("%s gives %+v, want %s", query, j.Estimate.Findings, want)
		}
	}
}

// The stand-ins start a program as often as the real ones would, and the program prints a line.
var standIns = map[string]string{
	"module":   "true",
	"program":  "echo started",
	"mpiexec":  `n=$2; shift 2; for i in $(seq $n); do "$@"; done`,
	"srun":     `n=$SLURM_NTASKS; while [ "${1#-}" != "$1" ]; do case $1 in --ntasks=*) n=${1#*=};; esac; shift; done; for i in $(seq $n); do "$@"; done`,
	"torchrun": `while [ "${1#-}" != "$1" ]; do case $1 in --nproc_per_node=*) n=${1#*=};; esac; shift; done; for i in $(seq $n); do "$@"; done`,
}

func TestTheTasksAskedForAreTheProcessesStarted(t *testing.T) {
	bin := t.TempDir()
	for name, code := range standIns {
		if err := os.WriteFile(filepath.Join(bin, name), []byte("#!/bin/sh\n"+code+"\n"), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	for _, c := range []struct {
		site, query string
		want        int
	}{
		{"sciencecluster", "hw=a100&gpus=2&cpus=5", 1},
		{"sciencecluster", "hw=a100&gpus=2&cpus=5&launch=mpi", 2},
		{"sciencecluster", "hw=a100&gpus=2&launch=torchrun", 2},
		{"sciencecluster", "hw=a100&gpus=2&tasks=3", 3},
		{"sciencecluster", "hw=a100&gpus=2&nodes=2", 4},
		{"sciencecluster", "hw=a100&gpus=2&cmd=srun+--ntasks%3D6+program", 6},
		{"imperial", "gpus=2", 1},
		{"imperial", "gpus=2&nodes=3", 6},
		{"cabeus", "gpus=4", 4},
		{"cabeus", "gpus=4&cmd=mpiexec+-np+2+program", 2},
		{"cirrus", "gpus=2", 2},
		{"cirrus", "gpus=2&launch=plain", 1},
		{"cirrus", "gpus=2&cmd=srun+program", 1},
		{"aws-pcs", "", 1},
		{"aws-pcs", "nodes=2", 8},
	} {
		j := build(t, c.site, c.query+"&cmd=program")
		asked := j.Nodes() * (j.Request.Slurm.TasksPerNode + j.Launch.RanksPerNode)
		for _, chunk := range j.Request.PBS.Chunks {
			asked += chunk.Count * chunk.MPIProcs.Value
		}
		cmd := exec.Command("bash", "-e")
		cmd.Stdin = strings.NewReader(j.Script())
		tasks := j.Nodes() * max(1, j.Request.Slurm.TasksPerNode)
		cmd.Env = []string{"PATH=" + bin + ":" + os.Getenv("PATH"), "PBS_O_WORKDIR=" + bin, "SLURM_NTASKS=" + job.Number(tasks)}
		out, err := cmd.CombinedOutput()
		if started := strings.Count(string(out), "started"); err != nil || started != c.want || asked != c.want || j.Estimate.Has(builder.CodeUnstartedTasks) {
			t.Errorf("%s %s asks for %d and starts %d, want %d (%v):\n%s", c.site, c.query, asked, started, c.want, err, j.Script())
		}
	}
	// One task of 5 CPUs is rounded up to 3 cores.
	if got := total(build(t, "sciencecluster", "hw=a100&gpus=2&cpus=5")); got != "6" {
		t.Errorf("one process of 5 CPUs costs %s, want 6", got)
	}
}

func TestTheBuilderSpreadsAJobAndKeepsItsBlanks(t *testing.T) {
	for query, want := range map[string]struct{ site, script, total string }{
		"gpus=6&project=p1": {"cirrus", "srun --ntasks=8 --ntasks-per-node=4 --cpus-per-task=10 ./my_program", "8"},
		"hw=l4&gpus=2":      {"sciencecluster", "--cpus-per-task=8\n#SBATCH --gres=gpu:2\n#SBATCH --mem=32G\n#SBATCH --constraint=multigpu", "8"},
		"gpus=8":            {"cabeus", "select=2:ncpus=64:ngpus=4:mem=500gb:mpiprocs=4:", "75.72"},
	} {
		j := build(t, want.site, query)
		fixed := builder.Build(j.Site, j.Asking(j.Estimate.Findings[0].Fix.Request), monday)
		assertRuns(t, fixed)
		if row := fixed.Form.Rows[0]; !strings.Contains(fixed.Script(), want.script) || total(fixed) != want.total || row.CPUs+row.Mem+row.Tasks != "" {
			t.Errorf("%s becomes %s at %s:\n%s", query, fixed.Form.Query(), total(fixed), fixed.Script())
		}
	}
}

func TestAnExampleKeepsTheWorkThatWasTyped(t *testing.T) {
	s, form := parse(t, "cabeus", "cmd=python+mine.py&name=abc")
	for _, starter := range builder.Starters() {
		if begun := starter.Begin(s, form, monday); begun.Command != "python mine.py" || begun.Name != "abc" {
			t.Errorf("%s leaves %s", starter.Name, begun.Query())
		}
	}
}
