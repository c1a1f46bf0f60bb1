package ledger_test

import (
	"net/http"
	"strings"
	"testing"

	"gpuportal/web/link"
	"gpuportal/web/spend/spendtest"
	"gpuportal/web/webtest"
)

var refundAddress = link.ForSite(link.RefundJobs, spendtest.Site)

// confirm presses the button under a preview.
func confirm(preview *webtest.Reply, reason string) *webtest.Reply {
	sent := preview.Form("#refund", "reason", reason)
	sent.Values.Set("mark", preview.Page.Find("[name=mark]").AttrOr("value", ""))
	return sent.Send()
}

func TestASelectionIsRefundedAsPreviewedAndCanBeTakenBack(t *testing.T) {
	p := spendtest.Start(t).Fill()
	admin := p.As(p.SiteAdmin("admin", spendtest.Site))
	preview := func(typed ...string) *webtest.Reply { return admin.Get(refundAddress).Form("#refund", typed...).Send() }
	outage := []string{"ended_from", "2027-02-28T12:00", "ended_to", "2027-02-28T13:00"}

	// Jobs 7 and 8 cost 18.34 and 28.395.
	earlier := preview(outage...).Want(http.StatusOK, "2 jobs would get back 46.735 SBU")
	same(t, []string{"s1001 | 1 | 18.34 SBU", "s2002 | 1 | 28.395 SBU"}, spendtest.Rows(earlier, ".by-project"))
	same(t, "7 8", earlier.Text("#examples a"))
	// This one ends at 13:00:30.
	late := spendtest.Log(spendtest.Run{ID: 10, User: "ann", End: "2027-02-28 13:00", Hours: 1})
	p.Import(spendtest.Site, strings.NewReplacer("start=1803844800", "start=1803844830", "end=1803848400", "end=1803848430").Replace(late))
	fresh := confirm(earlier, "Outage").Want(http.StatusUnprocessableEntity, "have changed since your preview", "3 jobs would get back 56.2 SBU")
	confirm(fresh, " ").Want(http.StatusUnprocessableEntity, "3 jobs would get back")
	refund := confirm(fresh, "Outage").Follow().Want(http.StatusOK, "Refunded 3 jobs, and gave back 56.2 SBU.")
	same(t, "7 8 10", refund.Text("#trail tbody a"))
	same(t, "10 8 7", admin.Get(link.UsageJobs+"?refunded=1").Text("#runs a"))
	preview(outage...).Want(http.StatusOK, "There is nothing to refund", "as refunded before")

	list := refund.Form("#undo", "reason", "The wrong day").Send().Follow()
	same(t, []string{
		"Refund taken back | 1 Mar 2027 04:00 PST | admin | The wrong day | 3 | 56.2 SBU", "Refund | 1 Mar 2027 04:00 PST | admin | Outage | 3 | -56.2 SBU",
	}, spendtest.Rows(list, "#corrections"))
	admin.Get(href(list, ".downloads a")).Want(http.StatusOK, ",admin,Outage,3,SBU,-56.2")
	refund.Form("#undo", "reason", "Again").Send().Want(http.StatusUnprocessableEntity, "no longer stands")
	preview(outage...).Want(http.StatusOK, "3 jobs would get back")
}

func TestASelectionIsNarrowedOrRefusedByName(t *testing.T) {
	p := spendtest.Start(t).Fill()
	page := p.As(p.SiteAdmin("admin", spendtest.Site)).Get(refundAddress)
	for want, typed := range map[string][]string{
		"4": {"ending", "timed_out"}, "6": {"queue", "gpu_devel"}, "7": {"hardware", "gh200"}, "8 9": {"project", "s2002"}, "6 9": {"user", "cat"},
		"3 5": {"jobs", "3, 5.pbspl4\n"},
	} {
		same(t, want, page.Form("#refund", append(typed, "ended_from", "2026-10-01", "ended_to", "2027-02-28")...).Send().Text("#examples a"))
	}
	for says, typed := range map[string][]string{
		"Name the jobs": nil, "has no job": {"jobs", "3 77"}, "is not a time": {"ended_from", "noon"}, "Give a latest end": {"ended_from", "2027-01-01T00:00"},
	} {
		page.Form("#refund", typed...).Send().Want(http.StatusUnprocessableEntity, says)
	}
}
