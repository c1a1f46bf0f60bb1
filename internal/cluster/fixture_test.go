package cluster_test

import (
	"log/slog"
	"os"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"gpuportal/internal/catalog"
	"gpuportal/internal/cluster"
	"gpuportal/internal/job"
	"gpuportal/internal/postgres"
	"gpuportal/internal/postgres/pgtest"
	"gpuportal/internal/scheduler/listing"
	"gpuportal/internal/scheduler/record"
	"gpuportal/internal/site"
	"gpuportal/internal/site/sitefile"
	"gpuportal/internal/usage"
)

// captured is when the PBS listings were made. The Slurm ones are 13 minutes older.
var captured = time.Date(2026, time.December, 25, 19, 31, 40, 0, time.UTC)

// fixture is a store in a database of its own, with the built-in sites and slurm-lab.
type fixture struct {
	*cluster.Store
	t           testing.TB
	database    *postgres.DB
	sites       *catalog.Catalog
	now         time.Time
	cabeus, lab *site.Site
}

func open(t testing.TB) *fixture {
	t.Helper()
	f := &fixture{t: t, database: pgtest.Open(t), now: captured}
	f.sites = must(catalog.Open(t.Context(), f.database, slog.New(slog.DiscardHandler)))
	must(f.sites.Publish(t.Context(), catalog.Publication{Site: must(sitefile.Load("../../examples/sites/slurm-lab.yaml")), By: "test", Reason: "test"}))
	f.cabeus, _ = f.sites.Site("cabeus", f.now)
	f.lab, _ = f.sites.Site("slurm-lab", f.now)
	f.Store = f.anotherServer()
	return f
}

func (f *fixture) anotherServer() *cluster.Store {
	return cluster.New(f.database, f.sites, usage.New(f.database, f.sites, func() time.Time { return f.now }), func() time.Time { return f.now })
}

func (f *fixture) ingest(s *site.Site, snap job.Snapshot) {
	f.t.Helper()
	if stored, err := f.Ingest(f.t.Context(), s.ID, snap); err != nil || !stored {
		f.t.Fatalf("stored %t: %v", stored, err)
	}
}

// fillCabeus takes in the captured listings, and one idle node for the site's other server.
func (f *fixture) fillCabeus() {
	f.ingest(f.cabeus, pbsCapture(f.now))
	idle := job.Node{Name: "cgh001", Vnodes: []job.VnodeState{{Name: "cgh001", Has: job.Resources{CPUs: 72, GPUs: 1, Mem: 480 * job.GiB}}}}
	f.ingest(f.cabeus, job.Snapshot{Server: "pbs05a", Taken: f.now, Interval: time.Minute, Nodes: []job.Node{idle}})
}

func (f *fixture) addRuns(s *site.Site, server string, runs ...job.Run) usage.Report {
	return must(f.AddRuns(f.t.Context(), usage.Import{Site: s.ID}, server, runs, "further"))
}

func (f *fixture) rowsIn(table string) (rows int) {
	must(0, f.database.Pool.QueryRow(f.t.Context(), "SELECT count(*) FROM "+table).Scan(&rows))
	return rows
}

func pbsCapture(taken time.Time) job.Snapshot {
	return job.Snapshot{Server: "pbspl4", Taken: taken, Interval: time.Minute, Nodes: listed("pbsnodes-av").Nodes, Jobs: listed("qstat-f-t").Jobs}
}

func slurmCapture(taken time.Time) job.Snapshot {
	return job.Snapshot{Server: "lab", Taken: taken, Interval: time.Minute, Nodes: listed("24.11-scontrol-show-nodes").Nodes, Jobs: listed("24.11-squeue").Jobs}
}

func listed(name string) record.Listing {
	return must(listing.Read(must(os.ReadFile("../scheduler/listing/testdata/" + name + ".json.gz"))))
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func same[T any](t testing.TB, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.IgnoreUnexported(cluster.Feed{}, cluster.Booking{})); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
