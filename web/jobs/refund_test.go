package jobs_test

import (
	"net/http"
	"strings"
	"testing"

	"gpuportal/web/link"
	"gpuportal/web/spend/spendtest"
)

func TestAJobIsRefundedOnceAndEveryoneWhoSeesItSeesThat(t *testing.T) {
	p := spendtest.Start(t).Fill()
	admin, pi, address := p.As(p.SiteAdmin("admin", spendtest.Site)), p.Login("ann"), link.Run(p.RunID("3"))
	if forms := pi.Get(address).Page.Find("#refund").Length(); forms != 0 {
		t.Error("a PI is offered a refund")
	}
	page := admin.Get(address)
	for amount, says := range map[string]string{"94.66": "cannot be more", "-1": "above zero", "some": "Nothing was changed."} {
		page.Form("#refund", "amount", amount, "reason", "Slow").Send().Want(http.StatusUnprocessableEntity, says)
	}
	page.Form("#refund", "amount", "4.65", "reason", "<b>Slow</b>").Send().Follow().Want(http.StatusOK, "Refunded 4.65 SBU.")
	page.Form("#refund", "reason", "Again").Send().Want(http.StatusUnprocessableEntity, "refunded only once")
	pi.Get(address).Want(http.StatusOK, "Its price is 94.65 SBU. After a refund of 4.65 SBU, it draws 90 SBU.", "<b>Slow</b>", "import 1")
	admin.Get(link.Run(p.RunID("4"))).Form("#refund", "reason", "Hung").Send().Follow().Want(http.StatusOK, "Refunded 75.72 SBU.")

	list := pi.Get(link.ProjectJobs(p.Project.ID)+"?from=2026-10-01&to=2026-12-31").Want(http.StatusOK, "2 priced jobs cost 90 SBU.")
	rows := spendtest.Rows(list, "#runs")
	if !strings.Contains(rows[0], "| 0 SBU refunded |") || !strings.Contains(rows[1], "| 90 SBU partly refunded |") {
		t.Errorf("the rows are %q", rows)
	}
	pi.Get(list.Page.Find(".downloads a").AttrOr("href", "/none")).Want(http.StatusOK, "SBU,75.72,75.72,0,refunded", "SBU,94.65,4.65,90,partly refunded")
}
