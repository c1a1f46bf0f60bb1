package web

import (
	"github.com/go-chi/chi/v5"

	"gpuportal/internal/policy/impact"
	"gpuportal/internal/policy/reprice"
	"gpuportal/web/form"
	impactpages "gpuportal/web/policy/impact"
)

// Replays returns the store of drafts' replays. None is done unless some process runs its Watch.
func (c Config) Replays() *impact.Store { return impact.New(c.DB, c.Catalog, c.Cluster, c.Now) }

// mountImpact adds to the routes of one site's policy.
func (c Config) mountImpact(r chi.Router) {
	pages := impactpages.Pages{Replays: c.Replays(), Repricings: reprice.New(c.DB, c.Catalog, c.Now)}
	r = r.With(form.Small)
	r.Get("/impact", pages.Show)
	r.Post("/impact", pages.Start)
	r.Get("/impact/jobs", pages.Jobs)
	r.With(longRunning).Get("/reprice", pages.Preview)
	r.With(longRunning).Post("/reprice", pages.Reprice)
}
