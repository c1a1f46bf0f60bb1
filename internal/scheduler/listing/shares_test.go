package listing_test

import (
	"fmt"
	"testing"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/listing"
)

func TestAGPUWhoseSharesAreInUseIsAssigned(t *testing.T) {
	for used, want := range map[string]struct {
		gpus   int
		shares job.ShareState
	}{
		"gpu:a100:0(IDX:N/A),shard:a100:32(8/8,8/8,8/8,8/8)":  {4, job.ShareState{Assigned: 32, GPUs: 4}},
		"gpu:a100:1(IDX:0),shard:a100:11(-/8,8/8,3/8,0/8)":    {3, job.ShareState{Assigned: 11, GPUs: 2, Free: 13, MostFree: 8}},
		"gpu:a100:2(IDX:0-1),shard:(null):7(0/8,0/8,2/8,5/8)": {4, job.ShareState{Assigned: 7, GPUs: 2, Free: 9, MostFree: 6}},
		"gpu:a100:1(IDX:3),shard:a100:2(IDX:0-1),mps:0":       {3, job.ShareState{GPUs: 2, Free: 8, MostFree: 8}},
		"gpu:a100:0(IDX:N/A),shard:a100:0(IDX:N/A)":           {0, job.ShareState{Free: 32, MostFree: 8}},
		"gpu:2,shard:9": {4, job.ShareState{Assigned: 9, GPUs: 2, Free: 7, MostFree: 7}},
	} {
		const node = `{"nodes":[{"name":"g01","state":["MIXED"],"cpus":64,"real_memory":512000,"gres":"gpu:a100:4(S:0-1),shard:a100:32(S:0-1)","gres_used":%q}]}`
		l := read(t, fmt.Sprintf(node, used))
		want.shares.Kind, want.shares.Has = job.Shard, 32
		same(t, want.shares, l.Nodes[0].Vnodes[0].Shares)
		same(t, want.gpus, listing.Summarise(l).GPUsAssigned)
	}
}

// The jobs had 3 and 2 shards, a GPU, 2 typed shards and 30 MPS shares on each of 2 nodes. One more waited for 5 shards.
func TestACaptureWithSharesHasTheirJobsAndGPUs(t *testing.T) {
	nodes, jobs := read(t, capture("22.05-sinfo-shares")), read(t, capture("22.05-squeue-shares"))
	same(t, listing.Summary{Nodes: 5, GPUs: 16, GPUsAssigned: 6, Running: 5, Waiting: 1}, listing.Summarise(nodes, jobs))
	same(t, []job.GPUShares{{Kind: job.Shard, Type: "a100", Count: 2}}, jobs.Jobs[3].Assigned.Shares)
	same(t, []job.GPUShares{{Kind: job.MPS, Count: 60}}, jobs.Jobs[4].Assigned.Shares)
	same(t, []string{"--nodes=2", "--gres=mps:30"}, jobs.Jobs[4].Options)
}
