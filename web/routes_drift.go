package web

import (
	"github.com/go-chi/chi/v5"

	"gpuportal/internal/policy"
	"gpuportal/internal/policy/drift"
	"gpuportal/web/form"
	driftpages "gpuportal/web/policy/drift"
)

// Drift returns the store of the limits that schedulers have shown.
func (c Config) Drift() *drift.Store { return drift.New(c.DB, c.Now).WithNodes(c.Cluster) }

func (c Config) mountDrift(r chi.Router, drafts *policy.Store) {
	pages := driftpages.Pages{Drafts: drafts, Limits: c.Drift()}
	r.Get("/drift", pages.Show)
	r.With(form.Small).Post("/drift", pages.Take)
}
