package pgtest

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"gpuportal/internal/postgres"
	"gpuportal/migrations"
)

// creator makes databases on the test server. Any step that fails ends the test.
type creator struct {
	t    testing.TB
	url  string
	conn *pgx.Conn
}

func connect(t testing.TB) creator {
	t.Helper()
	c := creator{t: t, url: serverURL(t)}
	var err error
	c.conn, err = pgx.Connect(t.Context(), c.url)
	c.must("connect", err)
	return c
}

func (c creator) must(what string, err error) {
	c.t.Helper()
	if err != nil {
		c.t.Fatalf("pgtest: %s: %v", what, err)
	}
}

// createDatabase returns the name of a copy of template, which is dropped when the test ends.
func (c creator) createDatabase(template string) string {
	c.t.Helper()
	name := "portal_test_" + strings.ToLower(rand.Text())
	create := "CREATE DATABASE " + name + " TEMPLATE " + template
	// Copying files is the cheaper way, unless it must wait for the disk. Before version 15 there is no choice.
	if c.holds("current_setting('fsync') = 'off' AND current_setting('server_version_num')::int >= 150000") {
		create += " STRATEGY FILE_COPY"
	}
	_, err := c.conn.Exec(c.t.Context(), create)
	c.must("create a database", err)
	c.t.Cleanup(func() {
		if err := execute(context.Background(), c.url, "DROP DATABASE IF EXISTS "+name+" WITH (FORCE)"); err != nil {
			c.t.Errorf("pgtest: drop %s: %v", name, err)
		}
	})
	return name
}

// migratedTemplate returns the name of a migrated database with no rows, and makes it if the server lacks it. Copying
// that is several times cheaper than migrating, so it stays on the server for later runs.
func (c creator) migratedTemplate() string {
	c.t.Helper()
	template, err := templateName(c.conn.Config().User, migrations.Files)
	c.must("read the migrations", err)
	if c.exists(template) {
		return template
	}

	// It is migrated under another name, so that no test can copy it half made.
	staging := c.createDatabase("template0")
	db, err := postgres.Open(c.t.Context(), postgres.Config{URL: withDatabase(c.url, staging)})
	c.must("make the template database", err)
	c.must("close the template database", db.Close())
	_, err = c.conn.Exec(c.t.Context(), "ALTER DATABASE "+staging+" RENAME TO "+template)
	// The name is taken if another test has made the same template meanwhile, and then that one will do.
	if !c.exists(template) {
		c.must("name the template database", err)
	}
	return template
}

func (c creator) exists(database string) bool {
	c.t.Helper()
	return c.holds("EXISTS (SELECT FROM pg_database WHERE datname = '" + database + "')")
}

func (c creator) holds(condition string) bool {
	c.t.Helper()
	var holds bool
	c.must(condition, c.conn.QueryRow(c.t.Context(), "SELECT "+condition).Scan(&holds))
	return holds
}

// templateName changes with any edit of a migration, and with the role, since only its owner may copy a database.
func templateName(role string, migrationFiles fs.FS) (string, error) {
	names, err := fs.Glob(migrationFiles, "*.sql")
	if err != nil {
		return "", err
	}
	hash := sha256.New()
	fmt.Fprintln(hash, role)
	for _, name := range names {
		sql, err := fs.ReadFile(migrationFiles, name)
		if err != nil {
			return "", err
		}
		fmt.Fprintf(hash, "%s\n%s\n", name, sql)
	}
	return fmt.Sprintf("portal_test_template_%.8x", hash.Sum(nil)), nil
}
