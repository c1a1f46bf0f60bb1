// Package pgtest gives each test a database of its own on a real PostgreSQL server.
//
// The server is the one that TEST_DATABASE_URL names, or else a private one under the temporary directory, which all
// of a user's test processes share and the last test to finish stops. Each database is a copy of a migrated template,
// which stays on the server.
package pgtest

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"gpuportal/internal/postgres"
	"gpuportal/internal/postgres/private"
)

// Open returns a new, migrated database, which is closed and dropped when the test ends.
func Open(t testing.TB) *postgres.DB {
	t.Helper()
	db, err := postgres.Open(t.Context(), postgres.Config{URL: URL(t)})
	if err != nil {
		t.Fatalf("pgtest: %v", err)
	}
	t.Cleanup(func() {
		if err := db.Close(); err != nil {
			t.Errorf("pgtest: %v", err)
		}
	})
	return db
}

// URL returns the address of a new, migrated database, which is dropped when the test ends.
func URL(t testing.TB) string {
	t.Helper()
	c := connect(t)
	defer c.conn.Close(t.Context())
	return withDatabase(c.url, c.createDatabase(c.migratedTemplate()))
}

// UnmigratedURL returns the address of a new database with no tables, which is dropped when the test ends.
func UnmigratedURL(t testing.TB) string {
	t.Helper()
	c := connect(t)
	defer c.conn.Close(t.Context())
	return withDatabase(c.url, c.createDatabase("template0"))
}

// DataDir returns an empty directory that can hold a private server, and removes it when the test ends. Under root,
// t.TempDir will not do: the server's unprivileged user cannot reach it.
// Under go test -short it skips the test instead, since a new server is slow to make.
func DataDir(t testing.TB) string {
	t.Helper()
	if testing.Short() {
		t.Skip("-short makes no server of a test's own")
	}
	dir, err := os.MkdirTemp(tempRoot(), "gpuportal-data-") //nolint:usetesting // see above
	if err != nil {
		t.Fatalf("pgtest: %v", err)
	}
	t.Cleanup(func() {
		if err := os.RemoveAll(dir); err != nil {
			t.Errorf("pgtest: %v", err)
		}
	})
	return dir
}

func serverURL(t testing.TB) string {
	t.Helper()
	if url := os.Getenv("TEST_DATABASE_URL"); url != "" {
		return url
	}
	dir := filepath.Join(tempRoot(), fmt.Sprintf("gpuportal-test-%d", os.Geteuid()))
	server, err := private.StartDisposable(t.Context(), dir)
	if err != nil {
		t.Fatalf("pgtest: %v\n%s holds only test data, and may be deleted. TEST_DATABASE_URL selects another server.", err, dir)
	}
	t.Cleanup(func() {
		if err := server.Close(); err != nil {
			t.Errorf("pgtest: %v", err)
		}
	})
	return server.URL()
}

func tempRoot() string {
	if os.Geteuid() == 0 {
		return "/tmp" // root's TMPDIR is often closed to other users
	}
	return os.TempDir()
}

func execute(ctx context.Context, url, statement string) error {
	conn, err := pgx.Connect(ctx, url)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	_, err = conn.Exec(ctx, statement)
	return err
}

// withDatabase appends a dbname, which in both forms of connection string overrides an earlier one.
func withDatabase(server, name string) string {
	return server + separator(server) + "dbname=" + name
}

// separator is what goes between a connection string and one more parameter.
func separator(server string) string {
	switch {
	case !strings.HasPrefix(server, "postgres://") && !strings.HasPrefix(server, "postgresql://"):
		return " "
	case strings.Contains(server, "?"):
		return "&"
	default:
		return "?"
	}
}
