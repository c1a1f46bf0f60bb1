package cluster_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"gpuportal/internal/cluster"
	"gpuportal/internal/estimate"
	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/slurm/sacct"
	"gpuportal/internal/site/sitefile"
)

func TestAnOffersOptionsAskForWhatWasOffered(t *testing.T) {
	s := must(sitefile.Load("../../examples/sites/slurm-lab.yaml"))
	has := s.Model("v100").Node()
	host := must(sacct.Hosts(s.Model("v100").Hosts[0]))[0]
	// Half of the only node is taken, with no end in sight.
	node := job.Node{Name: host, Vnodes: []job.VnodeState{{Has: has, Assigned: job.Resources{CPUs: has.CPUs / 2, GPUs: has.GPUs / 2, Mem: has.Mem / 2}}}}
	view := cluster.ViewOf(s, &job.Snapshot{Taken: captured, Interval: time.Minute, Nodes: []job.Node{node}, ListsReservations: true})
	report := func(args string) *cluster.NowReport {
		check := estimate.Query{Args: strings.Fields(args)}.Check(s, captured)
		return view.Report(&check, "")
	}
	for args, want := range map[string]string{
		"-p prorata -t 60 --gres=gpu:1 --mem=1G --exclusive": "share [] [--exclusive]",
		"-p prorata -t 60 --gres=gpu:4 --mem=1G":             "size [--gres=gpu:2] []",
	} {
		offer := report(args).Offers[0]
		same(t, want, fmt.Sprint(offer.Kind, " ", offer.Options, offer.Drop))
		taken := report(strings.Replace(args, strings.Join(offer.Drop, " "), "", 1) + " " + strings.Join(offer.Options, " "))
		same(t, cluster.StartsNow, taken.Start)
		same(t, offer.Cost.Total.String(), taken.Cost.Total.String())
	}
}
