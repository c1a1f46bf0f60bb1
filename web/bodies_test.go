package web_test

import (
	"bytes"
	"compress/gzip"
	"io"
	"net/http"
	"net/http/httptest"
	"runtime"
	"strings"
	"testing"

	"github.com/go-chi/chi/v5"

	"gpuportal/internal/account"
	"gpuportal/internal/hook"
	"gpuportal/internal/job"
	"gpuportal/web/link"
	"gpuportal/web/spend/spendtest"
)

const (
	formType      = "application/x-www-form-urlencoded"
	multipartType = "multipart/form-data; boundary=edge"
	jsonType      = "application/json"
	filePart      = "--edge\r\nContent-Disposition: form-data; name=\"file\"; filename=\"big\"\r\n\r\n"
	lastPart      = "\r\n--edge--\r\n"
)

// mostRead is how much of a body each route may take in before it refuses. Any other may take a form's worth.
var mostRead = map[string]job.Size{
	"/sites/{site}/check":                            70 * job.MiB, // most of which it drops, so that a browser shows the refusal
	"/admin/usage/import":                            2 * job.GiB,  // as a stream
	"/api/v1/sites/{site}/imports":                   2 * job.GiB,
	"/admin/new-site":                                32 * job.MiB,
	"/admin/sites/{site}/load":                       32 * job.MiB,
	"/admin/projects/load":                           16 * job.MiB,
	"/admin/sites/{site}/drift/accounts":             8 * job.MiB,
	"/api/v1/sites/{site}/drift/accounts":            8 * job.MiB,
	"/admin/usage/reconcile":                         33 * job.MiB,
	"/api/v1/sites/{site}/reconciliation":            16 * job.MiB,
	"/api/v1/sites/{site}/estimate":                  8 * job.MiB,
	"/api/v1/sites/{site}/servers/{server}/limits":   128 * job.MiB,
	"/api/v1/sites/{site}/servers/{server}/runs":     128 * job.MiB,
	"/api/v1/sites/{site}/servers/{server}/snapshot": 128 * job.MiB,
}

// flood is a body of undeclared length, which ends only so that a route with no limit fails the test.
type flood struct{ read job.Size }

var floodWater = bytes.Repeat([]byte("a"), 1<<16)

func (f *flood) Read(p []byte) (int, error) {
	if f.read > 3*job.GiB {
		return 0, io.EOF
	}
	n := copy(p, floodWater)
	f.read += job.Size(n)
	return n, nil
}

// bomb is the gzip of a head, and then of a filling repeated to a size.
func bomb(head, filling string, size job.Size) []byte {
	zip := func(text string) []byte {
		var zipped bytes.Buffer
		w := gzip.NewWriter(&zipped)
		spendtest.Must(io.WriteString(w, text))
		spendtest.Must(0, w.Close())
		return zipped.Bytes()
	}
	return append(zip(head), bytes.Repeat(zip(strings.Repeat(filling, int(job.MiB)/len(filling))), int(size/job.MiB))...)
}

// send asks as someone who may use the route, and says how much memory that took in all.
func (w *world) send(method, pattern, contentType, encoding string, body io.Reader) (*httptest.ResponseRecorder, job.Size) {
	who := portalAdmin
	if allowed := admitted[method+" "+pattern]; len(allowed) == 1 {
		who = allowed[0]
	}
	path := parameter.ReplaceAllStringFunc(pattern, func(name string) string { return w.fill(name, w.Project) })
	request := httptest.NewRequest(method, path+"?site="+spendtest.Site, io.NopCloser(body))
	request.Header.Set("Content-Type", contentType)
	request.Header.Set("Content-Encoding", encoding)
	request.Header.Set("Authorization", "Bearer "+w.tokens[who])
	request.AddCookie(w.SessionCookie(w.people[who]))
	if strings.Contains(pattern, "{server}") {
		request.Header.Set("Authorization", "Bearer "+w.tokens[collector])
	}
	if strings.HasSuffix(pattern, "/submissions") {
		request.Header.Set("Authorization", "Bearer "+w.HookToken(spendtest.Site))
		request.Header.Set(hook.UserHeader, "cat")
	}
	reply := httptest.NewRecorder()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	w.Router.ServeHTTP(reply, request)
	runtime.ReadMemStats(&after)
	return reply, job.Size(after.TotalAlloc - before.TotalAlloc)
}

const collector role = "a collector"

func newWorldWithCollector(t *testing.T) *world {
	w := newWorld(t)
	w.tokens[collector] = w.Token(nil, account.Collect)
	return w
}

func TestNoRouteTakesInAFloodOrABomb(t *testing.T) {
	if testing.Short() {
		t.Skip("it compresses gigabytes")
	}
	w := newWorldWithCollector(t)
	zipped := bomb(`{"script":"`, "a", 4*job.GiB)
	spendtest.Must(0, chi.Walk(w.Router, func(method, pattern string, _ http.Handler, _ ...func(http.Handler) http.Handler) error {
		if method == http.MethodGet {
			return nil
		}
		isStream := mostRead[pattern] == 2*job.GiB
		limit := max(mostRead[pattern], job.MiB)
		check := func(what string, reply *httptest.ResponseRecorder, read, allocated job.Size) {
			t.Helper()
			if reply.Code >= http.StatusInternalServerError || read > limit && reply.Code < http.StatusBadRequest {
				t.Errorf("%s answers %s with %d", pattern, what, reply.Code)
			}
			// A buffer that doubles as it fills allocates four times the limit in all, and the race detector doubles that.
			// A password's hash takes 20 MB.
			mostAllocated := 8*limit + 24*job.MiB
			if isStream {
				mostAllocated = 24 * job.MiB
			}
			if read > limit+job.MiB || allocated > mostAllocated {
				t.Errorf("%s reads %s of %s, and allocates %s", pattern, read, what, allocated)
			}
		}
		heads := map[string]string{formType: "reason=", multipartType: filePart}
		if strings.HasPrefix(pattern, "/api/") {
			heads = map[string]string{jsonType: `{"script":"`}
		}
		for contentType, head := range heads {
			water := new(flood)
			reply, allocated := w.send(method, pattern, contentType, "", io.MultiReader(strings.NewReader(head), water))
			check("a flood of "+contentType, reply, water.read, allocated)

			reply, allocated = w.send(method, pattern, contentType, "gzip", bytes.NewReader(zipped))
			check("a bomb of "+contentType, reply, 0, allocated)
			if contentType == jsonType && method != http.MethodDelete && !isStream && reply.Code != http.StatusRequestEntityTooLarge {
				t.Errorf("%s answers a bomb with %d", pattern, reply.Code)
			}
		}
		return nil
	}))
}

func TestABombThatBeginsWellIsRefused(t *testing.T) {
	if testing.Short() {
		t.Skip("it compresses gigabytes")
	}
	w := newWorldWithCollector(t)
	record := spendtest.Log(spendtest.Runs[0])
	for name, filling := range map[string]string{"one endless line": "\x00", "blank lines": "\n"} {
		upload := io.MultiReader(strings.NewReader(filePart), bytes.NewReader(bomb(record, filling, 4*job.GiB)), strings.NewReader(lastPart))
		reply, allocated := w.send(http.MethodPost, link.UsageImport, multipartType, "", upload)
		if !strings.Contains(reply.Body.String(), "times its size") || allocated > 64*job.MiB {
			t.Errorf("an import of %s gives %d, and allocates %s", name, reply.Code, allocated)
		}
	}

	// Each is within the limit in bytes, and would be many times that once decoded.
	for _, c := range []struct{ kind, head, filling, tail string }{
		{"runs", `{"runs":[`, "{},", "{}]}"},
		{"snapshot", `{"jobs":[`, "null,", "{}]}"},
		{"snapshot", `{"jobs":[{"options":[`, `"",`, `""]}]}`},
	} {
		body := append(bomb(c.head, c.filling, 16*job.MiB), bomb(c.tail, " ", 0)...)
		reply, allocated := w.send(http.MethodPost, "/api/v1/sites/{site}/servers/{server}/"+c.kind, jsonType, "gzip", bytes.NewReader(body))
		if reply.Code != http.StatusRequestEntityTooLarge || allocated > 128*job.MiB {
			t.Errorf("a report of %s%s… gives %d, and allocates %s", c.head, c.filling, reply.Code, allocated)
		}
	}
}
