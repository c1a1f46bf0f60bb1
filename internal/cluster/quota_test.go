package cluster_test

import (
	"testing"

	"gpuportal/internal/cluster"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
	"gpuportal/internal/site/builtin"
)

func TestAPartitionQoSCountsThePartitionsJobsInPlaceOfTheJobsQoS(t *testing.T) {
	s := must(builtin.Load("cirrus"))
	s.QoS = append(s.QoS, site.QoS{Name: "cap", Limits: site.Limits{MaxRunningPerUser: 3}})
	s.Queue("gpu-cascade", "").PartitionQoS = "cap"
	e := estimated(s, "-p gpu-cascade --qos=short -t 10 --gres=gpu:1", monday)
	// By itself, short allows one running job.
	for running, want := range map[int][]string{2: nil, 3: {"you have 3 of 3 running jobs"}} {
		own := []cluster.Use{{Queue: "gpu-cascade", QoS: "short", Running: 1}, {Queue: "gpu-cascade", QoS: "gpu", Running: running - 1}}
		feed := cluster.Feed{Fresh: true, Overview: cluster.Overview{Users: map[string][]cluster.Use{"member": own}}}
		same(t, want, job.Each(feed.UserLimits("member", e), func(f job.Finding) string { return f.Brief }))
	}
}
