package slurm_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/slurm"
	"gpuportal/internal/site"
)

// formRequests draws the requests that the builder makes, with whatever people may type in its text fields.
func formRequests(s *site.Site) *rapid.Generator[job.Request] {
	typed := rapid.OneOf(rapid.Just(""), rapid.StringMatching(`[a-z"'#\\!=&;é–-]([a-z "'#\\!=&;é–-]{0,8}[a-z])?`))
	return rapid.Custom(func(t *rapid.T) job.Request {
		destination := rapid.SampledFrom(s.Destinations()).Draw(t, "destination")
		nodes := rapid.IntRange(1, 40).Draw(t, "nodes")
		r := job.Request{
			Queue: destination.Queue.Name, Name: typed.Draw(t, "name"), Project: typed.Draw(t, "project"),
			Walltime: job.Some(time.Duration(rapid.IntRange(1, 400_000).Draw(t, "seconds")) * time.Second),
			Sharing:  rapid.SampledFrom([]job.Sharing{"", job.ExclusiveNodes}).Draw(t, "sharing"),
			Array:    rapid.SampledFrom([]job.Array{{}, {Indices: "1-9:2", Tasks: 5, Throttle: 2}, {Indices: "0,4", Tasks: 2}}).Draw(t, "array"),
			Mail:     job.Mail{Address: typed.Draw(t, "mail"), Begin: rapid.Bool().Draw(t, "begin"), Fail: rapid.Bool().Draw(t, "fail")},
			Slurm: job.SlurmRequest{
				MinNodes: nodes, MaxNodes: nodes, Gres: job.GPUCount{Count: rapid.IntRange(0, 9).Draw(t, "gpus")},
				TasksPerNode: rapid.IntRange(0, 9).Draw(t, "tasks"), CPUsPerTask: rapid.IntRange(0, 70).Draw(t, "cpus"),
				Hint: rapid.SampledFrom([]string{"", job.HintNoMultithread}).Draw(t, "hint"), Segment: rapid.IntRange(0, 20).Draw(t, "segment"),
			},
		}
		if destination.QoS != nil {
			r.QoS = destination.QoS.Name
		}
		if rapid.Bool().Draw(t, "has memory") {
			r.Slurm.Mem = job.Some(job.Size(rapid.IntRange(0, 1<<30).Draw(t, "KiB")) * job.KiB)
		}
		rapid.SampledFrom(s.Hardware()).Draw(t, "hardware").AskSlurm(&r.Slurm)
		return r
	})
}

func TestWhatIsWrittenReadsBackAndIsNeverUncertain(t *testing.T) {
	for _, name := range []string{labFile, "cirrus", "sciencecluster", "aws-pcs"} {
		described := load(t, name)
		s, requests := slurm.New(described), formRequests(described)
		for seed := range 300 {
			r, other := requests.Example(seed), requests.Example(seed+1)
			outcome := s.Place(r)
			if slices.Contains(codes(outcome.Findings), job.CodeUncertain) {
				t.Fatalf("%s is uncertain of %+v", name, r)
			}
			launch := job.Launch{Shell: []job.Shell{job.Bash, job.Csh}[seed%2], Setup: "#SBATCH -N 99", Command: "date\n#PBS -l nodes=99"}
			script := job.Source{Script: s.Script(r, launch, outcome.Placement)}
			interactive := r.With(func(r *job.Request) { r.Array, r.Interactive = job.Array{}, true })
			rewritten, _ := s.Rewrite(script, s.Read(script), other)
			for text, want := range map[string]job.Request{script.Script: r, s.Interactive(r, nil): interactive, rewritten.Script: other} {
				got := s.Read(job.Source{Script: text})
				if diff := cmp.Diff(want, got.Request); diff != "" || len(got.Findings) > 0 {
					t.Fatalf("%s\n%+v\n%s", text, got.Findings, diff)
				}
			}
		}
	}
}

// Stand-ins that print how they were called. srun also runs its command.
var stubs = map[string]string{
	"module":   `echo module "$@"`,
	"hostname": `echo node1`,
	"torchrun": `echo "threads=$OMP_NUM_THREADS torchrun $*"`,
	"program":  `echo "threads=$OMP_NUM_THREADS note=$NOTE program $*"`,
	"srun":     `printf srun; while [ "${1#--}" != "$1" ]; do printf ' %s' "$1"; shift; done; echo; exec "$@"`,
}

func TestScriptsRunInBashAndCsh(t *testing.T) {
	bin := t.TempDir()
	for name, code := range stubs {
		if err := os.WriteFile(filepath.Join(bin, name), []byte("#!/bin/sh\n"+code+"\n"), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	const twoNodes = "-p gpu -N 2 --ntasks-per-node=4 -c 8 --gres=gpu:4"
	for name, c := range map[string]struct {
		site, args string
		launch     job.Launch
		want       string
	}{
		"an array task gets its index and its preset": {
			labFile, "-c 6 -a 1-9", job.Launch{Preset: "tools", Command: "program $TASK_ID"}, "module load a/1 b\nthreads=6 note=it's $5! program 7\n",
		},
		"MPI goes through srun": {labFile, twoNodes, job.Launch{Launcher: job.MPI, Command: "program x"}, "srun --cpus-per-task=8\nthreads=8 note= program x\n"},
		"task counts go on the srun line where sbatch takes none": {
			"cirrus", onCirrus + "-N 2 --gres=gpu:4 --exclusive", job.Launch{Launcher: job.MPI, Command: "program x", RanksPerNode: 4, ThreadsPerRank: 10},
			"srun --ntasks=8 --ntasks-per-node=4 --cpus-per-task=10\nthreads=10 note= program x\n",
		},
		"a plain command gets the cores that come with its GPUs": {"cirrus", onCirrus + "--gres=gpu:2", job.Launch{Command: "program x"}, "threads=20 note= program x\n"},
		"torchrun on one node": {
			labFile, "-p gpu -N 1 -c 8 --gres=gpu:2", job.Launch{Launcher: job.Torchrun, Command: "python train.py"}, "threads=4 torchrun --standalone --nproc_per_node=2 train.py\n",
		},
		"torchrun on two nodes": {
			labFile, twoNodes, job.Launch{Launcher: job.Torchrun, Command: "./train"},
			"srun --ntasks=2 --ntasks-per-node=1 --cpus-per-task=32\n" +
				"threads=8 torchrun --nnodes=2 --rdzv_backend=c10d --rdzv_id=42 --rdzv_endpoint=node1:29500 --nproc_per_node=4 --no_python ./train\n",
		},
	} {
		for shell, interpreter := range map[job.Shell][]string{job.Bash: {"bash", "-eu"}, job.Csh: {"tcsh", "-ef"}} {
			t.Run(name+" in "+string(shell), func(t *testing.T) {
				described := load(t, c.site)
				described.Presets = []site.Preset{{Name: "tools", Modules: []string{"a/1", "b"}, Environment: []site.Variable{{Name: "NOTE", Value: "it's $5!"}}}}
				s := slurm.New(described)
				r := s.Read(job.Source{Args: strings.Fields(c.args)}).Request
				r.Name, c.launch.Shell = "x\necho injected", shell
				script := s.Script(r, c.launch, s.Place(r).Placement)
				cmd := exec.Command(interpreter[0], interpreter[1:]...)
				cmd.Stdin, cmd.Env = strings.NewReader(script), []string{"PATH=" + bin + ":" + os.Getenv("PATH"), "SLURM_JOB_ID=42", "SLURM_ARRAY_TASK_ID=7"}
				if got, err := cmd.CombinedOutput(); err != nil || string(got) != c.want {
					t.Errorf("%s\nprinted %q (%v), want %q", script, got, err, c.want)
				}
			})
		}
	}
}

func TestHowtoNamesAFileThatNeedsNoQuotes(t *testing.T) {
	s := slurm.New(load(t, labFile))
	for name, want := range map[string]string{"": "sbatch job.slurm", "-my run; rm x": "sbatch my-run-rm-x.slurm"} {
		if got := s.Howto(job.Request{Name: name}).Submit; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
