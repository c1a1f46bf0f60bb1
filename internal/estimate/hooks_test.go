package estimate_test

import (
	"slices"
	"strings"
	"testing"

	"gpuportal/internal/estimate"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
	"gpuportal/internal/site/sitefile"
)

// hooked has one queue of three models, and what the test adds.
func hooked(t *testing.T, more string) *site.Site {
	t.Helper()
	s, err := sitefile.Parse([]byte(`
format: 1
id: hooked
name: Hooked
scheduler: pbs
time_zone: UTC
unit: SU
servers: [{name: one}]
gpu_types: [{name: v100}, {name: a100}]
models:
  - {name: plain, nodes: 8, cores: 32, memory: 128 GB}
  - {name: volta, nodes: 8, cores: 48, memory: 384 GB, gpus: [{type: v100, count: 4}], labels: [{name: gpu_type, value: v100}]}
  - {name: ampere, nodes: 8, cores: 48, memory: 384 GB, gpus: [{type: a100, count: 4}], labels: [{name: gpu_type, value: a100}]}
queues:
  - {name: work, default: true, limits: {max_walltime: 1 h}}
  - {name: small, limits: {max_walltime: 1 h, max_gpus: 4}}
` + more))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

const (
	ratePerModel = `
rates:
  - {model: plain, terms: [{resource: cpu, price: 1}]}
  - {model: volta, terms: [{resource: gpu, price: 10}]}
  - {model: ampere, terms: [{resource: gpu, price: 30}]}
`
	jobWide = ratePerModel + "rules: {job_wide_resources: [gpu_type]}"
	retired = ratePerModel + "rules: {job_wide_resources: [gpu_type], job_wide_retired: true}"
	totals  = ratePerModel + "rules: {totals_become_nodes: true, chunk_default: {cpus: 1}}"
	factors = ratePerModel + `
price_factors:
  - {resource: job_priority, value: premium, factor: 1.5, queues: [work]}
  - {resource: job_priority, value: economy, factor: 0.7, default: true}
  - {resource: licence, value: matlab, factor: 2}
`
)

func TestHookRulesPriceAndFixJobs(t *testing.T) {
	const strict = ratePerModel + "rules: {totals_become_nodes: true, cores_follow_gpus: true, forbidden_options: [select]}"
	for name, c := range map[string]struct {
		rules, args, total string
		fault              job.Code
		// fixed is what fixing everything gives, where that is a change.
		fixed string
	}{
		"a job-wide label reaches every chunk": {jobWide, "-l select=2:ngpus=4+1:ngpus=1 -l gpu_type=a100", "270", "", ""},
		"it needs no select":                   {jobWide, "-l ngpus=2,GPU_TYPE=a100", "60", "", ""},
		"a chunk may still name it":            {jobWide, "-l select=1:ngpus=1:gpu_type=a100", "30", "", ""},
		"two values leave a doubt":             {jobWide, "-l select=1:ngpus=1:gpu_type=v100 -l gpu_type=a100", "10", job.CodeUncertain, ""},
		"it is fixed where it stands":          {jobWide, "-l select=2:ngpus=1 -l gpu_type=A100", "", job.CodeUnknownHardware, "-l select=2:ngpus=1 -l gpu_type=a100"},
		"and so is a chunk's":                  {jobWide, "-l select=2:ngpus=1:gpu_type=A100", "", job.CodeUnknownHardware, "-l select=2:ngpus=1:gpu_type=a100"},
		"a retired form is priced and moved":   {retired, "-l select=2:ngpus=1 -l gpu_type=a100", "60", "retired_option", "-l select=2:ngpus=1:gpu_type=a100"},
		"with no rule PBS refuses it":          {ratePerModel, "-l select=2:ngpus=1 -l gpu_type=a100", "60", job.CodeConflictingOptions, "-l select=2:ngpus=1:gpu_type=a100"},

		"totals become two nodes":             {totals, "-l ncpus=96,ngpus=8,mem=700gb", "80", "", ""},
		"a label chooses them":                {totals, "-l ncpus=96,ngpus=8,gpu_type=a100", "240", "", ""},
		"without the rule they do not fit":    {ratePerModel, "-l ncpus=48,ngpus=8", "", job.CodeDoesNotFit, ""},
		"part of a second node is filled":     {totals, "-l ncpus=60 -l ngpus=8", "", job.CodeDoesNotFit, "-l ncpus=96 -l ngpus=8"},
		"more GPUs are the user's choice":     {strict, "-l ncpus=72,ngpus=6", "", job.CodeDoesNotFit, ""},
		"so is more memory than a node has":   {totals, "-l ncpus=48,ngpus=4,mem=700gb", "", job.CodeDoesNotFit, ""},
		"a job over a limit moves whole":      {totals, "-q small -l ncpus=96,ngpus=8", "80", estimate.CodeGPULimit, "-q work -l ncpus=96,ngpus=8"},
		"totals have no place":                {totals, "-l ncpus=12,ngpus=1 -l place=excl", "10", job.CodeConflictingOptions, "-l ncpus=12,ngpus=1"},
		"select is taken unless forbidden":    {totals, "-l select=2:ncpus=1:ngpus=1", "20", "", ""},
		"a forbidden select becomes totals":   {strict, "-l select=2:ncpus=48:ngpus=4:mem=100gb", "80", job.CodeForbiddenOption, "-l mem=200gb -l ngpus=8 -l ncpus=96"},
		"too few cores for the GPUs":          {strict, "-l ncpus=4 -l ngpus=2", "20", job.CodeInvalidValue, "-l ncpus=24 -l ngpus=2"},
		"too many cores may be meant as GPUs": {strict, "-l ncpus=24 -l ngpus=1", "10", job.CodeInvalidValue, ""},

		"a chosen factor":               {factors, "-l select=1:ngpus=2 -l job_priority=premium", "30", "", ""},
		"the default factor":            {factors, "-l select=1:ngpus=2", "14", "", ""},
		"two resources multiply":        {factors, "-l select=1:ngpus=2 -l licence=matlab,Job_Priority=premium", "60", "", ""},
		"a factor keeps to its queues":  {factors, "-q small -l select=1:ngpus=2 -l job_priority=premium", "20", "", ""},
		"an unknown value has no price": {factors, "-l select=1:ngpus=2 -l job_priority=urgent", "", job.CodeInvalidValue, ""},
		"a value in capitals is mended": {factors, "-l select=1:ngpus=2 -l job_priority=Premium", "", job.CodeInvalidValue, "-l select=1:ngpus=2 -l job_priority=premium"},
		"another fix leaves the choice in": {
			factors, "-q small -l job_priority=economy -l select=2:ngpus=4", "56", estimate.CodeGPULimit, "-q work -l job_priority=economy -l select=2:ngpus=4",
		},
	} {
		t.Run(name, func(t *testing.T) {
			got := estimate.Source(hooked(t, c.rules), source(c.args), monday)
			if c.total != "" {
				wantTotal(t, got.Estimate, c.total)
			} else if got.Cost != nil {
				t.Errorf("costs %s, want no price", got.Cost.Total)
			}
			if codes := faults(got.Estimate); len(codes) > 1 || append(codes, "")[0] != c.fault {
				t.Errorf("want only %q among:\n%s", c.fault, describe(got.Estimate))
			}
			want := c.fixed
			if want == "" {
				want = c.args
			}
			if fixed, _ := got.Fixed(); strings.Join(fixed.Source.Args, " ") != want {
				t.Errorf("is fixed to %q, want %q", fixed.Source.Args, want)
			}
		})
	}
}

func TestTheUnitFollowsWhetherGPUsAreAskedFor(t *testing.T) {
	s := hooked(t, `
rates:
  - {terms: [{resource: cpu, price: 1}]}
  - {jobs: with_gpus, unit: GPU-hours, terms: [{resource: gpu, price: 1}]}
`)
	for chunk, want := range map[string]string{
		"ncpus=8":               "8 SU",
		"ncpus=40":              "40 SU", // Only GPU nodes have so many cores.
		"ncpus=8:ngpus=0":       "8 SU",
		"ncpus=8:ngpus=2":       "2 GPU-hours",
		"ncpus=8+ngpus=1":       "1 GPU-hours",
		"ncpus=8:gpu_type=a100": "8 SU",
	} {
		got := estimate.Source(s, source("-l select="+chunk), monday)
		if got.Cost == nil || got.Cost.Total.String()+" "+got.Cost.Unit != want || got.Cost.Varies() || faults(got.Estimate) != nil {
			t.Errorf("%s costs %+v, want %s:\n%s", chunk, got.Cost, want, describe(got.Estimate))
		}
	}
}

func TestOneWarningNamesEveryModelWithoutAPrice(t *testing.T) {
	s := hooked(t, `
rates:
  - {model: plain, terms: [{resource: cpu, price: 1}]}
  - {unit: GPU-hours, terms: [{resource: gpu, price: 1}]}
`)
	got := estimate.Source(s, source("-l select=2:ncpus=8"), monday)
	if !slices.Equal(faults(got.Estimate), []job.Code{estimate.CodeNoRate}) {
		t.Fatalf("want one warning among:\n%s", describe(got.Estimate))
	}
	wantText(t, got.Findings[0].Message, "volta or ampere nodes")
}
