package estimate_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"gpuportal/internal/estimate"
	"gpuportal/internal/job"
)

func swap(script, old, with string) string { return strings.Replace(script, old, with, 1) }

// fixable lists the findings that must offer a fix, with the lines that the fix may change or remove.
var fixable = []struct {
	code       job.Code
	site, text string
	lines      []int
}{
	{job.CodeCRLF, "cabeus", bash + "./a\r\n", []int{5}},
	{job.CodeCRLF, "cabeus", strings.ReplaceAll(bash, "\n", "\r"), []int{1}},
	{job.CodeCRLF, "cirrus", strings.ReplaceAll(cirrusHead, "\n", "\r") + "./a\n", []int{1}},
	{job.CodeUnexpandedVariable, "cirrus", swap(cirrusHead, "gpu:1", "gpu:${GPUS}") + "GPUS=2\n", []int{6}},
	{job.CodePlaceholder, "cirrus", swap(cirrusHead, "-A p1", "--account=[budget code]"), []int{2}},
	{job.CodePlaceholder, "cabeus", bash + "#PBS -W group_list=<GID>\n", []int{5}},
	{job.CodeByteOrderMark, "cirrus", "\uFEFF" + cirrusHead, []int{1}},
	{job.CodeShebang, "cirrus", cirrusHead[1:], []int{1}},
	{job.CodeTypography, "cirrus", swap(cirrusHead, "--qos", "–qos"), []int{4}},
	{job.CodeTypography, "cabeus", swap(bash, "-q ", "-q\u00a0"), []int{2}},
	{job.CodeStraySpace, "sciencecluster", swap(zurichHead, "time=", "time = "), []int{2}},
	{job.CodeStrayWord, "cabeus", swap(bash, "gpu_normal", "gpu_normal # the queue"), []int{2}},
	{job.CodeShellSyntax, "aws-pcs", "sbatch --exclusive -t 60 --constraint=gpu&nvme job.sh", []int{1}},
	{job.CodeLateDirective, "cirrus", cirrusHead + "cd x\n#SBATCH -J late\n./a\n", []int{7, 8}},
	{job.CodeIgnoredDirective, "cirrus", cirrusHead + "  #SBATCH -J indented\n", []int{7}},
	{job.CodeRepeatedOption, "cabeus", bash + "#PBS -l select=2:model=mil_a100\n", []int{4, 5}},
	{job.CodeInvalidValue, "sciencecluster", swap(zurichHead, "gpus=1", "gpus=gpu:1"), []int{3}},
	{job.CodeInvalidValue, "cabeus", swap(bash, "ncpus=16", "ncpus=16:mem=1.5gb"), []int{4}},
	{job.CodeShortWalltime, "cabeus", swap(bash, "1:00:00", "8:00"), []int{3}},
	{job.CodeTinyMemory, "imperial", swap(imperialHead, "ncpus=4", "ncpus=4:mem=32"), []int{3}},
	{job.CodeTinyMemory, "sciencecluster", zurichHead + "#SBATCH --mem=16\n", []int{4}},
	{job.CodeMissingOption, "cabeus", swap(bash, ":model=mil_a100", ""), []int{4}},
	{job.CodeMissingOption, "cirrus", swap(cirrusHead, "#SBATCH --qos=gpu\n", ""), nil},
	{job.CodeForbiddenOption, "cirrus", cirrusHead + "#SBATCH --mem=10G\n", []int{7}},
	{job.CodeUnknownQueue, "cabeus", swap(bash, "gpu_normal", "GPU_NORMAL"), []int{2}},
	{job.CodeUnknownHardware, "sciencecluster", swap(zurichHead, "gpus=1", "gpus=h100:1"), []int{3}},
	{job.CodeWrongQueue, "cabeus", swap(bash, "gpu_normal", "gpu_long"), []int{2}},
	{job.CodeDoesNotFit, "cabeus", swap(bash, "ncpus=16", "ncpus=65"), []int{4}},
	{estimate.CodeWalltimeLimit, "cabeus", swap(swap(bash, "gpu_normal", "gpu_devel"), "1:00:00", "8:00:00"), []int{2}},
	{estimate.CodeWalltimeLimit, "imperial", swap(imperialHead, "1:00:00", "100:00:00"), []int{2}},
	{estimate.CodeWalltimeLimit, "sciencecluster", swap(zurichHead, "8:00:00", "3-0"), nil},
	{estimate.CodeTooFewNodes, "cabeus", swap(bash, "gpu_normal", "np_gpu_wide"), []int{2}},
	{estimate.CodeNodeLimit, "cabeus", swap(bash, "select=1", "select=70"), []int{4}},
	{estimate.CodeGPULimit, "cirrus", swap(cirrusHead, "gpu:1", "gpu:4\n#SBATCH -N 20\n#SBATCH --exclusive"), []int{7}},
	{estimate.CodeMemoryLimit, "imperial", swap(imperialHead, "ncpus=4", "ncpus=4:mem=950gb"), []int{3}},
	{estimate.CodeJobLimit, "cabeus", swap(bash, "gpu_normal", "gpu_devel -J 1-4"), []int{2}},
	{estimate.CodeNoTimeLimit, "aws-pcs", "#!/bin/bash\n#SBATCH --exclusive\n", nil},
	{estimate.CodeIdleGPUs, "imperial", imperialHead + "#PBS -l place=excl\n", []int{4}},
	{estimate.CodeIdleGPUs, "cirrus", cirrusHead + "#SBATCH --exclusive\n", []int{7}},
	{estimate.CodeLateHardwareModule, "sciencecluster", zurichHead + "module load a100\n./a\n", []int{3, 4}},
	{estimate.CodeVisibleDevices, "imperial", imperialHead + "export CUDA_VISIBLE_DEVICES=0\n./a\n", []int{4}},
	{estimate.CodeWrongShell, "cabeus", bash + "setenv A 1\n", []int{5}},
	{estimate.CodeWrongShell, "cabeus", cabeusHead + "setenv A 1\n", nil},
	{estimate.CodeLoginShell, "sciencecluster", swap(zurichHead, " -l", "") + "module load cuda\n", []int{1}},
	{estimate.CodeTooManyRanks, "cabeus", bash + "mpiexec -np 8 ./a\n", []int{4}},
	{estimate.CodeTooManyRanks, "sciencecluster", zurichHead + "mpirun -np 8 ./a\n", nil},
}

func TestEachFixRemovesItsFindingAndChangesOnlyTheLinesAtFault(t *testing.T) {
	for _, c := range fixable {
		t.Run(string(c.code)+" at "+c.site, func(t *testing.T) {
			before := check(t, c.site, c.text)
			fix := finding(t, before.Estimate, c.code).Fix
			if fix == nil {
				t.Fatal("there is no fix")
			}
			after := estimate.Source(before.Site, fix.Source, monday)
			if after.Has(c.code) || !after.OK() {
				t.Errorf("%s gives\n%s\n%s", fix.Label, fix.Source.Script, describe(after.Estimate))
			}
			rest := slices.Collect(strings.Lines(fix.Source.Script))
			for i, line := range slices.Collect(strings.Lines(c.text)) {
				if slices.Contains(c.lines, i+1) {
					continue
				}
				at := slices.Index(rest, line)
				if at < 0 {
					t.Fatalf("%s changes line %d:\n%s", fix.Label, i+1, fix.Source.Script)
				}
				rest = rest[at+1:]
			}
		})
	}
}

func TestFixingTheRecordedCasesLeavesNothingMoreToFix(t *testing.T) {
	for _, scheduler := range []string{"pbs", "slurm"} {
		eachRecorded(t, scheduler, func(c recorded, before estimate.Check) {
			fixed, applied := before.Fixed()
			if _, again := fixed.Fixed(); again != nil || before.OK() && !fixed.OK() {
				t.Errorf("%s: after %q comes %q, with:\n%s", c.ID, applied, again, describe(fixed.Estimate))
			}
		})
	}
}

func TestFixingRemovesEveryFaultButLeavesChoicesToTheUser(t *testing.T) {
	c := check(t, "cabeus", "!/bin/bash\r\n#PBS –q gpu_devel\r\n#PBS -l walltime=8:00:00\r\n#PBS -l select=1:model=mil_a100\r\n#PBS -l place=exclhost\r\n"+
		strings.Repeat("setenv A 1\r\n", 50))
	fixed, _ := c.Fixed()
	want := "#!/bin/bash\n#PBS -q gpu_normal\n#PBS -l walltime=8:00:00\n#PBS -l select=1:model=mil_a100\n#PBS -l place=exclhost\n" +
		strings.Repeat("export A=1\n", 50)
	if diff := cmp.Diff(want, fixed.Source.Script); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff([]job.Code{estimate.CodeIdleGPUs}, faults(fixed.Estimate)); diff != "" {
		t.Error(diff)
	}
}

func TestFixesThatUndoEachOtherAreNotRepeated(t *testing.T) {
	// --gpus-per-task needs a task count, which this site refuses.
	c := check(t, "cirrus", "-p gpu -t 60 -n 6 --gpus-per-task=a100:1 --mem-per-x=2G")
	if _, applied := c.Fixed(); len(applied) != len(slices.Compact(slices.Sorted(slices.Values(applied)))) {
		t.Errorf("applied %q", applied)
	}
}

func TestFixingNeverAddsNodesToFillAQueue(t *testing.T) {
	s := load(t, "cabeus")
	s.Queue("gpu_normal", "pbspl4").Closed = true
	c := estimate.Source(s, source(a100("np_gpu_wide", "8:00:00", "2", "scatter")), monday)
	fix := finding(t, c.Estimate, estimate.CodeTooFewNodes).Fix
	if _, applied := c.Fixed(); applied != nil || fix == nil || fix.Label != "Use 24 nodes" {
		t.Errorf("applied %q and offered %+v; want 24 nodes offered and nothing applied", applied, fix)
	}
}

func TestAVariableIsWrittenOutOnlyWhereTheScriptLeavesNoDoubt(t *testing.T) {
	for name, c := range map[string]struct{ use, body, want string }{
		"set below":       {"${GPUS}", "GPUS=2 # two", "ngpus=2:"},
		"exported":        {"$GPUS", `export GPUS="3"`, "ngpus=3:"},
		"in csh":          {"$GPUS", "setenv GPUS 2", "ngpus=2:"},
		"with a fallback": {"${GPUS:-2}", "", "ngpus=2:"},
		"never set":       {"$GPUS", "MY_GPUS=2", "ngpus=$GPUS:"},
		"set twice":       {"$GPUS", "GPUS=1\nGPUS=2", "ngpus=$GPUS:"},
		"worked out":      {"${GPUS:-1}", "GPUS=$(nproc)", "ngpus=${GPUS:-1}:"},
	} {
		t.Run(name, func(t *testing.T) {
			before := check(t, "cabeus", swap(cabeusHead, "ngpus=4", "ngpus="+c.use)+c.body+"\n")
			fixed, _ := before.Fixed()
			wantText(t, fixed.Source.Script, c.want)
		})
	}
}

func TestTooMuchMemoryIsCutToWhatTheSiteDoesNotWarnOf(t *testing.T) {
	c := check(t, "cabeus", a100("gpu_normal", "1:00:00", "1:ngpus=4:mem=600gb", "free"))
	if _, applied := c.Fixed(); !cmp.Equal(applied, []string{"Use 500 GB"}) {
		t.Errorf("applied %q", applied)
	}
}

func TestALateHardwareModuleDecidesTheHardware(t *testing.T) {
	c := check(t, "sciencecluster", swap(zurichHead, "gpus=1", "gpus=2")+"module load h100\n")
	if fixed, _ := c.Fixed(); fixed.Source.Script != swap(zurichHead, "gpus=1", "gpus=H100:2") {
		t.Errorf("it becomes\n%s", fixed.Source.Script)
	}
}

func TestFixingNeverTakesMinutesForHours(t *testing.T) {
	for typed, want := range map[string]string{"8": "08:00:00", "8:00": "08:00:00", "10": "10", "90": "90", "30:00": "30:00"} {
		check := estimate.Source(load(t, "cabeus"), job.Source{Script: swap(bash, "1:00:00", typed)}, monday)
		if fixed, _ := check.Fixed(); fixed.Source.Script != swap(bash, "1:00:00", want) {
			t.Errorf("walltime=%s is fixed as %q", typed, fixed.Source.Script)
		}
	}
}
