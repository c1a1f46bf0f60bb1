package site_test

import (
	"regexp"
	"slices"
	"testing"

	"gpuportal/internal/site"
)

func TestEveryDescriptionHasOnlyPlaceholdersThatAreFilledIn(t *testing.T) {
	placeholder := regexp.MustCompile(`\{([^}]*)\}`)
	var visit func(path site.Path, d site.Description)
	visit = func(path site.Path, d site.Description) {
		want := func(text string, known ...string) {
			for _, match := range placeholder.FindAllStringSubmatch(text, -1) {
				if !slices.Contains(known, match[1]) {
					t.Errorf("%s: nothing fills in %s in %q", path, match[0], text)
				}
			}
		}
		var keys []string
		for _, field := range d.Fields {
			keys = append(keys, field.Key)
			visit(path.Child(field.Key), field)
		}
		want(d.Help+d.Blank, "unit", "zone")
		want(d.Says, "value", "and", "or")
		want(d.Row, keys...)
	}
	visit("", site.Describe(""))
}

func TestAFieldOfOneSchedulerIsRefusedOnTheOtherUnlessItSaysTheUsual(t *testing.T) {
	for phrase, c := range map[string]struct {
		rules site.Rules
		want  string
	}{
		"the usual choice": {rules: site.Rules{ProjectOption: site.Account}},
		"another choice":   {site.Rules{ProjectOption: site.Project}, "rules.project_option: “project” is not account"},
		"an empty list":    {rules: site.Rules{OtherResources: []string{}}},
		"a list, once":     {site.Rules{OtherResources: []string{"a", "b"}}, "rules.other_resources: is a setting for PBS, and this site runs Slurm"},
	} {
		s := &site.Site{
			ID: "lab", Name: "Lab", Scheduler: site.Slurm, Unit: "SU", Servers: []site.Server{{Name: "lab"}}, Rules: c.rules,
			Models: []site.Model{{Name: "big", Nodes: 1, Cores: 1, Memory: 1 << 30}}, Queues: []site.Queue{{Name: "work"}},
		}
		if got := site.Validate(s).Error(); got != c.want {
			t.Errorf("%s: got %q, want %q", phrase, got, c.want)
		}
	}
}
