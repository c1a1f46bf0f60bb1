package trial_test

import (
	"path/filepath"
	"strings"
	"testing"

	"gpuportal/internal/estimate/trial"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
	"gpuportal/internal/site/builtin"
	"gpuportal/internal/site/sitefile"
)

type edit = func(*site.Site)

func edited(t *testing.T, id string, edits ...edit) *site.Site {
	t.Helper()
	s, err := builtin.Load(id)
	if err != nil {
		t.Fatal(err)
	}
	for _, change := range edits {
		change(s)
	}
	return s
}

func addH100(s *site.Site) {
	s.Models = append(s.Models, site.Model{Name: "h100", Nodes: 8, Cores: 64, Memory: job.TiB, GPUs: []job.GPUCount{{Type: s.GPUTypes[0].Name, Count: 4}}})
}

func label(s *site.Site) { s.Model("h100").Labels = []job.Label{{Name: "model", Value: "h100"}} }

func rate(queue string) edit {
	return func(s *site.Site) {
		s.Rates = append(s.Rates, site.Rate{Queue: queue, Model: "h100", Terms: []site.Term{{Resource: site.GPU, Price: job.Whole(25)}}})
	}
}

func TestEverySiteThatShipsTakesJobsEverywhere(t *testing.T) {
	builtIn, _ := filepath.Glob("../../site/builtin/sites/*.yaml")
	examples, _ := filepath.Glob("../../../examples/sites/*.yaml")
	if len(builtIn) == 0 || len(examples) == 0 {
		t.Fatal("the site files have moved")
	}
	for _, path := range append(builtIn, examples...) {
		s, err := sitefile.Load(path)
		if err != nil {
			t.Fatal(err)
		}
		if problems := trial.Problems(s); len(problems) > 0 {
			t.Errorf("%s:\n%s", path, problems)
		}
	}
}

func TestWhatNoJobCouldUseOrPayForIsAProblem(t *testing.T) {
	for phrase, c := range map[string]struct {
		site  string
		edits []edit
		want  []string
	}{
		"a model with its label and a rate": {"cabeus", []edit{addH100, label, rate("")}, nil},
		"a model without the required label": {"cabeus", []edit{addH100, rate("")}, []string{
			"models.h100.labels: no job could run on it, because every chunk must give model=",
		}},
		"a model without a rate": {"cabeus", []edit{addH100, label}, []string{"models.h100: no rate applies to it,"}},
		"a rate in one queue of three": {"cabeus", []edit{addH100, label, rate("gpu_normal")}, []string{
			"models.h100: no rate applies to it in gpu_devel", "models.h100: no rate applies to it in np_gpu_wide",
		}},
		"a model without the GPU that a chunk must have": {"cabeus", []edit{addH100, label, rate(""), func(s *site.Site) { s.Model("h100").GPUs = nil }}, []string{
			"models.h100: no job could run on it. The smallest, in gpu_normal, is refused",
		}},
		"a model in no queue": {"cirrus", []edit{addH100}, []string{"models.h100: no job could run on it, because no queue serves it"}},
		"a flavour whose models share no required label": {"imperial", []edit{func(s *site.Site) { s.Model("rome").Labels[0].Value = "L40S" }}, []string{
			"flavours.either.models: no job could ask for it, because every chunk must give gpu_type=",
		}},
		"a required resource that nothing has": {"imperial", []edit{func(s *site.Site) { s.Rules.RequiredResources, s.Flavours = []string{"rack"}, nil }}, []string{
			"models.skylake: no job", "models.rome: no job", "queues.gpu72: no job could run in it. The smallest, on skylake, is refused: Imperial RCS requires rack=",
		}},
		"a required resource that the server accepts": {"imperial", []edit{func(s *site.Site) {
			s.Rules.RequiredResources, s.Rules.OtherResources = []string{"rack"}, []string{"rack"}
		}}, nil},
		"whole nodes above a queue's limit": {"aws-pcs", []edit{func(s *site.Site) {
			s.Queues = append(s.Queues, site.Queue{Name: "small", Limits: site.Limits{MaxCPUs: 72}})
		}}, []string{"queues.small: no job could run in it. The smallest, on p6e-gb200, is refused: small allows 72 CPUs"}},
		"a queue that only whole nodes can use": {"cirrus", []edit{func(s *site.Site) { s.Queues[0].Limits.MinNodes = 2 }}, nil},
		"a model whose only queue is closed":    {"cirrus", []edit{func(s *site.Site) { s.Queues[1].Closed = true }}, nil},
		"options that a user can add":           {"cabeus", []edit{func(s *site.Site) { s.Rules.RequiredOptions = []string{"name", "project", "place"} }}, nil},
		"a site that prices nothing yet":        {"cabeus", []edit{func(s *site.Site) { s.Rates = nil }}, nil},
	} {
		got := trial.Problems(edited(t, c.site, c.edits...))
		matches := len(got) == len(c.want)
		for i := 0; matches && i < len(got); i++ {
			matches = strings.HasPrefix(got[i].String(), c.want[i])
		}
		if !matches {
			t.Errorf("%s: got\n%s\nwant %q", phrase, got, c.want)
		}
	}
}

func TestAFlawThatIsPublishedHoldsUpNoOtherChange(t *testing.T) {
	flawed := edited(t, "cabeus", addH100)
	if got := trial.NewProblems(edited(t, "cabeus", addH100, label), flawed); len(got) > 0 {
		t.Errorf("fixing one flaw of two gives %s", got)
	}
	if got := trial.NewProblems(flawed, edited(t, "cabeus")); len(got) != 2 {
		t.Errorf("bringing both in gives %s", got)
	}
	if got := trial.NewProblems(edited(t, "cabeus", func(s *site.Site) { s.Rates = nil }), flawed); len(got) != 1 || got[0].Path != "rates" {
		t.Errorf("retiring the last rate gives %s", got)
	}
}
