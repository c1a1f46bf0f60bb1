package builder_test

import (
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"gpuportal/internal/builder"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
	"gpuportal/internal/site/builtin"
)

var monday = time.Date(2026, time.March, 2, 12, 0, 0, 0, time.UTC)

var allSites = sync.OnceValue(func() []*site.Site {
	var sites []*site.Site
	for _, id := range builtin.IDs() {
		s, err := builtin.Load(id)
		if err != nil {
			panic(err)
		}
		sites = append(sites, s)
	}
	return sites
})

func parse(t testing.TB, id, query string) (*site.Site, builder.Form) {
	t.Helper()
	s, err := builtin.Load(id)
	if err != nil {
		t.Fatal(err)
	}
	values, err := url.ParseQuery(query)
	if err != nil {
		t.Fatal(err)
	}
	form, err := builder.Parse(s, values)
	if err != nil {
		t.Fatal(err)
	}
	return s, form
}

func build(t testing.TB, id, query string) *builder.Job {
	t.Helper()
	s, form := parse(t, id, query)
	return builder.Build(s, form, monday)
}

func total(j *builder.Job) string {
	if j.Estimate == nil || j.Estimate.Cost == nil {
		return "none"
	}
	return j.Estimate.Cost.Total.String()
}

func assertRuns(t *testing.T, j *builder.Job) {
	t.Helper()
	if j.Estimate == nil {
		t.Fatalf("%s has faults in %v", j.Form.Query(), j.Faults())
	}
	if !j.Estimate.OK() || j.Estimate.Cost == nil || j.Estimate.Has(job.CodeUncertain) {
		t.Errorf("%s does not run at a sure price: %+v", j.Form.Query(), j.Estimate.Findings)
	}
}

// These addresses are format 1. People keep them, so each must give its job in every later release.
func TestAnAddressGivesItsJob(t *testing.T) {
	for name, c := range map[string]struct {
		site, query, total string
		script             []string
	}{
		"the guide's shared example": {
			"cabeus", "v=1&nodes=1&gpus=1&cpus=16&mem=60+GB&hw=mil_a100&time=1h&queue=gpu_normal", "9.465",
			[]string{"-q gpu_normal@pbspl4", "ncpus=16", "ngpus=1", "mem=60gb", "model=mil_a100", "place=scatter:shared", "walltime=01:00:00"},
		},
		"two kinds of chunk, with every detail": {
			"cabeus", "v=1&nodes=1&gpus=1&cpus=&mem=&tasks=&nodes=2&gpus=4&cpus=32&mem=0,25+TB&tasks=8&layout=free&share=exclhost&time=90+min" +
				"&name=fit&project=s1001&array=1-4%252&mail=me@example.org&mailon=begin&shell=csh&preset=mpt&setup=limit+stacksize+unlimited&cmd=./a.out",
			"681.48", // 3 nodes × 37.86 × 1.5 h × 4 jobs
			[]string{
				"#!/bin/csh", "mem=128gb", "+2:", "mem=256gb", "mpiprocs=8", "ompthreads=4", "place=free:exclhost", "-N fit", "group_list=s1001",
				"-J 1-4%2", "me@example.org", "-m b\n", "setenv MPI_USE_CUDA 1", "limit stacksize unlimited\n", "mpiexec -np 17 ./a.out",
			},
		},
		"the other server": {"cabeus", "v=1&hw=gh200&nodes=2&time=1-12&queue=gpu_long", "1320.48", []string{"-q gpu_long@pbs05a", "model=gh200"}},
		"either processor": {"imperial", "v=1&hw=either&gpus=2&time=8", "16", []string{"gpu_type=RTX6000", "ncpus=8", "mem=48gb"}},
		"tasks on the srun line": {
			"cirrus", "v=1&hw=cascade&gpus=2&tasks=4&time=2h&qos=gpu&project=t01&cmd=./a.out", "4",
			[]string{"--gres=gpu:2", "--partition=gpu-cascade", "--qos=gpu", "srun", "--cpus-per-task=5"},
		},
		"an odd CPU is rounded up to a core": {"sciencecluster", "v=1&hw=amd&cpus=5&time=1h", "6", []string{"--cpus-per-task=5", "--constraint=AMD"}},
		"whole cores count twice":            {"sciencecluster", "v=1&hw=h100&cpus=4&nosmt=on&time=1h", "8", []string{"gpu:H100:1", "--hint=nomultithread"}},
		"by GPU memory":                      {"sciencecluster", "v=1&hw=gpumem80gb&cpus=2&mem=8&time=1h", "2", []string{"--constraint=GPUMEM80GB", "--gres=gpu:1"}},
		"segments":                           {"aws-pcs", "v=1&nodes=36&gpus=4&segment=18&time=1h&launch=torchrun&cmd=train.py", "1523.808", []string{"--segment=18", "--exclusive", "torchrun"}},
	} {
		t.Run(name, func(t *testing.T) {
			j := build(t, c.site, c.query)
			assertRuns(t, j)
			if got := total(j); got != c.total {
				t.Errorf("it costs %s, want %s", got, c.total)
			}
			for _, want := range c.script {
				if !strings.Contains(j.Script(), want) {
					t.Errorf("no %q in\n%s", want, j.Script())
				}
			}
		})
	}
}

func TestEveryWayInOpensOnAJobThatRuns(t *testing.T) {
	for _, s := range allSites() {
		t.Run(s.ID, func(t *testing.T) {
			assertRuns(t, build(t, s.ID, ""))
			for _, h := range builder.Choices(s) {
				j := build(t, s.ID, "hw="+h.Name)
				assertRuns(t, j)
				if got := j.Estimate.Models(); len(h.Models) == 1 && !cmp.Equal(got, []string{h.Models[0].Name}) {
					t.Errorf("%s is placed on %v", h.Name, got)
				}
				for _, starter := range builder.Starters() {
					assertRuns(t, builder.Build(s, starter.Begin(s, j.Form, monday), monday))
				}
			}
			for _, destination := range s.Destinations() {
				j := builder.Build(s, builder.In(s, destination), monday)
				if assertRuns(t, j); j.Estimate.Destination != destination {
					t.Errorf("a job for %s goes to %s", destination.Queue.Key(), j.Estimate.Destination.Queue.Key())
				}
			}
		})
	}
}

func TestFieldsEchoHowTheyWereRead(t *testing.T) {
	for typed, want := range map[string]string{"8h": "8 h", "90 min": "1 h 30 min", "1-12": "36 h", "8:00:00": "8 h", " 8 ": "8 h"} {
		if got := build(t, "cabeus", "time="+url.QueryEscape(typed)).Reading(builder.KeyTime, 0).Echo; got != "Read as "+want {
			t.Errorf("%q is echoed as %q, want %q", typed, got, want)
		}
	}
	for typed, want := range map[string]string{"60G": "60 GB", "60 GB": "60 GB", "0,5 TB": "512 GB", "60": "60 GB", "": "128 GB"} {
		got := build(t, "cabeus", "mem="+url.QueryEscape(typed)).Reading(builder.KeyNodes, 0).Echo
		if want = "1 node with 1 GPU, 16 cores and " + want; got != want {
			t.Errorf("%q is echoed as %q, want %q", typed, got, want)
		}
	}
}

func TestABadFieldIsNamedKeptAndNotPriced(t *testing.T) {
	for query, want := range map[string]struct {
		slot  builder.Slot
		fault string
	}{
		"nodes=999999999":                  {builder.Slot{Key: builder.KeyNodes}, "limit of 100,000"},
		"nodes=1&nodes=0":                  {builder.Slot{Key: builder.KeyNodes, Row: 1}, "least is 1"},
		"gpus=1.5":                         {builder.Slot{Key: builder.KeyGPUs}, "not a whole number"},
		"mem=lots":                         {builder.Slot{Key: builder.KeyMem}, "not a size"},
		"mem=0":                            {builder.Slot{Key: builder.KeyMem}, "needs some memory"},
		"time=":                            {builder.Slot{Key: builder.KeyTime}, "how long"},
		"time=soon":                        {builder.Slot{Key: builder.KeyTime}, "not a time"},
		"hw=k80":                           {builder.Slot{Key: builder.KeyHardware}, "no hardware called “k80”"},
		"share=mine":                       {builder.Slot{Key: builder.KeyShare}, "not one of the choices"},
		"array=x":                          {builder.Slot{Key: builder.KeyArray}, "“x”"},
		"cmd=" + strings.Repeat("x", 4001): {builder.Slot{Key: builder.KeyCommand}, "limit of 4,000"},
	} {
		j := build(t, "cabeus", query)
		if got := j.Reading(want.slot.Key, want.slot.Row).Fault; !strings.Contains(got, want.fault) || j.Estimate != nil {
			t.Errorf("%.20s gives the fault %q and the price %s, want %q and none", query, got, total(j), want.fault)
		}
		if last := query[strings.LastIndexByte(query, '&')+1:]; !strings.HasSuffix(last, "=") && !strings.Contains(j.Form.Query(), last) {
			t.Errorf("%.20s is not kept in %.200s", query, j.Form.Query())
		}
	}
}

func TestAChangeOfHardwareMovesTheJobAndSaysSo(t *testing.T) {
	j := build(t, "cabeus", "v=1&hw=gh200&queue=np_gpu_wide&preset=mpt&time=1h")
	assertRuns(t, j)
	if got := j.Reading(builder.KeyQueue, 0).Echo; j.Estimate.Destination.Queue.Key() != "gpu_normal@pbs05a" || !strings.Contains(got, "np_gpu_wide") {
		t.Errorf("it goes to %s, and says %q", j.Estimate.Destination.Queue.Key(), got)
	}
	if got := j.Reading(builder.KeyPreset, 0).Echo; strings.Contains(j.Script(), "nvhpc") || !strings.Contains(got, "mpt") {
		t.Errorf("x86 modules on arm64 give %q and\n%s", got, j.Script())
	}
}

func TestAFixKeepsWhatElseWasTyped(t *testing.T) {
	j := build(t, "cabeus", "v=1&nodes=2&gpus=1&cpus=24&mem=60G&share=excl&time=480+min&cmd=./train")
	fixed := builder.Build(j.Site, j.Asking(j.Estimate.Findings[0].Fix.Request), monday)
	want := j.Form
	want.Rows = []builder.Row{{Nodes: "2", GPUs: "1", CPUs: "16", Mem: "60G"}}
	if diff := cmp.Diff(want, fixed.Form); diff != "" || total(j) != "302.88" || total(fixed) != "151.44" {
		t.Errorf("it goes from %s to %s, want 302.88 to 151.44 (-want +got):\n%s", total(j), total(fixed), diff)
	}
}
