package drift_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"gpuportal/internal/account"
	"gpuportal/internal/browsertest"
	"gpuportal/internal/scheduler/pbs/qmgr"
	"gpuportal/internal/scheduler/setting"
	"gpuportal/web/link"
	"gpuportal/web/webtest"
)

// Beside Cabeus, gpu_normal is shorter, gpu_devel takes more jobs, np_gpu_wide is gone and staff is new.
const pbspl4 = `
set queue gpu_normal resources_max.walltime = 16:00:00
set queue gpu_normal resources_max.nodect = 32
set queue gpu_normal enabled = True
set queue gpu_normal started = True
set queue gpu_devel resources_max.walltime = 02:00:00
set queue gpu_devel resources_max.nodect = 2
set queue gpu_devel max_queued = [u:PBS_GENERIC=3]
set queue gpu_devel enabled = True
set queue gpu_devel started = True
set queue staff enabled = True
set queue staff started = True
`

func report(t *testing.T, portal *webtest.Portal, printed, failure string) {
	t.Helper()
	portal.Advance(time.Minute)
	limits, _ := qmgr.Limits(printed)
	s, _ := portal.Catalog.Site("cabeus", portal.Now())
	if _, err := portal.Drift.Record(t.Context(), s, "pbspl4", setting.LimitsReport{Taken: portal.Now(), Limits: limits, Failure: failure}); err != nil {
		t.Fatal(err)
	}
}

func TestDriftIsTakenIntoTheDraftAndClearsOncePublishedInChromium(t *testing.T) {
	portal, tab := webtest.Start(t), browsertest.Open(t)
	portal.GivePassword(portal.SiteAdmin("admin", "cabeus"))
	tab.Go(portal.URL + link.Drift("cabeus"))
	tab.Type("#login", "admin")
	tab.Type("#password", webtest.Password)
	tab.Follow("main button")
	tab.Expect("#drift", "No limits to compare yet")

	report(t, portal, pbspl4, "")
	portal.Advance(7 * time.Minute)
	tab.Go(portal.URL + link.Drift("cabeus"))
	tab.Expect("#drift h2", "3 differences")
	tab.Expect("#ages", "pbspl4 was read 7 min ago")
	tab.Expect("#ages", "pbs05a has not been read")
	tab.Expect("#apply", "set queue gpu_normal resources_max.walltime = 24:00:00")
	tab.Expect("#apply", "create queue np_gpu_wide")
	tab.Follow("#drift tbody button")
	tab.Expect("#drift tbody tr", "in the draft")
	tab.Click("#unlisted summary")
	tab.Inspect("drift")

	tab.Follow("#take-all")
	tab.Follow("#drift a.primary")
	tab.Expect("#changes h2", "3 changes")
	tab.Expect("#apply", "The scheduler needs no change")
	tab.Inspect("apply")
	tab.Type("#reason", "As the scheduler has it")
	tab.Follow("#changes button.primary")
	tab.Go(portal.URL + link.Drift("cabeus"))
	tab.Expect("#drift h2", "Nothing differs")
	tab.Go(portal.URL + link.Revision("cabeus", 1))
	tab.Expect("#apply", "resources_max.walltime = 24:00:00")
	if copied := browsertest.Evaluate[string](tab, `document.getElementById("apply-1").textContent`); strings.Count(copied, "pbspl4\nqmgr") != 2 {
		t.Errorf("Copy would give %q, want three commands on a line each", copied)
	}
	tab.Inspect("roll-back")
}

func TestOldAndFailedReadingsSaySo(t *testing.T) {
	portal := webtest.Start(t)
	admin := portal.As(portal.SiteAdmin("admin", "cabeus"))
	admin.Get(link.Admin).Want(http.StatusOK, "No collector has read its limits")
	report(t, portal, pbspl4, "")
	admin.Get(link.Admin).Want(http.StatusOK, "have 3 differences")
	portal.Advance(5 * time.Hour)
	admin.Get(link.Drift("cabeus")).Want(http.StatusOK, "were last read 5 h ago")
	report(t, portal, "", "qmgr: <b>no</b> permission")
	admin.Get(link.Drift("cabeus")).Want(http.StatusOK, "could not be read", "qmgr: <b>no</b> permission", "3 differences", "was read 5 h ago")
	admin.Get(link.Admin).Want(http.StatusOK, "cannot read the limits of pbspl4: qmgr: <b>no</b> permission.")
}

func TestOnlyAValueThatWasSeenIsTaken(t *testing.T) {
	portal := webtest.Start(t)
	admin := portal.As(portal.SiteAdmin("admin", "cabeus"))
	report(t, portal, pbspl4, "")
	s, _ := portal.Catalog.Site("cabeus", portal.Now())
	seen, err := portal.Drift.Compare(t.Context(), account.Operator(), s)
	if err != nil {
		t.Fatal(err)
	}
	report(t, portal, strings.Replace(pbspl4, "16:00:00", "00:10:00", 1), "")
	for _, id := range []string{seen.Differences[0].ID(), seen.ETag(), ""} {
		admin.Post(link.Drift("cabeus"), url.Values{"take": {id}}).Want(http.StatusConflict, "has changed since you looked")
	}
	admin.Get(link.Review("cabeus")).Want(http.StatusOK, "Nothing to review")

	admin.Post(link.Drift("cabeus"), url.Values{"take": {seen.Unlisted[0].ID()}}).Follow().Want(http.StatusOK, "in the draft")
	admin.Get(link.Review("cabeus")).Want(http.StatusOK, "staff", "added")
}
