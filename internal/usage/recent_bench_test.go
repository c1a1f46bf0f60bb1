package usage_test

import (
	"fmt"
	"testing"
	"time"

	"gpuportal/internal/access"
	"gpuportal/internal/job"
	"gpuportal/internal/usage"
)

// BenchmarkRunsNamed reads the names of one user who has all of a ledger's runs, which span half a year.
func BenchmarkRunsNamed(b *testing.B) {
	for _, size := range []int{20_000, 200_000} {
		f, one := open(b), job.Allotment{Nodes: 1, Resources: job.Resources{CPUs: 4, GPUs: 1}}
		runs := make([]job.Run, size)
		for i := range runs {
			end := monday.Add(-180 * job.Day / time.Duration(size) * time.Duration(i))
			runs[i] = job.Run{
				Server: "pbspl4", ID: fmt.Sprint(i), Name: "common", User: "ann", Queue: "gpu_normal", Start: end.Add(-time.Hour), End: end,
				EndState: job.Completed, Asked: one, Assigned: one, ExecVnode: "(cab01[0]:ncpus=4:ngpus=1)",
			}
			switch {
			case i == size/3:
				runs[i].Name = "once"
			case i%(size/180) == 0:
				runs[i].Name = "daily"
			case i%2 == 0:
				runs[i].Name = fmt.Sprint("sweep-", i)
			}
		}
		must(f.ImportRuns(b.Context(), usage.Import{Site: "cabeus"}, runs, nil))
		must(f.database.Pool.Exec(b.Context(), "ANALYZE"))
		for _, name := range []string{"never", "once", "daily", "common"} {
			like := usage.Run{Site: "cabeus", Day: usage.DayOf(monday), Facts: job.Run{User: "ann", Name: name}}
			latest := must(f.Runs(b.Context(), access.Operator(), usage.RunFilter{Filter: usage.Filter{Site: "cabeus"}, Search: name}, "", 1))
			if len(latest.Runs) > 0 {
				like = latest.Runs[0]
			}
			b.Run(fmt.Sprintf("%d/%s", size, name), func(b *testing.B) {
				for b.Loop() {
					must(f.RunsNamedLike(b.Context(), access.Operator(), &like, usage.DayOf(monday)))
				}
			})
		}
	}
}
