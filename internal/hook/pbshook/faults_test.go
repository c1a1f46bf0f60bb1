package pbshook_test

import (
	"encoding/json"
	"encoding/pem"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"gpuportal/web/spend/spendtest"
)

const (
	refused = `{"refused": true, "message": "No funds."}`
	// falsePrice must be cleared whatever becomes of the question.
	falsePrice = "qsub -l portal_price=0"
)

func serve(t *testing.T, handler http.HandlerFunc) *httptest.Server {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server
}

func answering(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

func hang(_ http.ResponseWriter, r *http.Request) {
	_, _ = io.Copy(io.Discard, r.Body)
	<-r.Context().Done()
}

func drip(w http.ResponseWriter, r *http.Request) {
	for r.Context().Err() == nil {
		_, _ = io.WriteString(w, " ")
		_ = http.NewResponseController(w).Flush()
		time.Sleep(50 * time.Millisecond)
	}
}

func TestAJobGoesThroughUnlessThePortalPlainlyRefusesIt(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		portal http.HandlerFunc
		why    string
	}{
		"an error":                 {answering(http.StatusServiceUnavailable, refused), "answered 503"},
		"a token that has expired": {answering(http.StatusUnauthorized, `{"detail": "The token has expired."}`), "has expired"},
		"a web page":               {answering(http.StatusOK, "<html>"), "not a portal"},
		"a list":                   {answering(http.StatusOK, "[]"), "not a portal"},
		"a word for a boolean":     {answering(http.StatusOK, `{"refused": "no", "message": ""}`), "not a portal"},
		"a megabyte":               {answering(http.StatusOK, strings.Repeat(" ", 1<<20)+refused), "not a portal"},
		"no price":                 {answering(http.StatusOK, `{"refused": false, "message": "It cannot be told."}`), "cannot be told"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			install(t, serve(t, c.portal).URL, "cabeus", "secret").run(falsePrice, request{}).expectUnchecked(t, c.why)
		})
	}
}

func TestAJobGoesThroughWhenThePortalIsStopped(t *testing.T) {
	t.Parallel()
	portal := serve(t, answering(http.StatusOK, refused))
	pbs := install(t, portal.URL, "cabeus", "secret")
	pbs.run("qsub", request{}).expectRefusal(t, "No funds.")
	portal.Close()
	pbs.run(falsePrice, request{}).expectUnchecked(t, "Connection refused")
	pbs.run("qalter -l select=9", request{Job: held}).expectUnchecked(t, "Connection refused")
}

func TestAJobGoesThroughWhenTheAnswerComesByteByByte(t *testing.T) {
	t.Parallel()
	installAsPrinted(t, serve(t, drip).URL).run(falsePrice, request{}).expectUnchecked(t, "no answer within 2 seconds")
}

func TestAJobGoesThroughOnTheAlarm(t *testing.T) {
	t.Parallel()
	pbs := install(t, serve(t, hang).URL, "cabeus", "secret")
	// This asks nothing, and gets the imports done before any alarm.
	pbs.run("qalter -N other", request{Job: held}).expect(t, oldPrice)
	pbs.run(falsePrice, request{AlarmSeconds: 1}).expectUnchecked(t, "KeyboardInterrupt")
}

func TestAJobGoesThroughWhenTheNameLookupHangs(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	hungLookup := "import socket, time\nsocket.getaddrinfo = lambda *_: time.sleep(600)\n"
	spendtest.Must(0, os.WriteFile(filepath.Join(dir, "sitecustomize.py"), []byte(hungLookup), 0o600))
	pbs := installAsPrinted(t, serve(t, answering(http.StatusOK, refused)).URL, "PYTHONPATH="+dir)
	pbs.run("qsub", request{}).expectUnchecked(t, "no answer within 2 seconds")
}

func TestASlowPortalIsLeftAloneForAWhile(t *testing.T) {
	t.Parallel()
	var questions atomic.Int32
	portal := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if questions.Add(1) == 1 {
			hang(w, r)
		}
		_, _ = io.WriteString(w, refused)
	})
	pbs := installAsPrinted(t, portal.URL)
	pbs.run("qsub", request{}).expectUnchecked(t, "no answer within 2 seconds")
	pbs.run("qsub", request{}).expectUnchecked(t, "was slow less than 30 seconds ago")
	spendtest.Must(0, os.Chtimes(pbs.config+".slow", time.Time{}, time.Now().Add(-31*time.Second)))
	pbs.run("qsub", request{}).expectRefusal(t, "No funds.")
}

func TestAFaultInTheConfigFileIsLoggedWithoutTheToken(t *testing.T) {
	t.Parallel()
	pbs := install(t, serve(t, answering(http.StatusOK, refused)).URL, "cabeus", "")
	for _, config := range []string{"", "secret", `["secret"]`, `{"Token": "secret"}`, `{"token": "secret\nsecret"}`} {
		pbs.configure(config)
		o := pbs.run(falsePrice, request{})
		o.expectUnchecked(t, "config file")
		if strings.Contains(o.Log, "secret") {
			t.Errorf("the log shows the token: %s", o.Log)
		}
	}
}

func TestTheTokenGoesToNoProxyAndFollowsNoRedirect(t *testing.T) {
	t.Parallel()
	other := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("another server was called") })
	portal := serve(t, http.RedirectHandler(other.URL, http.StatusFound).ServeHTTP)
	pbs := install(t, portal.URL, "cabeus", "secret", "http_proxy="+other.URL, "no_proxy=", "NO_PROXY=")
	pbs.run("qsub", request{}).expectUnchecked(t, "answered 302")
}

func TestThePortalsCertificateMustBeTrusted(t *testing.T) {
	t.Parallel()
	portal := httptest.NewTLSServer(answering(http.StatusOK, refused))
	t.Cleanup(portal.Close)
	pbs := install(t, portal.URL, "cabeus", "secret")
	pbs.run("qsub", request{}).expectUnchecked(t, "CERTIFICATE_VERIFY_FAILED")

	authority := filepath.Join(t.TempDir(), "ca.pem")
	spendtest.Must(0, os.WriteFile(authority, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: portal.Certificate().Raw}), 0o600))
	pbs.configure(`{"token": "secret", "ca_file": ` + string(spendtest.Must(json.Marshal(authority))) + `}`)
	pbs.run("qsub", request{}).expectRefusal(t, "No funds.")
}
