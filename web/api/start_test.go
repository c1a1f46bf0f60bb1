package api_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"gpuportal/internal/account"
	"gpuportal/internal/cluster"
	"gpuportal/internal/job"
	"gpuportal/web/api"
	"gpuportal/web/spend/spendtest"
)

const oneGPU = "1:ncpus=16:ngpus=1:mem=60gb:model=mil_a100"

// listBeforeMaintenance reports an idle node that goes into maintenance from 4 to 6 hours from now.
// Job 7, of the project s1001, waits since it is too long, and cat has job 8 on hold in gpu_devel.
func (p *portal) listBeforeMaintenance() {
	node := job.Node{Name: "cab01"}
	for i := range 4 {
		node.Vnodes = append(node.Vnodes, job.VnodeState{Name: fmt.Sprintf("cab01[%d]", i), Has: job.Resources{CPUs: 16, GPUs: 1, Mem: 128 * job.GiB}})
	}
	long := job.Live{
		ID: "7", State: job.Queued, Name: "secret", User: "ann", Group: "s1001", Queue: "gpu_normal", Submitted: p.Now(), Walltime: job.Some(8 * time.Hour),
		Select: oneGPU, Options: []string{"-l", "select=" + oneGPU}, Reason: "Not Running: Job would conflict with reservation or top job",
	}
	held := long
	held.ID, held.State, held.User, held.Queue, held.Walltime, held.Reason = "8", job.Held, "cat", "gpu_devel", job.Some(time.Hour), ""
	spendtest.Must(p.Cluster.Ingest(p.t.Context(), spendtest.Site, job.Snapshot{
		Server: "pbspl4", Taken: p.Now(), Interval: time.Minute, Nodes: []job.Node{node}, Jobs: []job.Live{long, held}, ListsReservations: true,
		Reservations: []job.Reservation{{Start: p.Now().Add(4 * time.Hour), End: p.Now().Add(6 * time.Hour), Maintenance: true, NodeList: "cab01"}},
	}))
}

func (s script) now(queue, walltime, more string) *cluster.NowReport {
	s.t.Helper()
	body := fmt.Sprintf(`{"args": ["-q", %q, "-l", "walltime=%s", "-l", "select=%s"]%s}`, queue, walltime, oneGPU, more)
	reply := s.post(cabeus+"/estimate", body).Want(http.StatusOK)
	for _, name := range []string{"secret", `"ann"`, "s1001"} {
		if strings.Contains(reply.Body, name) {
			s.t.Errorf("an estimate names %s: %s", name, reply.Body)
		}
	}
	return decode[api.Report](s.t, reply.Body).Now
}

func TestAnEstimateSpeaksOfTheClusterOnlyWhileItIsKnown(t *testing.T) {
	p := start(t)
	visitor := p.holding("")
	if now := visitor.now("gpu_normal", "1:00:00", ""); now != nil {
		t.Errorf("with no collector: %+v", now)
	}
	p.listBeforeMaintenance()
	now := visitor.now("gpu_normal", "1:00:00", "")
	same(t, fmt.Sprint(now.Start, " ", *now.Room, now.Placement.Hosts, now.Cost.Total), "now true [cab01] 9.465")
	if now := visitor.now("gpu_normal", "1:00:00", `, "at": "2027-03-02"`); now != nil {
		t.Errorf("for another day: %+v", now)
	}

	// 3 h 50 min at 9.465 SBU an hour.
	offer := visitor.now("gpu_normal", "8:00:00", "").Offers[0]
	same(t, fmt.Sprint(offer.Kind, " ", offer.Options, offer.Cost.Total), "time [-l walltime=03:50:00] 36.2825")

	p.Advance(time.Hour)
	if now := visitor.now("gpu_normal", "1:00:00", ""); now.Start != cluster.StartUnknown || now.Room != nil || now.Offers != nil {
		t.Errorf("from a stale listing: %+v", now)
	}
}

func TestOnlyAPersonalTokenForEstimatesCountsItsOwnersJobs(t *testing.T) {
	p := start(t)
	p.listBeforeMaintenance()
	for _, c := range []struct {
		who  script
		want string
	}{
		{p.as("cat"), "unknown cat"},
		{p.as("dan"), "now dan"},
		{p.holding(p.Token(p.Find("cat"), account.ReadBalances)), "now "},
		{p.holding("revoked"), "now "},
		{p.service(spendtest.Site), "now "},
	} {
		now := c.who.now("gpu_devel", "1:00:00", "")
		same(t, string(now.Start)+" "+now.User, c.want)
	}
}

func TestAQueuesWindowEndsBeforeTheMaintenance(t *testing.T) {
	p := start(t)
	p.listBeforeMaintenance()
	visitor := p.holding("")
	sameJSON(t, visitor.get(cabeus+"/queues/windows?queue=gpu_normal"), `{"site": "cabeus", "queues": [
		{"queue": "gpu_normal", "server": "pbspl4", "as_of": "2027-03-01T04:00:00-08:00", "known": true, "windows": [
			{"model": "mil_a100", "gpus": 4, "cpus": 64, "nodes": 1, "whole_nodes": 1, "most_gpus": 4, "seconds": 13800, "ended_by": "maintenance"}]},
		{"queue": "gpu_normal", "server": "pbs05a", "known": false, "windows": [], "note": "No collector has listed the server."}]}`)
	visitor.get(cabeus+"/queues/windows?queue=none").Want(http.StatusNotFound, "no queue")
	p.Advance(time.Hour)
	visitor.get(cabeus+"/queues/windows?queue=np_gpu_wide").Want(http.StatusOK, `"known":false,"windows":[]`, "out of date")
}

func TestAWaitingJobsOffersAreForThoseWhoMaySeeIt(t *testing.T) {
	p := start(t)
	p.listBeforeMaintenance()
	for _, id := range []string{"7", "7.pbspl4"} {
		p.as("cat").get(cabeus+"/jobs/"+id+"/offers").Want(http.StatusOK, `"options":["-l","walltime=03:50:00"]`, `"commands":["qalter -l walltime=03:50:00 7`)
	}
	p.as("cat").get(cabeus+"/jobs/8/offers").Want(http.StatusOK, `"offers":[]`)
	p.as("dan").get(cabeus + "/jobs/7/offers").Want(http.StatusForbidden)
	for _, route := range []string{"9/offers", "secret/offers", "7.pbs05a/offers", "7/offers?server=pbs05a"} {
		p.as("cat").get(cabeus + "/jobs/" + route).Want(http.StatusNotFound)
	}
}
