package cluster_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"gpuportal/internal/cluster"
	"gpuportal/internal/estimate"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
	"gpuportal/internal/site/builtin"
)

// monday is when np_gpu_wide is shut.
var monday = time.Date(2027, time.March, 1, 20, 0, 0, 0, time.UTC)

func estimated(s *site.Site, options string, at time.Time) *estimate.Estimate {
	e := estimate.Source(s, job.Source{Args: strings.Fields(options)}, at).Estimate
	if !e.OK() {
		panic(options + ": " + e.Findings[0].Message)
	}
	return &e
}

// snapshotOf takes nodes as "model:vnodes", with a letter for each vnode: . is free, g has given a GPU and a core,
// c has given all its cores, x is exclusive and d is down. Each has a little less memory than the site says.
func snapshotOf(s *site.Site, nodes string, at time.Time) *job.Snapshot {
	snap := &job.Snapshot{Taken: at, ListsReservations: true}
	for i, text := range strings.Fields(nodes) {
		model, letters, _ := strings.Cut(text, ":")
		n := job.Node{Name: fmt.Sprint("node", i), Model: model}
		for j, letter := range letters {
			v := job.VnodeState{Name: fmt.Sprintf("%s[%d]", n.Name, j), Exclusive: letter == 'x', Down: letter == 'd'}
			v.Has = s.Model(model).Vnode().Sub(job.Resources{Mem: job.GiB})
			v.Assigned = map[rune]job.Resources{'g': {CPUs: 1, GPUs: 1}, 'x': {CPUs: 1}, 'c': {CPUs: v.Has.CPUs}}[letter]
			n.Vnodes = append(n.Vnodes, v)
		}
		snap.Nodes = append(snap.Nodes, n)
	}
	return snap
}

func TestWhetherAJobFitsWhatIsFree(t *testing.T) {
	a100 := func(chunks, place string) string {
		return "-q gpu_normal@pbspl4 -l walltime=1:00:00 -l select=" + chunks + ":mem=10gb:model=mil_a100 -l place=" + place
	}
	const rtx, v100 = "-l walltime=1:00:00 -l select=1:ncpus=4:mem=8gb:ngpus=8:gpu_type=RTX6000", "-p gpu-cascade --qos=gpu -t 60 "
	for name, c := range map[string]struct {
		site, options, nodes string
		want                 bool
	}{
		"one free GPU is enough for one":            {"cabeus", a100("1:ncpus=4:ngpus=1", "free"), "mil_a100:ggg.", true},
		"stranded, held and down GPUs are not":      {"cabeus", a100("1:ncpus=4:ngpus=1", "free"), "mil_a100:cxdg", false},
		"a chunk does not span nodes":               {"cabeus", a100("1:ncpus=4:ngpus=2", "free"), "mil_a100:ggg. mil_a100:ggg.", false},
		"free chunks go wherever there is room":     {"cabeus", a100("3:ncpus=4:ngpus=1", "free"), "mil_a100:gg.. mil_a100:ggg.", true},
		"but not where there is too little":         {"cabeus", a100("4:ncpus=4:ngpus=1", "free"), "mil_a100:gg.. mil_a100:ggg.", false},
		"scattered chunks need a node each":         {"cabeus", a100("2:ncpus=4:ngpus=1", "scatter"), "mil_a100:.... mil_a100:gggg", false},
		"a shared job may use a busy vnode's cores": {"cabeus", a100("1:ncpus=24:ngpus=1", "scatter"), "mil_a100:ggg.", true},
		"an exclusive one may not":                  {"cabeus", a100("1:ncpus=24:ngpus=1", "scatter:excl"), "mil_a100:ggg.", false},
		"it needs two vnodes to itself":             {"cabeus", a100("1:ncpus=24:ngpus=1", "scatter:excl"), "mil_a100:g.g.", true},
		"exclhost needs an idle node":               {"cabeus", a100("1:ncpus=4:ngpus=1", "exclhost"), "mil_a100:g...", false},
		"the first chunk takes the roomier node":    {"cabeus", a100("1:ngpus=1:model=mil_a100+1:ngpus=3", "scatter"), "mil_a100:g... mil_a100:ggg.", false},
		"no node of the model is listed":            {"cabeus", a100("1:ncpus=4:ngpus=1", "free"), "gh200:.", false},
		"a job for either model takes the first":    {"imperial", rtx, "skylake:. rome:g", true},
		"or the second":                             {"imperial", rtx, "skylake:g rome:.", true},
		"or neither":                                {"imperial", rtx, "skylake:g rome:g", false},
		"whole nodes get the memory that there is":  {"cirrus", v100 + "-N 2 --exclusive --gres=gpu:4", "cascade:. cascade:.", true},
		"whole nodes are not shared":                {"cirrus", v100 + "-N 2 --exclusive --gres=gpu:4", "cascade:. cascade:g", false},
		"another partition's nodes are of no use":   {"cirrus", v100 + "--gres=gpu:4", "cascade:g skylake:.", false},
		"a queue whose window is shut has room too": {
			"cabeus", "-q np_gpu_wide -l walltime=1:00:00 -l select=24:ngpus=1:model=mil_a100 -l place=scatter", strings.Repeat("mil_a100:.... ", 24), true,
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := must(builtin.Load(c.site))
			v, e := cluster.ViewOf(s, snapshotOf(s, c.nodes, monday)), estimated(s, c.options, monday)
			same(t, c.want, v.Start(cluster.Submission{Estimate: e}).Landing != nil)
			v.Feeds[0].Fresh = false
			same(t, false, v.Start(cluster.Submission{Estimate: e}).Landing != nil)
		})
	}
}

func TestLimitsForOneUserCountTheirLiveJobs(t *testing.T) {
	const (
		devel = "-q gpu_devel@pbspl4 -l select=1:ngpus=1:model=mil_a100"
		rtx   = "-l walltime=1:00:00 -l select=1:ncpus=4:mem=8gb:ngpus=4:gpu_type=RTX6000"
		short = "-p gpu-cascade --qos=short -t 10 --gres=gpu:1"
	)
	for name, c := range map[string]struct {
		site, options string
		own           cluster.Use
		want          []string
	}{
		"a waiting job is the one job":      {"cabeus", devel, cluster.Use{Queue: "gpu_devel", Waiting: 1}, []string{"you have 1 of 1 job"}},
		"another queue's jobs do not count": {"cabeus", devel, cluster.Use{Queue: "gpu_normal", Running: 5}, nil},
		"28 and 4 GPUs are within 32":       {"imperial", rtx, cluster.Use{Queue: "gpu72", Running: 7, RunningGPUs: 28, Waiting: 1, WaitingGPUs: 8}, nil},
		"29 and 4 are not":                  {"imperial", rtx, cluster.Use{Queue: "gpu72", Running: 8, RunningGPUs: 29}, []string{"you have 29 of 32 GPUs"}},
		"a QoS counts every partition":      {"cirrus", short, cluster.Use{Queue: "gpu-skylake", QoS: "short", Running: 1}, []string{"you have 1 of 1 running job"}},
		"an array counts each task":         {"cirrus", short + " --array=1-2", cluster.Use{Queue: "gpu-cascade", QoS: "short", Waiting: 1}, []string{"you have 1 of 2 jobs"}},
	} {
		t.Run(name, func(t *testing.T) {
			feed := cluster.Feed{Fresh: true, Overview: cluster.Overview{Users: map[string][]cluster.Use{"member": {c.own}}}}
			e := estimated(must(builtin.Load(c.site)), c.options, monday)
			var briefs []string
			for _, f := range feed.UserLimits("member", e) {
				briefs = append(briefs, f.Brief)
			}
			same(t, c.want, briefs)
			same(t, nil, feed.UserLimits("pi", e))
			feed.Fresh = false
			same(t, nil, feed.UserLimits("member", e))
		})
	}
}
