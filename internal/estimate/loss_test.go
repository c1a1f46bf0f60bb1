package estimate_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"gpuportal/internal/estimate"
	"gpuportal/internal/job"
)

func TestFixesKeepTheGoalAndShrinkTheJobLast(t *testing.T) {
	const (
		cirrus   = "-A p1 -p gpu-cascade --qos=gpu -t 60 "
		imperial = "-l walltime=1:00:00 -l select="
	)
	for name, c := range map[string]struct {
		site, args string
		code       job.Code
		want       []string
	}{
		"6 GPUs at Cirrus take two whole nodes": {"cirrus", cirrus + "--gres=gpu:6", job.CodeDoesNotFit, []string{"Use 2 whole nodes, with 8 GPUs in all", "Use 4 GPUs"}},
		"so do 8":                               {"cirrus", cirrus + "--gres=gpu:8", job.CodeDoesNotFit, []string{"Use 2 whole nodes, with 8 GPUs in all", "Use 4 GPUs"}},
		"2 GPUs leave the L4": {
			"sciencecluster", "-t 60 -N 1 --gres=gpu:L4:2", job.CodeDoesNotFit, []string{"Ask for multigpu", "Ask for a100", "Ask for h100", "Use 1 GPU"},
		},
		"12 GPUs are shared out evenly":    {"sciencecluster", "-t 60 --gres=gpu:H100:12", job.CodeDoesNotFit, []string{"Use 2 nodes with 6 GPUs each", "Use 8 GPUs"}},
		"tasks spread before they are cut": {lab, "-N 1 -n 65", job.CodeDoesNotFit, []string{"Spread it over 2 nodes", "Use 64 tasks a node"}},
		"16 GPUs leave the L4 for two nodes": {
			"sciencecluster", "-t 60 -N 1 --gres=gpu:L4:16", job.CodeDoesNotFit, []string{"Use 2 multigpu nodes with 8 GPUs each", "Use 1 GPU"},
		},
		"4 GPUs on 4 nodes fit on one":        {"cirrus", cirrus + "-N 4 --gres=gpu:1", "whole_nodes", []string{"Use 1 node with 4 GPUs", "Take 4 whole nodes"}},
		"ten days are cut to the longest QoS": {"sciencecluster", "-t 10-0", estimate.CodeWalltimeLimit, []string{"Use QoS long and ask for 7 days"}},
		"6 GPUs at Cabeus are two chunks": {
			"cabeus", a100("gpu_normal", "1:00:00", "1:ngpus=6", "free"), job.CodeDoesNotFit, []string{"Use 2 chunks of 3 GPUs", "Use 4 GPUs"},
		},
		"many cores move to the larger processor": {
			"imperial", imperial + "1:ncpus=64:ngpus=1:gpu_type=RTX6000:cpu_type=skylake", job.CodeDoesNotFit, []string{"Use rome nodes", "Use 32 cores"},
		},
		"8 GPUs keep to a limit of 4 nodes": {
			"imperial", imperial + "8:ngpus=1:gpu_type=RTX6000 -l place=scatter", estimate.CodeNodeLimit, []string{"Use 4 nodes with 2 GPUs each", "Use 4 nodes"},
		},
		"an hour leaves the partition for tests": {
			"cirrus", "-A p1 -p gpu-skylake --qos=short -t 60 --gres=gpu:1", estimate.CodeWalltimeLimit,
			[]string{"Use gpu-cascade with QoS gpu, on other nodes", "Use gpu-cascade with QoS long, on other nodes", "Ask for 20 min"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			before := check(t, c.site, c.args)
			var labels []string
			for _, fix := range finding(t, before.Estimate, c.code).Offered() {
				labels = append(labels, fix.Label)
				if after := estimate.Source(before.Site, fix.Source, monday); !after.OK() {
					t.Errorf("%s leaves\n%s", fix.Label, describe(after.Estimate))
				}
			}
			if diff := cmp.Diff(c.want, labels); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestFixingNeverCutsAJobNorSpreadsOrGrowsIt(t *testing.T) {
	for _, c := range []struct{ site, args string }{
		{"cabeus", a100("gpu_normal", "30:00:00", "1", "free")},
		{"cabeus", a100("gpu_normal", "20:00:00", "40:ngpus=4", "scatter")},
		{"cabeus", a100("gpu_normal", "1:00:00", "200:ngpus=4", "scatter")},
		{"imperial", "-l walltime=100:00:00 -l select=1:ngpus=1:gpu_type=RTX6000"},
		{"cirrus", "-A p1 -p gpu-cascade --qos=gpu -t 60 --gres=gpu:6"},
		{"cirrus", "-A p1 -p gpu-cascade --qos=gpu -t 60 --gres=gpu:4 -N 20 --exclusive"},
		{"cirrus", "-A p1 -p gpu-cascade --qos=gpu -t 0 --gres=gpu:1"},
		{"sciencecluster", "-t 60 --gres=gpu:L4:2"},
		{"sciencecluster", "-t 60 -N 2 --gres=gpu:H100:1 --gpus=H100:8"},
		{"aws-pcs", "-t 60 --exclusive -N 40"},
		{"cabeus", a100("gpu_normal", "1:00:00", "1:ngpus=8", "free")},
		{"cirrus", "-A p1 -p gpu-cascade --qos=gpu -t 60 --gres=gpu:3 -N 2"},
	} {
		before := check(t, c.site, c.args)
		if _, applied := before.Fixed(); applied != nil || before.OK() || before.Findings[0].Fix == nil {
			t.Errorf("%s: applied %q, want a fix that is only offered for\n%s", c.args, applied, describe(before.Estimate))
		}
	}
}

func TestFixingTakesNothingFromARecordedJobThatHasAPlace(t *testing.T) {
	for _, scheduler := range []string{"pbs", "slurm"} {
		eachRecorded(t, scheduler, func(c recorded, before estimate.Check) {
			fixed, applied := before.Fixed()
			if before.Placement == nil || fixed.Placement == nil {
				return
			}
			had, has := before.Placement.Totals(), fixed.Placement.Totals()
			if has.Asked.GPUs < had.Asked.GPUs || has.Nodes < had.Nodes || fixed.Request.Walltime.Value < before.Request.Walltime.Value {
				t.Errorf("%s: %q leaves %+v of %+v", c.ID, applied, has, had)
			}
		})
	}
}

func TestACountThatSbatchRefusesMovesToSrun(t *testing.T) {
	const counts = "#SBATCH --ntasks=4\n#SBATCH --cpus-per-task=2\n"
	for body, want := range map[string]string{
		"srun ./a\n":                 "srun --cpus-per-task=2 --ntasks=4 ./a\n",
		"srun -n 2 -c 5 ./a\n":       "srun -n 2 -c 5 ./a\n",
		"./a\n":                      "./a\n",
		"mpirun ./a\n":               counts + "mpirun ./a\n",
		"./a $SLURM_CPUS_PER_TASK\n": counts + "./a $SLURM_CPUS_PER_TASK\n",
	} {
		before := check(t, "cirrus", cirrusHead+counts+body)
		if fixed, _ := before.Fixed(); fixed.Source.Script != cirrusHead+want {
			t.Errorf("%q becomes\n%s", body, fixed.Source.Script)
		}
	}
}
