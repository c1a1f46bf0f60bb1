package slurm_test

import (
	"slices"
	"strings"
	"testing"

	"gpuportal/internal/estimate"
	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/slurm"
)

const (
	onCirrus = "-A p1 -p gpu-cascade --qos=gpu -t 60 "
	onAWS    = "-t 60 --exclusive "
)

func TestAFindingGivesItsNumbersAndAFixThatRemovesIt(t *testing.T) {
	for _, c := range []struct {
		site, args string
		code       job.Code
		says, fix  string
	}{
		{labFile, "-c 65", job.CodeDoesNotFit, "66 CPUs on one node, and smt nodes have 64", "Use 64 CPUs per task"},
		{labFile, "-c 33 --hint=nomultithread", job.CodeDoesNotFit, "takes a whole core", "Use 32 CPUs per task"},
		{labFile, "-N 1 -n 65", job.CodeDoesNotFit, "66 CPUs", "Use 64 tasks a node"},
		{labFile, "-p gpu --gres=gpu:l4:1 --mem=64G", job.CodeDoesNotFit, "64G is 65536 MB", "Use --mem=64000M"},
		{labFile, "--exclusive --mem-per-cpu=8G", job.CodeDoesNotFit, "512 GB", "Use --mem-per-cpu=4000M"},
		{labFile, "-p gpu --gres=gpu:5", job.CodeDoesNotFit, "5 GPUs on one node, and a100 nodes have 4", "Use 4 GPUs"},
		{labFile, "-p gpu --gres=gpu:4 --cpus-per-gpu=20", job.CodeDoesNotFit, "80 CPUs", "Use 16 CPUs per GPU"},
		{labFile, "-N 5", job.CodeDoesNotFit, "5 nodes, and smt has room for 4", "Use 4 nodes"},
		{labFile, "-n 300", job.CodeDoesNotFit, "300 tasks, and smt has room for 256", "Use 256 tasks"},
		{labFile, "-p prorata --gpus=17", job.CodeDoesNotFit, "17 GPUs, and prorata has room for 16", "Use 16 GPUs"},
		{labFile, "--gres=gpu:a100:1", job.CodeWrongQueue, "No node of smt has a100 GPUs", "Use gpu"},
		{labFile, "-p gpu --gres=gpu:A100:1", job.CodeUnknownHardware, "Capitals matter", "Write a100"},
		{labFile, "-p gpu --gres=gpu:1 -C a100", job.CodeUnknownHardware, "GPU type", "Ask for a100 GPUs"},
		{labFile, "-p gpu -C gpu&NVLINK", job.CodeUnknownHardware, "NVLINK", "Write nvlink"},
		{labFile, "-p prorate", job.CodeUnknownQueue, "smt, gpu and prorata", "Use prorata"},
		{labFile, "--qos=shrt -t 10", job.CodeUnknownQueue, "shrt", "Use QoS short"},
		{labFile, "-p prorata,gpu --gres=gpu:1 -t 3-0", job.CodeWrongQueue, "gpu allows 48 h and this job asks for 72 h", "Use prorata alone"},
		{labFile, "-t 0", "unlimited_time", "24 h", "Ask for 24 h"},
		{labFile, "-a 1-2000", job.CodeArrayTooLarge, "1,000 here and this array reaches 2,000", "Run 1-1000"},
		{labFile, "--mem=8G --mem-per-cpu=2G", job.CodeConflictingOptions, "--mem and --mem-per-cpu", "Keep only --mem"},
		{labFile, "-p gpu -N 2 --gpus=1", job.CodeConflictingOptions, "2 nodes", "Use --gpus-per-node"},
		{labFile, "-N 2 -n 1", "nodes_lowered", "1 task cannot fill 2 nodes", "Ask for 1 node"},
		{labFile, "-p gpu --gpus=2", "several_nodes", "2 l4 nodes", "Keep it on one node"},
		{labFile, "-p gpu -N 1 --ntasks-per-node=2 -c 3 --gres=gpu:a100:1", "odd_cpus", "2 tasks of 3 CPUs", "Use 4 CPUs per task"},
		{"cirrus", onCirrus + "--gres=gpu:1 -n 4", job.CodeForbiddenOption, "srun", "Remove --ntasks"},
		{"cirrus", onCirrus + "--gres=gpu:1 --ntasks-per-socket=2", job.CodeForbiddenOption, "srun", "Remove --ntasks-per-socket"},
		{"cirrus", onCirrus + "--gres=gpu:1 --mem=8G", job.CodeForbiddenOption, "Each GPU brings", "Remove --mem"},
		{"cirrus", onCirrus + "--gres=gpu:3 -N 2", "whole_nodes", "8 in all, where this job asks for 6", "Take 2 whole nodes"},
		{"cirrus", onCirrus + "--gpus=6", "whole_nodes", "8 in all, where this job asks for 6", "Take 2 whole nodes"},
		{"cirrus", onCirrus + "--gres=gpu:4 -N 2", "whole_nodes", "needs --exclusive", "Take 2 whole nodes"},
		{"cirrus", "-A p1 --qos=gpu -t 60 --gres=gpu:1", job.CodeMissingOption, "--partition", "Use gpu-cascade"},
		{"cirrus", "-A p1 -p gpu-cascade -t 60 --gres=gpu:1", job.CodeMissingOption, "--qos", "Use QoS gpu"},
		{"cirrus", "-A p1 -p gpu-cascade --qos=short --gres=gpu:1", job.CodeMissingOption, "--time", "Ask for 10 min"},
		{"cirrus", "-A p1 -p gpu-skylake --qos=gpu -t 60 --gres=gpu:1", job.CodeWrongQueue, "It takes short", "Use gpu-cascade"},
		{"sciencecluster", "--gres=gpu:2", "gpu_ceiling", "1 GPU at most, and this job asks for 2", "Ask for multigpu"},
		{"aws-pcs", "-t 60 -N 2", "whole_nodes", "--exclusive", "Add --exclusive"},
		{"aws-pcs", onAWS + "-N 20", "nvlink_domain", "18 nodes and this job takes 20", "Use --segment=10"},
		{"aws-pcs", onAWS + "-N 36 --segment=12", "nvlink_domain", "hold 24 nodes, and this job takes 36", "Use --segment=18"},
		{"aws-pcs", onAWS + "-N 20 --segment=8", "nvlink_domain", "segments of 8", "Use --segment=10"},
		{"aws-pcs", onAWS + "-N 20 --segment=20", "nvlink_domain", "18 nodes, and --segment asks for 20", "Use --segment=10"},
	} {
		t.Run(c.args, func(t *testing.T) {
			check := estimate.Source(load(t, c.site), job.Source{Args: strings.Fields(c.args)}, monday)
			i := slices.IndexFunc(check.Findings, func(f estimate.Finding) bool { return f.Code == c.code })
			if i < 0 {
				t.Fatalf("no %s among %+v", c.code, check.Findings)
			}
			f := check.Findings[i]
			if !strings.Contains(f.Message, c.says) || !slices.ContainsFunc(f.Offered(), func(fix *estimate.Fix) bool { return fix.Label == c.fix }) {
				t.Fatalf("got %q with the fix %+v, want %q and %q", f.Message, f.Fix, c.says, c.fix)
			}
			for _, fix := range f.Offered() {
				if after := estimate.Source(check.Site, fix.Source, monday); !after.OK() || after.Has(c.code) || fix.Label == c.fix && after.Has(job.CodeUncertain) {
					t.Errorf("%q still has %+v", fix.Source.Args, after.Findings)
				}
			}
		})
	}
}

func place(t *testing.T, site, args string) job.Outcome {
	t.Helper()
	s := slurm.New(load(t, site))
	return s.Place(s.Read(job.Source{Args: strings.Fields(args)}).Request)
}

func TestAskedIsWhatTheJobUsesAndAssignedWhatItGets(t *testing.T) {
	const mb = job.MiB
	for _, c := range []struct {
		site, args      string
		asked, assigned job.Resources
	}{
		{labFile, "-c 5 --mem=8G", job.Resources{CPUs: 5, Mem: 8192 * mb}, job.Resources{CPUs: 6, Mem: 8192 * mb}},
		{labFile, "-p gpu --gres=gpu:a100:1 -c 4 --exclusive", job.Resources{CPUs: 4, GPUs: 1, Mem: 4000 * mb}, job.Resources{CPUs: 64, GPUs: 4, Mem: 64000 * mb}},
		{"cirrus", onCirrus + "--gres=gpu:2 --exclusive", job.Resources{CPUs: 20, GPUs: 2, Mem: 385180 * mb}, job.Resources{CPUs: 40, GPUs: 4, Mem: 385180 * mb}},
		{"aws-pcs", onAWS + "-c 8", job.Resources{CPUs: 8, GPUs: 4, Mem: 960 * job.GiB}, job.Resources{CPUs: 144, GPUs: 4, Mem: 960 * job.GiB}},
	} {
		if got := place(t, c.site, c.args).Placement.Totals(); got.Asked != c.asked || got.Assigned != c.assigned {
			t.Errorf("%s: asked %+v and assigned %+v, want %+v and %+v", c.args, got.Asked, got.Assigned, c.asked, c.assigned)
		}
	}
}

func TestAlternativesAreWhatABusyClusterCouldGive(t *testing.T) {
	for args, want := range map[string][]string{
		"-p gpu -N 1 --gres=gpu:1":                {"it may run on a100 nodes"},
		"-p gpu -n 3 --gres=gpu:a100:1":           {"it may get 3 a100 nodes"},
		"-N 1-3":                                  {"it may get 1 smt node"},
		"-p gpu -N 2 --gres=gpu:a100:1 --mem=16G": nil,
	} {
		var got []string
		for _, a := range place(t, labFile, args).Alternatives {
			got = append(got, a.Reason)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", args, got, want)
		}
	}
}

// On each of these, Slurm 22.05.8 did not do what the rules say.
func TestMemoryBeyondANodeIsUncertainWhereOnlyThePartitionIgnoresIt(t *testing.T) {
	lab := load(t, labFile)
	lab.Queue("gpu", "").Allocation.Allocates = "cores"
	s := slurm.New(lab)
	// An A100 node has 500 GB.
	for memory, want := range map[string]bool{"8G": false, "12G": true} {
		args := strings.Fields("-p gpu --gres=gpu:a100:1 -N 1 --ntasks-per-node=2 -c 24 --mem-per-cpu=" + memory)
		if got := codes(s.Place(s.Read(job.Source{Args: args}).Request).Findings); slices.Contains(got, job.CodeUncertain) != want {
			t.Errorf("48 CPUs of %s: got %v", memory, got)
		}
	}
}

func TestWhereSlurmDepartsFromTheRulesTheOutcomeIsUncertain(t *testing.T) {
	for _, args := range []string{
		"-n 5 --ntasks-per-node=3", "-N 1-4 --ntasks-per-node=2", "-N 2 -n 8 -c 10", "-N 1 -n 4 -c 3 --ntasks-per-core=1",
		"-p gpu -N 2 --gpus=4", "-p gpu --gpus=a100:5 --ntasks-per-gpu=2", "-p gpu --gpus=2 --cpus-per-gpu=5", "-p gpu --ntasks-per-node=1 --gpus=4",
		"-p gpu -n 16 --gpus=a100:4 --cpus-per-gpu=2", "-p gpu -n 12 --gpus=a100:1 -c 7", "-p gpu -N 2-4 -n 12 --gres=gpu:2",
		"-p gpu -N 1 --gpus=2 --cpus-per-gpu=8 --hint=nomultithread", "-p prorata -N 2 -n 4 --gpus-per-task=1", "-p gpu --prefer=amd",
		"-p gpu --ntasks-per-node=8 -c 3 --gres=gpu:1", "-p gpu -N 1 -n 2 --gpus=3 --cpus-per-gpu=4 --hint=nomultithread", "-N 2-3 -n 7",
	} {
		if got := codes(place(t, labFile, args).Findings); !slices.Contains(got, job.CodeUncertain) {
			t.Errorf("%s: got %v", args, got)
		}
	}
}
