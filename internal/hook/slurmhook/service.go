package slurmhook

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"os"
	"time"

	"github.com/go-chi/httprate"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/query"
)

// DefaultSocket is where the service listens, and where the filter and the commands look for it.
const DefaultSocket = "/run/gpuportal/hook.sock"

const (
	// filterRoute, with a site's id after it, is what the filter calls.
	filterRoute = "/slurm/"
	// maxBody has room for the largest script that the portal takes, as JSON.
	maxBody = 8 * job.MiB
	// requestsAMinute bounds each user's commands, since the portal's own limit spares the token. Jobs do not count.
	requestsAMinute = 3000
)

// Config says which portal the service speaks to for the users of this machine.
type Config struct {
	Portal *url.URL
	// Token has the scope hook.
	Token string
	// Run runs getent and sacctmgr.
	Run query.Run
	// Timeout bounds a command's request, and must end before the command gives up. The filter's has submissionTime.
	Timeout time.Duration
	Log     *slog.Logger
}

type service struct {
	Config
	transport http.RoundTripper
	limiter   *httprate.RateLimiter
	// names are by user id, and accounts by name.
	names, accounts *lookups
	backoff         backoff
}

// Listen opens a socket that every user may reach. It replaces one that a killed service left behind.
func Listen(ctx context.Context, socket string) (net.Listener, error) {
	if info, err := os.Lstat(socket); err == nil && info.Mode().Type() == fs.ModeSocket {
		other, err := new(net.Dialer).DialContext(ctx, "unix", socket)
		if err == nil {
			other.Close()
			return nil, fmt.Errorf("another service is listening on %s", socket)
		}
		os.Remove(socket)
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "unix", socket)
	if err != nil {
		return nil, err
	}
	if err := os.Chmod(socket, 0o666); err != nil { //nolint:gosec // It is for every user, and knows each.
		return nil, errors.Join(err, listener.Close())
	}
	return listener, nil
}

// Serve answers until the context ends, and then closes the listener.
func Serve(ctx context.Context, listener net.Listener, c Config) error {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	// A burst of jobs should not pay for a TLS handshake each.
	transport.MaxIdleConnsPerHost = transport.MaxIdleConns
	defer transport.CloseIdleConnections()
	s := &service{Config: c, transport: transport, limiter: httprate.NewRateLimiter(requestsAMinute, time.Minute)}
	s.names, s.accounts = newLookups(s.findName), newLookups(s.findDefaultAccount)
	s.backoff.stopped = ctx.Done()
	server := &http.Server{
		Handler:           http.MaxBytesHandler(s.routes(), int64(maxBody)),
		ConnContext:       withConnection,
		ReadHeaderTimeout: FilterTime,
		ReadTimeout:       c.Timeout,
		WriteTimeout:      c.Timeout + time.Second,
		IdleTimeout:       FilterTime,
		MaxHeaderBytes:    int(64 * job.KiB),
		ErrorLog:          slog.NewLogLogger(c.Log.Handler(), slog.LevelWarn),
	}
	stop := context.AfterFunc(ctx, func() { server.Close() })
	defer stop()
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// routes lets a user read, and ask for prices. The portal decides what each user may see.
func (s *service) routes() http.Handler {
	routes := http.NewServeMux()
	routes.HandleFunc("POST "+filterRoute+"{site}", s.answerFilter)
	routes.HandleFunc("GET /api/v1/", s.forward)
	routes.HandleFunc("POST /api/v1/sites/{site}/estimate", s.forward)
	routes.HandleFunc("POST /api/v1/sites/{site}/plan", s.forward)
	routes.HandleFunc("/", notForwarded)
	return routes
}
