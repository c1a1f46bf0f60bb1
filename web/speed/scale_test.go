package speed_test

import (
	"io"
	"net/http"
	"os"
	"slices"
	"testing"
	"time"

	"gpuportal/internal/access"
	"gpuportal/internal/allocation"
	"gpuportal/internal/usage"
	"gpuportal/internal/usage/usagetest"
	"gpuportal/web/link"
	"gpuportal/web/spend/spendtest"
	"gpuportal/web/webtest"
)

// ledger is a portal whose runs have been imported, and a PI's browser.
type ledger struct {
	*spendtest.Portal
	pi                   *webtest.Client
	perSecond, megabytes float64
}

func fillLedger(b *testing.B, runs int) *ledger {
	p := spendtest.Start(b)
	pi := p.Person("user0", spendtest.Site)
	p.Project = p.AddProject(spendtest.Site, "s1000", allocation.Newcomer{User: pi.Login, Role: access.PI})
	p.Current = p.AddPeriod(p.Project, "2026-09-01", "2027-08-31")
	p.Post(p.Project, p.Current, allocation.Grant, "5000000", "SBU")

	file := must(os.Open(usagetest.MeasuredLog(b, runs, p.Now())))
	defer os.Remove(file.Name())
	defer file.Close()
	var report usage.Report
	took, megabytes := usagetest.Measure(func() {
		report = must(p.Ledger.ImportFile(b.Context(), usage.Import{Site: spendtest.Site}, "test", file))
	})
	if report.Imported != runs {
		b.Fatalf("imported %d runs of %d", report.Imported, runs)
	}
	// As autovacuum would have by the time anyone looks, and so that it does not run while they do.
	must(p.DB.Pool.Exec(b.Context(), "VACUUM ANALYZE"))
	return &ledger{p, p.As(pi), float64(runs) / took, megabytes}
}

// read times a page, or as much of it as is asked for.
func (l *ledger) read(b *testing.B, path string, most int64) time.Duration {
	began := time.Now()
	reply, err := l.pi.HTTP.Get(l.URL + path)
	if err != nil {
		b.Fatal(err)
	}
	defer reply.Body.Close()
	if must(io.Copy(io.Discard, io.LimitReader(reply.Body, most))); reply.StatusCode != http.StatusOK {
		b.Fatalf("%s gives %s", path, reply.Status)
	}
	return time.Since(began)
}

// BenchmarkScale has 5,000,000 runs beside 500,000, from the same people over the same half year. It needs 10 GB of disk.
func BenchmarkScale(b *testing.B) {
	const whole, start, rounds = 1 << 30, 4 << 10, 41
	for b.Loop() {
		small, large := fillLedger(b, 500_000), fillLedger(b, 5_000_000)
		b.ReportMetric(small.perSecond, "small-runs/s")
		b.ReportMetric(large.perSecond/small.perSecond, "x-import-rate")
		b.ReportMetric(small.megabytes, "small-peak-MB")
		b.ReportMetric(large.megabytes, "large-peak-MB")

		id := small.Project.ID
		for _, page := range []struct {
			name, path string
			most       int64
		}{
			{"pi-page", link.Project(id), whole},
			{"job-list", link.ProjectJobs(id), whole},
			{"idle-list", link.ProjectRuns(id, usage.RunFilter{Avoidable: usage.UnusedGPUs}), whole},
			{"job-search", link.ProjectJobs(id) + "?job=nothing", whole},
			{"statement-start", link.StatementFor(id, small.Current.Span, ".csv"), start},
		} {
			var few, many []time.Duration
			for range rounds {
				few, many = append(few, small.read(b, page.path, page.most)), append(many, large.read(b, page.path, page.most))
			}
			slices.Sort(few)
			slices.Sort(many)
			b.ReportMetric(few[rounds/2].Seconds()*1000, "small-"+page.name+"-ms")
			b.ReportMetric(float64(many[rounds/2])/float64(few[rounds/2]), "x-"+page.name)
		}
	}
}

func must[T any](value T, err error) T { return spendtest.Must(value, err) }
