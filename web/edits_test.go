package web_test

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"gpuportal/internal/access"
	"gpuportal/internal/browsertest"
	"gpuportal/web/link"
	"gpuportal/web/spend/spendtest"
	"gpuportal/web/webtest"
)

// editedForm is a form about stored values, with one field that both users change and another that only the second does.
type editedForm struct {
	page, reason         string
	shared, theirs, mine string
	other, otherValue    string
}

func editedForms(t *testing.T, p *spendtest.Portal) map[string]editedForm {
	members := spendtest.Must(p.Projects.Members(t.Context(), access.Operator(), p.Project)).Current()
	member, person := link.Member(p.Project.ID, members[len(members)-1].ID), link.Person(p.Find("eve").ID)
	return map[string]editedForm{
		"project": {link.AdminProject(p.Project.ID), "reason", "code", "s1001b", "s1001c", "title", "Renamed"},
		"period":  {link.AdminPeriod(p.Project.ID, p.Current.ID), "reason", "last", "2027-12-31", "2027-11-30", "first", "2026-10-02"},
		"role":    {member, "reason", "role", "manager", "pi", "joined", "2026-01-05"},
		"cap":     {member, "reason", "amount in SBU", "30000", "50000", "", ""},
		"alerts":  {link.ProjectAlerts(p.Project.ID), "reason", "thresholds", "80%", "60%", "expiry", "7"},
		"details": {person, "details_reason", "email", "new@example.org", "other@example.org", "name", "Renamed"},
		"access":  {person, "access_reason", "user:cabeus", "user001", "user002", "user:cirrus", "user003"},
	}
}

// open draws the form, and types over a field if one is named.
func (e editedForm) open(c *webtest.Client, field, value string) *webtest.Form {
	typed := []string{e.reason, "agreed"}
	if field != "" {
		typed = append(typed, field, value)
	}
	return c.Get(e.page).Form(e.selector(), typed...)
}

func (e editedForm) selector() string { return "main [name='" + e.shared + "']" }

func TestAFieldThatWasLeftAloneKeepsAnothersChange(t *testing.T) {
	p := spendtest.Start(t).Fill()
	a, b := p.As(p.PortalAdmin("admin1")), p.As(p.PortalAdmin("admin2"))
	for name, e := range editedForms(t, p) {
		stale := e.open(a, e.other, e.otherValue)
		e.open(b, e.shared, e.theirs).Send().Want(http.StatusSeeOther)
		stale.Send().Want(http.StatusSeeOther)
		if got := e.open(a, "", "").Values; got.Get(e.shared) != e.theirs || got.Get(e.other) != e.otherValue {
			t.Errorf("%s: %s is %q, and %s is %q", name, e.shared, got.Get(e.shared), e.other, got.Get(e.other))
		}
	}
}

func TestAFieldThatBothChangedStopsOnceAndShowsTheClash(t *testing.T) {
	p := spendtest.Start(t).Fill()
	a, b := p.As(p.PortalAdmin("admin1")), p.As(p.PortalAdmin("admin2"))
	for name, e := range editedForms(t, p) {
		stale, agreeing := e.open(a, e.shared, e.mine), e.open(a, e.shared, e.theirs)
		e.open(b, e.shared, e.theirs).Send().Want(http.StatusSeeOther)
		agreeing.Send().Want(http.StatusSeeOther)
		again := stale.Send().Want(http.StatusConflict, "Someone else has changed this to “"+e.theirs+"”").Form(e.selector())
		if got := e.open(a, "", "").Values.Get(e.shared); got != e.theirs {
			t.Errorf("%s: the clash left %q", name, got)
		}
		again.Send().Want(http.StatusSeeOther)
		if got := e.open(a, "", "").Values.Get(e.shared); got != e.mine {
			t.Errorf("%s: sending it again left %q", name, got)
		}
	}
}

func TestOfFormsThatAreSentAtOnceOneSavesAndTheRestClash(t *testing.T) {
	p := spendtest.Start(t).Fill()
	admin, forms := p.As(p.PortalAdmin("admin")), editedForms(t, p)
	for name, field := range map[string]string{"project": "title", "cap": "", "alerts": "expiry", "details": "name"} {
		e, sent, statuses := forms[name], make([]*webtest.Form, 4), make([]int, 4)
		for i := range sent {
			sent[i] = e.open(admin, cmp.Or(field, e.shared), strconv.Itoa(i+1))
		}
		var senders sync.WaitGroup
		for i, form := range sent {
			senders.Go(func() { statuses[i] = form.Send().Status })
		}
		senders.Wait()
		slices.Sort(statuses)
		if !slices.Equal(statuses, []int{303, 409, 409, 409}) {
			t.Errorf("%s: the answers are %v", name, statuses)
		}
	}
}

func TestATickOrACapThatWasTakenAwayStaysAway(t *testing.T) {
	p := spendtest.Start(t).Fill()
	admin, forms := p.As(p.GivePassword(p.PortalAdmin("admin"))), editedForms(t, p)
	for name, field := range map[string]string{"alerts": "shortfall", "access": "portal_admin", "cap": "amount in SBU"} {
		e := forms[name]
		e.open(admin, field, map[string]string{"alerts": "on", "access": "yes", "cap": "30"}[name]).Send().Want(http.StatusSeeOther)
		stale, emptied := e.open(admin, e.other, e.otherValue), e.open(admin, "", "")
		emptied.Values.Del(field)
		emptied.Send().Want(http.StatusSeeOther)
		stale.Send().Want(http.StatusSeeOther)
		if got := e.open(admin, "", "").Values.Get(field); got != "" {
			t.Errorf("%s: %s is back as %q", name, field, got)
		}
	}
}

func TestAClashAndTheRequiredFieldsAreSeenInChromium(t *testing.T) {
	p := spendtest.Start(t).Fill()
	other, forms, tab := p.As(p.GivePassword(p.PortalAdmin("admin"))), editedForms(t, p), browsertest.Open(t)
	tab.Go(p.URL + link.Members(p.Project.ID))
	tab.Type("#login", "admin")
	tab.Type("#password", webtest.Password)
	tab.Follow("main button")
	const marked = `[...document.querySelectorAll("main label")].filter(l => getComputedStyle(l, "::after").content.includes("required")).map(l => l.innerText).join()`
	if got := browsertest.Evaluate[string](tab, marked); got != "Reason" {
		t.Errorf("in adding a member, the fields marked as required are %q", got)
	}
	tab.Inspect("required-member")

	for _, name := range []string{"cap", "details"} {
		e := forms[name]
		form := "form:has([name='" + e.shared + "']) "
		tab.Go(p.URL + e.page)
		tab.Type(e.selector(), e.mine)
		tab.Type(form+"[name="+e.reason+"]", "agreed")
		e.open(other, e.shared, e.theirs).Send().Want(http.StatusSeeOther)
		tab.Follow(form + "button")
		if got := tab.Text(form + ".fault"); !strings.Contains(got, e.theirs) || tab.Value(e.selector()) != e.mine {
			t.Errorf("%s: the field holds %q and says %q", name, tab.Value(e.selector()), got)
		}
		tab.Inspect("clash-" + name)
		tab.Follow(form + "button")
		if got := e.open(other, "", "").Values.Get(e.shared); got != e.mine {
			t.Errorf("%s: saving again left %q", name, got)
		}
	}
}
