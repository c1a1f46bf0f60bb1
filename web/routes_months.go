package web

import (
	"github.com/go-chi/chi/v5"

	"gpuportal/web/ledger"
	"gpuportal/web/link"
)

// mountMonths adds to the routes that have chosen a site. The store decides who may close and reopen.
func (c Config) mountMonths(r chi.Router) {
	pages := ledger.Months{Books: c.Books}
	r = r.With(longRunning)
	r.Get(link.Months, pages.List)
	r.Get(link.SiteExport, pages.Export)
	r.Get(link.Months+"/{month}", pages.Show)
	r.Post(link.Months+"/{month}/close", pages.Close)
	r.Post(link.Months+"/{month}/reopen", pages.Reopen)
}
