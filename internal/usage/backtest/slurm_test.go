package backtest_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"gpuportal/internal/job"
	"gpuportal/internal/site"
	"gpuportal/internal/usage/backtest"
)

const slurmConfigs = "../../scheduler/slurm/testdata/configs/"

// recording is a request that a real scheduler ran under one configuration.
type recording struct {
	Config    string
	Args      []string
	Scheduler struct {
		Outcome   string
		AllocTRES string `json:"alloc_tres"`
		ExecVnode string `json:"exec_vnode"`
	}
	Expect struct {
		OK      bool
		Queue   string
		Seconds int `json:"walltime_seconds"`
	}
}

func recordings(folder string) map[string][]recording {
	all := map[string][]recording{}
	for line := range bytes.Lines(must(os.ReadFile(folder + "cases.jsonl"))) {
		var r recording
		must(0, json.Unmarshal(line, &r))
		if r.Scheduler.Outcome == "runs" && r.Expect.OK {
			all[r.Config] = append(all[r.Config], r)
		}
	}
	return all
}

// after returns the argument that follows an option, or nothing.
func (r recording) after(option string) string {
	if at := slices.Index(r.Args, option); at >= 0 {
		return r.Args[at+1]
	}
	return ""
}

// value returns what follows "name=" in an argument, or nothing.
func (r recording) value(name string) string {
	arg, _ := job.First(r.Args, func(arg string) bool { return strings.HasPrefix(arg, name+"=") })
	return strings.TrimPrefix(arg, name+"=")
}

// sacctOf writes the recordings with whole submit lines. Those for a list of partitions do not say which took the job.
func sacctOf(recordings []recording) string {
	text := "JobID|State|Start|End|User|Account|Timelimit|Partition|QOS|AllocTRES|SubmitLine\n"
	for i, r := range recordings {
		if partition := cmp.Or(r.after("-p"), "cpu"); !strings.Contains(partition, ",") {
			text += fmt.Sprintf("%d|COMPLETED|1800000000|1800000060|user001|physics|%s|%s|%s|%s|sbatch %s --wrap true\n", 1+i,
				cmp.Or(r.after("-t"), "01:00:00"), partition, cmp.Or(r.after("-q"), r.value("--qos"), "normal"), r.Scheduler.AllocTRES, strings.Join(r.Args, " "))
		}
	}
	return text
}

func slurmSite(config string) *site.Site {
	return fromScheduler(slurmConfigs+config+"/slurm.conf", slurmConfigs+config+"/qos.txt")
}

func TestATrueSlurmSiteHasNoCauseToReport(t *testing.T) {
	for config, ran := range recordings(slurmConfigs) {
		if got := run(t, slurmSite(config), sacctOf(ran)); got.Runs == 0 || got.Exact != got.Runs || len(got.Causes) > 0 {
			t.Errorf("%s gives %+v", config, got)
		}
	}
}

// wantCause checks that the first cause names a setting, and a key that the site has.
func wantCause(t *testing.T, s *site.Site, got backtest.Report, setting string, path site.Path) {
	t.Helper()
	if len(got.Causes) == 0 {
		t.Fatalf("there is no cause: %+v", got)
	}
	c := got.Causes[0]
	if c.Setting != setting || !strings.HasSuffix(string(c.Path), string(path)) || len(c.Examples) == 0 || got.Wrong == 0 && c.Code != backtest.Billing {
		t.Errorf("want %s at %s, got %+v", setting, path, got)
	}
	for _, c := range got.Causes {
		exists := c.Path == ""
		for field := range s.Fields() {
			exists = exists || field.Path == c.Path
		}
		if !exists {
			t.Errorf("the site has no %s", c.Path)
		}
	}
}

func inQueues(change func(*site.Queue)) func(*site.Site) {
	return func(s *site.Site) {
		for i := range s.Queues {
			change(&s.Queues[i])
		}
	}
}

func inModels(change func(*site.Model)) func(*site.Site) {
	return func(s *site.Site) {
		for i := range s.Models {
			change(&s.Models[i])
		}
	}
}

func TestASettingThatASlurmSiteLacksIsNamed(t *testing.T) {
	all := recordings(slurmConfigs)
	noAllocation := inQueues(func(q *site.Queue) { q.Allocation = site.Allocation{} })
	noUnit := func(s *site.Site) { s.Rules.Allocates = "" }
	for _, c := range []struct {
		config  string
		spoil   func(*site.Site)
		setting string
		path    site.Path
	}{
		{"exclusive", noAllocation, "OverSubscribe=EXCLUSIVE", "allocation.exclusive"},
		{"max-mem-per-cpu", noAllocation, "MaxMemPerCPU", "allocation.max_memory_per_cpu"},
		{"cr-socket", noUnit, "SelectTypeParameters=CR_Socket", "rules.allocates"},
		{"cr-core", noUnit, "SelectTypeParameters", "rules.allocates"},
		{"cr-cpu", noUnit, "SelectTypeParameters", "rules.allocates"},
		{"one-task-per-core", func(s *site.Site) { s.Rules.OneTaskPerCore = false }, "SelectTypeParameters=CR_ONE_TASK_PER_CORE", "rules.one_task_per_core"},
		{"no-weights", inModels(func(m *site.Model) { m.Cores, m.ThreadsPerCore = 2*m.Cores, 1 }), "ThreadsPerCore", "threads_per_core"},
		{"part-qos", inQueues(func(q *site.Queue) { q.Defaults.CPUsPerGPU = 0 }), "DefCpuPerGPU=8", "queues.gpu.defaults.cpus_per_gpu"},
		{"plain", inQueues(func(q *site.Queue) { q.Defaults.MemPerCPU = 0 }), "DefMemPerCPU=2500", "defaults.memory_per_cpu"},
		{"max-cpus-per-node", inQueues(func(q *site.Queue) { q.Defaults.MemPerNode = 0 }), "DefMemPerNode=16000", "defaults.memory_per_node"},
		{"plain", inQueues(func(q *site.Queue) { q.Limits.MaxWalltime = 30 * time.Minute }), "MaxTime", "limits.max_walltime"},
		{"plain", func(s *site.Site) { s.Queues = s.Queues[:1] }, "PartitionName", "queues"},
		{"plain", inModels(func(m *site.Model) { m.Memory = 100 * job.GiB }), "NodeName", ""},
		{"max-tres", func(s *site.Site) { s.Rates[0].Combine = site.Sum }, "TRESBillingWeights", ""},
	} {
		t.Run(c.config+" "+c.setting, func(t *testing.T) {
			s := slurmSite(c.config)
			c.spoil(s)
			wantCause(t, s, run(t, s, sacctOf(all[c.config])), c.setting, c.path)
		})
	}
}

func TestARecordIsJudgedOnlyAsFarAsItShowsTheRequest(t *testing.T) {
	const (
		wholeNode = "smt|normal|smt1|cpu=64,mem=1000M,node=1|cpu=1,mem=1000M,node=1|"
		tenAGPU   = "gpu|normal|a100-1|cpu=10,gres/gpu:a100=1,mem=8G,node=1|cpu=1,gres/gpu:a100=1,mem=8G,node=1|"
	)
	for name, c := range map[string]struct {
		columns string
		want    backtest.Verdict
	}{
		"whole nodes may have been asked for in the script": {wholeNode + "sbatch --mem=1000 job.sh", backtest.UnknownRequest},
		"or with no submit line":                            {wholeNode, backtest.UnknownRequest},
		"but not with a line that has no script":            {wholeNode + "sbatch --mem=1000 --wrap true", backtest.Wrong},
		"nor by the arguments of srun's program":            {wholeNode + "srun --mem=1000 ./app --exclusive", backtest.Wrong},
		"a line that says so is exact":                      {wholeNode + "sbatch --exclusive --mem=1000 job.sh", backtest.Exact},
		"CPUs for each GPU may be in the script":            {tenAGPU + "sbatch job.sh", backtest.UnknownRequest},
		"also with more tasks than GPUs":                    {"gpu|normal|a100-1|cpu=6,gres/gpu:a100=3,mem=6000M,node=1|cpu=4,gres/gpu:a100=3,mem=4000M,node=1|", backtest.UnknownRequest},
		"unless the line has --cpus-per-task":               {tenAGPU + "sbatch -c 1 job.sh", backtest.Wrong},
		"an option that the engine does not model":          {tenAGPU + "srun -G a100:1 --mem=8G --mincpus=10 ./app", backtest.Declared},
		"no hidden option gives half a node":                {"smt|normal|smt1|cpu=32,mem=8G,node=1|cpu=4,mem=8G,node=1|", backtest.Wrong},
		"totals alone are enough for rounding":              {"smt|normal|smt1|cpu=6,mem=8G,node=1|cpu=5,mem=8G,node=1|", backtest.Exact},
		"a busy cluster may spread tasks":                   {"smt|normal|smt[1-3]|cpu=8,mem=24G,node=3|cpu=8,mem=8G,node=1|", backtest.UnknownRequest},
		"also over nodes that bring no GPU":                 {"gpu|normal|l4-[1-3]|cpu=40,gres/gpu:l4=1,mem=80G,node=3|cpu=40,gres/gpu:l4=1,mem=80G,node=1|", backtest.UnknownRequest},
		"GPUs may be for each task":                         {"gpu|normal|a100-[1-3]|cpu=12,gres/gpu:a100=12,mem=24G,node=3|cpu=3,gres/gpu:a100=6,mem=6G,node=3|", backtest.UnknownRequest},
		"a busy cluster may choose other nodes":             {"gpu|normal|a100-1|cpu=2,gres/gpu:a100=1,mem=8G,node=1|cpu=2,gres/gpu=1,mem=8G,node=1|", backtest.InRange},
		"what was given is never taken for the request":     {"smt|normal|smt1|cpu=6,mem=8G,node=1||", backtest.UnknownRequest},
		"scontrol update may have changed the job":          {"smt|normal|smt1|cpu=2,mem=8G,node=1|cpu=1,mem=8G,node=1|sbatch --mem=1T --wrap true", backtest.UnknownRequest},
		"the site lacks the QoS":                            {"smt|gold|smt1|cpu=2,mem=8G,node=1|cpu=2,mem=8G,node=1|", backtest.Wrong},
	} {
		got := run(t, lab(), sacctHeader+sacctRow(1, c.columns))
		if share, _ := job.First(got.Shares(), func(s backtest.Share) bool { return s.Runs == 1 }); share.Verdict != c.want {
			t.Errorf("%s: want %s, got %+v", name, c.want, got)
		}
	}
}

func TestASettingThatTheLabLacksIsFoundInItsCapture(t *testing.T) {
	s := lab()
	s.Queue("gpu", "").Defaults.MemPerCPU = 0
	wantCause(t, s, run(t, s, capture("24.11-sacct.json.gz")), "DefMemPerCPU=1000", "queues.gpu.defaults.memory_per_cpu")

	s = lab()
	s.Model("smt").Cores, s.Model("smt").ThreadsPerCore = 64, 1
	wantCause(t, s, run(t, s, capture("22.05-sacct-X-D.txt")), "ThreadsPerCore", "models.smt.threads_per_core")
}

func TestCoresThatAnExclusiveJobDoesNotGetAreNamed(t *testing.T) {
	row := sacctRow(1, "smt|normal|smt1|cpu=60,mem=8G,node=1|cpu=1,mem=8G,node=1|srun --exclusive --mem=8G ./app")
	wantCause(t, lab(), run(t, lab(), sacctHeader+row), "CoreSpecCount", "models.smt.reserved_cores")
}

func TestAnExampleNamesTheHardwareThatDiffers(t *testing.T) {
	const onA100 = "gpu|normal|a100-1|cpu=2,gres/gpu:a100=1,mem=8G,node=1|cpu=2,gres/gpu=1,mem=8G,node=1|"
	example := run(t, lab(), sacctHeader+sacctRow(1, onA100)).Causes[0].Examples[0]
	if !strings.Contains(example.Estimated, "8 GB (l4 GPUs on l4 nodes), at") || !strings.Contains(example.Given, "8 GB (a100 GPUs on a100 nodes), at") {
		t.Errorf("estimated %q, given %q", example.Estimated, example.Given)
	}
}
