package main

import (
	"fmt"
	"os"
	"testing"

	"gpuportal/internal/job"
	"gpuportal/internal/usage"
	"gpuportal/internal/usage/usagetest"
	"gpuportal/web/spend/spendtest"
)

// BenchmarkJobs times the command for a usual user, who has one run in 300, and for a heavy one, who has one in 5, each under
// a name of its own, and 5,000 waiting jobs.
func BenchmarkJobs(b *testing.B) {
	for _, runs := range []int{100_000, 1_000_000} {
		b.Run(fmt.Sprint(runs), func(b *testing.B) {
			p := spendtest.Start(b)
			log := must(os.Open(usagetest.Log(b, runs, p.Now())))
			defer log.Close()
			must(p.Ledger.ImportFile(b.Context(), usage.Import{Site: spendtest.Site}, "test", log))
			// The command reads no daily totals, so they may be left as they are.
			must(p.DB.Pool.Exec(b.Context(), "UPDATE runs SET user_name = 'ann', name = 'align-' || job_id WHERE id % 5 = 0"))
			for _, login := range []string{"user0", "ann"} {
				p.Person(login, spendtest.Site)
			}
			term := terminal{p, b}
			waiting := make([]job.Live, 5000)
			for i := range waiting {
				waiting[i] = term.live(fmt.Sprint(3_000_000+i), fmt.Sprint("align-", i), 0)
			}
			term.list(waiting...)
			must(p.DB.Pool.Exec(b.Context(), "VACUUM ANALYZE"))
			for _, login := range []string{"user0", "ann"} {
				for _, args := range []string{"--days=30", "--days=180 --name=*a*", "--days=180 --name=none", "--days=180 --by-name"} {
					b.Run(login+" "+args, func(b *testing.B) {
						term := openTerminal(b, p, login)
						for b.Loop() {
							term.want(args, "of "+login+" at cabeus")
						}
					})
				}
			}
		})
	}
}
