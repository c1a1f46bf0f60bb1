package recovery_test

import (
	"bytes"
	"encoding/json"
	"net/http"
	"net/url"
	"os"
	"strings"
	"testing"

	"gpuportal/internal/account"
	"gpuportal/internal/policy"
	"gpuportal/web/link"
	"gpuportal/web/webtest"
)

func TestWhilePostgreSQLIsDownEstimatesAnswerAndOtherPagesSaySo(t *testing.T) {
	t.Parallel()
	c := newCentre(t)
	s := launch(t, c.settings("PORTAL_LOG_FORMAT=json")).ready()
	admin, visitor := signIn(s, "admin"), newBrowser()
	token := strings.TrimSpace(string(must(portal(c.settings(), "user", "token", "hook", "--scope", "balances:read").Output())))
	balances := func() reply {
		request := must(http.NewRequest(http.MethodGet, s.url+"/api/v1/balances?site="+siteID, nil))
		request.Header.Set("Authorization", "Bearer "+token)
		return replyOf(visitor.client.Do(request))
	}
	private := []string{link.Projects, link.MyJobs, link.Alerts, link.Profile, link.Sites, link.Usage + "?site=" + siteID}

	c.killPostgres()
	estimate(s).want(t, http.StatusOK, `"total":"36.68"`)
	for _, b := range []browser{visitor, admin} {
		for _, page := range []string{"build", "build/script", "check", "queues", "queues/nodes"} {
			b.get(s, "/sites/"+siteID+"/"+page).want(t, http.StatusOK)
		}
		b.get(s, "/sites/aws-pcs/plan").want(t, http.StatusOK)
		script := "#PBS -q gpu_normal -l walltime=2:00:00 -l select=1:ncpus=4:ngpus=1:mem=24gb:model=gh200\n"
		b.post(s, "/sites/"+siteID+"/check", url.Values{"script": {script}}).want(t, http.StatusOK, "36.68")
	}
	for _, page := range private {
		admin.get(s, page).want(t, http.StatusServiceUnavailable, "The database does not answer")
	}
	visitor.post(s, link.SignIn, url.Values{"login": {"admin"}, "password": {webtest.Password}}).
		want(t, http.StatusServiceUnavailable, "The database does not answer")
	balances().want(t, http.StatusServiceUnavailable)
	visitor.get(s, "/healthz").want(t, http.StatusOK)
	visitor.get(s, "/readyz").want(t, http.StatusServiceUnavailable)

	// The server is not listening yet, so it must catch up with this by itself.
	c.restartPostgres()
	must(c.drafts.Publish(t.Context(), account.Operator(), siteID, c.draftPrice(100), policy.Publication{Reason: "a new price"}))
	waitUntil(t, "the new price is in force", func() bool { return estimate(s).says(`"total":"200"`) })
	visitor.get(s, "/readyz").want(t, http.StatusOK)
	for _, page := range private {
		admin.get(s, page).want(t, http.StatusOK)
	}
	balances().want(t, http.StatusOK, "s1001")

	s.stop()
	for line := range bytes.Lines(must(os.ReadFile(s.log))) {
		if !json.Valid(line) && !readyLine.Match(line) {
			t.Errorf("this line of the log is not JSON: %s", line)
		}
	}
}
