package builder_test

import (
	"bytes"
	"encoding/json"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"gpuportal/internal/builder"
	"gpuportal/internal/estimate"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
	"gpuportal/internal/site/builtin"
	"gpuportal/internal/site/sitefile"
)

// opened follows the link that the checker would give.
func opened(t *testing.T, c *estimate.Check) (*builder.Job, []string) {
	t.Helper()
	carried := builder.Carry(c)
	query, _ := url.ParseQuery(carried.Form.Query())
	form, err := builder.Parse(c.Site, query)
	if err != nil {
		t.Fatal(err)
	}
	return builder.Build(c.Site, form, monday), carried.Differences
}

func TestAScriptOpensInTheBuilderAsItWasWritten(t *testing.T) {
	for name, c := range map[string]struct{ site, script string }{
		"no ranks are added": {"cabeus", `#!/bin/bash
#PBS -q gpu_normal
#PBS -l select=2:ncpus=64:ngpus=4:model=mil_a100
#PBS -l walltime=01:00:00

mpiexec -np 2 ./a.out
`},
		"no threads are set": {"cirrus", `#!/bin/bash
#SBATCH --account=p1
#SBATCH --partition=gpu-cascade
#SBATCH --qos=gpu
#SBATCH --time=01:00:00
#SBATCH --gres=gpu:2

srun --ntasks=2 ./a.out
`},
		"uneven nodes stay uneven": {"sciencecluster", `#!/bin/bash -l
#SBATCH --time=01:00:00
#SBATCH --nodes=2
#SBATCH --ntasks=3
#SBATCH --gpus=H100:3

srun ./a.out
`},
		"any GPU stays any GPU": {"sciencecluster", "#!/bin/bash -l\n#SBATCH --gpus=1\n#SBATCH --mem-per-cpu=4G\n\n./a.out\n"},
		"no processor is named": {"imperial", `#!/bin/bash
#PBS -l select=1:ncpus=4:ngpus=1:mem=24gb:gpu_type=RTX6000
#PBS -l walltime=02:00:00

./a.out
`},
		"a constraint stays": {"aws-pcs", `#!/bin/bash
#SBATCH --time=01:00:00
#SBATCH --constraint="gpu&nvme"
#SBATCH --exclusive

srun ./a.out
`},
		"options that have no field stay": {"cabeus", `#!/bin/csh
#PBS -q gpu_devel@pbs05a
#PBS -l select=1:ompthreads=3:model=gh200
#PBS -l place=free:shared
#PBS -m e
#PBS -V
#PBS -o "my logs/out"
#PBS -W depend=afterok:12

setenv A 1
`},
		"another language stays":        {"sciencecluster", "#!/usr/bin/env python3\n#SBATCH --output=%j.log\n\nimport os\n"},
		"a script that it writes stays": {"sciencecluster", "#!/bin/bash -le\n#SBATCH --output=log\n\nsbatch <<END\n#!/bin/sh\n#SBATCH -t 5\ndate\nEND\n"},
	} {
		t.Run(name, func(t *testing.T) {
			s, _ := parse(t, c.site, "")
			check := estimate.Source(s, job.Source{Script: c.script}, monday)
			j, differences := opened(t, &check)
			if diff := cmp.Diff(c.script, j.Script()); diff != "" || differences != nil {
				t.Errorf("%q\n%s", differences, diff)
			}
		})
	}
}

func TestWhatTheBuilderCannotKeepIsListed(t *testing.T) {
	const cabeus = "#!/bin/bash\n#PBS -q gpu_normal\n#PBS -l select=1:model=mil_a100"
	for want, c := range map[string]struct{ site, script string }{
		"-l select=1:aoe=toss4:model=mil_a100 becomes -l select=1:model=mil_a100.": {"cabeus", cabeus + ":aoe=toss4\n"},
		"-l place=group=model is left out.":                                        {"cabeus", cabeus + "\n#PBS -l place=group=model\n"},
		"The script gains the first line #!/bin/csh.":                              {"cabeus", cabeus[12:] + "\nsetenv A 1\n"},
		"over the builder's limit of 4,000 characters":                             {"cabeus", cabeus + "\n" + strings.Repeat("date\n", 1000)},
		"look like directives":                                                     {"cabeus", cabeus + "\ndate\n#PBS -N late\n"},
		"--mail-type=ALL is left out, in whole or in part.":                        {"sciencecluster", "#!/bin/bash\n#SBATCH --mail-type=ALL\n"},
		"--gres=gpu:1,nvme:1 is left out, in whole or in part.":                    {"sciencecluster", "#!/bin/bash\n#SBATCH --gres=gpu:1,nvme:1\n"},
		"--cpu-bind=cores is left out":                                             {"sciencecluster", "srun --cpu-bind=cores ./a.out"},
		"The session is opened with srun bash -l.":                                 {"sciencecluster", "srun --pty python"},
		"this command's variables":                                                 {"sciencecluster", "sbatch -o $HOME/log --wrap date"},
		"--exclusive is added.":                                                    {"aws-pcs", "#!/bin/bash\n#SBATCH -t 60\n"},
		"Line 2 has a fault.":                                                      {"sciencecluster", "#!/bin/bash\n#SBATCH --open-mode=sideways\n"},
	} {
		s, _ := parse(t, c.site, "")
		check := estimate.Source(s, job.Source{Script: c.script}, monday)
		if _, differences := opened(t, &check); !strings.Contains(strings.Join(differences, "\n"), want) {
			t.Errorf("%.80q lists %q, want %q", c.script, differences, want)
		}
	}
}

type recorded struct {
	ID, Site, Script string
	Args             []string
}

// eachRecorded visits every request that was put to a real scheduler, and that can be read.
func eachRecorded(t *testing.T, visit func(id string, c *estimate.Check)) {
	names, _ := filepath.Glob("../scheduler/*/testdata/*.jsonl")
	sites := map[string]*site.Site{}
	for _, name := range names {
		data, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		for line := range bytes.Lines(data) {
			var c recorded
			if err := json.Unmarshal(line, &c); err != nil {
				t.Fatal(err)
			}
			if sites[c.Site] == nil {
				sites[c.Site] = loadSite(t, c.Site)
			}
			if check := estimate.Source(sites[c.Site], job.Source{Script: c.Script, Args: c.Args}, monday); check.Readable {
				visit(c.ID, &check)
			}
		}
	}
}

func loadSite(t *testing.T, name string) *site.Site {
	s, err := builtin.Load(name)
	if strings.HasSuffix(name, ".yaml") {
		s, err = sitefile.Load("../../" + name)
	}
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// commandLines are the lines of a script that a shell acts on.
func commandLines(script string) []string {
	lines := strings.Split(script, "\n")
	for i := range lines {
		lines[i] = strings.TrimSpace(lines[i])
	}
	return slices.DeleteFunc(lines, func(line string) bool { return line == "" || line[0] == '#' })
}

func TestEveryRecordedRequestIsCarriedExactlyOrItsDifferencesAreListed(t *testing.T) {
	inAnyOrder := cmpopts.SortSlices(func(a, b job.Label) bool { return a.Name < b.Name })
	sound, exact := 0, 0
	eachRecorded(t, func(id string, before *estimate.Check) {
		j, differences := opened(t, before)
		if before.OK() {
			sound++
		}
		// A script with no first line gains one, which is listed, and changes nothing else.
		differences = slices.DeleteFunc(differences, func(d string) bool { return strings.Contains(d, "gains the first line") })
		if len(differences) > 0 {
			if before.OK() {
				t.Log(id, differences)
			}
			return
		}
		if j.Estimate == nil {
			t.Errorf("%s opens with faults in %v, and no word of it", id, j.Faults())
			return
		}
		text := j.Script()
		if before.Request.Interactive {
			text = j.Interactive()
		}
		after := estimate.Source(before.Site, job.Source{Script: text}, monday)
		diff := cmp.Diff(before.Request, after.Request, inAnyOrder, cmpopts.EquateEmpty()) + cmp.Diff(before.Placement, j.Estimate.Placement) +
			cmp.Diff(before.Reading.Others, after.Reading.Others)
		if !before.Pasted && !after.Pasted {
			diff += cmp.Diff(commandLines(before.Source.Script), commandLines(text))
		}
		if diff != "" || before.OK() != j.Estimate.OK() || before.Has(job.CodeUncertain) != j.Estimate.Has(job.CodeUncertain) {
			t.Errorf("%s changes with no word of it: %+v\n%s\n%s", id, j.Estimate.Findings, diff, text)
		}
		if before.OK() {
			exact++
		}
	})
	t.Logf("%d of %d sound requests are carried exactly", exact, sound)
	if sound < 800 || exact*100 < sound*90 {
		t.Errorf("%d of %d sound requests are carried exactly, want 90%%", exact, sound)
	}
}

func TestAFixOfACarriedJobChangesNothingElse(t *testing.T) {
	s, _ := parse(t, "sciencecluster", "")
	const script = "#!/bin/bash -l\n#SBATCH --time=01:00:00\n#SBATCH --nodes=1\n#SBATCH --gpus=L4:2\n#SBATCH --mem-per-cpu=2G\n#SBATCH --output=log\n\n./a\n"
	check := estimate.Source(s, job.Source{Script: script}, monday)
	j, _ := opened(t, &check)
	fixed := builder.Build(s, j.Asking(j.Estimate.Findings[0].Fix.Request), monday)
	want := strings.NewReplacer("L4:2", "2", "2G\n", "2G\n#SBATCH --constraint=multigpu\n").Replace(script)
	if diff := cmp.Diff(want, fixed.Script()); diff != "" {
		t.Error(diff)
	}
}

func TestOtherOptionsAreWrittenPricedOrRefused(t *testing.T) {
	j := build(t, "sciencecluster", "hw=amd&cpus=2&array=1-2&options="+url.QueryEscape("-o 'my log' --mem-per-cpu=3G"))
	script := j.Script()
	if !strings.Contains(script, `--output="my log"`) || strings.Count(script, "--output") != 1 || j.Estimate.Placement.Totals().Assigned.Mem != 6*job.GiB {
		t.Errorf("it gets %+v from\n%s", j.Estimate.Placement.Totals().Assigned, script)
	}
	if !build(t, "sciencecluster", "options=--nodelist%3Da100-1").Estimate.Has(job.CodeUncertain) {
		t.Error("an option that is not modelled leaves the price certain")
	}
	for options, want := range map[string]string{
		"-t 5": "has a field of its own", "--gres=gpu:8": "has a field of its own", "-J name": "has a field of its own",
		"--frobnicate": "no option", "--ntasks=many": "--ntasks takes", "output=x": "each with its dash", "--wrap date": "under Command", "-Q job.sh": "cannot write",
		"--comment=a;b": "“;b”",
	} {
		j := build(t, "sciencecluster", "options="+url.QueryEscape(options))
		if got := j.Reading(builder.KeyOptions, 0).Fault; !strings.Contains(got, want) || j.Estimate != nil {
			t.Errorf("%q gives the fault %q, want %q", options, got, want)
		}
	}
}

func TestACarriedCountStandsInItsFieldAndKeepsItsOption(t *testing.T) {
	s, _ := parse(t, "sciencecluster", "")
	check := estimate.Source(s, job.Source{Script: "sbatch --gpus=A100:1 -n 3 --mem-per-cpu=2G --wrap date"}, monday)
	j, _ := opened(t, &check)
	if row, want := j.Form.Rows[0], (builder.Row{GPUs: "1", Tasks: "3", Mem: "2 GB"}); row != want || j.Form.Options != "" || j.Label(builder.KeyGPUs) != "GPUs in all" {
		t.Fatalf("it opens as %s", j.Form.Query())
	}
	j.Form.Rows[0].GPUs = "2"
	const want = "#SBATCH --ntasks=3\n#SBATCH --gpus=A100:2\n#SBATCH --mem-per-cpu=2G\n\ndate\n"
	if script := builder.Build(s, j.Form, monday).Script(); script != "#!/bin/bash -l\n"+want {
		t.Errorf("with 2 GPUs it is\n%s", script)
	}
}

func FuzzAnyScriptIsCarried(f *testing.F) {
	for _, seed := range []string{
		"#!/bin/sh\n#SBATCH -N 2 -n 3 --gpus=H100:3 -o x\nsrun a", "#PBS -l select=2:ngpus=1+1:mem=1kb -V\nmpiexec a", "srun -c 2 --pty bash", "qsub -I -- a",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, script string) {
		for _, s := range allSites() {
			check := estimate.Source(s, job.Source{Script: script}, monday)
			if !check.Readable {
				continue
			}
			j, differences := opened(t, &check)
			if differences == nil && (j.Estimate == nil || total(j) != total(&builder.Job{Estimate: &check.Estimate})) {
				t.Errorf("%s opens as %s at %s, with no word of a difference", s.ID, j.Form.Query(), total(j))
			}
		}
	})
}
