package live_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"gpuportal/internal/job"
)

// busyCluster has ten jobs for each node. Every busy GPU has a job with an end of its own, half of the idle nodes have
// a planned start, and all have maintenance in ten hours. The other jobs wait for after it, and five are member's.
func busyCluster(now time.Time, nodes int) job.Snapshot {
	snap := job.Snapshot{Server: "pbspl4", Nodes: manyNodes(nodes), ListsReservations: true}
	var all []string
	for i, n := range snap.Nodes {
		all = append(all, wholeNode(i+1))
		if i%20 == 0 {
			snap.Jobs = append(snap.Jobs, planned(now, fmt.Sprint(len(snap.Jobs)+1), now.Add(time.Duration(60+i%400)*time.Minute), i+1))
		}
		for _, v := range n.Vnodes {
			if count := len(snap.Jobs); v.Assigned.GPUs > 0 {
				l := waiting(now, fmt.Sprint(count+1), "user09", "secret", time.Hour, time.Duration(10+count%500)*time.Minute)
				snap.Jobs = append(snap.Jobs, running(l, now, v.Name))
			}
		}
	}
	for len(snap.Jobs) < 10*nodes {
		l := waiting(now, fmt.Sprint(len(snap.Jobs)+1), "user09", "secret", time.Minute, 12*time.Hour)
		if len(snap.Jobs) >= 10*nodes-5 {
			l.User, l.Group = "member", "s1001"
		}
		snap.Jobs = append(snap.Jobs, l)
	}
	snap.Reservations = []job.Reservation{{Start: now.Add(10 * time.Hour), End: now.Add(14 * time.Hour), Maintenance: true, ExecVnode: strings.Join(all, "+")}}
	return snap
}

// BenchmarkFirstTotals draws the first page after a snapshot, which works out the windows' calendar and the timeline.
func BenchmarkFirstTotals(b *testing.B) {
	p := start(b)
	visitor := p.As(nil)
	for b.Loop() {
		b.StopTimer()
		p.Advance(time.Minute)
		p.report(busyCluster(p.Now(), 5000))
		b.StartTimer()
		visitor.Get(overview).Want(http.StatusOK, "Maintenance takes", "before the maintenance")
	}
}

// BenchmarkPages draws each page for 5,000 nodes and 50,000 jobs, and for a tenth of that.
func BenchmarkPages(b *testing.B) {
	for _, nodes := range []int{500, 5000} {
		p := start(b)
		p.report(busyCluster(p.Now(), nodes))
		session := p.SessionCookie(p.Find("member"))
		for _, page := range []struct{ name, address string }{
			{"totals", overview}, {"map", nodeMap}, {"jobs", jobList},
			{"sorted", jobList + "?sort=cost"}, {"offers", jobList + "?user=member"},
		} {
			b.Run(fmt.Sprintf("%s/%d", page.name, nodes), func(b *testing.B) {
				request := httptest.NewRequest(http.MethodGet, page.address, nil)
				request.AddCookie(session)
				for b.Loop() {
					reply := httptest.NewRecorder()
					if p.Router.ServeHTTP(reply, request); reply.Code != http.StatusOK {
						b.Fatalf("status %d", reply.Code)
					}
					b.ReportMetric(float64(reply.Body.Len()), "bytes/page")
				}
			})
		}
	}
}
