package pgtest

import (
	"testing"
	"testing/fstest"

	"github.com/jackc/pgx/v5"
)

func TestEachDatabaseIsMigratedAndSeparate(t *testing.T) {
	for range 2 {
		if _, err := Open(t).Pool.Exec(t.Context(), "CREATE TABLE mine AS SELECT version FROM schema_migrations"); err != nil {
			t.Error(err)
		}
		if err := execute(t.Context(), URL(t), "CREATE TABLE mine AS SELECT version FROM schema_migrations"); err != nil {
			t.Error(err)
		}
	}
}

func TestADatabaseIsMadeOnTheNamedServerAndDropped(t *testing.T) {
	server, err := pgx.Connect(t.Context(), UnmigratedURL(t))
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close(t.Context())
	t.Setenv("TEST_DATABASE_URL", server.Config().ConnString()+separator(server.Config().ConnString())+"application_name=chosen")

	var database, application string
	t.Run("a test", func(t *testing.T) {
		row := Open(t).Pool.QueryRow(t.Context(), "SELECT current_database(), current_setting('application_name')")
		if err := row.Scan(&database, &application); err != nil {
			t.Fatal(err)
		}
	})
	if application != "chosen" {
		t.Errorf("connected as %q, so not through TEST_DATABASE_URL", application)
	}
	var remains bool
	err = server.QueryRow(t.Context(), "SELECT EXISTS (SELECT FROM pg_database WHERE datname = $1)", database).Scan(&remains)
	if err != nil || remains {
		t.Errorf("%s remains: %t, %v", database, remains, err)
	}
}

func TestWithDatabaseOverridesEveryForm(t *testing.T) {
	for _, server := range []string{"postgres://h/old", "postgresql://h/old?sslmode=disable", "postgres://h?dbname=old", "host=h dbname=old"} {
		cfg, err := pgx.ParseConfig(withDatabase(server, "new"))
		if err != nil || cfg.Database != "new" || cfg.Host != "h" {
			t.Errorf("%s: got %+v, %v", server, cfg, err)
		}
	}
}

func TestAnEditedMigrationOrAnotherRoleGetsAnotherTemplate(t *testing.T) {
	name := func(role, sql string) string {
		t.Helper()
		template, err := templateName(role, fstest.MapFS{"000001_step.up.sql": {Data: []byte(sql)}})
		if err != nil {
			t.Fatal(err)
		}
		return template
	}
	first := name("ann", "CREATE TABLE a ()")
	if again := name("ann", "CREATE TABLE a ()"); again != first {
		t.Errorf("the same migrations give %s and %s", first, again)
	}
	if name("ann", "CREATE TABLE b ()") == first {
		t.Error("an edited migration would be tested on the old schema")
	}
	if name("bob", "CREATE TABLE a ()") == first {
		t.Error("another role would be given a template that it cannot copy")
	}
}
