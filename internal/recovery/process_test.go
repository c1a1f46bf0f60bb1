package recovery_test

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"gpuportal/web/spend/spendtest"
)

var binaryDir string

// binary builds the portal once, with the race detector if the tests have it.
var binary = sync.OnceValue(func() string {
	path := filepath.Join(binaryDir, "portal")
	args := []string{"build", "-buildvcs=false", "-o", path}
	if info, _ := debug.ReadBuildInfo(); slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		args = append(args, "-race")
	}
	if output, err := exec.Command("go", append(args, "gpuportal/cmd/portal")...).CombinedOutput(); err != nil {
		panic(fmt.Sprintf("build the portal: %v\n%s", err, output))
	}
	return path
})

func TestMain(m *testing.M) {
	binaryDir = must(os.MkdirTemp("", "gpuportal-recovery-"))
	defer os.RemoveAll(binaryDir)
	m.Run()
}

func must[T any](value T, err error) T { return spendtest.Must(value, err) }

// timeout only bounds a test that has failed. None that passes waits for it.
const timeout = 2 * time.Minute

func waitUntil(t testing.TB, what string, holds func() bool) {
	t.Helper()
	deadline := time.After(timeout)
	for polls := time.Tick(20 * time.Millisecond); !holds(); {
		select {
		case <-polls:
		case <-deadline:
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// portal prepares a command that has no settings but those given.
func portal(settings []string, args ...string) *exec.Cmd {
	cmd := exec.Command(binary(), args...)
	cmd.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool {
		return strings.HasPrefix(variable, "PORTAL_") || strings.HasPrefix(variable, "DATABASE_URL=")
	})
	cmd.Env = append(cmd.Env, append(settings, "GORACE=halt_on_error=1 atexit_sleep_ms=0")...)
	return cmd
}

// expect runs a command that must exit with a status and say each phrase, and returns all that it said.
func expect(t *testing.T, cmd *exec.Cmd, status int, phrases ...string) string {
	t.Helper()
	output, err := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != status {
		t.Fatalf("%s: %v, want status %d\n%s", cmd, err, status, output)
	}
	for _, phrase := range phrases {
		if !bytes.Contains(output, []byte(phrase)) {
			t.Errorf("%s does not say %q:\n%s", cmd, phrase, output)
		}
	}
	return string(output)
}

// server is a running portal serve.
type server struct {
	t       testing.TB
	url     string
	process *exec.Cmd
	log     string
	ended   chan struct{}
}

var readyLine = regexp.MustCompile(`ready at (\S+)\n`)

// launch starts a server, which is stopped when the test ends.
func launch(t testing.TB, settings []string, args ...string) *server {
	log := must(os.CreateTemp(t.TempDir(), "log"))
	defer log.Close()
	s := &server{t: t, process: portal(settings, append([]string{"serve", "--listen", "127.0.0.1:0"}, args...)...), log: log.Name(), ended: make(chan struct{})}
	s.process.Stdout, s.process.Stderr = log, log
	must(0, s.process.Start())
	go func() {
		_ = s.process.Wait()
		close(s.ended)
	}()
	t.Cleanup(func() {
		s.stop()
		if t.Failed() {
			t.Logf("a server's log:\n%s", must(os.ReadFile(s.log)))
		}
	})
	return s
}

func (s *server) ready() *server {
	s.t.Helper()
	waitUntil(s.t, "the server is ready", func() bool {
		select {
		case <-s.ended:
			s.t.Fatalf("the server ended: %v", s.process.ProcessState)
		default:
		}
		if line := readyLine.FindSubmatch(must(os.ReadFile(s.log))); line != nil {
			s.url = string(line[1])
		}
		return s.url != ""
	})
	return s
}

func (s *server) kill() {
	must(0, s.process.Process.Kill())
	<-s.ended
}

// stop fails the test unless the server ends cleanly, or was killed.
func (s *server) stop() {
	_ = s.process.Process.Signal(syscall.SIGTERM)
	<-s.ended
	if state := s.process.ProcessState; state.ExitCode() > 0 {
		s.t.Errorf("the server ended with %v", state)
	}
}
