package recovery_test

import (
	"bytes"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"gpuportal/internal/postgres"
	"gpuportal/internal/postgres/pgtest"
	"gpuportal/internal/postgres/private"
)

// startPostgres returns a data directory, and the URL of its server, whose database has no tables.
func startPostgres(t *testing.T) (dir, url string) {
	dir = pgtest.DataDir(t)
	server := must(private.Start(t.Context(), dir))
	t.Cleanup(func() { must(0, server.Close()) })
	return dir, server.URL()
}

func TestThePrivateDatabaseIsBackedUpWhileItServesAndNeverOverwritten(t *testing.T) {
	t.Parallel()
	c, backup, restored := newCentre(t), filepath.Join(t.TempDir(), "portal.dump"), pgtest.DataDir(t)
	s := launch(t, nil, "--data", c.dir).ready()
	admin := signIn(s, "admin")
	admin.upload(s, "/admin/usage/import?site="+siteID, recentRuns(1, 30)).want(t, http.StatusOK)

	expect(t, portal(nil, "backup", "--data", c.dir, backup), 0)
	if mode := must(os.Stat(backup)).Mode(); mode != 0o600 {
		t.Errorf("the backup's mode is %v", mode)
	}
	expect(t, portal(nil, "backup", "--data", c.dir, backup), 2, "never overwritten")
	expect(t, portal(nil, "backup", "--data", restored, backup+"2"), 2, "holds no database")
	expect(t, portal(nil, "ledger", "verify", "--data", restored), 2, "holds no database")
	expect(t, portal(c.settings(), "backup", backup+"2"), 2, "pg_dump --format=custom")
	expect(t, portal(nil, "restore", "--data", c.dir, backup), 2, "never overwritten")
	if files := must(os.ReadDir(filepath.Dir(backup))); len(files) != 1 {
		t.Errorf("the refusals left %v", files)
	}
	admin.get(s, "/projects").want(t, http.StatusOK)

	// This one is killed while it waits for the rest of its input, and leaves a server running.
	killed := portal(nil, "restore", "--data", restored, "-")
	input := must(killed.StdinPipe())
	must(0, killed.Start())
	waitUntil(t, "the restore has begun", func() bool {
		return len(must(filepath.Glob(filepath.Join(restored, "*", "postgres", "postmaster.pid")))) > 0
	})
	must(0, killed.Process.Kill())
	_, _ = input.Close(), killed.Wait()

	expect(t, portal(nil, "restore", "--data", restored, backup), 0, "Restored")
	expect(t, portal(nil, "ledger", "verify", "--data", restored), 0, "30 runs")
	admin.get(launch(t, nil, "--data", restored).ready(), "/projects/1").want(t, http.StatusOK, "567.9")
}

func TestABadBackupIsRefusedAndLeavesNoDatabase(t *testing.T) {
	t.Parallel()
	dir, url := startPostgres(t)
	backUp := func() []byte { return must(portal(nil, "backup", "--data", dir, "-").Output()) }
	foreign := backUp()
	loadDump(t, url, firstRelease)
	whole := backUp()
	execute(t, url, "UPDATE schema_migrations SET version = 999999")
	expect(t, portal(nil, "serve", "--listen", "127.0.0.1:0", "--data", dir), 2, "the database is newer than this program")

	target := pgtest.DataDir(t)
	for cause, dump := range map[string][]byte{"some other database": foreign, "end of file": whole[:len(whole)-100], "newer than this program": backUp()} {
		restore := portal(nil, "restore", "--data", target, "-")
		restore.Stdin = bytes.NewReader(dump)
		expect(t, restore, 2, "nothing was restored", cause)
		if left := must(filepath.Glob(filepath.Join(target, "*", "*"))); len(left) > 0 {
			t.Errorf("%s: it left %v", cause, left)
		}
	}
}

func TestTheManualsCommandsMoveADatabaseBetweenServers(t *testing.T) {
	t.Parallel()
	_, url := startPostgres(t)
	as := func(owner string) string {
		execute(t, url, "CREATE ROLE "+owner+" LOGIN")
		execute(t, url, "CREATE DATABASE "+owner+" OWNER "+owner)
		return strings.NewReplacer("user=portal", "user="+owner, "///postgres?", "///"+owner+"?").Replace(url)
	}
	from, to, scratch := as("old_owner"), as("new_owner"), t.TempDir()
	loadDump(t, from, firstRelease)
	fromManual := func(program, url string) *exec.Cmd {
		_, rest, found := strings.Cut(string(must(os.ReadFile("../../docs/deployment.md"))), "\n    "+program+" ")
		if !found {
			t.Fatalf("the manual has no %s command", program)
		}
		options, _, _ := strings.Cut(rest, "\n")
		cmd := exec.Command("sh", "-c", program+" "+options)
		cmd.Dir, cmd.Env = scratch, append(os.Environ(), "DATABASE_URL="+url)
		return cmd
	}
	expect(t, fromManual("pg_dump", from), 0)
	expect(t, fromManual("pg_restore", to), 0)
	expect(t, fromManual("pg_restore", to), 1, "already exists")
	wantStoredData(t, postgres.Config{URL: to}, firstRelease)

	dir := pgtest.DataDir(t)
	expect(t, portal(nil, "restore", "--data", dir, filepath.Join(scratch, "portal.dump")), 0)
	wantStoredData(t, postgres.Config{DataDir: dir}, firstRelease)
}
