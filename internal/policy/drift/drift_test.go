package drift_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"gpuportal/internal/account"
	"gpuportal/internal/errcode"
	"gpuportal/internal/policy/drift"
	"gpuportal/internal/scheduler/setting"
	"gpuportal/internal/site"
	"gpuportal/internal/site/sitefile"
	"gpuportal/web/webtest"
)

type fixture struct {
	*drift.Store
	t      *testing.T
	cirrus *site.Site
	now    time.Time
}

func start(t *testing.T) fixture {
	portal := webtest.Start(t)
	cirrus, _ := portal.Catalog.Site("cirrus", portal.Now())
	return fixture{portal.Drift, t, cirrus, portal.Now()}
}

func (f fixture) record(report setting.LimitsReport) bool {
	f.t.Helper()
	stored, err := f.Record(f.t.Context(), f.cirrus, "cirrus", report)
	if err != nil {
		f.t.Fatal(err)
	}
	return stored
}

func (f fixture) want(s *site.Site, want ...string) drift.Comparison {
	f.t.Helper()
	c, err := f.Compare(f.t.Context(), account.Operator(), s)
	if err != nil {
		f.t.Fatal(err)
	}
	var got []string
	for _, d := range c.Differences {
		got = append(got, fmt.Sprint(d.Path, " ", d.Portal, " ", d.Scheduler))
	}
	if diff := cmp.Diff(want, got); diff != "" {
		f.t.Errorf("(-want +got):\n%s", diff)
	}
	return c
}

func TestTakingEveryDifferenceLeavesAValidSiteWithNone(t *testing.T) {
	f := start(t)
	f.record(setting.LimitsReport{Taken: f.now, Limits: setting.Limits{
		Queues: []setting.Entry{
			{Name: "gpu-cascade", Values: setting.Values{setting.MinNodes: 1, setting.Default: 1, setting.Priority: 9, "of_a_newer_collector": 4}},
			{Name: "gpu-skylake", Values: setting.Values{"defaults.cpus_per_gpu": 0}},
			{Name: "staff", Values: setting.Values{setting.MaxNodes: 2}},
			{Name: "not safe"},
		},
		QoS: []setting.Entry{{Name: "gpu", Values: setting.Values{setting.MaxWalltime: 3600}}, {Name: "long"}},
	}})
	c := f.want(f.cirrus, "queues.gpu-cascade.default 0 1", "queues.gpu-skylake.defaults.cpus_per_gpu 10 0", "qos.gpu.limits.max_walltime 345600 3600", "qos.short 0 0")
	if len(c.Unlisted) != 1 {
		t.Fatalf("only the scheduler has %+v, want staff", c.Unlisted)
	}
	draft, _ := sitefile.Copy(f.cirrus)
	for _, d := range append(c.Differences, c.Unlisted...) {
		if d.Take(draft); !d.TakenIn(draft) || d.TakenIn(f.cirrus) {
			t.Errorf("%s is not taken in the draft alone", d.Path)
		}
	}
	if c = f.want(draft); len(c.Unlisted) > 0 || site.Validate(draft) != nil {
		t.Errorf("%+v are unlisted, and the draft has the problems %v", c.Unlisted, site.Validate(draft))
	}
	if !draft.Queue("gpu-skylake", "").Closed {
		t.Error("a queue that has lost its only QoS is open to all the others")
	}
}

func TestNeitherAnOlderReportNorAFailureReplacesTheLimits(t *testing.T) {
	f := start(t)
	limits := func(nodes int64) setting.Limits {
		return setting.Limits{Queues: []setting.Entry{{Name: "gpu-cascade", Values: setting.Values{setting.MaxNodes: nodes}}, {Name: "gpu-skylake"}}}
	}
	f.record(setting.LimitsReport{Taken: f.now.Add(-4 * time.Hour), Failure: "not yet"})
	if f.want(f.cirrus).Known() {
		t.Error("a failure counts as a reading")
	}
	f.record(setting.LimitsReport{Taken: f.now.Add(-3 * time.Hour), Limits: limits(4)})
	if f.record(setting.LimitsReport{Taken: f.now.Add(-5 * time.Hour), Limits: limits(8)}) {
		t.Error("an older report was stored")
	}
	f.record(setting.LimitsReport{Taken: f.now, Failure: "down\x00" + strings.Repeat("é", 1000)})
	c := f.want(f.cirrus, "queues.gpu-cascade.limits.max_nodes 0 4")
	if r := c.Readings[0]; r.Age != 3*time.Hour || c.Current() || !strings.HasPrefix(r.Failure, "down") {
		t.Errorf("the reading is %+v", r)
	}

	for want, report := range map[string]setting.LimitsReport{
		"when it was taken":     {Limits: limits(1)},
		"queues or a failure":   {Taken: f.now},
		"cannot be -1":          {Taken: f.now, Limits: limits(-1)},
		"the collector's clock": {Taken: f.now.Add(time.Hour), Limits: limits(1)},
	} {
		if _, err := f.Record(t.Context(), f.cirrus, "cirrus", report); !errors.As(err, new(*errcode.Error)) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want a refusal with %q", err, want)
		}
	}
}
