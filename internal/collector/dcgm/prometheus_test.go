package dcgm_test

import (
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"gpuportal/internal/collector/dcgm/promtest"
	"gpuportal/internal/job"
)

func answering(status int, body string) promtest.Interceptor {
	return func(w http.ResponseWriter, _ *http.Request) bool {
		w.Header().Set("Location", "/sign-in")
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
		return true
	}
}

func endless(w http.ResponseWriter, _ *http.Request) bool {
	for block := make([]byte, job.MiB); ; {
		if _, err := w.Write(block); err != nil {
			return true
		}
	}
}

func TestABadAnswerIsNamedAndGivesNoFigure(t *testing.T) {
	server := promtest.Start(t, scraped(labels("1", "n1", 0), 0, 100, 0))
	p, runs := clientOf(server), []job.Run{ran("1", "n1", 1, 0, 100)}
	p.Address = &url.URL{Scheme: "http", Host: server.Address.Host, User: url.UserPassword("SECRET-user", "SECRET-password")}
	wantFailure := func(want string) {
		t.Helper()
		completed, _, err := p.Runs(t.Context(), runs, nil)
		if err == nil || completed != nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error()+p.String(), "SECRET") {
			t.Errorf("got %v and %v from %s, want %q", completed, err, p, want)
		}
	}
	for want, intercept := range map[string]promtest.Interceptor{
		"out of reach":                        promtest.Down,
		"401 Unauthorized: check the user":    answering(http.StatusUnauthorized, "SECRET-user may not"),
		"200 OK, and not as Prometheus does":  answering(http.StatusOK, "<html>Sign in</html>"),
		"302 Found, and not as Prometheus":    answering(http.StatusFound, ""),
		"503 Service Unavailable":             answering(http.StatusServiceUnavailable, "starting"),
		"not as Prometheus does: check":       answering(http.StatusOK, `{"status":"success","data":{"result":[{"values":[[1,"x"]]}]}}`),
		"may be partial: one store is silent": answering(http.StatusOK, `{"status":"success","warnings":["one store is silent"],"data":{"result":[]}}`),
		"over the limit of 128 MB":            endless,
	} {
		server.Intercept(intercept)
		wantFailure(want)
	}
	server.Intercept(nil)
	p.Selector = `cluster=~"("`
	wantFailure("400 Bad Request: invalid parameter")

	server.Intercept(promtest.Hung)
	p.Timeout = 50 * time.Millisecond
	wantFailure("did not answer in 50ms")
}

func TestCredentialsReachPrometheus(t *testing.T) {
	server := promtest.Start(t, scraped(labels("1", "n1", 0), 0, 100, 0))
	basic, bearer := clientOf(server), clientOf(server)
	basic.Address = &url.URL{Scheme: "http", Host: server.Address.Host, User: url.UserPassword("Aladdin", "open sesame")}
	bearer.Token = func() (string, error) { return "abc=", nil }
	demand := func(header string) {
		server.Intercept(func(w http.ResponseWriter, request *http.Request) bool {
			return request.Header.Get("Authorization") != header && answering(http.StatusUnauthorized, "")(w, request)
		})
	}
	demand("Basic QWxhZGRpbjpvcGVuIHNlc2FtZQ==") // RFC 7617's example.
	_, _, err := basic.Survey(t.Context(), noon)
	check(t, err)
	demand("Bearer abc=")
	_, _, err = bearer.Survey(t.Context(), noon)
	check(t, err)
}
