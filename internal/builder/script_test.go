package builder_test

import (
	"net/url"
	"strings"
	"testing"

	"gpuportal/internal/estimate"
	"gpuportal/internal/job"
)

func TestABlankOrAutomaticFieldGivesAScriptThatDoesWhatWasAsked(t *testing.T) {
	for name, c := range map[string]struct{ site, query, want string }{
		"typed tasks are started on Slurm":         {"sciencecluster", "hw=amd&tasks=4", "\nsrun --cpus-per-task=2 ./my_program"},
		"typed ranks are started on PBS":           {"imperial", "tasks=4", "\nmpiexec -np 4 ./my_program"},
		"two GPUs alone start one program":         {"imperial", "gpus=2", "\n./my_program"},
		"a node of assumed size is not filled":     {"sciencecluster", "hw=l4", "--cpus-per-task=4\n#SBATCH --gres=gpu:L4:1\n#SBATCH --mem=16G"},
		"a node that cannot be shared is all used": {"aws-pcs", "", "--gres=gpu:4"},
	} {
		if script := build(t, c.site, c.query).Script(); !strings.Contains(script, c.want) {
			t.Errorf("%s: no %q in\n%s", name, c.want, script)
		}
	}
}

func TestTheUsersOwnCommandsAreCheckedForTheSitesTraps(t *testing.T) {
	for code, c := range map[job.Code]struct{ site, setup string }{
		estimate.CodeWrongShell:         {"cabeus", "setenv A 1"},
		estimate.CodeVisibleDevices:     {"imperial", "export CUDA_VISIBLE_DEVICES=0"},
		estimate.CodeLateHardwareModule: {"sciencecluster", "module load a100"},
		estimate.CodeTooManyRanks:       {"cabeus", "mpiexec -np 8 ./prepare"},
	} {
		if build(t, c.site, "").Estimate.Has(code) || !build(t, c.site, "setup="+url.QueryEscape(c.setup)).Estimate.Has(code) {
			t.Errorf("%q alone should earn %s", c.setup, code)
		}
	}
}
