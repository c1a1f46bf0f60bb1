package api_test

import (
	"encoding/json"
	"net/http"
	"testing"

	"gpuportal/web/spend/spendtest"
)

func TestARenewalIsPreviewedAndMadeOnce(t *testing.T) {
	admin := start(t).service(spendtest.Site)
	const path = "/api/v1/sites/cabeus/renewals"
	const terms = `{"ends_by": "2027-09-30", "first_day": "2027-10-01", "last_day": "2028-09-30", "grant_percent": "50", "carry_percent": "10", "carry_early": true`
	var preview struct{ Mark string }
	spendtest.Must(0, json.Unmarshal([]byte(admin.post(path+"/preview", terms+"}").Want(http.StatusOK).Body), &preview))
	confirmed := terms + `, "reason": "New year", "mark": "` + preview.Mark + `"`
	admin.post(path, terms+`, "reason": "New year", "mark": "other"}`).Want(http.StatusConflict)
	admin.post(path, confirmed+`, "leave_out": ["s101"]}`).Want(http.StatusUnprocessableEntity, "has no project")
	admin.post(path, confirmed+`, "leave_out": ["s1001"]}`).Want(http.StatusUnprocessableEntity, "at least one project")
	admin.post(path, confirmed+"}").Want(http.StatusOK, `"grant":[{"unit":"SBU","amount":"505"}],"carried_over":[{"unit":"SBU","amount":"101"}]`)
	sameJSON(t, admin.post(path, confirmed+"}"), `{"lines": []}`)
}
