package builder_test

import (
	"math/rand/v2"
	"net/url"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"gpuportal/internal/builder"
	"gpuportal/internal/estimate"
	"gpuportal/internal/job"
	"gpuportal/internal/scheduler"
	"gpuportal/internal/site"
)

// forRandomJobs builds the same jobs on every run, at every site: sound ones, and ones that break a limit.
func forRandomJobs(t *testing.T, check func(*testing.T, *builder.Job)) {
	for _, s := range append(slices.Clip(allSites()), loadSite(t, sharedGPUs)) {
		t.Run(s.ID, func(t *testing.T) {
			random := rand.New(rand.NewPCG(1, 2))
			for range 400 {
				if j := builder.Build(s, randomForm(s, random), monday); j.Estimate != nil {
					check(t, j)
				}
				if t.Failed() {
					return
				}
			}
		})
	}
}

func randomForm(s *site.Site, random *rand.Rand) builder.Form {
	pick := func(texts ...string) string { return texts[random.IntN(len(texts))] }
	hardware, sharings, destinations := builder.Choices(s), scheduler.For(s).Sharings(), s.Destinations()
	destination := destinations[random.IntN(len(destinations))]
	form := builder.Form{
		Hardware: hardware[random.IntN(len(hardware))].Name, Share: string(sharings[random.IntN(len(sharings))]), Queue: destination.Queue.Name,
		Layout: pick("", "", "free", "pack", "vscatter"), Time: pick("3 min", "1h", "1h", "8:00:00", "1-12", "200h"),
		WholeCores: pick("", "", "on"), Array: pick("", "", "", "1-3", "1-20:2%3"), Project: pick("", "p42"),
		Name: pick("", "", "run-1", "two words", "a\n#PBS -l select=9\n#SBATCH -N 9", `"; rm x #`), Mail: pick("", "me@example.org"),
		Blanks: pick("", "", "", builder.OmitBlanks), Shell: pick("", "csh"), Launcher: pick("", "plain", "mpi", "torchrun"), Command: pick("", "./a.out", "#PBS -l walltime=9:00:00\n#SBATCH -t 999\ndate"),
	}
	if destination.QoS != nil {
		form.QoS = destination.QoS.Name
	}
	for range 1 + random.IntN(5)/4 {
		form.Rows = append(form.Rows, builder.Row{
			Nodes: pick("", "1", "1", "2", "3", "20", "40"), GPUs: pick("", "1", "1", "2", "4", "9", "0"),
			CPUs: pick("", "", "1", "5", "24", "300"), Mem: pick("", "", "100 MB", "60G", "0,3 TB", "2 TB"), Tasks: pick("", "", "", "1", "3"),
		})
	}
	return form
}

func TestAnAddressReadsBackAsTheSameForm(t *testing.T) {
	forRandomJobs(t, func(t *testing.T, j *builder.Job) {
		query, _ := url.ParseQuery(j.Form.Query())
		form, err := builder.Parse(j.Site, query)
		if diff := cmp.Diff(j.Form, form); err != nil || diff != "" {
			t.Errorf("%v (-built +read):\n%s", err, diff)
		}
	})
}

func TestAScriptReadsBackAsTheSameRequestAndPrice(t *testing.T) {
	forRandomJobs(t, func(t *testing.T, j *builder.Job) {
		if !j.Estimate.OK() {
			return
		}
		read := estimate.Source(j.Site, job.Source{Script: j.Script()}, monday)
		// Line ends in a name become blanks.
		want := j.Request.With(func(r *job.Request) { r.Name = strings.ReplaceAll(r.Name, "\n", " ") })
		if diff := cmp.Diff(want, read.Request, cmpopts.EquateEmpty()); diff != "" {
			t.Fatalf("%s(-built +read):\n%s", j.Script(), diff)
		}
		// Whether Slurm starts an exclusive job with shares depends on its version.
		inDoubt := j.Request.Slurm.Shares.Count > 0 && j.Request.Sharing.Exclusive()
		if !read.OK() || read.Has(job.CodeUncertain) && !inDoubt || !read.Cost.Total.Equal(j.Estimate.Cost.Total) {
			t.Errorf("%s\nwas built at %s, and reads as %+v", j.Script(), total(j), read.Findings)
		}
		if carried := builder.Carry(&read); carried.Differences != nil {
			t.Errorf("%s\nis carried back with %q", j.Script(), carried.Differences)
		}
	})
}

func TestEachOfferedChangeDoesWhatItSays(t *testing.T) {
	forRandomJobs(t, func(t *testing.T, j *builder.Job) {
		take := func(label string, r job.Request, saves job.Amount) *estimate.Estimate {
			after := builder.Build(j.Site, j.Asking(r), monday)
			if after.Estimate == nil || !saves.IsZero() && total(after) != j.Estimate.Cost.Total.Sub(saves).String() {
				t.Fatalf("%s on %s saves %s of %s, and leaves %s at %s", label, j.Form.Query(), saves, total(j), after.Form.Query(), total(after))
			}
			return after.Estimate
		}
		for _, f := range j.Estimate.Findings {
			if f.Fix == nil {
				continue
			}
			alike := func(e *estimate.Estimate) int {
				return len(slices.DeleteFunc(slices.Clone(e.Findings), func(o estimate.Finding) bool { return o.Code != f.Code || o.Field != f.Field || o.Chunk != f.Chunk }))
			}
			if after := take(f.Fix.Label, f.Fix.Request, f.Fix.Saves); alike(after) >= alike(j.Estimate) {
				t.Errorf("%s on %s leaves %s in %s", f.Fix.Label, j.Form.Query(), f.Code, j.Asking(f.Fix.Request).Query())
			}
		}
		for _, s := range j.Estimate.Advise() {
			if after := take(s.Label, *s.Request, s.Saves); !after.OK() || reflect.DeepEqual(after.Request, j.Request) {
				t.Errorf("%s on %s gives %+v", s.Label, j.Form.Query(), after.Findings)
			}
		}
	})
}

func TestEachSharingIsPricedAsItWouldBeIfChosen(t *testing.T) {
	forRandomJobs(t, func(t *testing.T, j *builder.Job) {
		for _, variant := range j.Estimate.Variants() {
			form := j.Form
			form.Share = string(variant.Sharing)
			chosen := builder.Build(j.Site, form, monday)
			if shown := total(&builder.Job{Estimate: variant.Estimate}); chosen.Estimate != nil && shown != total(chosen) {
				t.Errorf("%s is shown at %s, and costs %s", form.Query(), shown, total(chosen))
			}
		}
	})
}

func FuzzAnyAddress(f *testing.F) {
	for _, seed := range []string{"", "v=1", "nodes=100000&gpus=100000&cpus=100000&mem=1024TB&tasks=100000&time=3650d&array=1-1000", "nodes=1&nodes=2&layout=pack", "v=1&time=1&mail=%00&name=%ff",
		"blanks=omit&hw=*&as=gpus+ntasks+mem-per-cpu&gpus=3&tasks=2&mem=1&options=-V+--gpus%3D2", "shell=csh&launch=torchrun&nodes=2&cmd=if+(a)+$B+c|srun+-n+2+''%0Af(){ x;}",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, address string) {
		query, _ := url.ParseQuery(address)
		for _, s := range allSites() {
			form, err := builder.Parse(s, query)
			if err != nil {
				continue
			}
			j := builder.Build(s, form, monday)
			if (j.Estimate == nil) != (len(j.Faults()) > 0) {
				t.Fatalf("%s has the faults %v and the price %s", s.ID, j.Faults(), total(j))
			}
			if j.Estimate != nil && (!strings.HasPrefix(j.Script(), "#!") || strings.Contains(j.Interactive(), "\n")) {
				t.Fatalf("%s writes %q and %q", s.ID, j.Script(), j.Interactive())
			}
		}
	})
}
