//go:build linux

package slurmhook_test

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"gpuportal/internal/hook"
	"gpuportal/internal/hook/slurmhook"
	"gpuportal/internal/scheduler/query"
)

// machine is a login node whose only user, ada, is in no /etc/passwd.
type machine struct {
	t      *testing.T
	client *http.Client
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func knowing(sacctmgr func() (string, error)) query.Run {
	return func(_ context.Context, name string, args ...string) ([]byte, error) {
		switch name + " " + strings.Join(args, " ") {
		case "getent passwd " + strconv.Itoa(os.Geteuid()):
			return []byte("ada@lab.example.org:*:5001:5001::/home/ada:/bin/sh\n"), nil
		case "sacctmgr -nP show user where name=ada@lab.example.org format=User,DefaultAccount":
			listed, err := sacctmgr()
			return []byte(listed), err
		}
		return nil, errors.New("exit status 2")
	}
}

func inPhysics() (string, error) { return "ada@lab.example.org|physics\n", nil }

func start(t *testing.T, run query.Run, portal http.HandlerFunc) machine {
	server := httptest.NewServer(portal)
	t.Cleanup(server.Close)
	socket := filepath.Join(t.TempDir(), "s")
	listener := must(slurmhook.Listen(t.Context(), socket))
	config := slurmhook.Config{Portal: must(url.Parse(server.URL + "/gpu")), Token: "secret", Run: run, Timeout: time.Minute, Log: slog.New(slog.DiscardHandler)}
	var serving sync.WaitGroup
	serving.Go(func() {
		if err := slurmhook.Serve(t.Context(), listener, config); err != nil {
			t.Error(err)
		}
	})
	t.Cleanup(serving.Wait)
	dial := func(context.Context, string, string) (net.Conn, error) { return net.Dial("unix", socket) }
	return machine{t, &http.Client{Transport: &http.Transport{DialContext: dial}}}
}

// send claims to be someone else, as a user might who has a token of their own.
func (m machine) send(method, path, body string) (status int, reply string) {
	m.t.Helper()
	request := must(http.NewRequest(method, "http://localhost"+path, strings.NewReader(body)))
	request.Header = http.Header{
		"Content-Type":  {"application/x-www-form-urlencoded"},
		"Authorization": {"Bearer mine"}, hook.UserHeader: {"bob"}, "Cookie": {"session=mine"}, "Connection": {hook.UserHeader},
	}
	response, err := m.client.Do(request)
	if err != nil {
		m.t.Fatal(err)
	}
	defer response.Body.Close()
	return response.StatusCode, string(must(io.ReadAll(response.Body)))
}

func (m machine) submit(options string) string {
	_, line := m.send(http.MethodPost, "/slurm/lab", options)
	return line
}

func echoCaller(w http.ResponseWriter, r *http.Request) {
	if _, err := io.Copy(io.Discard, r.Body); err == nil {
		_, _ = io.WriteString(w, strings.Join([]string{r.RequestURI, r.Header.Get("Authorization"), r.Header.Get(hook.UserHeader), r.Header.Get("Cookie")}, "|"))
	}
}

func echoSubmission(w http.ResponseWriter, r *http.Request) {
	_ = json.NewEncoder(w).Encode(hook.Answer{Message: r.URL.Path + " " + r.Header.Get(hook.UserHeader) + " " + string(must(io.ReadAll(r.Body)))})
}

func TestReadsAndPricesAreAskedAsTheCaller(t *testing.T) {
	m := start(t, knowing(inPhysics), echoCaller)
	for _, request := range []string{"GET /api/v1/balances?site=lab", "GET /api/v1/sites/lab/runs", "POST /api/v1/sites/lab/estimate", "POST /api/v1/sites/lab/plan"} {
		method, path, _ := strings.Cut(request, " ")
		if _, got := m.send(method, path, ""); got != "/gpu"+path+"|Bearer secret|ada@lab.example.org|" {
			t.Errorf("%s reached the portal as %q", request, got)
		}
	}
	if status, got := m.send(http.MethodPost, "/api/v1/sites/lab/estimate", strings.Repeat("x", 8<<20+1)); status != http.StatusRequestEntityTooLarge {
		t.Errorf("a body over 8 MiB got %d %s", status, got)
	}
}

func TestARunawayCommandIsSlowedButNoJob(t *testing.T) {
	m := start(t, knowing(inPhysics), echoSubmission)
	sent, status := 0, http.StatusOK
	for ; status == http.StatusOK && sent < 6001; sent++ {
		status, _ = m.send(http.MethodGet, "/api/v1/balances", "")
	}
	if status != http.StatusTooManyRequests || sent <= 3000 {
		t.Errorf("request %d got %d", sent, status)
	}
	if got := m.submit("time=5"); !strings.Contains(got, "--time=5") {
		t.Errorf("a job got %q", got)
	}
}

func TestNothingElseIsPassedOn(t *testing.T) {
	m := start(t, knowing(inPhysics), func(_ http.ResponseWriter, r *http.Request) { t.Errorf("the portal was sent %s", r.RequestURI) })
	for _, request := range []string{
		"POST /api/v1/sites/lab/submissions", "POST /api/v1/sites/lab/projects", "DELETE /api/v1/sites/lab/draft", "GET /metrics", "GET /",
		"GET /api/v1/../../metrics", "GET /api/v1/%2e%2e/%2e%2e/metrics", "POST /api/v1/sites/..%2f..%2fx/estimate",
	} {
		method, path, _ := strings.Cut(request, " ")
		if status, got := m.send(method, path, ""); status != http.StatusForbidden {
			t.Errorf("%s got %d %s", request, status, got)
		}
	}
	if _, got := m.send(http.MethodPost, "/slurm/..%2fother", ""); !strings.HasPrefix(got, "accept No price") {
		t.Errorf("a path in place of a site got %q", got)
	}
}

func TestAUserWithNoNameIsNotAskedAboutAndNotStopped(t *testing.T) {
	nobody := func(context.Context, string, ...string) ([]byte, error) { return nil, errors.New("exit status 2") }
	m := start(t, nobody, func(http.ResponseWriter, *http.Request) { t.Error("the portal was asked") })
	if status, got := m.send(http.MethodGet, "/api/v1/balances", ""); status != http.StatusForbidden || !strings.Contains(got, "no name was found for user id") {
		t.Errorf("a read got %d %s", status, got)
	}
	if got := m.submit("time=5"); !strings.HasPrefix(got, "accept No price") {
		t.Errorf("a job got %q", got)
	}
}

func TestAJobThatNamesNoAccountGetsTheUsersDefault(t *testing.T) {
	var lookups atomic.Int32
	m := start(t, knowing(func() (string, error) {
		// The user is added to Slurm after their first try.
		if lookups.Add(1) == 1 {
			return "", query.ErrSilent
		}
		return inPhysics()
	}), echoSubmission)
	for _, c := range []struct{ options, want string }{
		{"time=5", `{"args":["--time=5"]}`},
		{"time=5", `{"args":["--time=5"],"default_account":"physics"}`},
		{"test-only=set", `{"default_account":"physics","trial":true}`},
		{"account=chemistry", `{"args":["--account=chemistry"]}`},
		{"clusters=other", `{"args":["--clusters=other"]}`},
	} {
		if diff := cmp.Diff("accept /gpu/api/v1/sites/lab/submissions ada@lab.example.org "+c.want+"\n", m.submit(c.options)); diff != "" {
			t.Errorf("%s:\n%s", c.options, diff)
		}
	}
	if _, got := m.send(http.MethodPost, "/slurm/lab?cluster=east", "account=a"); !strings.Contains(got, `{"args":["--account=a"],"server":"east"}`) {
		t.Errorf("the filter of one cluster got %q", got)
	}
	if lookups.Load() != 2 {
		t.Errorf("sacctmgr ran %d times, want 2", lookups.Load())
	}
}

func TestAJobIsPricedWhileSacctmgrHangs(t *testing.T) {
	m := start(t, knowing(func() (string, error) {
		<-t.Context().Done()
		return inPhysics()
	}), echoSubmission)
	m.submit("time=5")
	if got := m.submit("time=5"); !strings.HasSuffix(got, `{"args":["--time=5"]}`+"\n") {
		t.Errorf("the job got %q", got)
	}
}

func TestADefaultThatHasMovedRefusesNoJob(t *testing.T) {
	var moved atomic.Bool
	m := start(t, knowing(func() (string, error) {
		if moved.Load() {
			return "ada@lab.example.org|chemistry\n", nil
		}
		return inPhysics()
	}), func(w http.ResponseWriter, r *http.Request) {
		var asked hook.Submission
		_ = json.NewDecoder(r.Body).Decode(&asked)
		_ = json.NewEncoder(w).Encode(hook.Answer{Refused: asked.Account == "physics", Message: asked.Account})
	})
	for _, want := range []string{"refuse physics\n", "accept chemistry\n"} {
		if got := m.submit("time=5"); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
		moved.Store(true)
	}
}

func TestJobsStopWaitingForAHungPortalUntilItAnswers(t *testing.T) {
	var jobs, probes atomic.Int32
	recovered, thirdProbe := make(chan struct{}), make(chan struct{})
	m := start(t, knowing(inPhysics), func(w http.ResponseWriter, r *http.Request) {
		if string(must(io.ReadAll(r.Body))) != `{"trial":true}` {
			jobs.Add(1)
		} else if probes.Add(1) == 3 {
			close(thirdProbe)
		}
		select {
		case <-recovered:
			_, _ = io.WriteString(w, `{"refused": true}`)
		case <-r.Context().Done():
		}
	})
	m.submit("time=5")
	select {
	case <-thirdProbe:
	case <-time.After(time.Minute):
		t.Fatal("the portal was not probed")
	}
	if got := m.submit("time=5"); !strings.HasPrefix(got, "accept No price") || jobs.Load() != 1 {
		t.Errorf("the next job got %q, and the portal was asked about %d", got, jobs.Load())
	}
	close(recovered)
	for began := time.Now(); !strings.HasPrefix(m.submit("time=5"), "refuse"); time.Sleep(time.Millisecond) {
		if time.Since(began) > time.Minute {
			t.Fatal("the checks did not resume")
		}
	}
}

func TestOnlyThePortalsOwnRefusalRefuses(t *testing.T) {
	const unchecked = "accept No price is shown, since the portal could not be asked. The job is not held back.\n"
	for name, c := range map[string]struct {
		status     int
		body, want string
	}{
		"a refusal":         {200, `{"refused": true, "message": "No funds."}`, "refuse No funds.\n"},
		"one with no words": {200, `{"refused": true}`, "refuse The portal refuses this job.\n"},
		"several lines":     {200, `{"message": "a\nrefuse\u001b[2J"}`, "accept a refuse [2J\n"},
		"a very long line":  {200, `{"message": "` + strings.Repeat("é", 9000) + `"}`, "accept " + strings.Repeat("é", 2000) + "\n"},
		"an error":          {500, `{"refused": true}`, unchecked},
		"an expired token":  {401, `{"detail": "Expired."}`, unchecked},
		"a redirect":        {307, ``, unchecked},
		"a page":            {200, `<html>`, unchecked},
		"half an answer":    {200, `{"refused": true, "message": 3}`, unchecked},
	} {
		t.Run(name, func(t *testing.T) {
			m := start(t, knowing(inPhysics), func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Location", "/again")
				w.WriteHeader(c.status)
				_, _ = io.WriteString(w, c.body)
			})
			if diff := cmp.Diff(c.want, m.submit("time=5")); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestOnlyADeadSocketIsReplaced(t *testing.T) {
	socket := filepath.Join(t.TempDir(), "s")
	first := must(slurmhook.Listen(t.Context(), socket)).(*net.UnixListener)
	if mode := must(os.Stat(socket)).Mode().Perm(); mode != 0o666 {
		t.Errorf("the socket's mode is %o", mode)
	}
	if _, err := slurmhook.Listen(t.Context(), socket); err == nil || !strings.Contains(err.Error(), "another service") {
		t.Errorf("beside a live service: %v", err)
	}
	first.SetUnlinkOnClose(false)
	first.Close()
	must(slurmhook.Listen(t.Context(), socket)).Close()

	if err := os.WriteFile(socket, []byte("notes"), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := slurmhook.Listen(t.Context(), socket); err == nil || string(must(os.ReadFile(socket))) != "notes" {
		t.Errorf("over a file: %v", err)
	}
}
