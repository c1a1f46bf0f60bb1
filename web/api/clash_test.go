package api_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"gpuportal/internal/account"
	"gpuportal/web/spend/spendtest"
)

func TestAFileOrARollbackDoesNotUndoAnotherAdminsRevisionUnseen(t *testing.T) {
	p := start(t)
	p.SiteAdmin("second", spendtest.Site)
	first, second := p.service(spendtest.Site), p.as("second")
	first.publish(first.edit("37.86", "40"), "").Want(http.StatusCreated)
	exported := first.get(revisions + "/2/site.yaml").Body
	second.publish(second.edit(dayLong, "max_walltime: 16 h"), "").Want(http.StatusCreated)

	clash := []string{"revision 3 by second", "gpu_normal on pbspl4 · longest wall time: from 16 h to 24 h", "send `base` with 3"}
	first.post(revisions, publication(strings.Replace(exported, "18.34", "20", 1), "")).Want(http.StatusConflict, clash...)
	first.post(revisions+"/1/restore", `{"reason": "Back"}`).Want(http.StatusConflict, clash...)
	first.post(revisions+"/1/restore", `{"reason": "Back", "base": 2}`).Want(http.StatusConflict, clash...)
	first.post(revisions+"/1/restore", `{"reason": "Back", "base": 9}`).Want(http.StatusUnprocessableEntity, "body.base")

	// A figure that no revision has had is no stale one, and an admin may take back their own.
	fresh := strings.Replace(first.get(revisions+"/3/site.yaml").Body, "max_walltime: 16 h", "max_walltime: 20 h", 1)
	first.post(revisions, publication(strings.Replace(fresh, "price: 40", "price: 37.86", 1), "")).Want(http.StatusCreated, `"number":4`)
	second.post(revisions+"/2/restore", `{"reason": "Back", "base": 4}`).Want(http.StatusCreated, `"number":5`)
}

func TestAWithdrawalOrATakenValueDoesNotReplaceAnEditUnseen(t *testing.T) {
	p := start(t)
	admin := p.service(spendtest.Site)
	admin.publish(admin.edit("37.86", "40"), `, "from": "2027-04-01T00:00:00Z"`).Want(http.StatusCreated)
	etag := etagOf(t, admin.edit("37.86", "44", dayLong, "max_walltime: 12 h"))
	for _, body := range []string{"", `{"keep": "revision"}`, marked(etag, `"reason": "Put off"`)} {
		admin.post(revisions+"/2/withdraw", body).Want(http.StatusConflict, "from 44 (11 SBU per GPU-hour) to 40 (10 SBU per GPU-hour)", etag)
	}
	etag = etagOf(t, admin.post(revisions+"/2/withdraw", marked(etag, `"keep": "revision"`)).Want(http.StatusOK, `"new":"40"`, `"new":"12 h"`))

	p.holding(p.Token(nil, account.Collect)).post(cabeus+"/servers/pbspl4/limits",
		fmt.Sprintf(`{"taken": %q, "queues": [{"name": "gpu_normal", "values": {"limits.max_walltime": 57600}}]}`, p.Now().Format(time.RFC3339))).Want(http.StatusOK)
	take := `"take": ` + quoted(etagOf(t, admin.get(cabeus+"/drift")))
	admin.post(cabeus+"/drift/take", "{"+take+"}").Want(http.StatusConflict, "from 12 h to 16 h")
	admin.post(cabeus+"/drift/take", marked(etag, take)).Want(http.StatusOK, `"new":"16 h"`)
	admin.get(draft+"/commands").Want(http.StatusOK, `"steps":[]`)
}

func TestHardwareThatNoJobCouldUseIsNotPublished(t *testing.T) {
	p := start(t)
	admin := p.service(spendtest.Site)
	const label, why = "{name: model, value: gh200}, ", "every chunk must give model="
	file := strings.Replace(admin.get(draft+"/site.yaml").Body, label, "", 1)
	admin.post(revisions, publication(file, "")).Want(http.StatusUnprocessableEntity, why, `"line":`)
	admin.publish(admin.edit(label, "").Want(http.StatusOK, `"problems":[{"path":"models.gh200.labels"`), "").Want(http.StatusUnprocessableEntity, why)
}

func TestARenameIsOneChange(t *testing.T) {
	admin := start(t).service(spendtest.Site)
	admin.edit("name: np_gpu_wide", "name: wide").Want(http.StatusOK,
		`"changes":[{"path":"queues.wide@pbspl4","kind":"renamed","old":"np_gpu_wide","new":"wide","text":"Queue wide · renamed: from np_gpu_wide to wide"}]`)
}
