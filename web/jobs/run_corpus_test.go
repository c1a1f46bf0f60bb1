package jobs_test

import (
	"bytes"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/accounting"
	"gpuportal/internal/scheduler/record"
	"gpuportal/internal/usage"
	"gpuportal/web/spend/spendtest"
)

// The figures are those of the corpus's expected.json, as the page rounds them.
func TestThePagesOfOtherCentresJobsShowTheirKnownUse(t *testing.T) {
	corpus := os.Getenv("PORTAL_CORPUS")
	if corpus == "" {
		t.Skip("PORTAL_CORPUS is not set")
	}
	p := spendtest.Start(t)
	admin := p.As(p.PortalAdmin("root"))
	const noProof = "A peak of 0 does not show"
	for _, file := range []struct {
		name, site string
		jobs       map[string][]string
	}{
		{"groningen-gpuutil.psv", "sciencecluster", map[string][]string{
			"7965768": {"8 | 12.6%", "1.2 GB", "GPUs | not measured | 1", "a peak of 90% GPU use and 19.6 GB of GPU memory"},
			"7946767": {"8 | 24%", "2.9 GB", "a peak of 54% GPU use and 7.6 GB"},
			"7939708": {"8 | 8.2%", "Memory | at least", noProof},
			"8150389": {"16 | 13.7%", "23.9 GB", "GPUs | not measured | 2", "a peak of 100% GPU use and 37.1 GB"},
			"8069225": {"8 | 74.4%", "25.2 GB", "a peak of 12% GPU use and 2.3 GB"},
			"7971484": {"16 | 0.8%", "339 MB", "GPUs | not measured | 4", noProof},
			"7961058": {"4 | 55.5%", "17 GB", noProof},
		}},
		{"jobstats-js1.psv", "sciencecluster", map[string][]string{
			"49589697": {"15 | 92.8%", "1 GB | 184.7%"},
			"60155093": {"12 | 9.4%", "128 GB | 61.6%", "1 worked, 0 sat idle | 1 | 98.6%", "node2 #1 | 98.6% | 100% | 77.6 GB of 80 GB"},
		}},
		{"reportseff-js1.psv", "sciencecluster", map[string][]string{
			"45352405": {"99.5%", "1.6 GB at its peak", "node1 #3 | not measured | 835 MB of 80 GB"},
			"46044267": {"96.2%", "40.5 GB at its peak", "1 worked, 0 sat idle, 1 not measured", "node2 #3 | 9.5% | 100% | 17 GB of 80 GB"},
		}},
		{"altair-dcgm-hook.log", "imperial", map[string][]string{
			"1": {"1 | 85.9%", "50 MB", "0 worked, 1 sat idle | 1 | 0%"},
		}},
	} {
		runs := recorded(t, filepath.Join(corpus, "job-use", file.name), p.Now())
		spendtest.Must(p.Ledger.ImportRuns(t.Context(), usage.Import{Site: file.site}, runs, nil))
		for id, phrases := range file.jobs {
			page := admin.Get(pageOf(t, p, file.site, id)).Want(http.StatusOK)
			shown := strings.Join(spendtest.Rows(page, "#use"), "\n") + "\n" + page.Text("#use p")
			for _, phrase := range phrases {
				if !strings.Contains(shown, phrase) {
					t.Errorf("job %s lacks %q in\n%s", id, phrase, shown)
				}
			}
		}
	}
}

// recorded reads a file that may lack what an import needs, and makes its runs end at one moment on the site's own server.
func recorded(t *testing.T, path string, end time.Time) (runs []job.Run) {
	file := spendtest.Must(accounting.Open(bytes.NewReader(spendtest.Must(os.ReadFile(path)))))
	same(t, nil, file.Inspect(time.UTC, func(e *record.Entry) error {
		run := e.Run
		run.Server, run.Start, run.End = "", end.Add(-run.Duration()), end
		runs = append(runs, run)
		return nil
	}))
	return runs
}
