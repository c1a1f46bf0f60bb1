// Package web is the portal's HTTP face: the route list and its middleware. Each area's handlers and pages have a folder.
package web

import (
	"cmp"
	"context"
	"log/slog"
	"net/http"
	"slices"
	"strings"

	"github.com/go-chi/chi/v5"
	"github.com/go-chi/chi/v5/middleware"

	"gpuportal/internal/account/sso"
	"gpuportal/internal/job"
	"gpuportal/internal/mail"
	"gpuportal/internal/stores"
	"gpuportal/static"
	"gpuportal/web/build"
	"gpuportal/web/check"
	"gpuportal/web/home"
	"gpuportal/web/live"
	"gpuportal/web/metrics"
	"gpuportal/web/plan"
	"gpuportal/web/queues"
	"gpuportal/web/saved"
	"gpuportal/web/ui"
)

// Config is what the portal's routes work with.
type Config struct {
	stores.Stores
	Log  *slog.Logger
	Demo bool

	// Mail is nil if mail is not set up, and otherwise needs URL.
	Mail *mail.Sender
	// Provider is nil without single sign-on, and otherwise needs URL.
	Provider *sso.Provider
	// URL is the portal's public address with no final slash, or empty. The portal is served under its path.
	URL string
	// Closed keeps visitors from the builder, the checker, the queues and the estimate API.
	Closed bool
	// TrustedProxies are the networks whose X-Forwarded-For is believed.
	TrustedProxies []string
	// RateLimit is how many requests one address may send in a minute. Zero means any number.
	RateLimit int
	// Metrics is nil if none are kept.
	Metrics     *metrics.Metrics
	LogRequests bool
	// Running, if it is set, ends when the server cuts off its requests. A form's change goes on until then if its browser leaves.
	Running context.Context
}

// New returns every route of the portal.
func New(c Config) chi.Router {
	r := chi.NewRouter()
	r.Use(c.clientAddress, c.observe, secureHeaders, compress(), c.underPrefix, c.limitTime, middleware.GetHead)
	r.Use(c.beginVisit, recoverPanic, c.limitRate, c.recognise, refuseCrossSite())
	r.Use(c.alertPages().OfferCount, c.forms().Once)
	r.NotFound(ui.NotFound)
	r.MethodNotAllowed(methodNotAllowed)

	r.Get("/healthz", alive)
	r.Get("/readyz", c.ready)
	r.Get("/static/{asset}", static.Serve)
	c.mountAPI(r)

	r.With(c.openToVisitors).Get("/", home.Show)
	r.Route("/sites/{site}", func(r chi.Router) {
		r.Use(c.openToVisitors, chooseSite)
		r.Get("/", toBuilder)
		builder := build.New(c.Projects, c.Ledger, c.Catalog, c.Cluster, c.Accuracy)
		r.Get("/build", builder.Show)
		r.Post("/build", builder.Show)
		r.Get("/build/script", build.Download)
		r.Get("/check", check.Show)
		r.Post("/check", check.Page{Projects: c.Projects, Cluster: c.Cluster}.Submit)
		r.Get("/plan", plan.Page{Projects: c.Projects}.Show)

		livePages := live.New(c.Cluster)
		r.Get("/queues", queues.Page{Live: livePages}.Show)
		r.Get("/queues/nodes", livePages.Nodes)
		r.Get("/queues/node", livePages.Node)
		r.With(c.signedIn).Get("/queues/jobs", livePages.Jobs)

		savedJobs, r := saved.Pages{Projects: c.Projects}, r.With(c.signedIn)
		r.Get("/saved", savedJobs.Show)
		r.Post("/saved", savedJobs.Save)
		r.Post("/saved/{saved}/delete", savedJobs.Delete)
	})
	c.mountAccounts(r)
	c.mountProjects(r)
	c.mountUsage(r)
	c.mountAlerts(r)
	c.mountPolicy(r)
	return r
}

func methodNotAllowed(w http.ResponseWriter, r *http.Request) {
	routes := chi.RouteContext(r.Context()).Routes
	path := cmp.Or(r.URL.RawPath, r.URL.Path)
	allowed := slices.DeleteFunc([]string{http.MethodGet, http.MethodPost, http.MethodDelete}, func(method string) bool {
		return !routes.Match(chi.NewRouteContext(), method, path)
	})
	if len(allowed) == 0 {
		ui.NotFound(w, r)
		return
	}
	w.Header().Set("Allow", strings.Join(allowed, ", "))
	ui.Refuse(w, r, http.StatusMethodNotAllowed, "Not possible here", "This address takes only "+job.List(allowed, "and")+" requests.")
}
