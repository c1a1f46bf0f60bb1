package estimate_test

import (
	"slices"
	"strings"
	"testing"

	"gpuportal/internal/estimate"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// codesOf leaves out that the lab's rate is assumed.
func codesOf(c estimate.Check) string {
	codes := job.Each(c.Findings, func(f estimate.Finding) string { return string(f.Code) })
	return strings.Join(slices.DeleteFunc(codes, func(code string) bool { return code == "unconfirmed_rate" }), " ")
}

func TestOptionsFromVariablesPluginsAndTresPerTaskArePriced(t *testing.T) {
	lab := load(t, faultsLab)
	for _, c := range []struct{ directives, env, args, total, codes string }{
		{"-t 60", "SBATCH_GRES=gpu:2", "", "81", "from_environment"},
		{"-t 60 --gres=gpu:4", "SBATCH_GRES=gpu:2", "", "81", "from_environment"},
		{"-t 60 --gres=gpu:4", "SBATCH_GRES=gpu:2", "--gres=gpu:1", "41", ""},
		{"-t 60 --gres=gpu:1", "PATH=/bin", "", "41", ""},
		{"-t 60", "SBATCH_GRES=", "", "1", "from_environment"},
		{"-t 60", "SBATCH_GRES=gpu:x:y:z", "", "", "invalid_value from_environment"},
		{"-t 60 --mem-per-cpu=1G", "SBATCH_MEM_PER_NODE=64G", "", "1", ""},
		{"-t 60 -n 2 --tres-per-task=gres/gpu=1", "", "", "82", ""},
		{"-t 60 -n 2 --tres-per-task=cpu=4,gres/gpu=2", "", "", "168", ""},
		{"-t 60 -n 2 --tres-per-task=cpu:4,gres:gpu:2", "", "", "168", ""},
		{"-t 60 -n 1 -c 2", "SBATCH_TRES_PER_TASK=cpu=4,gres/gpu=1", "", "42", "from_environment"},
		{"-t 60 -n 1 -c 2 --tres-per-task=cpu=4", "", "", "4", "conflicting_options"},
		{"-t 60 -n 1 --tres-per-task=cpu=4,license/x=1", "", "", "4", "uncertain"},
		{"-t 60 --tres-per-task=mem=4G", "", "", "", "invalid_value"},
		{"-t 60 -G 1 --container-image /a.sqsh --container-writable", "", "", "41", "plugin_option"},
		{"-t 60 --gpu-mps", "", "", "1", "unknown_option"},
	} {
		source := job.Source{Script: "#!/bin/bash\n#SBATCH " + c.directives + "\n", Env: strings.Fields(c.env), Args: strings.Fields(c.args)}
		checked, total := estimate.Source(lab, source, monday), ""
		if checked.Cost != nil {
			total = checked.Cost.Total.String()
		}
		if total != c.total || codesOf(checked) != c.codes {
			t.Errorf("%+v: got %q with %+v", c, total, checked.Findings)
		}
	}
}

func TestASitesOwnPluginOptionsAreTakenAndKept(t *testing.T) {
	lab := load(t, faultsLab)
	lab.Rules.PluginOptions = []string{"gpu-mps", "tmp-size=", "container-image="}
	checked := estimate.Source(lab, job.Source{Script: "sbatch -t 60 --gpu-mps --tmp-size 5G --container-writable --wrap true"}, monday)
	want := []string{"--gpu-mps", "--tmp-size=5G", "--container-writable"}
	if got := slices.Concat(checked.Reading.Others...); codesOf(checked) != "" || !slices.Equal(got, want) {
		t.Errorf("got %q with %+v, want %q", got, checked.Findings, want)
	}
}

func TestAFixOverridesAVariableAndRewritesTresPerTask(t *testing.T) {
	lab := load(t, faultsLab)
	checked := estimate.Source(lab, job.Source{Script: "#!/bin/bash\n#SBATCH -t 60 -n 1 --tres-per-task=cpu=4,gres/gpu=2\n", Env: []string{"SBATCH_TIMELIMIT=30"}}, monday)
	got := checked.Rewritten(checked.Request.With(func(r *job.Request) { r.Slurm.CPUsPerTask, r.Walltime.Value = 2, 4*r.Walltime.Value }))
	if !strings.Contains(got.Script, " --tres-per-task=gres/gpu=2 --cpus-per-task=2\n") || !slices.Equal(got.Args, []string{"--time=02:00:00"}) {
		t.Errorf("got %q", got)
	}
}

func TestAFindingThatIsSwitchedOffIsNeitherShownNorFixed(t *testing.T) {
	lab := load(t, faultsLab)
	source := job.Source{Script: "#!/bin/bash\n#SBATCH -t 8:00 --gpu-mps\n"}
	if got := codesOf(estimate.Source(lab, source, monday)); got != "unknown_option short_walltime" {
		t.Fatalf("got %s", got)
	}
	lab.Rules.FindingsOff = []string{"unknown_option", "short_walltime"}
	checked := estimate.Source(lab, source, monday)
	if fixed, _ := checked.Fixed(); codesOf(checked) != "" || !checked.OK() || !fixed.Source.Equal(source) {
		t.Errorf("got %+v and %q", checked.Findings, fixed.Source)
	}
	lab.Rules.FindingsOff = []string{"uncertain"}
	if len(site.Validate(lab)) != 1 {
		t.Error("a site may hide that a price is uncertain")
	}
}
