package private

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
)

const clientDirVariable = "PRIVATE_TEST_CLIENT_DIR"

// TestMain lets the test binary stand in for a portal process, which holds the server until its input ends.
func TestMain(m *testing.M) {
	dir := os.Getenv(clientDirVariable)
	if dir == "" {
		os.Exit(m.Run())
	}
	server, err := Start(context.Background(), dir)
	if err == nil {
		fmt.Println("ready")
		_, _ = io.Copy(io.Discard, os.Stdin)
		err = server.Close()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

type client struct {
	cmd    *exec.Cmd
	input  io.Closer
	output *bufio.Reader
}

func spawnClient(t *testing.T, dir dataDir) client {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), os.Args[0])
	cmd.Env = append(os.Environ(), clientDirVariable+"="+string(dir))
	cmd.Stderr = os.Stderr
	input, err := cmd.StdinPipe()
	must(t, err)
	output, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	return client{cmd, input, bufio.NewReader(output)}
}

func (c client) awaitReady(t *testing.T) {
	t.Helper()
	_, err := c.output.ReadString('\n')
	must(t, err)
}

func (c client) kill(t *testing.T) {
	t.Helper()
	must(t, c.cmd.Process.Kill())
	_ = c.cmd.Wait()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if err == nil || !strings.Contains(err.Error(), phrase) {
			t.Errorf("got %v, want an error with %q", err, phrase)
		}
	}
}

// newDir avoids t.TempDir, which under root the server's user cannot reach.
func newDir(t *testing.T) dataDir {
	t.Helper()
	dir, err := os.MkdirTemp("/tmp", "gpuportal-data-") //nolint:usetesting // see above
	must(t, err)
	t.Cleanup(func() { must(t, os.RemoveAll(dir)) })
	return dataDir(dir)
}

func start(t *testing.T, dir dataDir) *Server {
	t.Helper()
	server, err := Start(t.Context(), string(dir))
	must(t, err)
	t.Cleanup(func() { must(t, server.Close()) })
	return server
}

// query returns the last value that the statements produce.
func query(t *testing.T, server *Server, sql string) string {
	t.Helper()
	cfg, err := pgx.ParseConfig(server.URL())
	must(t, err)
	cfg.DialFunc = server.Dial
	conn, err := pgx.ConnectConfig(t.Context(), cfg)
	must(t, err)
	defer conn.Close(t.Context())
	results, err := conn.PgConn().Exec(t.Context(), sql).ReadAll()
	must(t, err)
	if rows := results[len(results)-1].Rows; len(rows) > 0 {
		return string(rows[0][0])
	}
	return ""
}

func isRunning(t *testing.T, dir dataDir) bool {
	t.Helper()
	lock, err := tryLock(dir.runningLock(), exclusive)
	if errors.Is(err, errLockHeld) {
		return true
	}
	must(t, err)
	lock.release()
	return false
}

// recordedPID is negative while initdb runs postgres alone, and zero when none is recorded.
func recordedPID(cluster string) int {
	text, _ := os.ReadFile(filepath.Join(cluster, "postmaster.pid"))
	line, _, _ := strings.Cut(string(text), "\n")
	pid, _ := strconv.Atoi(line)
	return pid
}

func killServer(t *testing.T, dir dataDir) {
	t.Helper()
	sock, _ := dir.recordedSocket()
	pid := recordedPID(dir.cluster())
	if pid <= 0 {
		t.Fatal("no server is recorded")
	}
	must(t, syscall.Kill(pid, syscall.SIGKILL))
	eventually(t, "the server dies", func() bool { return !sock.answers(t.Context()) })
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(waitTimeout); !holds(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

func TestServerIsDurableAndClosedToOthers(t *testing.T) {
	t.Parallel()
	for name, subdir := range map[string]string{
		"a plain directory":  "data",
		"a long directory":   strings.Repeat("long/", 40),
		"awkward characters": "it's a, b ü",
	} {
		t.Run(name, func(t *testing.T) {
			parent := newDir(t)
			must(t, os.Chmod(string(parent), 0o755))
			server := start(t, dataDir(filepath.Join(string(parent), subdir)))
			for setting, want := range map[string]string{"fsync": "on", "listen_addresses": "", "server_encoding": "UTF8"} {
				if got := query(t, server, "SHOW "+setting); got != want {
					t.Errorf("%s is %q, want %q", setting, got, want)
				}
			}
			sock := server.socket.Load()
			info, err := os.Stat(sock.dir)
			must(t, err)
			if info.Mode().Perm() != 0o700 || ownerOf(info).uid == 0 {
				t.Errorf("the socket's directory is %v and belongs to %s", info.Mode(), ownerOf(info))
			}

			must(t, server.Close())
			if _, err := os.Stat(sock.dir); sock.dir != server.dir.cluster() && !errors.Is(err, fs.ErrNotExist) {
				t.Errorf("%s was left behind", sock.dir)
			}
			if _, err := server.Dial(t.Context(), "", ""); err == nil {
				t.Error("dialling after Close started the server again")
			}
		})
	}
}

func TestProcessesShareOneServerAndTheLastStopsIt(t *testing.T) {
	t.Parallel()
	dir := newDir(t)
	clients := []client{spawnClient(t, dir), spawnClient(t, dir), spawnClient(t, dir)}
	for _, c := range clients {
		c.awaitReady(t)
	}
	pid := recordedPID(dir.cluster())
	for i, c := range clients {
		if !isRunning(t, dir) || recordedPID(dir.cluster()) != pid {
			t.Errorf("the server did not outlast %d of 3 clients", i)
		}
		must(t, c.input.Close())
		must(t, c.cmd.Wait())
	}
	if isRunning(t, dir) || recordedPID(dir.cluster()) != 0 {
		t.Error("the last client did not stop the server cleanly")
	}
}

func TestClientsMayComeAndGoAtOnce(t *testing.T) {
	t.Parallel()
	dir := newDir(t)
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			for range 5 {
				server, err := Start(t.Context(), string(dir))
				if err != nil {
					t.Error(err)
					return
				}
				if ready, err := server.socket.Load().ready(t.Context()); !ready {
					t.Errorf("the server went while it was held: %v", err)
				}
				if err := server.Close(); err != nil {
					t.Error(err)
				}
			}
		})
	}
	group.Wait()
	if isRunning(t, dir) {
		t.Error("the server was left running")
	}
}

func TestTheServerOfAKilledPortalIsAdopted(t *testing.T) {
	t.Parallel()
	dir := newDir(t)
	portal := spawnClient(t, dir)
	portal.awaitReady(t)
	pid := recordedPID(dir.cluster())
	portal.kill(t)

	server := start(t, dir)
	if got := recordedPID(dir.cluster()); got != pid {
		t.Errorf("the server is process %d, want the orphan %d", got, pid)
	}
	must(t, server.Close())
	if isRunning(t, dir) {
		t.Error("the adopted server was left running")
	}
}

func TestAKilledServerComesBackWithItsData(t *testing.T) {
	t.Parallel()
	dir := newDir(t)
	server := start(t, dir)
	query(t, server, "CREATE TABLE kept AS SELECT 'committed'")
	check := func(when string, server *Server) {
		t.Helper()
		if got := query(t, server, "TABLE kept"); got != "committed" {
			t.Errorf("%s: got %q", when, got)
		}
	}

	killServer(t, dir)
	check("under a running portal", server)

	// The dead server's process id now belongs to a stranger of the same user.
	killServer(t, dir)
	stranger := server.account.command(t.Context(), "sleep", "600")
	must(t, stranger.Start())
	t.Cleanup(func() { _ = stranger.Wait() })
	text, err := os.ReadFile(dir.pidFile())
	must(t, err)
	_, rest, _ := strings.Cut(string(text), "\n")
	must(t, os.WriteFile(dir.pidFile(), fmt.Appendf(nil, "%d\n%s", stranger.Process.Pid, rest), 0o600))
	check("on the next start", start(t, dir))
}

func TestAKillDuringInitdbIsRecovered(t *testing.T) {
	t.Parallel()
	for name, killInitdb := range map[string]bool{"of the portal alone": false, "of initdb too": true} {
		t.Run(name, func(t *testing.T) {
			dir := newDir(t)
			portal := spawnClient(t, dir)
			var initdb int
			eventually(t, "initdb is under way", func() bool {
				pid := -recordedPID(dir.staging())
				if pid <= 0 {
					return false
				}
				var err error
				initdb, err = syscall.Getpgid(pid)
				return err == nil
			})
			must(t, portal.cmd.Process.Signal(syscall.SIGSTOP))
			if killInitdb {
				must(t, syscall.Kill(-initdb, syscall.SIGKILL))
			}
			portal.kill(t)

			if got := query(t, start(t, dir), "SELECT 1"); got != "1" {
				t.Errorf("got %q", got)
			}
		})
	}
}

func TestACancelledStartLeavesNothingRunning(t *testing.T) {
	t.Parallel()
	dir := newDir(t)
	must(t, start(t, dir).Close())
	for limit := time.Millisecond; ; limit += limit / 2 {
		ctx, cancel := context.WithTimeout(t.Context(), limit)
		server, err := Start(ctx, string(dir))
		cancel()
		if err == nil {
			must(t, server.Close())
			return
		}
		if limit > waitTimeout || isRunning(t, dir) {
			t.Fatalf("after %v: %v; still running: %t", limit, err, isRunning(t, dir))
		}
	}
}

func TestAServerThatCannotStartShowsItsLog(t *testing.T) {
	t.Parallel()
	dir := newDir(t)
	must(t, start(t, dir).Close())
	must(t, os.WriteFile(filepath.Join(dir.cluster(), "postgresql.auto.conf"), []byte("no_such_setting = 1\n"), 0o600))
	_, err := Start(t.Context(), string(dir))
	wantError(t, err, dir.log(), "no_such_setting")
}

func TestFilesThatAreNotDataAreLeftAlone(t *testing.T) {
	t.Parallel()
	dir := newDir(t)
	must(t, os.Chmod(string(dir), 0o755))
	must(t, os.Mkdir(dir.cluster(), 0o700))
	notes := filepath.Join(dir.cluster(), "notes")
	must(t, os.WriteFile(notes, nil, 0o600))

	_, err := Start(t.Context(), string(dir))
	wantError(t, err, "is not PostgreSQL data")
	_, err = os.Stat(notes)
	must(t, err)
}

func TestRootIsToldWhatIsWrongWithADirectory(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("only root runs the server as another user")
	}
	t.Parallel()
	closed := string(newDir(t))
	_, err := Start(t.Context(), filepath.Join(closed, "a", "b"))
	wantError(t, err, "chmod go+x "+closed+"`")

	foreign := string(newDir(t))
	must(t, os.Chown(foreign, 54321, 54321))
	_, err = Start(t.Context(), foreign)
	wantError(t, err, "belongs to", "run the portal as that user")
}
