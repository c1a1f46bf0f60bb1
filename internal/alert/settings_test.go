package alert

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"gpuportal/internal/access"
	"gpuportal/internal/errcode"
)

func TestThresholdsAreReadAsPeopleTypeThem(t *testing.T) {
	for _, text := range []string{"50,80,100", "50%, 80%, 100%", " 100 80 50 80", "50 %; 80 % and 100 %", "50\u00a0%,80,100,"} {
		if got, err := ParseThresholds(text); err != nil || !slices.Equal(got, []int{50, 80, 100}) {
			t.Errorf("%q gives %v, %v", text, got, err)
		}
	}
	for text, cause := range map[string]string{
		"0.8": "0.8", "50, half": "half", "0": "1 to 200", "201": "1 to 200", "-5": "-5", "1 2 3 4 5 6 7 8 9 10 11": "may have 10",
	} {
		if _, err := ParseThresholds(text); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%q gives %v", text, err)
		}
	}
}

func TestExpiryDaysAreReadAsPeopleTypeThem(t *testing.T) {
	for text, want := range map[string]int{"": 0, "0": 0, " 14 ": 14, "14 Days": 14, "1 day": 1} {
		if got, err := ParseExpiryDays(text); err != nil || got != want {
			t.Errorf("%q gives %d, %v", text, got, err)
		}
	}
	for _, text := range []string{"-1", "366", "2 weeks", "days", "1.5"} {
		if got, err := ParseExpiryDays(text); err == nil {
			t.Errorf("%q gives %d", text, got)
		}
	}
}

func TestOnlyAPIOrAdminSetsAlertsAndItIsRecorded(t *testing.T) {
	c := start(t, nil)
	if err := c.SetSettings(t.Context(), c.manager, c.project, Settings{}, "test"); err == nil || !strings.Contains(err.Error(), "only the project's PI or an admin") {
		t.Errorf("a manager gets %v", err)
	}
	if err := c.SetSettings(t.Context(), c.person("stranger"), c.project, Settings{}, "test"); !errors.Is(err, errcode.ErrNotFound) {
		t.Errorf("a stranger gets %v", err)
	}
	c.ok(c.SetSettings(t.Context(), c.admin, c.project, Settings{Thresholds: []int{80}, ExpiryDays: 7}, "Too much mail"))
	const want = "Set alerts to go out at 80% of the award and 7 days before the award ends " +
		"(was: at 50%, 75%, 90% and 100% of the award, on a forecast shortfall and 30 days before the award ends)"
	if e := must(c.projects.Changes(t.Context(), access.Operator(), c.project, 0, 0)).Events[0]; e.Summary != want || e.Who.Name != "admin" || e.Reason != "Too much mail" {
		t.Errorf("%s: %s", e.Who.Name, e.Summary)
	}
}
