package pbs_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/pbs"
	"gpuportal/internal/site"
)

var shorthand = strings.NewReplacer("A100", "model=mil_a100", "RTX", "gpu_type=RTX6000")

func args(options string) job.Source {
	return job.Source{Args: strings.Fields(shorthand.Replace(options))}
}

func TestARefusalNamesItsCauseAndItsFirstFixWorks(t *testing.T) {
	for _, c := range []struct {
		site, options string
		code          job.Code
		field         job.Field
		chunk         int
		says, fix     string
	}{
		{"cabeus", "-q gpu_normal -l select=1:A100+1:ncpus=65:A100", job.CodeDoesNotFit, job.FieldCPUs, 1, "65 cores, and mil_a100 nodes have 64", "Use 64 cores"},
		{"cabeus", "-q gpu_normal -l select=mem=513gb:A100", job.CodeDoesNotFit, job.FieldMemory, 0, "513 GB, and mil_a100 nodes have 512 GB", "Use 500 GB"},
		{"cabeus", "-q gpu_normal -l select=ngpus=8:A100", job.CodeDoesNotFit, job.FieldGPUs, 0, "8 GPUs, and mil_a100 nodes have 4", "Use 2 chunks of 4 GPUs"},
		{"cabeus", "-q gpu_normal -l select=ngpus=2:A100,place=vscatter", job.CodeDoesNotFit, job.FieldGPUs, 0, "vnodes have 1 GPU", "Use place=free"},
		{"cabeus", "-q gpu_normal -l select=5:A100,place=pack", job.CodeDoesNotFit, job.FieldArrangement, 0, "5 GPUs in all where mil_a100 nodes have 4", "Use place=free"},
		{"cabeus", "-q gpu_normal -l select=ncpus=48:A100+3:ncpus=4:A100,place=pack", job.CodeDoesNotFit, job.FieldArrangement, 0, "order", "Reverse the terms"},
		{"cabeus", "-q gpu_normal -l select=513:A100", job.CodeDoesNotFit, job.FieldNodes, 0, "513 chunks, and the site's 128 mil_a100 nodes can hold 512", "Use 512 chunks"},
		{"cabeus", "-q gpu_normal -l select=ngpus=0:A100", job.CodeInvalidValue, job.FieldGPUs, 0, "at least 1 GPU", "Use 1 GPU"},
		{"cabeus", "-q gpu_normal", job.CodeMissingOption, job.FieldHardware, 0, "model=", "Add model=mil_a100"},
		{"cabeus", "-q gpu_long -l ncpus=4", job.CodeMissingOption, job.FieldHardware, 0, "model=", "Add model=gh200"},
		{"cabeus", "-l select=A100", job.CodeMissingOption, job.FieldQueue, 0, "gpu_normal, gpu_devel or np_gpu_wide", "Use gpu_normal"},
		{"cabeus", "-q GPU_DEVEL -l select=A100", job.CodeUnknownQueue, job.FieldQueue, 0, "GPU_DEVEL", "Use gpu_devel"},
		{"cabeus", "-q gpu_devel@pbspl1 -l select=A100", job.CodeUnknownQueue, job.FieldQueue, 0, "pbspl4 and pbs05a", "Leave the server out"},
		{"cabeus", "-q gpu_devel@pbspl4 -l select=model=gh200", job.CodeWrongQueue, job.FieldQueue, 0, "no gh200 nodes", "Use gpu_devel@pbs05a"},
		{"cabeus", "-q gpu_normal -l select=model=GH200", job.CodeUnknownHardware, job.FieldHardware, 0, "mil_a100 and gh200", "Use model=gh200"},
		{"imperial", "-l select=ncpus=300:ngpus=1:RTX", job.CodeDoesNotFit, job.FieldCPUs, 0, "rome nodes have 256", "Use 256 cores"},
		{"imperial", "-l select=ncpus=64:ngpus=1:RTX:cpu_type=skylake", job.CodeDoesNotFit, job.FieldCPUs, 0, "fits on rome", "Use 32 cores"},
		{"imperial", "-l select=RTX", job.CodeMissingOption, job.FieldGPUs, 0, "ngpus=", "Ask for 1 GPU"},
		{"imperial", "-q gpu -l select=ngpus=1:RTX", job.CodeUnknownQueue, job.FieldQueue, 0, "routed", "Name no queue"},
	} {
		t.Run(c.options, func(t *testing.T) {
			s, source := load(t, c.site), args(c.options)
			_, got := submit(s, source)
			if len(got.Findings) != 1 {
				t.Fatalf("want one finding, got %+v", got.Findings)
			}
			f := got.Findings[0]
			if f.Severity != job.Error || f.Code != c.code || f.Field != c.field || f.Chunk != c.chunk || f.Brief == "" ||
				!strings.Contains(f.Message, c.says) || f.Fixes[0].Label != c.fix {
				t.Fatalf("got %+v", f)
			}
			if placed, want := got.Placement != nil, c.code != job.CodeDoesNotFit && c.code != job.CodeUnknownHardware; placed != want {
				t.Errorf("placed = %v, want %v", placed, want)
			}
			fixed := applyFix(s, source, f.Fixes[0])
			if _, after := submit(s, fixed); after.Findings != nil {
				t.Errorf("%v still has %+v", fixed.Args, after.Findings)
			}
		})
	}
}

func TestTheModelDecidesTheServer(t *testing.T) {
	s := load(t, "cabeus")
	for options, want := range map[string]string{
		"-q gpu_normal -l select=A100":                    "pbspl4",
		"-q gpu_normal -l select=model=gh200":             "pbs05a",
		"-q gpu_normal@pbspl4.example.org -l select=A100": "pbspl4",
	} {
		if _, got := submit(s, args(options)); got.Server != want || got.Findings != nil {
			t.Errorf("%s goes to %q with %v, want %s", options, got.Server, got.Findings, want)
		}
	}
}

func TestAJobIsRoutedToTheFirstQueueThatAllowsItsTime(t *testing.T) {
	s := load(t, "imperial")
	s.Queues = slices.Insert(s.Queues, 0, site.Queue{Name: "gpu8", Routed: true, Limits: site.Limits{MaxWalltime: 8 * time.Hour}})
	for walltime, want := range map[string]string{"8:00:00": "gpu8", "8:00:01": "gpu72", "99:00:00": "gpu72"} {
		if _, got := submit(s, args("-l select=ngpus=1:RTX,walltime="+walltime)); got.Queue != want {
			t.Errorf("%s goes to %q, want %s", walltime, got.Queue, want)
		}
	}
}

func TestSiteRules(t *testing.T) {
	s := load(t, "imperial")
	s.Rules = site.Rules{
		RequiredOptions: []string{"walltime"}, RecommendedOptions: []string{"project"}, ForbiddenOptions: []string{"place"},
		ProjectOption: site.Project, MaxArraySize: 10, OtherResources: []string{"scratch"},
	}
	for options, want := range map[string][]string{
		"-P p -J 1-10 -l walltime=1:00:00,select=1:scratch=9gb": nil,
		"-A p -J 0-10 -l select=1,place=pack": {
			"error forbidden_option arrangement", "error missing_option walltime", "warning missing_option project", "error array_too_large array",
		},
	} {
		_, outcome := submit(s, args(options))
		var got []string
		for _, f := range outcome.Findings {
			got = append(got, fmt.Sprintf("%s %s %s", f.Severity, f.Code, f.Field))
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s:\n%s", options, diff)
		}
	}
}

func TestABusyClusterCanPlaceAJobOtherwise(t *testing.T) {
	for name, c := range map[string]struct {
		site, options string
		paysForVnodes bool
		want          []string
	}{
		"chunks on separate nodes share no vnode": {"cabeus", "-q gpu_normal -l select=2:ncpus=17:A100,place=excl", false, []string{"2 mil_a100, 4 vnodes"}},
		// OpenPBS did so beside a job on the first vnode. On the empty cluster the job touches 6.
		"a later term fills the gap that a large chunk leaves": {
			"cabeus", "-q gpu_normal -l select=2:ncpus=16:ngpus=2:mem=32gb:model=mil_a100+1:ncpus=17:ngpus=1:mem=32gb:model=mil_a100,place=excl", false,
			[]string{"2 mil_a100, 5 vnodes", "3 mil_a100, 6 vnodes"},
		},
		"whole nodes are always empty":            {"cabeus", "-q gpu_normal -l select=2:ncpus=17:A100,place=exclhost", false, nil},
		"a shared chunk takes scraps":             {"cabeus", "-q gpu_normal -l select=ncpus=17:A100", true, []string{"1 mil_a100, 4 vnodes"}},
		"five chunks need two small nodes or one": {"imperial", "-l select=5:ncpus=8:ngpus=1:RTX,place=excl", false, []string{"1 rome, 1 vnodes"}},
	} {
		t.Run(name, func(t *testing.T) {
			s := load(t, c.site)
			s.Charging.SharedPaysForVnodes = c.paysForVnodes
			_, outcome := submit(s, args(c.options))
			var got []string
			for _, a := range outcome.Alternatives {
				totals := a.Placement.Totals()
				got = append(got, fmt.Sprintf("%d %s, %d vnodes", totals.Nodes, a.Placement.Groups[0].Model, totals.AssignedVnodes))
				if want := outcome.Placement.Totals().Assigned; totals.Assigned != want {
					t.Errorf("assigned %v, want %v", totals.Assigned, want)
				}
			}
			if diff := cmp.Diff(c.want, got); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestLikeNodesAreOneGroup(t *testing.T) {
	_, got := submit(load(t, "cabeus"), args("-q gpu_wide -l select=100:model=gh200+250:model=gh200"))
	if groups := got.Placement.Groups; len(groups) != 1 || groups[0].Count != 350 {
		t.Errorf("got %+v", groups)
	}
}

func BenchmarkPlace(b *testing.B) {
	s := load(b, "cabeus")
	for _, nodes := range []int{1, 64, 350} {
		request, _ := submit(s, args(fmt.Sprintf("-q gpu_wide -l select=%d:model=gh200", nodes)))
		b.Run(job.Count(nodes, "node"), func(b *testing.B) {
			for b.Loop() {
				pbs.New(s).Place(request)
			}
		})
	}
}
