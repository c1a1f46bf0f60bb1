package collector_test

import (
	"bytes"
	"compress/gzip"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func (r *rig) archive(day string) {
	var zipped bytes.Buffer
	w, path := gzip.NewWriter(&zipped), filepath.Join(r.logs, day)
	must(w.Write(must(os.ReadFile(path))))
	must(0, w.Close())
	r.write(day+".gz", zipped.String())
	must(0, os.Remove(path))
}

func TestTheLogIsFollowedAcrossMidnight(t *testing.T) {
	r := pbsRig(t)
	r.write("20261224", ended(100, 1))
	half := len(ended(3, 1)) - 10
	r.write("20261225", ended(1, 2)+ended(3, 1)[:half])
	r.collect()
	r.wantRuns(2)

	r.write("20261225", ended(3, 1)[half:]+ended(4, 1))
	r.write("20261226", ended(5, 1))
	r.collect()
	r.wantRuns(5)

	// Yesterday's last line shows late.
	r.write("20261225", ended(6, 1))
	r.collect()
	r.wantRuns(6)
	same(t, 6, strings.Count(r.sent.String(), `"ending"`))
	same(t, false, r.said.has("WARN"))
}

func TestACollectorThatWasAwayForWeeksCatchesUp(t *testing.T) {
	r := pbsRig(t)
	r.write("20261225", ended(1, 1))
	r.collect()
	r.write("20261225", ended(2, 1))
	r.archive("20261225")
	for day := range 30 {
		r.write(captured.AddDate(0, 0, day+1).Format("20060102"), ended(10+day, 1))
	}
	r.archive("20261226")
	r.write("20261227", "not a record\n"+strings.TrimSpace(ended(3, 1)))
	r.collect()
	r.wantRuns(33)
	same(t, true, r.said.has("20261227 line=2"))

	before := r.sent.String()
	r.collect()
	same(t, false, strings.Contains(strings.TrimPrefix(r.sent.String(), before), "cursor"))
}

func TestNothingIsLostOrDoubledWhenThePortalFailsMidway(t *testing.T) {
	r := pbsRig(t)
	r.collect()
	r.write("20261225", ended(1, 1100))
	r.write("20261226", ended(2000, 5))
	for _, outage := range []struct {
		batch    int
		arrives  bool
		wantRuns int
	}{{1, false, 0}, {2, false, 1000}, {2, true, 1100}} {
		batch := 0
		r.intercept.Store(new(func(w http.ResponseWriter, request *http.Request) bool {
			if !strings.HasSuffix(request.URL.Path, "/runs") {
				return false
			}
			if batch++; batch != outage.batch {
				return false
			}
			if outage.arrives {
				r.Router.ServeHTTP(httptest.NewRecorder(), request)
			}
			w.WriteHeader(http.StatusBadGateway)
			return true
		}))
		r.wantFailure("out of reach")
		r.wantRuns(outage.wantRuns)
	}
	r.intercept.Store(nil)
	r.collect()
	r.wantRuns(1105)
}

func TestALogLongerThanOneBlockGoesInWhole(t *testing.T) {
	r := pbsRig(t)
	queued := strings.Repeat("12/25/2026 19:00:00;Q;1.pbspl4;queue="+strings.Repeat("q", 1000)+"\n", 3000)
	r.write("20261225", ended(1, 1)+queued+ended(2, 1)+queued+ended(3, 1)+"not a record\n")
	r.collect()
	r.wantRuns(3)
	same(t, true, r.said.has("line=6004"))
}

func TestSinceGoesBackButNeverSkips(t *testing.T) {
	r := pbsRig(t)
	r.write("20261220", ended(1, 1))
	r.write("20261223", ended(2, 1))
	r.collect()
	r.wantRuns(0)
	r.config.Since = captured.AddDate(0, 0, -3)
	r.collect()
	r.wantRuns(1)

	r.write("20261225", ended(3, 1))
	r.write("20261226", ended(4, 1))
	r.config.Since = captured.Add(24 * time.Hour)
	r.collect()
	r.wantRuns(3)
}

func TestALogThatWasReplacedOrRemovedIsNoticed(t *testing.T) {
	r := pbsRig(t)
	r.write("20261225", ended(1, 3))
	r.collect()
	path := filepath.Join(r.logs, "20261225")
	must(0, os.WriteFile(path, []byte(ended(4, 1)), 0o600))
	r.collect()
	r.wantRuns(4)

	must(0, os.Remove(path))
	r.wantFailure("has no log named for its day")
	r.write("20261228", ended(5, 1))
	r.collect()
	r.wantRuns(5)
	same(t, true, r.said.has("logs are gone"))
}
