package api_test

import (
	"encoding/json"
	"net/http"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"gpuportal/internal/catalog"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
	"gpuportal/web/webtest"
)

func TestDescribedFieldsJoinAPartsObjectUnderTheirNamesInTheAPI(t *testing.T) {
	t.Parallel()
	p := webtest.Start(t)
	s := &site.Site{
		ID: "lab", Name: "Lab", Scheduler: site.Slurm, Unit: "SU", Servers: []site.Server{{Name: "lab"}},
		Models: []site.Model{{Name: "big", Title: "Big", Nodes: 2, Cores: 8, Memory: job.GiB, Features: []string{"ib"}, Weight: 5}},
		Queues: []site.Queue{{Name: "work", Limits: site.Limits{MaxWalltime: time.Hour, MaxMemPerNode: job.GiB}}},
		Statuses: site.Statuses{
			"models.big.title": site.Assumed, "models.big.features": site.Reported, "queues.work.limits.max_memory_per_node": site.Assumed,
		},
	}
	if _, err := p.Catalog.Publish(t.Context(), catalog.Publication{Site: s}); err != nil {
		t.Fatal(err)
	}
	read := func(text string) (parts struct{ Models, Queues []any }) {
		if err := json.Unmarshal([]byte(text), &parts); err != nil {
			t.Fatal(err)
		}
		return parts
	}
	want := read(`{
		"models": [{"name": "big", "title": "Big", "server": "lab", "nodes": 2, "cores": 8, "threads_per_core": 1, "mem_mib": 1024,
			"gpus": [], "features": ["ib"], "statuses": {"features": "reported"}}],
		"queues": [{"name": "work", "server": "lab", "models": ["big"], "qos": [], "default": false, "routed": false, "closed": false,
			"restricted": false, "preemptible": false, "priority": 0, "billing": {"factor": "1", "min_seconds": 0, "whole_nodes": false},
			"limits": {"max_walltime_seconds": 3600, "max_mem_per_node_mib": 1024, "statuses": {"max_mem_per_node_mib": "assumed"}}}]}`)
	if diff := cmp.Diff(want, read(p.As(nil).Get("/api/v1/sites/lab").Want(http.StatusOK).Body)); diff != "" {
		t.Error(diff)
	}
}
