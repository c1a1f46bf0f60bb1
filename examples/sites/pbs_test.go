package sites_test

import (
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"gpuportal/internal/builder"
	"gpuportal/internal/estimate"
	"gpuportal/internal/estimate/trial"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
	"gpuportal/internal/site/sitefile"
)

var now = time.Date(2026, 6, 1, 0, 0, 0, 0, time.UTC)

func load(t *testing.T, id string) *site.Site {
	t.Helper()
	s, err := sitefile.Load(id + ".yaml")
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// forAnHour is a script with a directive for each option. A comma and a blank stand between two options.
func forAnHour(options string) job.Source {
	return job.Source{Script: "#!/bin/bash\n#PBS -A p1\n#PBS -l walltime=1:00:00\n#PBS " + strings.ReplaceAll(options, ", ", "\n#PBS ") + "\n"}
}

// outcome reads "cpu: 256 core-hours", with the code of each error and warning after it.
func outcome(e *estimate.Estimate) string {
	text := "no price"
	if e.Cost != nil && e.Destination.Queue != nil {
		text = e.Destination.Queue.Name + ": " + e.Cost.Total.String() + " " + e.Cost.Unit
		if e.Cost.Varies() {
			text += " or so"
		}
	}
	for _, f := range e.Findings {
		if f.Severity != job.Note {
			text += ", " + string(f.Code)
		}
	}
	return text
}

func TestTheRequestsInThePBSCentresGuides(t *testing.T) {
	for id, cases := range map[string]map[string]string{
		"derecho": {
			// The guide gives the first three charges, and the formula for the rest.
			"-q main, -l select=2:ncpus=128:mpiprocs=128":                                                       "cpu: 256 core-hours",
			"-q main, -l select=4:ncpus=128:mpiprocs=32:ompthreads=4":                                           "cpu: 512 core-hours",
			"-q main, -l select=2:ncpus=128:mpiprocs=64:mem=235GB":                                              "cpu: 256 core-hours",
			"-q main@desched1, -l select=2:ncpus=1":                                                             "cpu: 256 core-hours",
			"-q main, -l select=96:ncpus=128:mpiprocs=128+32:ncpus=16:ompthreads=8":                             "cpu: 16384 core-hours",
			"-q main, -l select=2:ncpus=64:mpiprocs=4:ngpus=4:mem=384GB":                                        "gpu: 8 GPU-hours",
			"-q main, -l select=2:ncpus=8:ngpus=1:mps=1":                                                        "gpu: 8 GPU-hours, idle_gpus",
			"-q main, -l select=1:ncpus=128, -l job_priority=premium":                                           "cpu: 192 core-hours",
			"-q main, -l select=1:ncpus=64:mpiprocs=4:ngpus=4:gpu_type=a100:mem=400GB, -l job_priority=economy": "gpu: 2.8 GPU-hours",
			"-q main, -l select=2:ncpus=64:ngpus=4, -l gpu_type=a100":                                           "gpu: 8 GPU-hours, retired_option",
			"-q preempt, -r n, -l select=2:ncpus=128:mpiprocs=32:ompthreads=4":                                  "pcpu: 51.2 core-hours",
			"-q preempt, -l select=1:ncpus=64:ngpus=4, -l job_priority=premium":                                 "pgpu: 0.8 GPU-hours",
			"-q develop, -l select=1:ncpus=32:mem=55GB":                                                         "cpudev: 32 core-hours",
			"-q develop, -l select=1:ncpus=16:ngpus=1":                                                          "gpudev: 1 GPU-hours",
			"-q develop, -l select=3:ncpus=128":                                                                 "cpudev: 384 core-hours, cpu_limit",
		},
		"casper": {
			"-q casper, -l select=1:ncpus=1:mem=4GB":                                     "htc: 1 core-hours",
			"-q casper@casper-pbs, -l select=2:ncpus=8:mpiprocs=2:ompthreads=4":          "htc: 16 core-hours",
			"-q casper, -l select=1:ncpus=34:mem=354gb:cpu_type=cascadelake":             "htc: 34 core-hours",
			"-q casper, -l select=1:ncpus=36:mem=1500gb:cpu_type=cascadelake":            "largemem: 36 core-hours",
			"-q casper, -l select=2:ncpus=8:mem=400gb":                                   "htc: 16 core-hours",
			"-q casper, -l select=1:ncpus=8:mpiprocs=8:mem=60GB:ngpus=1:mps=1":           "nvgpu: 1 GPU-hours",
			"-q casper, -l select=2:ncpus=4:mpiprocs=4:ngpus=4:mem=40GB:gpu_type=v100":   "nvgpu: 8 GPU-hours",
			"-q casper, -l select=1:ncpus=64:mpiprocs=4:mem=985gb:ngpus=4:gpu_type=h100": "nvgpu: 4 GPU-hours",
			"-q casper, -l select=1:ncpus=4:mpiprocs=4:ngpus=1:gpu_type=cc70":            "nvgpu: 1 GPU-hours",
			"-q casper, -l select=1:ncpus=36:mem=1152gb:ngpus=8:gpu_type=v100_8way":      "nvgpu: 8 GPU-hours",
			"-q casper, -l select=1:ncpus=96:mem=470gb:ngpus=4:gpu_type=mi300a":          "amdgpu: 4 GPU-hours",
			"-q casper, -l select=1:ncpus=48:mem=732gb:ngpus=1:gpu_type=l40":             "vis: 1 GPU-hours",
			"-q casper, -l select=1:ncpus=4:mem=20GB:gpu_type=l40":                       "vis: 4 core-hours",
			"-q casper, -l select=2:ncpus=4:ngpus=4:mem=40GB, -l gpu_type=v100":          "nvgpu: 8 GPU-hours, retired_option",
			"-q casper, -l select=1:ncpus=8:ngpus=1:gpu_type=mi300a":                     "amdgpu: 4 GPU-hours, too_few_gpus, idle_gpus",
			"-q casper, -l select=3:ncpus=60":                                            "htc: 180 core-hours, cpu_limit",
		},
		"gadi": {
			// NCI's table of costs is for 5 hours, and these are a fifth of its figures.
			"-q normal, -l ncpus=4, -l mem=16GB":                                               "normal-exec: 8 SU",
			"-q normal, -l ncpus=8, -l mem=16GB":                                               "normal-exec: 16 SU",
			"-q normal, -l ncpus=8, -l mem=128GB":                                              "normal-exec: 64 SU",
			"-q normal, -l ncpus=8, -l mem=192GB":                                              "normal-exec: 96 SU",
			"-q express, -l ncpus=8, -l mem=16GB":                                              "express-exec: 48 SU",
			"-q gpuvolta, -l ncpus=12, -l ngpus=1, -l mem=90GB":                                "gpuvolta-exec: 36 SU",
			"-q gpuvolta, -l ncpus=96,ngpus=8,mem=760GB":                                       "gpuvolta-exec: 288 SU",
			"-q gpuvolta, -l ncpus=8,ngpus=1,mem=32GB":                                         "gpuvolta-exec: 24 SU, invalid_value",
			"-q gpuvolta, -l ncpus=72,ngpus=6,mem=32GB":                                        "no price, does_not_fit",
			"-P p1, -l ncpus=144,mem=570GB,jobfs=100GB, -l storage=gdata/p1+scratch/p1, -l wd": "normal-exec: 288 SU",
			"-q normalsr, -l ncpus=208,mem=1000GB":                                             "normalsr-exec: 416 SU",
			"-q dgxa100, -l ncpus=16,ngpus=1,mem=200GB":                                        "dgxa100-exec: 72 SU",
			"-q gpuhopper, -l ncpus=12,ngpus=1,mem=256GB":                                      "gpuhopper-exec: 90 SU",
			"-q gpuvolta, -l select=1:ncpus=12:ngpus=1:mem=90gb":                               "gpuvolta-exec: 36 SU, forbidden_option",
		},
	} {
		s := load(t, id)
		for options, want := range cases {
			c := estimate.Source(s, forAnHour(options), now)
			if got := outcome(&c.Estimate); got != want {
				t.Errorf("%s: %s gives %q, want %q: %+v", id, options, got, want, c.Findings)
			}
		}
	}
}

func TestFixingKeepsAJobWholeAndInItsCentresForm(t *testing.T) {
	for _, c := range []struct{ site, options, fixed string }{
		{"gadi", "-q gpuvolta, -l ncpus=96,ngpus=8,mem=760GB, -l wd", "-q gpuvolta, -l ncpus=96,ngpus=8,mem=760GB, -l wd"},
		{"gadi", "-q gpuvolta, -l ncpus=48, -l ngpus=8, -l mem=380GB", "-q gpuvolta, -l ncpus=96, -l ngpus=8, -l mem=380GB"},
		{"gadi", "-q normal, -l ncpus=96,ngpus=8", "-q gpuvolta, -l ncpus=96,ngpus=8"},
		{"gadi", "-q normal, -l ncpus=100, -l mem=100GB", "-q normal, -l ncpus=144, -l mem=100GB"},
		{"gadi", "-q normal, -l select=2:ncpus=48:mem=90gb:mpiprocs=48, -l place=scatter", "-q normal, -l ncpus=96, -l mem=180gb"},
		{"casper", "-q casper, -l select=2:ncpus=4:ngpus=4, -l gpu_type=v100", "-q casper, -l select=2:ncpus=4:ngpus=4:gpu_type=v100"},
		{"derecho", "-q cpu, -l select=1:ncpus=128, -l job_priority=premium", "-q main, -l select=1:ncpus=128, -l job_priority=premium"},
	} {
		check := estimate.Source(load(t, c.site), forAnHour(c.options), now)
		fixed, _ := check.Fixed()
		if want := forAnHour(c.fixed).Script; fixed.Source.Script != want || !fixed.OK() {
			t.Errorf("%s is fixed to\n%swant\n%s%+v", c.options, fixed.Source.Script, want, fixed.Findings)
		}
	}
}

func TestGadiGivesLargerJobsLessTime(t *testing.T) {
	s := load(t, "gadi")
	for args, want := range map[string]string{
		"-l ncpus=96,ngpus=8,walltime=48:00:00":   "",
		"-l ncpus=144,ngpus=12,walltime=24:00:00": "",
		"-l ncpus=144,ngpus=12,walltime=25:00:00": "gpuvolta-exec allows 24 h above 96 CPUs, and this job asks for 25 h.",
		"-l ncpus=240,ngpus=20,walltime=50:00:00": "gpuvolta-exec allows 5 h above 192 CPUs, and this job asks for 50 h.",
	} {
		c := estimate.Source(s, job.Source{Args: strings.Fields("-q gpuvolta " + args)}, now)
		if c.OK() != (want == "") || !c.OK() && !strings.HasPrefix(c.Findings[0].Message, want) {
			t.Errorf("%s: want %q, got %+v", args, want, c.Findings)
		}
	}
}

func TestEveryStarterAndItsFixesWorkWithTotals(t *testing.T) {
	s := load(t, "gadi")
	for _, starter := range builder.Starters() {
		if built := builder.Build(s, starter.Begin(s, builder.Form{}, now), now); built.Estimate == nil || !built.Estimate.OK() {
			t.Errorf("%s does not run: %v %+v", starter.Name, built.Faults(), built.Estimate)
		}
	}
	for _, address := range []string{"nodes=2&gpus=1", "nodes=2&gpus=3", "gpus=8"} {
		built := build(t, s, address)
		fixed := builder.Build(s, built.Asking(built.Estimate.Findings[0].Fix.Request), now)
		if got, want := outcome(fixed.Estimate), "gpuvolta-exec: 288 SU"; got != want {
			t.Errorf("%s is fixed to %q, want %q", address, got, want)
		}
	}
}

func build(t *testing.T, s *site.Site, address string) *builder.Job {
	t.Helper()
	query, err := url.ParseQuery(address)
	if err != nil {
		t.Fatal(err)
	}
	form, err := builder.Parse(s, query)
	if err != nil {
		t.Fatal(err)
	}
	built := builder.Build(s, form, now)
	if built.Estimate == nil {
		t.Fatalf("%s has faults at %v", address, built.Faults())
	}
	return built
}

func TestTheBuilderWritesWhatEachCentreTakes(t *testing.T) {
	for _, c := range []struct{ site, address, outcome, lines string }{
		{"gadi", "hw=volta&nodes=2&gpus=4", "gpuvolta-exec: 288 SU", "-q gpuvolta\n#PBS -l ncpus=96\n#PBS -l ngpus=8\n#PBS -l mem=764gb\n#PBS -l walltime"},
		{"gadi", "hw=volta&nodes=2&gpus=4", "gpuvolta-exec: 288 SU", "mpiexec -np 8 --map-by ppr:4:node:PE=12 "},
		{"gadi", "hw=volta&nodes=2&gpus=1", "gpuvolta-exec: 72 SU, fewer_nodes", "-l ncpus=24\n"},
		{"gadi", "hw=cascadelake&nodes=3", "normal-exec: 288 SU", "-l ncpus=144\n#PBS -l mem=576gb\n"},
		{"derecho", "hw=gpu&gpus=4&factor=job_priority%3Dpremium", "gpu: 6 GPU-hours", "-l job_priority=premium\n"},
		{"derecho", "hw=gpu&gpus=4&options=-l+job_priority%3Deconomy", "gpu: 2.8 GPU-hours", "-l job_priority=economy\n"},
		{"casper", "hw=v100_8way", "nvgpu: 1 GPU-hours", ":gpu_type=v100_8way\n"},
	} {
		built := build(t, load(t, c.site), c.address+"&project=p1")
		if got := outcome(built.Estimate); got != c.outcome || !strings.Contains(built.Script(), c.lines) {
			t.Errorf("%s gives %q, want %q, and %q in\n%s", c.address, got, c.outcome, c.lines, built.Script())
		}
	}
}

func TestEveryKindOfNodeGetsAScriptThatRunsThereAtTheBuildersPrice(t *testing.T) {
	for _, id := range []string{"derecho", "casper", "gadi"} {
		s := load(t, id)
		if problems := trial.Problems(s); problems != nil {
			t.Errorf("%s: %v", id, problems)
		}
		for _, h := range builder.Choices(s) {
			built := build(t, s, "project=p1&hw="+h.Name)
			read := estimate.Source(s, job.Source{Script: built.Script()}, now)
			if !read.OK() || outcome(&read.Estimate) != outcome(built.Estimate) || !slices.Equal(read.Models(), []string{h.Name}) {
				t.Errorf("%s/%s: %s on %v, where the builder says %s:\n%s", id, h.Name, outcome(&read.Estimate), read.Models(), outcome(built.Estimate), built.Script())
			}
			if carried := builder.Carry(&read); carried.Differences != nil {
				t.Errorf("%s/%s: opening the script changes it: %v", id, h.Name, carried.Differences)
			}
		}
	}
}
