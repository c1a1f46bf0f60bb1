package web

import (
	"cmp"
	"log/slog"
	"net/http"
	"time"

	"github.com/go-chi/chi/v5"
	"github.com/go-chi/chi/v5/middleware"
)

// observe counts and logs each request by its route. An address is never logged, since its query may hold a one-time
// link or a user's command.
func (c Config) observe(next http.Handler) http.Handler {
	if c.Metrics == nil && !c.LogRequests {
		return next
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		began := time.Now()
		reply := middleware.NewWrapResponseWriter(w, r.ProtoMajor)
		next.ServeHTTP(reply, r)
		route := "other"
		status := cmp.Or(reply.Status(), http.StatusOK)
		took := time.Since(began)
		if pattern := chi.RouteContext(r.Context()).RoutePattern(); pattern != "" && (r.Method == http.MethodGet || r.Method == http.MethodPost || r.Method == http.MethodDelete) {
			route = r.Method + " " + pattern
		}
		if c.Metrics != nil {
			c.Metrics.Answered(route, status, took)
		}
		if c.LogRequests {
			c.Log.LogAttrs(r.Context(), slog.LevelInfo, "request", slog.String("route", route), slog.Int("status", status),
				slog.Duration("took", took), slog.String("client", middleware.GetClientIPAddr(r.Context()).String()))
		}
	})
}
