package awards_test

import (
	"net/http"
	"testing"

	"gpuportal/web/link"
)

func TestEveryFormAsksAboutAnAmountWithTwoMeaningsAndRepeatsTheAnswer(t *testing.T) {
	c := start(t)
	admin := c.As(c.admin)
	send(t, admin, admin.Get(link.RequestMore(1)), "#apply", "justification", "More", "amount in SBU", "5")
	for _, form := range []struct {
		address, selector, field string
		others                   []string
		confirmation             string
	}{
		{link.AdminProject(1), "#entry", "amount", []string{"kind", "grant", "reason", "Agreed"}, "Made the grant of 40,000 SBU."},
		{link.AdminProject(1), "#entry", "amount", []string{"kind", "correction", "reason", "Agreed"}, "Made the correction of 40,000 SBU."},
		{link.AdminProject(1), "#entry", "amount", []string{"kind", "transfer", "to", "s2002", "reason", "Agreed"}, "Made the transfer of 40,000 SBU to s2002."},
		{link.Member(1, 3), "#cap", "amount in SBU", []string{"reason", "Agreed"}, "Capped member at 40,000 SBU a period."},
		{link.RequestMore(1), "#apply", "amount in SBU", []string{"justification", "More"}, "Your request for 40,000 SBU is with"},
		{link.AdminRequest(1), "#approve", "amount in SBU", []string{"reason", "Agreed"}, "The award is made: 40,000 SBU for"},
	} {
		page := send(t, admin, admin.Get(form.address), form.selector, append(form.others, form.field, "40.000")...)
		wantFault(t, page, form.field, "40.000", "could mean 40000 or 40")
		page = send(t, admin, page, form.selector, form.field, "40,000")
		wantFault(t, page, form.field, "40,000", "could mean 40000 or 40")
		page = send(t, admin, page, form.selector, form.field, "$500")
		wantFault(t, page, form.field, "$500", "counted in SBU, and not in “$”")
		send(t, admin, page, form.selector, form.field, "40.000,00 SBU").Follow().Want(http.StatusOK, form.confirmation)
	}
}

func TestASheetThatMixesConventionsAsksBeforeItReadsThousandsAsADecimal(t *testing.T) {
	c := start(t)
	admin, address := c.As(c.admin), link.ForSite(link.LoadProjects, "cabeus")
	const year = ",01/10/2026,30/09/2027,"
	page := upload(admin, address, nil, "Project,Start,End,Award\ns3"+year+"12.5\ns4"+year+"40.000\ns5"+year+"500 SBU\n")
	page.Want(http.StatusOK, "Rows with a fault: 1 of 3", "choose Point for 40 or Comma for 40000", "to agree with “30/09/2027” in row 2")
	for mark, total := range map[string]string{"point": "552.5", "comma": "40,512.5"} {
		_, values := filled(t, page, "#upload", "decimals", mark)
		upload(admin, address, values, "").Want(http.StatusOK, "No row has a fault", "will award "+total+" SBU")
	}
}

func TestAnAmountThatThePortalFilledInIsTakenBackUnchanged(t *testing.T) {
	c := start(t)
	admin := c.As(c.admin)
	send(t, admin, admin.Get(link.RequestMore(1)), "#apply", "justification", "An hour", "amount in SBU", "9.4650")
	send(t, admin, admin.Get(link.AdminRequest(1)), "#approve", "reason", "Yes").Follow().Want(http.StatusOK, "The award is made: 9.465 SBU", "approved")
	send(t, admin, admin.Get(link.Member(1, 3)), "#cap", "amount in SBU", "9,4650", "reason", "An hour")
	send(t, admin, admin.Get(link.Member(1, 3)), "#cap", "reason", "Again").Follow().Want(http.StatusOK, "is unchanged", "of 9.465 SBU")
}
