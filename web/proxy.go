package web

import (
	"net/http"
	"net/url"
	"strings"

	"github.com/go-chi/chi/v5/middleware"

	"gpuportal/web/link"
)

// clientAddress finds who is asking, for limits, logs and the list of sessions.
func (c Config) clientAddress(next http.Handler) http.Handler {
	if len(c.TrustedProxies) > 0 {
		next = middleware.ClientIPFromXFF(c.TrustedProxies...)(next)
	}
	return middleware.ClientIPFromRemoteAddr(next)
}

// underPrefix takes the path of the portal's address off each request, so that routes work as if they were at the root.
// link.To puts it back. Health checks are also answered at the root.
func (c Config) underPrefix(next http.Handler) http.Handler {
	public, err := url.Parse(c.URL)
	if err != nil || public.Path == "" {
		return next
	}
	prefix := public.Path
	mux := http.NewServeMux()
	mux.Handle("/healthz", next)
	mux.Handle("/readyz", next)
	mux.Handle("/{$}", http.RedirectHandler(prefix+"/", http.StatusFound))
	mux.Handle(prefix+"/", http.StripPrefix(prefix, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if from, err := url.Parse(r.Referer()); err == nil && strings.HasPrefix(from.Path, prefix+"/") {
			from.Path = strings.TrimPrefix(from.Path, prefix)
			r.Header.Set("Referer", from.String())
		}
		next.ServeHTTP(w, r.WithContext(link.Under(r.Context(), prefix)))
	})))
	return mux
}
