package api_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"gpuportal/internal/account"
	"gpuportal/internal/builder"
	"gpuportal/web/spend/spendtest"
	"gpuportal/web/webtest"
)

const impact = draft + "/impact"

// replayed waits for the draft's replay, and returns it with the query that names its result.
func (s script) replayed() (reply *webtest.Reply, query string) {
	s.t.Helper()
	webtest.Eventually(s.t, "the replay ends", func() bool {
		reply = s.get(impact).Want(http.StatusOK)
		return !strings.Contains(reply.Body, `"state":"working"`)
	})
	finished := decode[struct{ Result struct{ Replay int64 } }](s.t, reply.Want(http.StatusOK, `"state":"finished"`).Body)
	return reply, fmt.Sprintf("?replay=%d", finished.Result.Replay)
}

func TestAReplayCountsWhatADraftWouldChangeAndListsItsRows(t *testing.T) {
	p := start(t)
	admin := p.service(spendtest.Site)
	admin.get(impact).Want(http.StatusUnprocessableEntity, "has no edits")
	admin.post(impact, "{}").Want(http.StatusUnprocessableEntity, "has no edits")
	for _, name := range []string{"long", "longer"} {
		spendtest.Must(p.Projects.SaveJob(t.Context(), p.Find("cat"), spendtest.Site, name, builder.Form{Time: "20 h", Queue: "gpu_normal"}, 0))
	}
	p.holding(p.Token(nil, account.Collect)).post(snapshotRoute, strings.Replace(oneNode, `"novel": 1,`, `"jobs": [{"id": "77", "user": "ann", "state": "queued",
		"queue": "gpu_normal", "walltime_seconds": 72000, "options": ["-l", "select=1:ncpus=4:ngpus=1:model=mil_a100"]}],`, 1)).Want(http.StatusOK)

	admin.edit(dayLong, "max_walltime: 4 h", "37.86", "40")
	admin.post(impact, "{}").Want(http.StatusAccepted, `"state":"working"`, `"first_day":"2026-12-02","last_day":"2027-03-01"`)
	// Runs 5 to 9 held 31 A100-hours, at 9.465 and then 10, and one GH200-hour at 18.34. Runs 5 and 9 asked for over 4 h.
	reply, replay := admin.replayed()
	reply.Want(http.StatusOK, `"done":5,"total":5`, `"runs":5,"projects":2,"unread":0,"refused":2,"users":2,"within":0,"repriced":4,"unpriced":0`,
		`"brief":"4 h at most","refused":2`, `"charges":[{"unit":"SBU","now":"311.755","draft":"328.34"}]`,
		`"saved":{"checked":2,"broken":2},"waiting":{"checked":1,"broken":1}`)
	for filter, want := range map[string]string{"": "9, 8, 6, 5", "&effect=refused": "9, 5", "&rule=1&project=s1001": "5", "&rule=2": ""} {
		same(t, admin.column(impact+"/runs"+replay+filter, "runs", "job"), want)
	}
	admin.get(impact+"/runs"+replay+"&limit=1").Want(http.StatusOK, "asks for 6 h", `"now":{"unit":"SBU","amount":"56.79"},"draft":{"unit":"SBU","amount":"60"}`, "next_cursor")
	same(t, admin.column(impact+"/projects"+replay, "projects", "code", "refused", "repriced"), "s1001 1 2, s2002 1 2")
	admin.get(impact+"/projects"+replay).Want(http.StatusOK, `"now":"85.185","draft":"90"`)
	same(t, admin.column(impact+"/jobs"+replay, "jobs", "kind", "name"), "waiting 77, saved long, saved longer")
	admin.get(impact+"/jobs"+replay+"&cursor=MTo5OQ").Want(http.StatusUnprocessableEntity, "query.cursor")

	admin.edit("price: 40", "price: 400")
	for _, list := range []string{"/runs", "/projects", "/jobs"} {
		admin.get(impact + list + replay).Want(http.StatusConflict)
	}
}

func TestOtherDaysAreReplayedAndAnOverrunIsNamed(t *testing.T) {
	p := start(t)
	admin := p.service(spendtest.Site)
	admin.edit("37.86", "400")
	admin.post(impact, `{"first_day": "2026-12-31", "last_day": "2026-01-01"}`).Want(http.StatusUnprocessableEntity, "is before the first")
	admin.post(impact, `{"first_day": "yesterday"}`).Want(http.StatusUnprocessableEntity, "body.first_day")
	admin.post(impact, `{"first_day": "2026-01-01", "last_day": "2026-09-30"}`).Want(http.StatusAccepted)
	// Run 2's four hours would cost 400, of an award of 100.
	reply, replay := admin.replayed()
	reply.Want(http.StatusOK, `"last_day":"2026-09-30"`, `"runs":1,`)
	admin.get(impact+"/projects"+replay).Want(http.StatusOK, `"overruns":[{"first_day":"2025-10-01","last_day":"2026-09-30","unit":"SBU","by":"300"}]`)
}

func TestARepricingIsPostedOnceAndOnlyAsPreviewed(t *testing.T) {
	p := start(t)
	admin := p.service(spendtest.Site)
	admin.publish(admin.edit("37.86", "40"), "").Want(http.StatusCreated)
	const repricings, preview = cabeus + "/repricings", cabeus + "/repricings/preview?from=2026-09-01&to=2027-02-28&revision="
	post := func(previewed *webtest.Reply, revision int) *webtest.Reply {
		return admin.post(repricings, marked(etagOf(t, previewed), fmt.Sprintf(`"first_day": "2026-09-01", "last_day": "2027-02-28", "revision": %d, "reason": "Agreed"`, revision)))
	}
	admin.get(preview+"3").Want(http.StatusUnprocessableEntity, "has been in force", "query.revision")
	admin.get(repricings+"/preview?from=&to=2027-02-28&revision=2").Want(http.StatusUnprocessableEntity, "query.from")
	post(admin.get(preview+"1"), 1).Want(http.StatusUnprocessableEntity, "nothing to correct")

	// An A100-hour goes up by 0.535. Last year's period has 4 of them and this year's 40; s2002 has no award.
	earlier := admin.get(preview+"2").Want(http.StatusOK, `"runs":8,"changed":7,"unfunded":2,"unpriceable":0`,
		// 53 GPU-hours at 0.535 more, of which 9 are in no award.
		`"change":[{"unit":"SBU","amount":"28.355"}],"unfunded_change":[{"unit":"SBU","amount":"4.815"}]`)
	same(t, admin.column(preview+"2", "lines", "project", "first_day", "runs", "charged", "repriced", "correction"),
		"s1001 2025-10-01 1 37.86 40 -2.14, s1001 2026-10-01 4 378.6 400 -21.4")
	p.Import(spendtest.Site, spendtest.Log(spendtest.Run{ID: 10, User: "ann", End: "2027-02-25 12:00", Hours: 10}))
	post(earlier, 2).Want(http.StatusConflict, "Preview it again")

	seen := admin.get(preview + "2")
	same(t, created(post(seen, 2), repricings), created(post(seen, 2), repricings))
	post(seen, 1).Want(http.StatusConflict)
	admin.get(project).Want(http.StatusOK, `"awarded":"100","spent":"40"`, `"awarded":"1010","spent":"518.34"`)

	post(admin.get(preview+"1"), 1).Want(http.StatusCreated)
	admin.get(project).Want(http.StatusOK, `"awarded":"100","spent":"37.86"`, `"awarded":"1010","spent":"491.59"`)
	same(t, admin.column(repricings, "repricings", "revision", "by"), "1 token awards, 2 token awards")
}
