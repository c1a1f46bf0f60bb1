package catalog_test

import (
	"fmt"
	"io/fs"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/jackc/pgx/v5"
	"github.com/rogpeppe/go-internal/txtar"

	"gpuportal/internal/postgres"
	"gpuportal/internal/postgres/pgtest"
	"gpuportal/internal/site/sitefile"
	"gpuportal/migrations"
)

// atSchema13 returns the URL of a database whose last migration is the 13th, and which holds some rows.
func atSchema13(t *testing.T, inserts string) string {
	t.Helper()
	names, err := fs.Glob(migrations.Files, "*.up.sql")
	if err != nil {
		t.Fatal(err)
	}
	url := pgtest.UnmigratedURL(t)
	conn, err := pgx.Connect(t.Context(), url)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close(t.Context())
	execute := func(statements string) {
		if _, err := conn.Exec(t.Context(), statements); err != nil {
			t.Fatal(err)
		}
	}
	for _, name := range names[:13] {
		migration, err := migrations.Files.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		execute(string(migration))
	}
	execute("CREATE TABLE schema_migrations AS SELECT 13::bigint AS version, false AS dirty")
	execute(inserts)
	return url
}

// The first revisions set every field that schema 13 had. The second ones hold extremes, and text that looks like no value.
func TestEachRevisionOfSchema13ExportsTheSameFileAfterMigration(t *testing.T) {
	stored, err := txtar.ParseFile("testdata/schema-13.txtar")
	if err != nil {
		t.Fatal(err)
	}
	database, err := postgres.Open(t.Context(), postgres.Config{URL: atSchema13(t, string(stored.Comment))})
	if err != nil {
		t.Fatal(err)
	}
	defer database.Close()

	c := open(t, database)
	got := txtar.Archive{Comment: stored.Comment}
	for _, id := range []string{"every-pbs-field", "every-slurm-field"} {
		for _, revision := range c.History(id) {
			export, err := sitefile.Marshal(revision.Site)
			if err != nil {
				t.Fatal(err)
			}
			got.Files = append(got.Files, txtar.File{Name: fmt.Sprint(id, " ", revision.Number), Data: export})
		}
	}
	if diff := cmp.Diff(string(txtar.Format(stored)), string(txtar.Format(&got))); diff != "" {
		t.Errorf("(-before +after):\n%s", diff)
	}
}
