package impact_test

import (
	"bufio"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
	"time"

	"gpuportal/internal/usage"
	"gpuportal/internal/usage/usagetest"
)

const benchRuns = 500_000

// benchLog writes 90 days of 300 users in 60 projects, and counts the jobs that ask for over 16 h.
func benchLog(b *testing.B, walltime func(*rand.Rand) time.Duration) (path string, long int) {
	path = filepath.Join(b.TempDir(), "accounting")
	file := must(os.Create(path))
	defer file.Close()
	out, random := bufio.NewWriter(file), rand.New(rand.NewPCG(1, 0))
	for id := range benchRuns {
		user := random.IntN(300)
		r := run{
			user: fmt.Sprintf("user%03d", user), group: fmt.Sprintf("s%d", 1000+user/5), daysAgo: 89 - id*90/benchRuns,
			nodes: [...]int{1, 1, 1, 1, 1, 1, 2, 4}[random.IntN(8)], asked: walltime(random),
		}
		if r.ran = time.Duration(1+random.IntN(int(r.asked.Seconds()))) * time.Second; r.asked > 16*h {
			long++
		}
		must(out.WriteString(r.record(id + 1)))
	}
	return must(path, out.Flush()), long
}

// BenchmarkReplay has the import of the same runs as its baseline. The draft changes every run's charge, and refuses a third.
func BenchmarkReplay(b *testing.B) {
	for _, workload := range []struct {
		name     string
		walltime func(*rand.Rand) time.Duration
	}{
		{"time limits in minutes", func(r *rand.Rand) time.Duration { return time.Duration(1+r.IntN(24*60)) * time.Minute }},
		{"few requests alike", func(r *rand.Rand) time.Duration { return time.Duration(1+r.IntN(24*3600)) * time.Second }},
	} {
		b.Run(workload.name, func(b *testing.B) {
			path, long := benchLog(b, workload.walltime)
			for b.Loop() {
				f, file := open(b, "cabeus"), must(os.Open(path))
				for project := range 60 {
					f.award(fmt.Sprintf("s%d", 1000+project), "2025-01-01", "2025-12-31", "2900000")
				}
				imported, _ := usagetest.Measure(func() { must(f.ledger.ImportFile(b.Context(), usage.Import{Site: "cabeus"}, "test", file)) })
				file.Close()
				f.edit(allow(16))
				d := f.edit(charge("40"))
				replayed, memory := usagetest.Measure(func() { f.replay(d) })
				r := f.replay(d).Result
				same(b, [3]int{benchRuns, benchRuns, long}, [3]int{r.Runs, r.Repriced, r.Refused})
				b.ReportMetric(imported, "import-s")
				b.ReportMetric(replayed, "replay-s")
				b.ReportMetric(replayed/imported, "x-import-time")
				b.ReportMetric(memory, "peak-MB")
			}
		})
	}
}
