package sacct

import (
	"slices"
	"strings"

	"gpuportal/internal/job"
)

// mostShareTypes is far more than any cluster tracks.
const mostShareTypes = 100

// sharesNamed reads gres/shard, gres/mps and their types.
func sharesNamed(name string, count int) (job.GPUShares, bool) {
	resource, generic := strings.CutPrefix(name, "gres/")
	if !generic {
		return job.GPUShares{}, false
	}
	return job.SharesNamed(resource, count)
}

func isShare(name string) bool {
	_, is := sharesNamed(name, 0)
	return is
}

// countedOnce takes the shares of each type out of their total, which Slurm lists beside them.
func countedOnce(listed []job.GPUShares) []job.GPUShares {
	for i, total := range listed {
		for _, typed := range listed {
			if total.Type == "" && typed.Type != "" && typed.Kind == total.Kind {
				listed[i].Count -= typed.Count
			}
		}
	}
	slices.SortFunc(listed, func(a, b job.GPUShares) int { return strings.Compare(a.Name(), b.Name()) })
	listed = slices.DeleteFunc(listed, func(s job.GPUShares) bool { return s.Count <= 0 })
	if len(listed) == 0 {
		return nil
	}
	return listed
}
