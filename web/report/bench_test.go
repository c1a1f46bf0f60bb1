package report_test

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"
	"time"

	"gpuportal/internal/access"
	"gpuportal/internal/allocation"
	"gpuportal/internal/job"
	"gpuportal/internal/report"
	"gpuportal/web/spend/spendtest"
)

// busyCentre has a year of runs, with a user for each 50 and a project for each 333.
type busyCentre struct {
	*centre
	runs, made int
	random     *rand.Rand
}

func fillYear(b *testing.B, runs int) *busyCentre {
	c := &busyCentre{centre: start(b), runs: runs, random: rand.New(rand.NewPCG(1, 0))}
	for c.made < runs {
		c.addNext(5000)
	}
	must(c.DB.Pool.Exec(b.Context(), `WITH added AS (INSERT INTO people (login, name, email, added_at)
		SELECT 'u' || n, 'User', '', now() FROM generate_series(0, $1::integer - 1) n RETURNING id, login)
		INSERT INTO scheduler_users (site_id, user_name, person_id) SELECT 'centre', login, id FROM added`, runs/50))
	must(c.DB.Pool.Exec(b.Context(), "VACUUM ANALYZE"))
	return c
}

// addNext imports the runs that end next. Most wait and run for hours, and one in a hundred for days. Half are measured.
func (c *busyCentre) addNext(count int) {
	const year = 365 * job.Day
	length := func(usual time.Duration) time.Duration {
		if c.random.IntN(100) == 0 {
			usual = 7 * job.Day
		}
		return time.Duration(c.random.Int64N(int64(usual))).Truncate(time.Second)
	}
	runs := make([]job.Run, count)
	for i := range runs {
		c.made++
		user := c.random.IntN(c.runs / 50)
		words := fmt.Sprintf("u%d p%d %s %s", user, user*3/20, [...]string{"short", "long"}[c.made%2], [...]string{"big1", "big2", "mig1"}[c.made%3])
		r := run(c.made, words, 1+c.random.IntN(4), "05-01 00:00", "05-01 00:00")
		r.End = r.End.Add(year / time.Duration(c.runs) * time.Duration(c.made-c.runs)).Truncate(time.Second)
		r.Start = r.End.Add(-length(6 * time.Hour))
		r.Submitted = r.Start.Add(-length(3 * time.Hour))
		if c.random.IntN(2) == 0 {
			r.Use = means(slices.Repeat([]float64{float64(c.random.IntN(101))}, r.Assigned.GPUs)...)
		}
		runs[i] = r
	}
	c.add(runs...)
}

// megabytesKept is the memory that the days of a year take.
func (c *busyCentre) megabytesKept() float64 {
	var before, after runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&before)
	c.page("&from=2026-05-02")
	runtime.GC()
	runtime.ReadMemStats(&after)
	return (float64(after.HeapAlloc) - float64(before.HeapAlloc)) / 1e6
}

func milliseconds(work func()) float64 {
	began := time.Now()
	work()
	return time.Since(began).Seconds() * 1000
}

// BenchmarkReport has a million runs beside 100,000. A first reading is that of a server which has just started.
func BenchmarkReport(b *testing.B) {
	const rounds = 21
	for b.Loop() {
		centres := [...]*busyCentre{fillYear(b, 100_000), fillYear(b, 1_000_000)}
		compare := func(name string, rounds int, measure func(*busyCentre) float64) {
			var times [2][]float64
			for round := range 2 * rounds {
				times[round%2] = append(times[round%2], measure(centres[round%2]))
			}
			slices.Sort(times[0])
			slices.Sort(times[1])
			b.ReportMetric(times[0][rounds/2], "small-"+name+"-ms")
			b.ReportMetric(times[1][rounds/2]/times[0][rounds/2], "x-"+name)
		}
		b.ReportMetric(centres[1].megabytesKept(), "large-kept-MB")
		for name, first := range map[string]string{"month": "2027-04-02", "year": "2026-05-02"} {
			open := func(c *busyCentre) float64 {
				return milliseconds(func() { c.page("&to=2027-05-01&from=" + first) })
			}
			span := allocation.Span{First: spendtest.Day(first), Last: spendtest.Day("2027-05-01")}
			compare(name+"-first", 3, func(c *busyCentre) float64 {
				return milliseconds(func() { must(report.New(c.DB, c.Catalog, c.Now).Read(b.Context(), access.Operator(), "centre", span)) })
			})
			compare(name, rounds, open)
			// Five minutes of runs.
			compare(name+"-after-import", rounds, func(c *busyCentre) float64 {
				c.addNext(c.runs / 100_000)
				return open(c)
			})
		}
	}
}
