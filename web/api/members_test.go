package api_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"gpuportal/internal/access"
	"gpuportal/internal/allocation"
	"gpuportal/web/spend/spendtest"
)

func (p *portal) member(user string) string {
	all := spendtest.Must(p.Projects.Members(p.t.Context(), access.Operator(), p.Project))
	return fmt.Sprintf("%s/members/%d", project, all[slices.IndexFunc(all, func(m allocation.Member) bool { return m.User == user })].ID)
}

func TestAChangeToAMemberKeepsWhatItLeavesOut(t *testing.T) {
	p := start(t)
	pi, cat := p.as("ann"), p.member("cat")
	pi.post(cat, `{"joined": "2027-01-15", "reason": "Her start"}`).Want(http.StatusOK, `"role":"member"`, `"joined":"2027-01-15"`)
	pi.post(cat, `{"role": "manager", "reason": "Deputy"}`).Want(http.StatusOK)
	same(t, p.as("cat").column(project+"/members", "members", "user", "role", "joined"), "ann pi, max manager, cat manager 2027-01-15, bob member")
	pi.post(cat, `{"from_start": true, "reason": "A founder"}`).Want(http.StatusOK)
	same(t, pi.column(project+"/members", "members", "user", "role", "joined"), "ann pi, max manager, cat manager, bob member")

	pi.post(cat, `{"role": "pi", "reason": "Heir"}`).Want(http.StatusForbidden, "Only an admin")
	pi.post(cat, `{"joined": "2027-03-02", "reason": "Soon"}`).Want(http.StatusUnprocessableEntity, "still to come", "body.joined")
	pi.post(cat, `{"joined": "2027-01-15", "from_start": true, "reason": "Both"}`).Want(http.StatusUnprocessableEntity, "body.from_start")
	pi.post(p.member("bob"), `{"role": "manager", "reason": "Back"}`).Want(http.StatusUnprocessableEntity, "has left the project")
	p.as("dan").post(strings.Replace(cat, "s1001", "s2002", 1), `{"role": "member", "reason": "Mine"}`).Want(http.StatusNotFound)
}

func TestCapsAreSetListedAndLifted(t *testing.T) {
	p := start(t)
	pi, cat := p.as("ann"), p.member("cat")+"/cap"
	sameJSON(t, pi.post(cat, `{"amount": "15", "reason": "A share"}`), `{"user": "cat", "unit": "SBU", "amount": "15", "spent": "18.93", "left": "-3.93"}`)
	pi.post(p.member("ann")+"/cap", `{"amount": "300", "unit": "SBU", "reason": "A share"}`).Want(http.StatusOK)
	pi.post(p.member("max")+"/cap", `{"amount": "0", "reason": "No jobs"}`).Want(http.StatusOK)
	pi.post(cat, `{"amount": "-1", "reason": "Less"}`).Want(http.StatusUnprocessableEntity, "below zero", "body.amount")
	pi.post(cat, `{"amount": "1", "unit": "USD", "reason": "Less"}`).Want(http.StatusUnprocessableEntity, "body.unit")

	// Ann's runs of this period cost 94.65 and 189.3.
	same(t, p.as("max").column(project+"/caps", "caps", "user", "left"), "ann 16.05, cat -3.93, max 0")
	same(t, p.as("cat").column(project+"/caps", "caps", "user"), "cat")
	pi.delete(cat+"?reason=Trusted&unit=USD").Want(http.StatusUnprocessableEntity, "query.unit")
	pi.delete(cat + "?reason=Trusted").Want(http.StatusNoContent)
	same(t, pi.column(project+"/caps", "caps", "user"), "ann, max")
}
