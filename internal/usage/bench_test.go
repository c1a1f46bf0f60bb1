package usage_test

import (
	"io"
	"os"
	"os/exec"
	"slices"
	"testing"
	"time"

	"gpuportal/internal/scheduler/accounting"
	"gpuportal/internal/scheduler/record"
	"gpuportal/internal/usage"
	"gpuportal/internal/usage/usagetest"
)

const benchRuns = 500_000

// BenchmarkInspect runs gawk in the C locale, in which it is fastest. The two take turns, and their medians count.
func BenchmarkInspect(b *testing.B) {
	if _, err := exec.LookPath("gawk"); err != nil {
		b.Skip("the baseline needs gawk")
	}
	path := usagetest.Log(b, benchRuns, monday)
	const rounds = 7
	for b.Loop() {
		var baselines, times, memories []float64
		for range rounds {
			gawk := exec.Command("gawk", "{n+=NF}", path)
			gawk.Env = append(os.Environ(), "LC_ALL=C")
			baseline, _ := usagetest.Measure(func() { must(gawk.Output()) })
			var summary accounting.Summary
			took, memory := usagetest.Measure(func() { summary = inspect(path) })
			same(b, benchRuns, summary.Runs)
			baselines, times, memories = append(baselines, baseline), append(times, took), append(memories, memory)
		}
		slices.Sort(baselines)
		slices.Sort(times)
		b.ReportMetric(times[rounds/2], "inspect-s")
		b.ReportMetric(baselines[rounds/2], "gawk-s")
		b.ReportMetric(times[rounds/2]/baselines[rounds/2], "x-gawk-time")
		b.ReportMetric(slices.Max(memories), "peak-MB")
	}
}

func inspect(path string) accounting.Summary {
	file, tally := must(os.Open(path)), accounting.NewTally(time.UTC)
	defer file.Close()
	err := must(accounting.Open(file)).Read(time.UTC, func(e *record.Entry) error { tally.Add(e); return nil })
	return must(tally.Summary(), err)
}

// BenchmarkImport has as its baseline one COPY of the imported rows, already encoded, into the emptied table.
func BenchmarkImport(b *testing.B) {
	path := usagetest.Log(b, benchRuns, monday)
	for b.Loop() {
		f, ctx := open(b), b.Context()
		importLog := func() usage.Report {
			file := must(os.Open(path))
			defer file.Close()
			return must(f.ImportFile(ctx, usage.Import{Site: "cabeus"}, "test", file))
		}
		var first, second usage.Report
		took, memory := usagetest.Measure(func() { first = importLog() })
		again, memoryAgain := usagetest.Measure(func() { second = importLog() })
		same(b, [3]int{benchRuns, 0, benchRuns}, [3]int{first.Imported, first.Unpriced, second.Duplicates})

		conn, rows := must(f.database.Pool.Acquire(ctx)), must(os.Create(path+".rows"))
		must(conn.Conn().PgConn().CopyTo(ctx, rows, "COPY runs TO STDOUT (FORMAT binary)"))
		must(conn.Exec(ctx, "TRUNCATE runs"))
		must(rows.Seek(0, io.SeekStart))
		baseline, _ := usagetest.Measure(func() { must(conn.Conn().PgConn().CopyFrom(ctx, rows, "COPY runs FROM STDIN (FORMAT binary)")) })
		conn.Release()
		rows.Close()

		b.ReportMetric(took, "import-s")
		b.ReportMetric(again, "reimport-s")
		b.ReportMetric(baseline, "copy-s")
		b.ReportMetric(baseline/took, "x-copy-rate")
		b.ReportMetric(max(memory, memoryAgain), "peak-MB")
	}
}
