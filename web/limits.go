package web

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/go-chi/chi/v5/middleware"
	"github.com/go-chi/httprate"

	"gpuportal/internal/job"
	"gpuportal/web/api"
	"gpuportal/web/submit"
	"gpuportal/web/ui"
)

// RequestTime is how long a request may take from its first byte to its reply's last, unless its route is long-running.
const RequestTime = time.Minute

// longRunningTime is for imports, statements and other work over a whole ledger.
const longRunningTime = time.Hour

type timerKey struct{}

// limitTime stops the work for a request that has run out of time. The server's own time-outs close its connection.
func (c Config) limitTime(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		ctx := r.Context()
		change := submit.IsChange(r)
		if change {
			// A second click drops the first one's connection. Its change must not stop half made, nor its answer be lost.
			ctx = context.WithoutCancel(ctx)
		}
		ctx, cancel := context.WithCancelCause(ctx)
		defer cancel(nil)
		if change && c.Running != nil {
			stop := context.AfterFunc(c.Running, func() { cancel(nil) })
			defer stop()
		}
		// A little early, so that there is still time to say so.
		timer := time.AfterFunc(RequestTime-5*time.Second, func() { cancel(context.DeadlineExceeded) })
		defer timer.Stop()
		next.ServeHTTP(w, r.WithContext(context.WithValue(ctx, timerKey{}, timer)))
	})
}

// longRunning goes after a route's guards, so that a stranger cannot hold a connection for long.
func longRunning(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		allowTime(w, r)
		next.ServeHTTP(w, r)
	})
}

func allowTime(w http.ResponseWriter, r *http.Request) {
	r.Context().Value(timerKey{}).(*time.Timer).Reset(longRunningTime)
	connection := http.NewResponseController(w)
	deadline := time.Now().Add(longRunningTime)
	_ = connection.SetReadDeadline(deadline) // A writer that is no connection has no deadlines.
	_ = connection.SetWriteDeadline(deadline)
}

// limitRate counts each address's requests on this server. Loopback is exempt: it is the machine's own operator, or a
// proxy that is not named, behind which everyone would share one allowance. So is a submit hook, which speaks for a whole
// cluster, and would let a burst through unchecked if it were turned away.
func (c Config) limitRate(next http.Handler) http.Handler {
	if c.RateLimit == 0 {
		return next
	}
	message := fmt.Sprintf("This address has sent over %s in a minute. Wait a little, and try again.", job.Count(c.RateLimit, "request"))
	limiter := httprate.NewRateLimiter(c.RateLimit, time.Minute, httprate.WithLimitHandler(func(w http.ResponseWriter, r *http.Request) {
		ui.Refuse(w, r, http.StatusTooManyRequests, "Too many requests", message)
	}))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		client := middleware.GetClientIPAddr(r.Context())
		isHook := c.Accounts.RemembersHook(api.Secret(r.Header.Get("Authorization")))
		if client.IsLoopback() || isHook || !limiter.RespondOnLimit(w, r, httprate.CanonicalizeIP(client.String())) {
			next.ServeHTTP(w, r)
		}
	})
}
