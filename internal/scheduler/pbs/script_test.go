package pbs_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/pbs"
)

// Stand-ins for a cluster's programs. mpiexec runs its program once. Like HPE MPT's, it takes no option but -np,
// and starts a program that is not MPI's only as a shepherd, on the hosts of the node file.
var standIns = map[string]string{
	"module":   `echo module "$@"`,
	"torchrun": `echo "torchrun $* threads=$OMP_NUM_THREADS"`,
	"solver":   `echo "solver $* in ${PWD##*/} threads=$OMP_NUM_THREADS cuda=$MPI_USE_CUDA"`,
	"mpiexec": `echo mpiexec $1 $2; shift 2
if [ "$1" = torchrun ]; then [ "$MPI_SHEPHERD" = true ] || exit 1; echo on $(cat "$PBS_NODEFILE"); fi
exec "$@"`,
}

// runAsPBS runs a script from the home directory, with the variables that PBS gives a task of an array.
func runAsPBS(t *testing.T, interpreter, script string) string {
	t.Helper()
	home := t.TempDir()
	work := filepath.Join(home, "my work")
	if err := os.Mkdir(work, 0o755); err != nil {
		t.Fatal(err)
	}
	files := map[string]string{"job.pbs": script, "nodes": "n2\nn2\nn1\nn1\n"}
	for name, code := range standIns {
		files[name] = "#!/bin/sh\n" + code + "\n"
	}
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(home, name), []byte(text), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	cmd := exec.Command(interpreter, "job.pbs")
	cmd.Dir = home
	cmd.Env = []string{
		"HOME=" + home, "TMPDIR=" + home, "PATH=" + home + ":/usr/bin:/bin",
		"PBS_O_WORKDIR=" + work, "PBS_NODEFILE=" + filepath.Join(home, "nodes"), "PBS_JOBID=12[7].server", "PBS_ARRAY_INDEX=7",
	}
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s\n%s", err, out, script)
	}
	return string(out)
}

func TestScriptsRun(t *testing.T) {
	s := load(t, "cabeus")
	const meet = " --rdzv_backend=c10d --rdzv_id=12[7].server --rdzv_endpoint=n2:29500"
	for name, c := range map[string]struct {
		options string
		launch  job.Launch
		want    []string
	}{
		"a task of an array knows its index": {
			"-J 1-9%2 -l select=ncpus=8:A100", job.Launch{Setup: "echo first", Command: "solver input.$TASK_ID"},
			[]string{"first", "solver input.7 in my work threads=8 cuda="},
		},
		"a preset brings modules, variables and MPI": {
			"-l select=2:ncpus=16:ngpus=4:mpiprocs=4:ompthreads=3:A100", job.Launch{Preset: "mpt", Command: "solver"},
			[]string{"module load nvhpc-nompi/23.7 mpi-hpe/mpt", "mpiexec -np 8", "solver  in my work threads=3 cuda=1"},
		},
		"terms that differ keep PBS's thread counts": {
			"-l select=ncpus=2:A100+2:ncpus=8:mpiprocs=2:A100", job.Launch{Launcher: job.MPI, Command: "solver"},
			[]string{"mpiexec -np 5", "solver  in my work threads= cuda="},
		},
		"torchrun on one node takes Python's place": {
			"-l select=ncpus=16:ngpus=4:A100", job.Launch{Launcher: job.Torchrun, Command: "python3 -u train.py --fast"},
			[]string{"torchrun --standalone --nproc_per_node=4 train.py --fast threads=4"},
		},
		"torchrun starts once on each node": {
			"-l select=2:ncpus=8:ngpus=2:mpiprocs=2:A100,place=scatter", job.Launch{Launcher: job.Torchrun, Command: "train.py"},
			[]string{"mpiexec -np 2", "on n1 n2", "torchrun --nnodes=2 --nproc_per_node=2" + meet + " train.py threads=4"},
		},
		"torchrun counts the GPUs where chunks may share a node": {
			"-l select=4:A100", job.Launch{Launcher: job.Torchrun, Command: "./train"},
			[]string{"mpiexec -np 2", "on n1 n2", "torchrun --nnodes=2 --nproc_per_node=gpu" + meet + " --no_python ./train threads=1"},
		},
	} {
		for shell, interpreter := range map[job.Shell]string{job.Bash: "bash", job.Csh: "tcsh"} {
			t.Run(name+" in "+interpreter, func(t *testing.T) {
				request, outcome := submit(s, args("-q gpu_normal "+c.options))
				c.launch.Shell = shell
				got := runAsPBS(t, interpreter, pbs.New(s).Script(request, c.launch, outcome.Placement))
				if diff := cmp.Diff(strings.Join(c.want, "\n")+"\n", got); diff != "" {
					t.Error(diff)
				}
			})
		}
	}
}

func TestAScriptSaysWhenNothingLoadsItsMPI(t *testing.T) {
	s := load(t, "cabeus")
	request, outcome := submit(s, args("-q gpu_normal -l select=2:A100"))
	for want, launches := range map[bool][]job.Launch{
		true:  {{Launcher: job.MPI}, {Launcher: job.Torchrun}},
		false: {{Launcher: job.Plain}, {Preset: "mpt"}, {Launcher: job.MPI, Setup: "module load mpich"}},
	} {
		for _, launch := range launches {
			if script := pbs.New(s).Script(request, launch, outcome.Placement); strings.Contains(script, "Load its module") != want {
				t.Errorf("%+v gives\n%s", launch, script)
			}
		}
	}
}
