package backtest_test

import (
	"bufio"
	"fmt"
	"io"
	"log/slog"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
	"time"

	"gpuportal/internal/catalog"
	"gpuportal/internal/postgres/pgtest"
	"gpuportal/internal/scheduler/record"
	"gpuportal/internal/site"
	"gpuportal/internal/usage"
	"gpuportal/internal/usage/backtest"
	"gpuportal/internal/usage/usagetest"
)

const benchRuns = 500_000

// writePBS writes a job of Cabeus. There are 184,320 different ones: 16 counts of cores, 120 sizes, 2 places and 48 time limits.
func writePBS(out io.Writer, id int, random *rand.Rand) {
	cpus, mem, start := 1+random.IntN(16), 1+random.IntN(120), 1_800_000_000+id*30
	fmt.Fprintf(out, "01/15/2027 09:00:00;E;%d.pbspl4;user=user%03d group=s%d jobname=train queue=gpu_normal ctime=%d start=%[4]d end=%d "+
		"exec_vnode=(cab%02d[%d]:ncpus=%d:ngpus=1:mem=%dgb) Resource_List.select=1:ncpus=%[8]d:ngpus=1:mem=%[9]dgb:model=mil_a100 "+
		"Resource_List.place=%s Resource_List.walltime=%02d:%d0:00 Exit_status=0 resources_used.walltime=00:10:00\n",
		id, id%300, 1000+id%60, start, start+600, 1+random.IntN(127), random.IntN(4), cpus, mem,
		[...]string{"free", "scatter:excl"}[random.IntN(2)], 1+random.IntN(8), random.IntN(6))
}

// writeSlurm writes a job of the lab. There are over 150,000 different ones. Half are scripts, and one in ten of those has a hidden --exclusive.
func writeSlurm(out io.Writer, id int, random *rand.Rand) {
	if id == 0 {
		fmt.Fprintln(out, "JobID|User|Account|State|Start|End|Timelimit|Partition|QOS|NodeList|AllocTRES|ReqTRES|SubmitLine")
	}
	cpus, mem, gpus, start := 1+random.IntN(16), 1+random.IntN(120), 1+random.IntN(2), 1_800_000_000+id*30
	givenCPUs, givenGPUs := cpus+cpus%2, gpus
	line := fmt.Sprintf("sbatch -J train -p gpu -c %d --mem=%dG --gres=gpu:a100:%d --wrap python train.py --seed %d", cpus, mem, gpus, id)
	if id%2 == 0 {
		line = "sbatch train.sh"
	}
	if id%20 == 0 {
		givenCPUs, givenGPUs = 64, 4
	}
	fmt.Fprintf(out, "%d|user%03d|p%d|COMPLETED|%d|%d|%02d:00:00|gpu|normal|a100-%d|cpu=%d,gres/gpu:a100=%d,mem=%dG,node=1|cpu=%d,gres/gpu:a100=%d,mem=%[10]dG,node=1|%[13]s\n",
		1+id, id%300, id%60, start, start+600, 1+random.IntN(23), 1+random.IntN(4), givenCPUs, givenGPUs, mem, cpus, gpus, line)
}

// BenchmarkBacktest has as its baseline the import of the same file into an empty ledger.
func BenchmarkBacktest(b *testing.B) {
	for _, c := range []struct {
		site    *site.Site
		write   func(io.Writer, int, *rand.Rand)
		unknown int
	}{{cabeus(), writePBS, 0}, {lab(), writeSlurm, benchRuns / 20}} {
		b.Run(string(c.site.Scheduler), func(b *testing.B) {
			file, random := must(os.Create(filepath.Join(b.TempDir(), "accounting"))), rand.New(rand.NewPCG(1, 0))
			defer file.Close()
			out := bufio.NewWriter(file)
			for id := range benchRuns {
				c.write(out, id, random)
			}
			must(0, out.Flush())
			for b.Loop() {
				must(file.Seek(0, io.SeekStart))
				tally := backtest.NewTally(c.site)
				took, memory := usagetest.Measure(func() { must(0, tally.AddFile(file, func(e *record.Entry) { b.Error(e.Message) })) })
				if got := tally.Report(); got.Exact != benchRuns-c.unknown || got.UnknownRequest != c.unknown {
					b.Errorf("got %+v", got)
				}
				must(file.Seek(0, io.SeekStart))
				baseline := secondsToImport(b, c.site, file)
				b.ReportMetric(took, "backtest-s")
				b.ReportMetric(baseline, "import-s")
				b.ReportMetric(took/baseline, "x-import-time")
				b.ReportMetric(memory, "peak-MB")
			}
		})
	}
}

func secondsToImport(b *testing.B, s *site.Site, file io.Reader) float64 {
	database := pgtest.Open(b)
	sites := must(catalog.Open(b.Context(), database, slog.New(slog.DiscardHandler)))
	if len(sites.History(s.ID)) == 0 {
		must(sites.Publish(b.Context(), catalog.Publication{Site: s, By: "test", Reason: "test"}))
	}
	var report usage.Report
	seconds, _ := usagetest.Measure(func() {
		report = must(usage.New(database, sites, time.Now).ImportFile(b.Context(), usage.Import{Site: s.ID}, "test", file))
	})
	if report.Imported != benchRuns {
		b.Errorf("got %+v", report)
	}
	return seconds
}
