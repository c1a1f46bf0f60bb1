package web

import (
	"github.com/go-chi/chi/v5"

	"gpuportal/internal/table"
	"gpuportal/web/jobs"
	"gpuportal/web/ledger"
	"gpuportal/web/link"
	"gpuportal/web/project"
	"gpuportal/web/report"
	"gpuportal/web/spend"
)

func (c Config) mountUsage(r chi.Router) {
	lists := jobs.Pages{Ledger: c.Ledger, Projects: c.Projects}
	r.With(c.signedIn).Get(link.MyJobs, lists.Mine)
	r.With(c.signedIn).Get(link.MyJobs+"/{run}", lists.Run)
	r.With(c.admins).Post(link.MyJobs+"/{run}/refund", lists.Refund)

	pages := ledger.Pages{Ledger: c.Ledger, Projects: c.Projects, Books: c.Books}
	readers := r.With(c.siteReaders)
	readers.Get(link.Usage, pages.Use)
	readers.Get(link.UsageJobs, pages.Jobs)
	readers.Get(link.UnmatchedRuns, pages.Unmatched)
	c.mountMonths(readers)
	readers.With(longRunning).Get(link.Report, report.Pages{Reports: c.Reports}.Show)
	reconciling := ledger.Reconciling{Store: c.Reconciler}
	readers.Get(link.Reconcile, reconciling.Show)
	readers.With(longRunning).Post(link.Reconcile, reconciling.Compare)
	c.mountCorrections(r, pages)
}

// mountSpend adds to the routes of one project.
func (c Config) mountSpend(r chi.Router) {
	pages := spend.Pages{Ledger: c.Ledger, Projects: c.Projects}
	r.Get("/", pages.Dashboard)
	r.Get("/jobs", jobs.Pages(pages).OfProject)
	statements := spend.Statements{Pages: pages, Books: c.Books}
	r = r.With(project.SeesAll, longRunning)
	r.Get("/statement", statements.Show)
	r.Get("/statement.csv", statements.File(table.CSV))
	r.Get("/statement.xlsx", statements.File(table.XLSX))
}
