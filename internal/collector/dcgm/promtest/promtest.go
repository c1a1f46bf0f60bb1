// Package promtest runs a real Prometheus on loopback, filled with series such as dcgm-exporter's, for tests.
package promtest

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

// Series has a sample at From, and then at each interval before To.
type Series struct {
	// Metric left empty is the utilisation.
	Metric, Labels string
	From, To       time.Time
	// Every left at zero is 30 seconds.
	Every time.Duration
	// Values repeat.
	Values []float64
}

// Labels returns those that dcgm-exporter gives one of a job's GPUs.
func Labels(id, host string, gpu int) string {
	return fmt.Sprintf(`hpc_job=%q,Hostname=%q,gpu="%d",UUID="GPU-%[2]s-%[3]d"`, id, host, gpu)
}

// Server is a Prometheus behind a proxy, which a test can make misbehave.
type Server struct {
	// Address is the proxy's.
	Address *url.URL
	// Queries counts the requests that have come.
	Queries atomic.Int64

	proxy     http.Handler
	intercept atomic.Pointer[Interceptor]
}

// Interceptor sees each request, and reports whether it has answered in Prometheus's place.
type Interceptor func(http.ResponseWriter, *http.Request) bool

// Intercept puts something in front of Prometheus, or with nil takes it away.
func (s *Server) Intercept(intercept Interceptor) { s.intercept.Store(&intercept) }

// Down is an Interceptor that closes the connection.
func Down(http.ResponseWriter, *http.Request) bool { panic(http.ErrAbortHandler) }

// Hung is an Interceptor that never answers.
func Hung(_ http.ResponseWriter, request *http.Request) bool {
	<-request.Context().Done()
	return true
}

func (s *Server) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	// The query is read first. Otherwise the server would notice no client that has gone, and could close it while the proxy still reads.
	query, _ := io.ReadAll(request.Body)
	request.Body = io.NopCloser(bytes.NewReader(query))
	s.Queries.Add(1)
	if intercept := *s.intercept.Load(); intercept == nil || !intercept(w, request) {
		s.proxy.ServeHTTP(w, request)
	}
}

// Start serves until the test ends. Series with the same labels must come in order of time.
func Start(t testing.TB, series ...Series) *Server {
	t.Helper()
	if testing.Short() {
		t.Skip("it needs Prometheus")
	}
	dir := t.TempDir()
	samples, config, data := filepath.Join(dir, "samples"), filepath.Join(dir, "empty.yml"), filepath.Join(dir, "data")
	check(t, os.WriteFile(samples, openMetrics(series), 0o600))
	check(t, os.WriteFile(config, nil, 0o600))
	fill := exec.CommandContext(t.Context(), "promtool", "tsdb", "create-blocks-from", "--max-block-duration=2000h", "openmetrics", samples, data)
	if said, err := fill.CombinedOutput(); err != nil {
		t.Fatalf("promtool, which scripts/ensure-installed prometheus installs: %v\n%s", err, said)
	}
	s := &Server{proxy: httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: serve(t, config, data)})}
	s.Intercept(nil)
	front := httptest.NewServer(s)
	t.Cleanup(front.Close)
	s.Address = &url.URL{Scheme: "http", Host: front.Listener.Addr().String()}
	return s
}

func openMetrics(series []Series) []byte {
	var text []byte
	for _, s := range series {
		if s.Metric == "" {
			s.Metric = "DCGM_FI_DEV_GPU_UTIL"
		}
		if s.Every == 0 {
			s.Every = 30 * time.Second
		}
		for i, at := 0, s.From; at.Before(s.To); i, at = i+1, at.Add(s.Every) {
			text = fmt.Appendf(text, "%s{%s} %v %d\n", s.Metric, s.Labels, s.Values[i%len(s.Values)], at.Unix())
		}
	}
	return append(text, "# EOF\n"...)
}

var listening = regexp.MustCompile(`msg="Listening on" address=(127\.0\.0\.1:\d+)`)

// serve lets Prometheus choose its port, and reads that from its log.
func serve(t testing.TB, config, data string) (host string) {
	server := exec.CommandContext(t.Context(), "prometheus", "--web.listen-address=127.0.0.1:0",
		"--config.file="+config, "--storage.tsdb.path="+data, "--storage.tsdb.retention.time=10y")
	log, err := server.StderrPipe()
	check(t, err)
	check(t, server.Start())
	t.Cleanup(func() { _ = server.Wait() })
	said, ready := "", false
	for lines := bufio.NewScanner(log); lines.Scan(); {
		said += lines.Text() + "\n"
		ready = ready || strings.Contains(lines.Text(), "Server is ready")
		if address := listening.FindStringSubmatch(said); ready && address != nil {
			return address[1]
		}
	}
	t.Fatalf("Prometheus did not start:\n%s", said)
	return ""
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
