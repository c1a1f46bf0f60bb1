package recovery_test

import (
	"bufio"
	"bytes"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"gpuportal/internal/builder"
	"gpuportal/internal/job"
	"gpuportal/internal/postgres/pgtest"
	"gpuportal/web/link"
)

const (
	connections = 64
	// The load and its baseline take turns, so that a machine whose speed drifts slows both alike.
	burst  = time.Second
	bursts = 5
)

// load is how long each reply took, and all of them together.
type load struct {
	replies []time.Duration
	took    time.Duration
}

func (l *load) perSecond() float64 { return float64(len(l.replies)) / l.took.Seconds() }

func (l *load) p99() time.Duration {
	return slices.Sorted(slices.Values(l.replies))[len(l.replies)*99/100]
}

// hammer repeats a request on many connections.
func (l *load) hammer(b *testing.B, portal *server, request []byte) {
	var clients sync.WaitGroup
	times, began := make([][]time.Duration, connections), time.Now()
	for i := range times {
		clients.Go(func() {
			conn := must(net.Dial("tcp", strings.TrimPrefix(portal.url, "http://")))
			defer conn.Close()
			for replies, sent := bufio.NewReader(conn), time.Now(); sent.Sub(began) < burst; sent = time.Now() {
				must(conn.Write(request))
				reply, err := http.ReadResponse(replies, nil)
				must(0, err)
				must(io.Copy(io.Discard, reply.Body))
				if _ = reply.Body.Close(); reply.StatusCode != http.StatusOK {
					b.Errorf("%s gives %s", request, reply.Status)
					return
				}
				times[i] = append(times[i], time.Since(sent))
			}
		})
	}
	clients.Wait()
	l.replies, l.took = append(l.replies, slices.Concat(times...)...), l.took+time.Since(began)
}

// onWire writes out a request that accepts gzip. That is done once, so that the client takes little of the machine.
func onWire(method, address, body string, header http.Header) []byte {
	r := must(http.NewRequest(method, address, strings.NewReader(body)))
	r.Header = header
	r.Header.Set("Accept-Encoding", "gzip")
	var wire bytes.Buffer
	must(0, r.Write(&wire))
	return wire.Bytes()
}

// BenchmarkThroughput loads a real server. It has /healthz, behind the same middleware, as its baseline.
func BenchmarkThroughput(b *testing.B) {
	portal := launch(b, nil, "--data", pgtest.DataDir(b)).ready()
	const args = `"args": ["-q", "gpu_normal", "-l", "walltime=8:00:00", "-l", "select=2:ncpus=24:ngpus=1:mem=60gb:model=mil_a100", "-l", "place=scatter:excl"]`
	estimate := func(body string) []byte {
		return onWire(http.MethodPost, portal.url+"/api/v1/sites/cabeus/estimate", body, http.Header{"Content-Type": {"application/json"}})
	}
	update := func(sharing job.Sharing) []byte {
		form := builder.Form{
			Hardware: "mil_a100", Rows: []builder.Row{{Nodes: "2", CPUs: "24", GPUs: "1", Mem: "60 GB"}}, Share: string(sharing),
			Queue: "gpu_normal", Time: "8 h", Preset: "mpt", Command: "./my_program",
		}
		return onWire(http.MethodPost, portal.url+link.Builder("cabeus"), form.Query(), http.Header{"Hx-Request": {"true"}, "Hx-Target": {"builder"}})
	}
	health := onWire(http.MethodGet, portal.url+"/healthz", "", http.Header{})
	for _, c := range []struct {
		name    string
		request []byte
	}{
		{"estimate", estimate("{" + args + "}")},
		{"estimate with advice", estimate("{" + args + `, "advise": true}`)},
		{"live update", update(job.Shared)},
		{"live update with advice", update(job.ExclusiveVnodes)},
	} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				var baseline, work load
				for range bursts {
					baseline.hammer(b, portal, health)
					work.hammer(b, portal, c.request)
				}
				b.ReportMetric(baseline.perSecond(), "healthz/s")
				b.ReportMetric(work.perSecond(), "requests/s")
				b.ReportMetric(work.perSecond()/baseline.perSecond(), "x-healthz")
				b.ReportMetric(work.p99().Seconds()*1000, "p99-ms")
			}
		})
	}
}
