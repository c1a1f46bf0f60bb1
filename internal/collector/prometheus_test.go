package collector_test

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"gpuportal/internal/access"
	"gpuportal/internal/cluster"
	"gpuportal/internal/collector"
	"gpuportal/internal/collector/dcgm"
	"gpuportal/internal/collector/dcgm/promtest"
	"gpuportal/internal/job"
)

// endedFrom is the start of the runs that ended writes.
var endedFrom = time.Unix(1798221600, 0)

func steady(id, host string, from time.Time, value float64) promtest.Series {
	return promtest.Series{Labels: promtest.Labels(id, host, 0), From: from.Add(time.Second), To: captured.Add(2 * time.Hour), Values: []float64{value}}
}

func (r *rig) prometheus(series ...promtest.Series) *promtest.Server {
	server := promtest.Start(r.t, series...)
	address := &url.URL{Scheme: "http", Host: server.Address.Host, User: url.UserPassword("PRIVATE", "PRIVATE")}
	r.config.Prometheus = &dcgm.Prometheus{Address: address, Timeout: time.Minute}
	return server
}

// figures returns those of each run that has some, by its id.
func (r *rig) figures() map[string]string {
	figures := map[string]string{}
	for _, run := range r.ledger() {
		if figure := run.Facts.Use.Figure("gpu_use"); figure != "" {
			figures[run.Facts.ID] = figure
		}
	}
	return figures
}

func (r *rig) liveUse(filter cluster.Filter) []job.LiveGPU {
	s, _ := r.Catalog.Site(r.config.Portal.Site, r.Now())
	return must(r.Cluster.Jobs(r.t.Context(), access.Operator(), s, filter)).Jobs[0].GPUUse
}

func TestAFigureThatComesLateCompletesARunAndLeavesItsCharge(t *testing.T) {
	r := pbsRig(t)
	server := r.prometheus(steady("1.pbspl4", "cab01", endedFrom, 0), steady("2", "cab01", endedFrom, 85), steady("11.pbspl4", "cab01", endedFrom, 40))
	server.Intercept(promtest.Down)
	r.write("20261225", ended(1, 1))
	r.Advance(5 * time.Minute)
	r.collect()
	same(t, 1, strings.Count(r.said.String(), "Prometheus gives no figures"))
	same(t, []int{12, 48, 8, 7}, r.counts("pbspl4"))
	same(t, nil, r.liveUse(cluster.Filter{Search: "11"}))

	// Days go by, each round is a new collector's, and the first log is closed and archived.
	r.write("20261226", ended(2, 1))
	r.write("20261227", ended(3, 1))
	r.write("20261228", "")
	r.collect()
	r.archive("20261225")
	r.wantRuns(3)
	same(t, map[string]string{}, r.figures())

	server.Intercept(func(_ http.ResponseWriter, request *http.Request) bool {
		same(t, false, strings.Contains(fmt.Sprint(request.Header, request.URL), r.config.Portal.Token))
		return false
	})
	r.collect()
	r.wantRuns(3)
	same(t, map[string]string{"1": "cab01:0:0:100::", "2": "cab01:0:85:100::"}, r.figures())
	for _, run := range r.ledger() {
		same(t, "9.465", run.Amount.String())
		same(t, run.Facts.ID == "1", run.Unused.Equal(run.Amount))
	}
	same(t, []job.LiveGPU{{Mean: 40}}, r.liveUse(cluster.Filter{Search: "11"}))
	same(t, true, r.said.has("gpus=1 with_a_job=1"))

	before := r.sent.String()
	r.collect()
	same(t, false, strings.Contains(strings.TrimPrefix(r.sent.String(), before), "cursor"))
	same(t, false, r.said.has("PRIVATE"))
	r.wantNothingPrivateSent()
}

func TestAPrometheusThatHangsHoldsNothingUpAndIsLoggedOnce(t *testing.T) {
	r := pbsRig(t)
	server := r.prometheus(steady("1", "cab01", endedFrom, 0), steady("2", "cab01", endedFrom, 85))
	released := make(chan struct{})
	server.Intercept(func(w http.ResponseWriter, request *http.Request) bool {
		<-released
		return promtest.Down(w, request)
	})
	release := sync.OnceFunc(func() { close(released) })
	defer release()
	r.config.Interval = time.Second
	r.Advance(5 * time.Minute)
	r.write("20261225", ended(1, 1))
	ctx, stop := context.WithCancel(t.Context())
	var watching sync.WaitGroup
	watching.Go(func() { same(t, nil, collector.Watch(ctx, r.config)) })
	defer watching.Wait()
	defer stop()

	r.await("the first round", func() bool { return len(r.ledger()) == 1 && r.feed("pbspl4").Fresh && server.Queries.Load() == 3 })
	r.write("20261225", ended(2, 1))
	r.Advance(time.Minute)
	r.await("the next", func() bool { return len(r.ledger()) == 2 && r.feed("pbspl4").Taken.Equal(r.Now()) })

	release()
	r.await("more failures", func() bool { return server.Queries.Load() >= 5 })
	server.Intercept(nil)
	r.await("the figures", func() bool { return len(r.figures()) == 2 && r.said.has("Prometheus answers again") })
	same(t, 1, strings.Count(r.said.String(), "Prometheus gives no figures"))
	same(t, false, r.said.has("ERROR"))
}

// Of the array 10, task 0 is job 12 and has ended, and task 2 is job 14 and runs.
func TestSlurmsTasksGetTheirFiguresAfterALongOutage(t *testing.T) {
	r := slurmRig(t)
	const began = 1798226307
	runs := plant(t, capture("accounting", "24.11-sacct.json.gz"), `"end": 1798226311`, fmt.Sprintf(`"end": %d`, began+600))
	r.replay("sacct", plant(t, runs, `"elapsed": 4,`, `"elapsed": 600,`))
	server := r.prometheus(steady("12", "l4-3", time.Unix(began, 0), 25), steady("14", "l4-1", time.Unix(began, 0), 50))
	r.Advance(10 * time.Minute)
	r.config.NoAccounting = true
	r.collect()
	same(t, []job.LiveGPU{{Mean: 50}}, r.liveUse(cluster.Filter{Array: "10", Search: "10_2"}))

	r.config.NoAccounting = false
	server.Intercept(promtest.Down)
	for range 4 {
		r.collect()
		r.Advance(time.Hour)
	}
	same(t, map[string]string{}, r.figures())
	server.Intercept(nil)
	r.collect()
	same(t, map[string]string{"10_0": "l4-3:0:25:100::"}, r.figures())
	// Runs from before the collector's first day would be charged if they were read.
	for _, call := range r.calls("sacct") {
		if _, from, isWindow := strings.Cut(call, "--starttime="); isWindow && from < "2026-12-24T23:50:00" {
			t.Errorf("sacct was asked for %s", from)
		}
	}
}

func TestTheCollectorSaysWhatIsMissingFromPrometheus(t *testing.T) {
	r := pbsRig(t)
	free := steady("", "cab02", endedFrom, 0)
	free.Labels += `,cluster="unlabelled"`
	r.prometheus(free, steady("1", "node-1", endedFrom, 0))
	r.write("20261225", ended(1, 1))
	for selector, want := range map[dcgm.Selector]string{
		`cluster="unlabelled"`: "no GPU in Prometheus has the label hpc_job",
		`cluster="misspelt"`:   "is the selector right?",
		``:                     `name none of its hosts" found=node-1`,
	} {
		r.config.Prometheus.Selector, r.config.Since = selector, endedFrom
		r.collect()
		if !r.said.has(want) {
			t.Errorf("the log lacks %q:\n%s", want, &r.said)
		}
	}
	same(t, map[string]string{}, r.figures())
}
