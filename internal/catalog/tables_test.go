package catalog_test

import (
	"errors"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/jackc/pgx/v5"

	"gpuportal/internal/catalog"
	"gpuportal/internal/postgres/pgtest"
	"gpuportal/internal/site"
	"gpuportal/internal/site/builtin"
	"gpuportal/internal/site/sitefile"
)

func loadAll(t *testing.T, pattern string) []*site.Site {
	t.Helper()
	paths, err := filepath.Glob(pattern)
	if err != nil || len(paths) == 0 {
		t.Fatalf("no files match %s: %v", pattern, err)
	}
	sites := make([]*site.Site, len(paths))
	for i, path := range paths {
		if sites[i], err = sitefile.Load(path); err != nil {
			t.Fatalf("%s: %v", path, err)
		}
	}
	return sites
}

func TestEverySiteComesBackWholeFromTheTablesAndFromItsExport(t *testing.T) {
	database := pgtest.Open(t)
	sites := append(loadAll(t, "testdata/*.yaml"), loadAll(t, "../../examples/sites/*.yaml")...)
	publisher := open(t, database)
	for _, s := range sites {
		publish(t, publisher, s, time.Time{})
	}
	for _, id := range builtin.IDs() {
		s, err := builtin.Load(id)
		if err != nil {
			t.Fatal(err)
		}
		sites = append(sites, s)
	}

	reader := open(t, database)
	for _, want := range sites {
		stored, _ := reader.Site(want.ID, time.Now())
		if diff := cmp.Diff(want, stored); diff != "" {
			t.Fatalf("%s (-file +tables):\n%s", want.ID, diff)
		}
		export, err := sitefile.Marshal(stored)
		if err != nil {
			t.Fatal(err)
		}
		exported, err := sitefile.Parse(export)
		if diff := cmp.Diff(want, exported); diff != "" {
			t.Errorf("%s (-file +export): %v\n%s", want.ID, err, diff)
		}
	}
}

// A new field fails here until a file in testdata sets it, which puts it through the round trip and through the forms.
func TestTheRoundTripCoversEveryField(t *testing.T) {
	covered := make(map[string]bool)
	for _, s := range loadAll(t, "testdata/*.yaml") {
		for f := range s.Fields() {
			if !site.IsGroup(f.Value.Type()) {
				continue
			}
			for field, value := range f.Value.Fields() {
				name := f.Value.Type().String() + "." + field.Name
				covered[name] = covered[name] || !value.IsZero()
			}
		}
	}
	if len(covered) <= reflect.TypeFor[site.Site]().NumField() {
		t.Fatalf("only %d fields were visited", len(covered))
	}
	for name, set := range covered {
		if !set {
			t.Errorf("no file in testdata sets %s", name)
		}
	}
}

func TestTheDatabaseRefusesAnyChangeToARevision(t *testing.T) {
	database := pgtest.Open(t)
	open(t, database)
	rows, _ := database.Pool.Query(t.Context(), `SELECT tablename FROM pg_tables
		WHERE tablename LIKE 'site\_%' AND tablename NOT IN ('site_admins', 'site_finance', 'site_drafts') AND schemaname = current_schema()`)
	tables, err := pgx.CollectRows(rows, pgx.RowTo[string])
	if err != nil || len(tables) == 0 {
		t.Fatalf("found the tables %v: %v", tables, err)
	}
	statements := []string{"INSERT INTO site_parts VALUES ('cabeus', 1, 'queues', 99, '{}')"}
	for _, table := range tables {
		statements = append(statements, "UPDATE "+table+" SET site_id = site_id", "DELETE FROM "+table, "TRUNCATE "+table+" CASCADE")
	}
	for _, statement := range statements {
		if _, err := database.Pool.Exec(t.Context(), statement); err == nil || !strings.Contains(err.Error(), "never changes") {
			t.Errorf("%s: got %v", statement, err)
		}
	}
}

func TestAFailedPublicationLeavesNothing(t *testing.T) {
	database := pgtest.Open(t)
	c := open(t, database)
	invalid := cabeusNamed(t, "Invalid")
	invalid.Models[0].Vnodes = 5
	_, err := c.Publish(t.Context(), catalog.Publication{Site: invalid})
	if problems, _ := errors.AsType[site.FieldErrors](err); len(problems) != 1 || problems[0].Path != "models.mil_a100.vnodes" {
		t.Errorf("got %v, want a problem with the vnodes", err)
	}
	// PostgreSQL refuses this reason in the last row, after all the parts are written.
	if _, err := c.Publish(t.Context(), catalog.Publication{Site: cabeusNamed(t, "Half written"), Reason: "\x00"}); err == nil {
		t.Error("a reason with a NUL was stored")
	}
	publish(t, c, cabeusNamed(t, "Whole"), time.Time{})
	wantHistory(t, open(t, database).History("cabeus"), "1 Cabeus", "2 Whole")
}

func TestEachModelQueueQoSAndRateHasARowInTheSiteFilesWords(t *testing.T) {
	database := pgtest.Open(t)
	publish(t, open(t, database), loadAll(t, "testdata/every-slurm-field.yaml")[0], time.Time{})
	rows, _ := database.Pool.Query(t.Context(), `SELECT concat_ws(' ', list, position, document->>'name', document#>>'{limits,max_walltime}')
		FROM site_parts WHERE site_id = 'every-slurm-field'
		UNION ALL SELECT 'twice' FROM site_revisions WHERE document ?| '{models,queues,qos,rates}'
		UNION ALL SELECT concat_ws(' ', list, position, document#>>'{terms,0,price}') FROM site_parts
		WHERE (site_id, list, position) = ('cabeus', 'rates', 0) ORDER BY 1`)
	got, err := pgx.CollectRows(rows, pgx.RowTo[string])
	want := []string{"models 0 mig", "qos 0 plain", "qos 1 low 1 h", "queues 0 gpu", "rates 0 37.86"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%v\n%s", err, diff)
	}
}
