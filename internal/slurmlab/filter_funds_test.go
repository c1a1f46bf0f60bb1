//go:build slurm

package slurmlab

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"gpuportal/internal/access"
	awards "gpuportal/internal/allocation"
	"gpuportal/internal/catalog"
	"gpuportal/internal/hook/slurmhook"
	"gpuportal/internal/site"
	"gpuportal/internal/usage"
	"gpuportal/web"
	"gpuportal/web/spend/spendtest"
)

// tenUnits asks for 2 CPUs and 12 GB, which are billed 2 + 3 an hour, for 2 hours.
const tenUnits = "-c 2 --mem=12G -t 2:00:00"

// startFunded starts a portal at whose site the user nobody is in physics, and installs the filter.
func startFunded(t testing.TB, s site.Site, refuse site.Refusal, amount string) *spendtest.Portal {
	p := spendtest.Start(t, func(c *web.Config) { c.Now = time.Now })
	s.Awards.Refuse = refuse
	spendtest.Must(p.Catalog.Publish(t.Context(), catalog.Publication{Site: &s, By: "test", Reason: "test"}))
	addFunded(p, "physics", amount, "nobody")
	installFilter(t, p.URL, p.HookToken(lab.ID))
	cancelJobsAfter(t)
	return p
}

func addFunded(p *spendtest.Portal, code, amount string, users ...string) {
	var members []awards.Newcomer
	for _, user := range users {
		members = append(members, awards.Newcomer{User: user, Role: access.Member})
	}
	project, today := p.AddProject(lab.ID, code, members...), usage.DayOf(time.Now())
	p.Post(project, p.AddPeriod(project, (today-7).String(), (today+7).String()), awards.Grant, amount, lab.Unit)
}

func cancelJobsAfter(t testing.TB) {
	t.Cleanup(func() {
		if err := run("scancel --user=nobody")(); err != nil {
			t.Fatal(err)
		}
		if err := await("an empty queue", lacks("\n", "squeue --noheader")); err != nil {
			t.Fatal(err)
		}
	})
}

type result struct {
	stdout, stderr string
	passed         bool
}

func resultOf(cmd *exec.Cmd) result {
	var stdout, stderr strings.Builder
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	err := cmd.Run()
	return result{stdout.String(), stderr.String(), err == nil}
}

// hold submits a job that stays in the queue.
func hold(options string) result {
	return resultOf(sbatch("#!/bin/sh\n", strings.Fields("--parsable --hold "+options)...))
}

var onlyAnID = regexp.MustCompile(`^\d+\n$`)

func (r result) wantQueued(t *testing.T, stderr string) {
	t.Helper()
	if !r.passed || !onlyAnID.MatchString(r.stdout) || r.stderr != stderr {
		t.Errorf("got %+v, want an id and %q", r, stderr)
	}
}

func (r result) want(t *testing.T, passed bool, start string) {
	t.Helper()
	if r.passed != passed || r.stdout != "" || !strings.HasPrefix(r.stderr, start) {
		t.Errorf("got %+v, want passed=%t and %q", r, passed, start)
	}
}

func TestSbatchShowsThePriceAndTheBalance(t *testing.T) {
	demanding := *lab
	demanding.Rules.RequiredOptions = []string{"job-name", "output"}
	startFunded(t, demanding, site.RefuseNothing, "1000")
	const left = " billing-hours; physics has 1,000 left.\n"
	hold(tenUnits+" -J name -o out").wantQueued(t, "sbatch: Up to 10"+left)
	hold(tenUnits+" -A physics --array=1-30%2").wantQueued(t, "sbatch: Up to 300"+left)
	if quiet := hold(tenUnits + " --quiet"); quiet != (result{passed: true}) {
		t.Errorf("--quiet gave %+v", quiet)
	}
	hold(tenUnits+" : -c 4").wantQueued(t, "sbatch: Up to 10"+left+"sbatch: component 1: Up to 14"+left)
	resultOf(sbatch("", strings.Fields(tenUnits+" --test-only --wrap true")...)).want(t, true, "sbatch: Up to 10"+left+"sbatch: Job ")
	resultOf(asUser("srun", strings.Fields(tenUnits+" --test-only true")...)).want(t, true, "srun: Up to 10"+left+"srun: Job ")
	resultOf(sbatch("#!/bin/sh\n", strings.Fields(tenUnits+" --test-only --clusters=lab")...)).want(t, true, "sbatch: The portal cannot vouch for a price")
}

func TestAJobThatIsNotCoveredIsRefusedButNoStep(t *testing.T) {
	startFunded(t, *lab, site.RefuseUncovered, "10")
	for range 2 {
		resultOf(sbatch("#!/bin/sh\n", strings.Fields(tenUnits+" --test-only")...)).want(t, true, "sbatch: Up to 10 ")
	}
	id, refusal := enqueue("#!/bin/sh\n", strings.Fields(tenUnits)...)
	if refusal != "" {
		t.Fatal(refusal)
	}
	allocated(t, id)
	hold(tenUnits+" --quiet").want(t, false, "sbatch: error: physics")
	resultOf(asUser("salloc", strings.Fields(tenUnits+" true")...)).want(t, false, "salloc: error: physics")
	resultOf(asUser("srun", strings.Fields(tenUnits+" true")...)).want(t, false, "srun: error: physics")

	t.Setenv("SLURM_JOB_ID", id)
	hold(tenUnits).want(t, false, "sbatch: error: physics")
	// The lab's nodes never boot, so the step goes only as far as finding that its job is too small.
	if step := resultOf(asUser("srun", "--nodes=3", "true")); !strings.Contains(step.stderr, "Only allocated 1 nodes") || strings.Contains(step.stderr, "physics") {
		t.Errorf("a step got %+v", step)
	}
	t.Setenv("SLURM_JOB_ID", "999999")
	resultOf(asUser("srun", "true")).want(t, false, "srun: error: Unable to confirm allocation")

	if queued, _ := output("squeue --noheader --format=%i"); queued != id+"\n" {
		t.Errorf("the queue has %q, want only %s", queued, id)
	}
}

func TestABurstOfJobsBetweenTwoSnapshotsCannotOverspend(t *testing.T) {
	startFunded(t, *lab, site.RefuseUncovered, "55")
	// A cold start on a busy test machine could outlast the filter's patience.
	hold(tenUnits + " --test-only")
	results := make([]result, 12)
	var burst sync.WaitGroup
	for i := range results {
		burst.Go(func() { results[i] = hold(tenUnits) })
	}
	burst.Wait()
	if queued, _ := output("squeue --noheader"); strings.Count(queued, "\n") != 5 {
		t.Errorf("55 units cover 5 jobs of 10, and the queue has:\n%s%+v", queued, results)
	}
}

func TestJobsGoThroughWhenThereIsNoAnswer(t *testing.T) {
	const unchecked = "sbatch: No price is shown, since the portal could not be asked. The job is not held back.\n"
	hang := func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		<-r.Context().Done()
	}
	portal := func(t *testing.T) *httptest.Server {
		server := httptest.NewServer(http.HandlerFunc(hang))
		t.Cleanup(server.Close)
		return server
	}
	service := func(handler http.HandlerFunc) func(*testing.T) {
		return func(t *testing.T) {
			listener := spendtest.Must(slurmhook.Listen(t.Context(), installFilterAlone(t)))
			t.Cleanup(func() { listener.Close() })
			if handler != nil {
				go func() { _ = http.Serve(listener, handler) }()
			}
		}
	}
	for name, c := range map[string]struct {
		arrange func(*testing.T)
		stderr  string
	}{
		"the portal is stopped": {func(t *testing.T) {
			server := portal(t)
			server.Close()
			installFilter(t, server.URL, "token")
		}, unchecked},
		"the portal hangs":       {func(t *testing.T) { installFilter(t, portal(t).URL, "token") }, unchecked},
		"the service is stopped": {func(t *testing.T) { installFilter(t, portal(t).URL, "token").stopService() }, ""},
		"the service hangs":      {service(nil), ""},
		"the service stops in mid-sentence": {service(func(w http.ResponseWriter, r *http.Request) {
			_, _ = io.WriteString(w, "refuse No funds.\n")
			_ = http.NewResponseController(w).Flush()
			hang(w, r)
		}), ""},
		"the service never stops talking": {service(func(w http.ResponseWriter, _ *http.Request) {
			for err := error(nil); err == nil; {
				_, err = io.WriteString(w, "refuse ")
			}
		}), ""},
	} {
		t.Run(name, func(t *testing.T) {
			c.arrange(t)
			cancelJobsAfter(t)
			hold(tenUnits).wantQueued(t, c.stderr)
		})
	}
}

func TestThePartsOfAHeterogeneousJobShareOneWait(t *testing.T) {
	listener := spendtest.Must(slurmhook.Listen(t.Context(), installFilterAlone(t)))
	cancelJobsAfter(t)
	hold(tenUnits+" : -c 4 : -c 6").wantQueued(t, "")
	// The socket keeps the connections that nobody took.
	defer listener.Close()
	_ = listener.(*net.UnixListener).SetDeadline(time.Now().Add(time.Second))
	spendtest.Must(listener.Accept()).Close()
	if second, err := listener.Accept(); err == nil {
		second.Close()
		t.Error("the filter asked again after its time was up")
	}
}

// BenchmarkSbatchWithTheFilter takes turns with a bare sbatch, so that any other load falls on both. Each job claims its price.
func BenchmarkSbatchWithTheFilter(b *testing.B) {
	p := startFunded(b, *lab, site.RefuseUncovered, "100000000")
	for n := 1; n < 3000; n++ {
		addFunded(p, fmt.Sprint("p", n), "1000", fmt.Sprint("user", n), fmt.Sprint("user", n+3000))
	}
	timed := func(conf, says string) float64 {
		cmd := sbatch(timedScript, "--parsable", "--hold")
		cmd.Env = append(os.Environ(), "SLURM_CONF="+conf)
		began := time.Now()
		if got := resultOf(cmd); !got.passed || !strings.Contains(got.stderr, says) {
			b.Fatalf("%+v", got)
		}
		return time.Since(began).Seconds() * 1000
	}
	var filtered, bare []float64
	for b.Loop() {
		filtered = append(filtered, timed(os.Getenv("SLURM_CONF"), "; physics has "))
		bare = append(bare, timed(inDir("$DIR/slurm.conf"), ""))
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(filtered), "filtered-ms")
	b.ReportMetric(slices.Max(filtered), "slowest-filtered-ms")
	b.ReportMetric(median(bare), "bare-ms")
	b.ReportMetric(median(filtered)/median(bare), "ratio")
}
