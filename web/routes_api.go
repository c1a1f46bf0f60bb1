package web

import (
	"net/http"

	"github.com/danielgtaylor/huma/v2"
	"github.com/go-chi/chi/v5"

	"gpuportal/web/api"
	"gpuportal/web/api/reference"
	"gpuportal/web/link"
)

func (c Config) mountAPI(r chi.Router) {
	routes := api.Mount(r, c.Catalog, c.Cluster, c.Now, api.Gate{Accounts: c.Accounts, Projects: c.Projects, Log: c.Log, Closed: c.Closed, LongRunning: longRunning})
	routes.Add(c.Stores)
	if c.URL != "" {
		routes.Description().Servers = []*huma.Server{{URL: c.URL}}
	}
	r.With(c.openToVisitors).Get(link.APIReference, reference.Page{Description: routes.Description()}.Show)
	r.Get("/api", func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, link.To(r.Context(), link.APIReference), http.StatusFound)
	})
}
