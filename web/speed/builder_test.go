package speed_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"gpuportal/internal/builder"
	"gpuportal/internal/catalog"
	"gpuportal/web/link"
	"gpuportal/web/webtest"
)

// portalOf returns a portal at which the centre is published, and a function that asks its builder for a live update.
// That goes through all the middleware, but leaves out the network and gzip, which would hide a difference.
func portalOf(t testing.TB, c centre) (*webtest.Portal, func(builder.Form) string) {
	p := webtest.Start(t)
	must(p.Catalog.Publish(t.Context(), catalog.Publication{Site: c.Site, By: "test", Reason: "test"}))
	cookie := p.SessionCookie(p.Person("user0", c.ID))
	return p, func(form builder.Form) string {
		request, reply := httptest.NewRequest(http.MethodPost, p.URL+link.Builder(c.ID), strings.NewReader(form.Query())), httptest.NewRecorder()
		request.Header.Set("HX-Target", "builder")
		request.AddCookie(cookie)
		p.Router.ServeHTTP(reply, request)
		return reply.Body.String()
	}
}

// probe is a job, and the answer that it must get.
type probe struct {
	name, answer string
	form         builder.Form
}

func (c centre) probes() []probe {
	form := func(queue string, nodes, gpus int, walltime string) builder.Form {
		row := builder.Row{Nodes: strconv.Itoa(nodes), GPUs: strconv.Itoa(gpus)}
		return builder.Form{Hardware: c.model.Name, Queue: queue, Rows: []builder.Row{row}, Time: walltime}
	}
	return []probe{
		{"small starts now", "Starts now", form(c.usual, 1, 1, "2 h")},
		{"wide starts now", "Starts now", form(c.usual, 16, 1, "2 h")},
		{"small waits", "Starts by", form(c.urgent, 1, 4, "36 h")},
		{"large waits", "Starts by", form(c.urgent, c.model.Nodes/20, 4, "12 h")},
		{"unknown", "Start unknown", form(c.usual, 8, 4, "8 h")},
	}
}

var centres = []func(nodes int) centre{pbsCentre, slurmCentre}

func TestABuilderUpdateMakesNoQuery(t *testing.T) {
	for _, centreOf := range centres {
		c := centreOf(500)
		p, update := portalOf(t, c)
		must(p.Cluster.Ingest(t.Context(), c.ID, c.busy(5000, p.Now())))
		update(builder.Form{}) // The first reads the person's projects.
		before := p.DB.Pool.Stat().AcquireCount()
		for _, probe := range c.probes() {
			if !strings.Contains(update(probe.form), probe.answer) {
				t.Errorf("%s, %s: the builder does not say %q", c.Scheduler, probe.name, probe.answer)
			}
		}
		if queries := p.DB.Pool.Stat().AcquireCount() - before; queries > 0 {
			t.Errorf("%s: the updates took %d connections to the database", c.Scheduler, queries)
		}
	}
}

// BenchmarkBuilderUpdate times an update on a busy cluster and on a portal with no snapshot, by turns, and reports the medians.
// The goal is a ratio of at most 3. first-ms is the first update, which may have to work out the queue's calendar.
func BenchmarkBuilderUpdate(b *testing.B) {
	defer debug.SetGCPercent(debug.SetGCPercent(400)) // As the server does.
	for _, centreOf := range centres {
		for _, nodes := range []int{500, 5000} {
			c := centreOf(nodes)
			b.Run(fmt.Sprintf("%s/%d", c.Scheduler, nodes), func(b *testing.B) {
				_, bare := portalOf(b, c)
				p, busy := portalOf(b, c)
				must(p.Cluster.Ingest(b.Context(), c.ID, c.busy(10*nodes, p.Now())))
				for _, probe := range c.probes() {
					b.Run(probe.name, func(b *testing.B) { compareUpdates(b, probe, bare, busy) })
				}
			})
		}
	}
}

func compareUpdates(b *testing.B, probe probe, bare, busy func(builder.Form) string) {
	var without, with []float64
	for b.Loop() {
		began := time.Now()
		bare(probe.form)
		between := time.Now()
		reply := busy(probe.form)
		without, with = append(without, between.Sub(began).Seconds()*1000), append(with, time.Since(between).Seconds()*1000)
		if !strings.Contains(reply, probe.answer) {
			b.Fatalf("the builder does not say %q", probe.answer)
		}
	}
	median := func(times []float64) float64 { return slices.Sorted(slices.Values(times))[len(times)/2] }
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(without), "bare-ms")
	b.ReportMetric(median(with), "busy-ms")
	b.ReportMetric(median(with)/median(without), "ratio")
	b.ReportMetric(with[0], "first-ms")
}
