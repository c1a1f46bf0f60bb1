package project_test

import (
	"net/http"
	"testing"

	"gpuportal/internal/access"
	"gpuportal/internal/allocation"
	"gpuportal/web/link"
	"gpuportal/web/spend/spendtest"
)

func TestMembersShowTheirSpendAndJoinFromTheStartUntilThereIsSome(t *testing.T) {
	p := spendtest.Start(t).Fill()
	pi := p.Login("ann")
	firstDay := func(project allocation.Project, says string) string {
		return pi.Get(link.Members(project.ID)).Want(http.StatusOK, says).Page.Find("[name=joined]").AttrOr("value", "missing")
	}
	// cat has run two GPU-hours at 9.465.
	if got := firstDay(p.Project, "18.93 SBU, no cap"); got != "2027-03-01" {
		t.Errorf("in a project with spend, a newcomer's first day is %q", got)
	}
	fresh := p.AddProject(spendtest.Site, "s9009", allocation.Newcomer{User: "ann", Role: access.PI})
	if got := firstDay(fresh, "Nothing spent, no cap"); got != "" {
		t.Errorf("in a new project, a newcomer's first day is %q", got)
	}
}
