package submit_test

import (
	"net/http"
	"strings"
	"testing"

	"gpuportal/internal/allocation"
	"gpuportal/internal/browsertest"
	"gpuportal/web/form"
	"gpuportal/web/link"
	"gpuportal/web/spend/spendtest"
)

// keep presses a button after the session has ended, signs in, and looks for each line on the page of the kept form.
func (d desk) keep(button, pressed string, lines ...string) {
	d.t.Helper()
	d.endSessions()
	d.tab.Follow(button)
	d.signIn()
	if got := d.tab.Text("#pressed"); got != pressed {
		d.t.Errorf("the button is given as %q, want %q", got, pressed)
	}
	const list = `[...document.querySelectorAll("main dt")].map(dt => dt.innerText + " = " + dt.nextElementSibling.innerText + "\n").join("")`
	got := browsertest.Evaluate[string](d.tab, list)
	for _, line := range lines {
		if !strings.Contains("\n"+got, "\n"+line+"\n") {
			d.t.Errorf("%s: no line %q in:\n%s", pressed, line, got)
		}
	}
	if strings.Contains(got, "opened") {
		d.t.Errorf("%s: a hidden field is listed in:\n%s", pressed, got)
	}
}

func TestAKeptFormShowsItsButtonAndEveryChoiceInChromium(t *testing.T) {
	d := desk{start(t), browsertest.Open(t)}
	d.fill(link.AdminProject(d.Project.ID))
	d.signIn()

	d.fill("", "#entry [name=amount]", "5", "#entry [name=reason]", "r")
	d.tab.Set("#entry [name=kind]", string(allocation.Correction))
	d.tab.Set("#entry [name=period]", form.IDText(d.Past.ID))
	d.keep("#entry button", "Make the entry", "Kind = Correction: add or take away", "Period = "+d.Past.String(), "Amount, in SBU = 5", "Reason = r")
	d.tab.Inspect("kept-entry")
	d.tab.Follow("#kept button")
	d.wantCount(1, "award_entries WHERE kind = 'correction' AND amount = 5")

	cat := link.Person(d.Find("cat").ID)
	d.fill(cat, "#user-cabeus", "")
	d.tab.Click("[name=portal_admin]")
	d.keep("form:has([name=portal_admin]) button", "Save roles and user names",
		"Admin of the portal and all its sites = ticked", "Site admin of Cabeus = not ticked", "User name at Cabeus = left empty")

	d.fill(cat)
	d.keep("[name=disabled]", "Disable the account", "Reason, for the record = left empty")

	d.fill(link.PersonalTokens, "#name", "laptop")
	d.tab.Click("[name=scope]:not(:checked)")
	d.keep("form:has(#days) button", "Make the token", "Scopes = Read the balances of projects balances:read\nList nodes, and running and waiting jobs jobs:read")

	d.fill(link.NewSite)
	d.tab.Click(".choice:nth-of-type(2)")
	d.keep("main form button", "Begin the draft", "Start from = A copy of a site", "Site to copy = Cabeus (PBS)")

	d.fill(link.EditPart(spendtest.Site, "rates", "mil_a100"), ".rows [type=text]", "20")
	d.keep("#save", "Save to the draft", "Prices = Resource: GPUs · Price an hour: 20 · Per: 4")
	d.tab.Inspect("kept-rate")
}

func TestAKeptFormListsAControlThatStoodOutsideIt(t *testing.T) {
	f := start(t)
	sent := newToken(f.As(f.admin), "laptop")
	sent.Values.Set("cluster", "other")
	f.endSessions()
	if got := signIn(sent.Send(), "admin").Want(http.StatusOK).Text("main dd:last-child"); got != "other" {
		t.Errorf("the list ends in %q", got)
	}
}
