package web

import (
	"fmt"
	"net/http"
	"runtime/debug"

	"github.com/go-chi/chi/v5"

	"gpuportal/internal/job"
	"gpuportal/web/link"
	"gpuportal/web/ui"
)

const contentSecurityPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

func secureHeaders(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h := w.Header()
		h.Set("Content-Security-Policy", contentSecurityPolicy)
		h.Set("X-Content-Type-Options", "nosniff")
		// A builder address holds the user's command.
		h.Set("Referrer-Policy", "same-origin")
		next.ServeHTTP(w, r)
	})
}

func (c Config) beginVisit(next http.Handler) http.Handler {
	hiddenFields := c.forms().HiddenFields
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		now := c.Now()
		visit := &ui.Visit{
			Method: r.Method, Path: r.URL.Path,
			Now: now, Sites: c.Catalog.Listed(now), AllSites: c.Catalog.Sites(now), History: c.Catalog.History,
			PortalURL: c.URL, Demo: c.Demo, Log: c.Log, HiddenFields: hiddenFields,
		}
		r = r.WithContext(ui.WithVisit(r.Context(), visit))
		if last := ui.LastSiteCookie.Get(r); !c.Catalog.Hidden(last) {
			visit.LastSite = visit.SiteByID(last)
		}
		visit.AllowTime = func() { allowTime(w, r) }
		visit.Address = returnAddress(r)
		next.ServeHTTP(w, r)
	})
}

func recoverPanic(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		defer func() {
			switch cause := recover(); cause {
			case nil:
			case http.ErrAbortHandler:
				panic(cause)
			default:
				ui.Fail(w, r, fmt.Errorf("panic: %v\n%s", cause, debug.Stack()))
			}
		}()
		next.ServeHTTP(w, r)
	})
}

func refuseCrossSite() func(http.Handler) http.Handler {
	protection := http.NewCrossOriginProtection()
	protection.SetDenyHandler(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		ui.Refuse(w, r, http.StatusForbidden, "Sent from another site", "The portal takes forms only from its own pages, so nothing was changed.")
	}))
	return protection.Handler
}

// chooseSite makes the site in the address the visit's own.
func chooseSite(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		visit := ui.VisitOf(r.Context())
		id := chi.URLParam(r, "site")
		visit.Site = visit.SiteByID(id)
		if visit.Site == nil {
			ui.Refuse(w, r, http.StatusNotFound, "No such site", "This portal has no site called "+job.Quote(id)+".")
			return
		}
		next.ServeHTTP(w, r)
	})
}

func toBuilder(w http.ResponseWriter, r *http.Request) {
	http.Redirect(w, r, link.To(r.Context(), link.Builder(ui.VisitOf(r.Context()).Site.ID)), http.StatusFound)
}
