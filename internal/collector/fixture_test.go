package collector_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"gpuportal/internal/access"
	"gpuportal/internal/account"
	"gpuportal/internal/catalog"
	"gpuportal/internal/cluster"
	"gpuportal/internal/collector"
	"gpuportal/internal/site/sitefile"
	"gpuportal/internal/usage"
	"gpuportal/web/webtest"
)

// captured is when the PBS listings were made, a few minutes after the Slurm ones.
var captured = time.Date(2026, time.December, 25, 19, 31, 40, 0, time.UTC)

// rig is a real portal, a collector, and a directory of commands that stand in for a scheduler's.
type rig struct {
	*webtest.Portal
	t      *testing.T
	config collector.Config
	// dir holds the commands and their output, and logs is PBS's accounting directory.
	dir, logs string
	// sent is every request's body, and said is the collector's log.
	sent, said transcript
	// intercept, once it is set, may answer in the portal's place.
	intercept atomic.Pointer[func(http.ResponseWriter, *http.Request) bool]
}

func newRig(t *testing.T, siteID string) *rig {
	r := &rig{Portal: webtest.Start(t), t: t, dir: t.TempDir(), logs: t.TempDir()}
	r.SetNow(captured)
	front := httptest.NewServer(r)
	t.Cleanup(front.Close)
	t.Setenv("PATH", r.dir+":/usr/bin:/bin")
	r.config = collector.Config{
		Portal:   collector.Portal{Address: must(url.Parse(front.URL)), Site: siteID, Token: r.Token(nil, account.Collect)},
		Interval: time.Minute, Timeout: time.Minute, Now: r.Now, Log: slog.New(slog.NewTextHandler(&r.said, nil)),
	}
	return r
}

// pbsRig collects one of Cabeus's two servers, whose log is empty so far.
func pbsRig(t *testing.T) *rig {
	r := newRig(t, "cabeus")
	r.config.Only, r.config.Accounting = []string{"pbspl4"}, map[string]string{"": r.logs}
	r.replay("qstat", capture("listing", "qstat-f-t.json.gz"))
	r.replay("qmgr", capture("config", "qmgr-print-server.txt"))
	r.replay("pbsnodes", capture("listing", "pbsnodes-av.json.gz"))
	r.replay("pbs_rstat", "")
	r.write("20261225", "")
	return r
}

func slurmRig(t *testing.T) *rig {
	r := newRig(t, "slurm-lab")
	must(r.Catalog.Publish(t.Context(), catalog.Publication{Site: must(sitefile.Load("../../examples/sites/slurm-lab.yaml")), By: "test", Reason: "test"}))
	r.replay("sinfo", "slurm 24.11.5\n")
	r.replay("squeue", capture("listing", "24.11-squeue.json.gz"))
	r.replay("scontrol", capture("listing", "24.11-scontrol-show-nodes.json.gz"))
	r.replay("sacct", capture("accounting", "24.11-sacct.json.gz"))
	return r
}

func (r *rig) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	body := must(io.ReadAll(request.Body))
	if request.Body = io.NopCloser(bytes.NewReader(body)); len(body) > 0 {
		must(r.sent.Write(unzip(body)))
	}
	if intercept := r.intercept.Load(); intercept == nil || !(*intercept)(w, request) {
		r.Router.ServeHTTP(w, request)
	}
}

// standIn makes a command that notes how it was called, and then runs a line of shell.
func (r *rig) standIn(name, line string) {
	script := fmt.Sprintf("#!/bin/sh\necho \"$*\" >> \"$0.calls\"\n%s\n", line)
	must(0, os.WriteFile(filepath.Join(r.dir, name), []byte(script), 0o700))
}

func (r *rig) replay(name, output string) {
	must(0, os.WriteFile(filepath.Join(r.dir, name+".out"), []byte(output), 0o600))
	r.standIn(name, `cat "$0.out"`)
}

// calls returns a command's arguments each time that it has run since the last look.
func (r *rig) calls(name string) []string {
	path := filepath.Join(r.dir, name+".calls")
	defer os.Remove(path)
	return strings.Split(strings.TrimSpace(string(must(os.ReadFile(path)))), "\n")
}

// write adds to a day's accounting log.
func (r *rig) write(day, text string) {
	log := must(os.OpenFile(filepath.Join(r.logs, day), os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600))
	must(log.WriteString(text))
	must(0, log.Close())
}

// once is a new collector's one round, a minute after the last.
func (r *rig) once() error {
	r.Advance(time.Minute)
	return collector.Once(r.t.Context(), r.config)
}

func (r *rig) collect() {
	r.t.Helper()
	if err := r.once(); err != nil {
		r.t.Fatal(err)
	}
}

func (r *rig) wantFailure(phrase string) {
	r.t.Helper()
	if err := r.once(); err == nil || !strings.Contains(err.Error(), phrase) {
		r.t.Errorf("got %v, want an error with %q", err, phrase)
	}
}

func (r *rig) feed(server string) cluster.Feed {
	s, _ := r.Catalog.Site(r.config.Portal.Site, r.Now())
	return r.Cluster.ViewFor(access.Operator(), s).Feed(server)
}

// counts are the nodes, GPUs, running jobs and waiting jobs that the portal shows.
func (r *rig) counts(server string) []int {
	load, _ := r.feed(server).Load("", "")
	return []int{load.Nodes, load.GPUs.Total(), load.Running, load.Waiting}
}

func (r *rig) ledger() (runs []usage.Run) {
	for run, err := range r.Ledger.Walk(r.t.Context(), access.Operator(), usage.Filter{Site: r.config.Portal.Site}) {
		runs = append(runs, must(run, err))
	}
	return runs
}

func (r *rig) wantRuns(count int) {
	r.t.Helper()
	if got := len(r.ledger()); got != count {
		r.t.Errorf("the ledger has %d runs, want %d; the collector said:\n%s", got, count, &r.said)
	}
}

func (r *rig) await(what string, done func() bool) {
	r.t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			r.t.Fatalf("gave up waiting for %s; the collector said:\n%s", what, &r.said)
		}
	}
}

// ended writes the records of jobs that each had one GPU for an hour.
func ended(first, count int) string {
	var log strings.Builder
	for id := first; id < first+count; id++ {
		fmt.Fprintf(&log, "12/25/2026 19:00:00;E;%d.pbspl4;user=user01 group=s1001 jobname=train queue=gpu_normal start=1798221600 "+
			"exec_vnode=(cab01[0]:ncpus=4:ngpus=1:mem=24gb) Resource_List.select=1:ncpus=4:ngpus=1:mem=24gb:model=mil_a100 "+
			"end=1798225200 Exit_status=0 resources_used.walltime=01:00:00 run_count=1\n", id)
	}
	return log.String()
}

func capture(reader, name string) string {
	text := must(os.ReadFile(filepath.Join("../scheduler", reader, "testdata", name)))
	if strings.HasSuffix(name, ".gz") {
		text = unzip(text)
	}
	return string(text)
}

func unzip(zipped []byte) []byte {
	return must(io.ReadAll(must(gzip.NewReader(bytes.NewReader(zipped)))))
}

// transcript is text that several goroutines write.
type transcript struct {
	mu   sync.Mutex
	text strings.Builder
}

func (t *transcript) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.Write(p)
}

func (t *transcript) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.String()
}

func (t *transcript) has(phrase string) bool { return strings.Contains(t.String(), phrase) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func same[T any](t testing.TB, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
