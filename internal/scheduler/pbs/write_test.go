package pbs_test

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/pbs"
	"gpuportal/internal/site"
)

func TestMain(m *testing.M) {
	// -rapid.seed on the command line overrides this.
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

func optional[T comparable](t *rapid.T, label string, values *rapid.Generator[T]) job.Optional[T] {
	if rapid.Bool().Draw(t, "has "+label) {
		return job.Some(values.Draw(t, label))
	}
	return job.Optional[T]{}
}

func drawChunk(t *rapid.T) job.Chunk {
	count := rapid.IntRange(0, 300)
	sizes := rapid.Map(rapid.Int64Range(0, 1<<30), func(n int64) job.Size { return job.Size(n) * job.KiB })
	return job.Chunk{
		Count: rapid.IntRange(1, 400).Draw(t, "count"),
		CPUs:  optional(t, "ncpus", count), GPUs: optional(t, "ngpus", count), Mem: optional(t, "mem", sizes),
		MPIProcs: optional(t, "mpiprocs", count), OMPThreads: optional(t, "ompthreads", count),
		Labels: rapid.SampledFrom([][]job.Label{
			nil, {{Name: "model", Value: "gh200"}}, {{Name: "aoe", Value: "toss4"}, {Name: "model", Value: "mil_a100"}},
		}).Draw(t, "labels"),
	}
}

func drawRequest(t *rapid.T) job.Request {
	times := rapid.Map(rapid.Int64Range(1, 1<<22), func(n int64) time.Duration { return time.Duration(n) * time.Second })
	r := job.Request{
		Queue:    rapid.SampledFrom([]string{"", "gpu_normal", "gpu_devel"}).Draw(t, "queue"),
		Server:   rapid.SampledFrom([]string{"", "pbs05a"}).Draw(t, "server"),
		Walltime: optional(t, "walltime", times),
		Sharing:  rapid.SampledFrom([]job.Sharing{"", job.Shared, job.ExclusiveVnodes, job.ExclusiveNodes}).Draw(t, "sharing"),
		Name:     rapid.StringMatching(`([A-Za-z0-9#"'\\&;=é(-][ -#%-_a-z]{0,8})?`).Draw(t, "name"),
		Project:  rapid.StringMatching(`(s[0-9]{4})?`).Draw(t, "project"),
		Mail: job.Mail{
			Address: rapid.SampledFrom([]string{"", "o'neil@example.org"}).Draw(t, "address"),
			Begin:   rapid.Bool().Draw(t, "begin"), End: rapid.Bool().Draw(t, "end"), Fail: rapid.Bool().Draw(t, "fail"),
		},
		PBS: job.PBSRequest{
			Chunks:      rapid.SliceOfN(rapid.Custom(drawChunk), 1, 3).Draw(t, "chunks"),
			Arrangement: rapid.SampledFrom([]job.Arrangement{"", job.Free, job.Pack, job.Scatter, job.VScatter}).Draw(t, "arrangement"),
		},
	}
	if tasks := rapid.IntRange(0, 50).Draw(t, "tasks"); tasks > 1 {
		r.Array = job.Array{Indices: fmt.Sprintf("0-%d:3", 3*tasks-1), Tasks: tasks, Throttle: rapid.IntRange(0, 5).Draw(t, "throttle")}
	} else {
		r.Interactive = tasks == 1
	}
	return r
}

func TestWhatIsWrittenReadsBack(t *testing.T) {
	s := load(t, "cabeus")
	rapid.Check(t, func(t *rapid.T) {
		s.Rules.ProjectOption = rapid.SampledFrom([]site.ProjectOption{"", site.GroupList, site.Project}).Draw(t, "project option")
		scheduler, want := pbs.New(s), drawRequest(t)
		readsBack := func(source job.Source, want job.Request) {
			got := scheduler.Read(source)
			if diff := cmp.Diff(want, got.Request); diff != "" || job.HasError(got.Findings) {
				t.Fatalf("%+v\n%v\n%s", source, got.Findings, diff)
			}
		}
		launch := job.Launch{
			Shell:    rapid.SampledFrom([]job.Shell{job.Bash, job.Csh}).Draw(t, "shell"),
			Launcher: rapid.SampledFrom([]job.Launcher{job.Plain, job.MPI, job.Torchrun}).Draw(t, "launcher"),
			Setup:    "#PBS -q other", Command: "./run\r\n#PBS -J 1-2",
		}
		readsBack(job.Source{Script: scheduler.Script(want, launch, scheduler.Place(want).Placement)}, want)

		other := drawRequest(t)
		other.Array = job.Array{}
		for _, source := range []job.Source{
			{}, {Script: "ls"}, {Script: scheduler.Script(other, launch, nil)}, {Script: "$ " + scheduler.Interactive(other, nil)},
			{Script: "#PBS -Vq a -l nodes=2:ppn=4,mem=8gb,walltime=1:00:00,walltime=2:00:00", Args: []string{"-lwalltime=3:00:00", "-Na"}},
		} {
			readsBack(rewrite(scheduler, source, want), want)
		}

		command := scheduler.Interactive(want, nil)
		want.Interactive, want.Array, want.Mail = true, job.Array{}, job.Mail{}
		readsBack(job.Source{Script: command}, want)
	})
}

func TestRewriteTouchesOnlyWhatDiffers(t *testing.T) {
	scheduler := pbs.New(load(t, "cabeus"))
	const script = "#!/bin/csh\n#PBS   -lselect=mem=60GB:ncpus=4\n# why\n#PBS -q gpu_devel -V\n#PBS -l ncpus=1\nls\n"
	for name, c := range map[string]struct {
		script, from, to string
		change           func(*job.Request)
	}{
		"a changed option": {script, "gpu_devel", "gpu_normal", func(r *job.Request) { r.Queue = "gpu_normal" }},
		"a removed option": {script, " -q gpu_devel", "", func(r *job.Request) { r.Queue = "" }},
		"a new option":     {script, "\nls", "\n#PBS -N a\nls", func(r *job.Request) { r.Name = "a" }},
		"a value that cannot be written is written once": {
			script, "\nls", "\n#PBS -N \"a b\"\n#PBS -M me\nls", func(r *job.Request) { r.Name, r.Mail.Address = "a\nb", "me" },
		},
		"old-style resources stay": {"#PBS -l ncpus=8\n#PBS -q a\n", "-q a", "-q b", func(r *job.Request) { r.Queue = "b" }},
		"until they must change": {
			"#PBS -l ncpus=8\n#PBS -l mem=1gb\n", "ncpus=8\n#PBS -l mem=1gb", "select=1:ncpus=8:mem=1gb\n#PBS -l place=pack:excl",
			func(r *job.Request) { r.Sharing = job.ExclusiveVnodes },
		},
	} {
		t.Run(name, func(t *testing.T) {
			source := job.Source{Script: c.script}
			got := rewrite(scheduler, source, scheduler.Read(source).Request.With(c.change))
			if diff := cmp.Diff(strings.Replace(c.script, c.from, c.to, 1), got.Script); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestANewlineInANameAddsNoDirective(t *testing.T) {
	scheduler := pbs.New(load(t, "cabeus"))
	r := job.Request{Name: "../a\n#PBS -q gpu_devel"}
	if got := scheduler.Read(job.Source{Script: scheduler.Script(r, job.Launch{}, nil)}).Request; got.Queue != "" || got.Name != "../a #PBS -q gpu_devel" {
		t.Errorf("read back as %+v", got)
	}
	if got, want := scheduler.Howto(r).Submit, "qsub a_PBS_-q_gpu_devel.pbs"; got != want {
		t.Errorf("submit with %q, want %q", got, want)
	}
}

func rewrite(scheduler pbs.Scheduler, source job.Source, want job.Request) job.Source {
	rewritten, _ := scheduler.Rewrite(source, scheduler.Read(source), want)
	return rewritten
}
