package web

import (
	"net/http"

	"github.com/danielgtaylor/huma/v2"
	"github.com/go-chi/chi/v5"

	"gpuportal/internal/allocation"
	"gpuportal/internal/policy"
	"gpuportal/internal/policy/reprice"
	"gpuportal/internal/usage"
	"gpuportal/web/api"
	"gpuportal/web/api/reference"
	"gpuportal/web/link"
)

func (c Config) mountAPI(r chi.Router, projects *allocation.Store) {
	routes := api.Mount(r, c.Catalog, c.Now, api.Gate{Accounts: c.Accounts, Log: c.Log, Closed: c.Closed, LongRunning: longRunning})
	routes.Add(api.Stores{
		DB: c.DB, Catalog: c.Catalog, Cluster: c.Cluster, Drift: c.Drift(), Projects: projects, Alerts: c.alertPages().Alerts,
		Ledger: usage.New(c.DB, c.Catalog), Policy: policy.New(c.DB, c.Catalog, c.Now),
		Replays: c.Replays(), Repricings: reprice.New(c.DB, c.Catalog, c.Now),
	})
	if c.URL != "" {
		routes.Description().Servers = []*huma.Server{{URL: c.URL}}
	}
	r.With(c.openToVisitors).Get(link.APIReference, reference.Page{Description: routes.Description()}.Show)
	r.Get("/api", func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, link.To(r.Context(), link.APIReference), http.StatusFound)
	})
}
