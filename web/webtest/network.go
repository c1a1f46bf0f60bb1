package webtest

import (
	"net/http"
	"strings"
	"sync/atomic"
	"time"
)

// network stands between the portal and its clients.
type network struct {
	latency, posts atomic.Int64
	hold           atomic.Pointer[hold]
}

type hold struct {
	matches func(status int) bool
	taken   atomic.Bool
}

// SetLatency delays each reply, with its cookies, after the portal has done the work.
func (n *network) SetLatency(latency time.Duration) { n.latency.Store(int64(latency)) }

// HoldReply keeps back the next page or redirect whose status matches until its client gives up, as it does on a second click.
// A test then need not race the latency. The result reports whether a reply has been caught.
func (n *network) HoldReply(matches func(status int) bool) (held func() bool) {
	h := &hold{matches: matches}
	n.hold.Store(h)
	return h.taken.Load
}

// Posts counts the POST requests that have arrived.
func (n *network) Posts() int64 { return n.posts.Load() }

func (n *network) serve(portal http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			n.posts.Add(1)
		}
		portal.ServeHTTP(&lateWriter{ResponseWriter: w, network: n, request: r}, r)
	})
}

func (n *network) delay(r *http.Request, status int) {
	h := n.hold.Load()
	isPage := strings.Contains(r.Header.Get("Accept"), "text/html")
	if h != nil && isPage && h.matches(status) && !h.taken.Swap(true) {
		<-r.Context().Done()
	}
	time.Sleep(time.Duration(n.latency.Load()))
}

type lateWriter struct {
	http.ResponseWriter
	network *network
	request *http.Request
	started bool
}

func (w *lateWriter) start(status int) {
	if !w.started {
		w.started = true
		w.network.delay(w.request, status)
	}
}

func (w *lateWriter) WriteHeader(status int) {
	w.start(status)
	w.ResponseWriter.WriteHeader(status)
}

func (w *lateWriter) Write(p []byte) (int, error) {
	w.start(http.StatusOK)
	return w.ResponseWriter.Write(p)
}

// Unwrap lets a handler reach the connection's deadlines.
func (w *lateWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }
