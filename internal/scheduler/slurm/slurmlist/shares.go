package slurmlist

import (
	"regexp"
	"strconv"
	"strings"

	"gpuportal/internal/job"
)

var shareKinds = [...]job.ShareKind{job.Shard, job.MPS}

// sharesIn adds up the shards or MPS shares in a list of resources, by type.
func sharesIn(list string) []job.GPUShares {
	var all []job.GPUShares
	for _, kind := range shareKinds {
		for _, g := range Gres(string(kind), list) {
			same := job.Find(all, func(s *job.GPUShares) bool { return s.Kind == kind && s.Type == g.Type })
			if same != nil {
				same.Count += g.Count
			} else {
				all = append(all, job.GPUShares{Kind: kind, Type: g.Type, Count: g.Count})
			}
		}
	}
	return all
}

var (
	usedShares = regexp.MustCompile(`\b(shard|mps):(?:\(null\)|[^,(])*\(([^)]*)\)`)
	usedOfOne  = regexp.MustCompile(`(\d+)/(\d+)`)
)

// shareState reads a node's shares from its Gres and GresUsed. The latter has one of three forms: shard:5(3/4,2/4,0/4) gives the
// use of each GPU, shard:2(IDX:0-1) counts GPUs and not shares, and a bare shard:5 has only the total.
func shareState(gres, used string) job.ShareState {
	has := job.TotalShares(sharesIn(gres))
	gpus := countIn(gres)
	if has.Count == 0 || gpus == 0 {
		return job.ShareState{}
	}
	s := job.ShareState{Kind: has.Kind, Has: has.Count}
	count, perGPU := job.CountGPUs(Gres(string(has.Kind), used)), (has.Count+gpus-1)/gpus
	var parts []string
	for _, m := range usedShares.FindAllStringSubmatch(used, -1) {
		if m[1] == string(has.Kind) {
			parts = append(parts, m[2])
		}
	}
	switch details := strings.Join(parts, ","); {
	case strings.Contains(details, "IDX"):
		s.GPUs = count
	case details == "":
		s.Assigned, s.GPUs = count, (count+perGPU-1)/perGPU
		s.Free = s.GPUs*perGPU - count
		s.MostFree = s.Free
	default:
		s.Assigned = count
		for _, m := range usedOfOne.FindAllStringSubmatch(details, -1) {
			taken, _ := strconv.Atoi(m[1]) // One that is out of range fails the node's check.
			all, _ := strconv.Atoi(m[2])
			if taken > 0 {
				s.GPUs++
				s.Free += all - taken
				s.MostFree = max(s.MostFree, all-taken)
			}
		}
	}
	untouched := gpus - countIn(used) - s.GPUs
	if untouched > 0 {
		s.Free, s.MostFree = min(s.Free+untouched*perGPU, s.Has-s.Assigned), max(s.MostFree, perGPU)
	}
	return s
}

// shares returns what the job asks for, on a cluster that leaves shares out of its totals.
func (r *request) shares() []job.GPUShares {
	list, times := r.PerNode, r.NodeCount.Value
	if sharesIn(list) == nil {
		list, times = r.PerTask, r.Tasks.Value
	}
	all := sharesIn(list)
	for i := range all {
		all[i] = all[i].Times(min(max(1, times), job.MaxCount))
	}
	return all
}

// shares adds the options that ask for a job's shares. No job has them beside GPUs.
func (o *optionList) shares(r *request) {
	o.add("gres", strings.Join(job.Each(sharesIn(r.PerNode), job.GPUShares.Gres), ","))
	for _, s := range sharesIn(r.PerTask) {
		o.add("tres-per-task", s.TRES())
	}
}
