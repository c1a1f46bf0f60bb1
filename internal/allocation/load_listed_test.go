package allocation_test

import (
	"fmt"
	"strings"
	"testing"

	"gpuportal/internal/access"
	"gpuportal/internal/allocation"
	"gpuportal/internal/scheduler/membership"
	"gpuportal/internal/site"
)

func (f *fixture) listed(at *site.Site, text string) []allocation.Row {
	rows, _, err := f.ListedRows(f.t.Context(), access.Operator(), at.ID, must(membership.Read([]byte(text), at)), membership.Choice{})
	f.ok(err)
	return rows
}

func TestGroupsAddOnlyWhatIsMissingAndNeverBlockEachOther(t *testing.T) {
	f, ctx := open(t), t.Context()
	sheet := f.rows(dayOne)
	f.ok(f.load(sheet, f.preview(sheet)))
	s1 := must(f.ByCode(ctx, access.Operator(), "cabeus", "s1"))
	f.ok(f.RemoveMember(ctx, admin, s1, must(f.Members(ctx, access.Operator(), s1))[1].ID, "gone"))
	f.ok(f.Rename(ctx, admin, must(f.ByCode(ctx, access.Operator(), "cabeus", "s2")), "s22", "", "new code"))

	// The project s1 has the id of a system's group.
	const groups = "s1:x:600:pi,ann,dee\ns2:x:2002:eve\nS22:x:2022:eve\ns3:x:2003:dee,o'neil,eve\ndomain users:x:2004:dee\n"
	rows := f.listed(f.cabeus, groups)
	plan := f.preview(rows)
	same(t, allocation.Plan{
		{Code: "S22", Notes: []string{"Left out: the code S22 differs only in case from the project s22; spell it the same, or create it on its own page"}},
		{Code: "domain users", Notes: []string{"Left out: “domain users” cannot be a project code: write the one word that the scheduler knows, such as ab123"}},
		{Code: "s1", Changes: []string{"Will add 1 member: dee"}, Notes: []string{"ann left on 1 Mar 2027, and is not added again"}},
		{Code: "s22", Changes: []string{"Will add 1 member: eve"}, Notes: []string{"The group s2 has a former code of this project"}},
		{
			Code: "s3", Changes: []string{"Will create the project s3", "Will add 2 members: dee, eve"},
			Notes: []string{"Left out: “o'neil” cannot be a scheduler user name: write the one word that the scheduler knows, such as ab123"},
		},
	}, plan)
	f.ok(f.load(rows, plan))
	same(t, 0, f.preview(f.listed(f.cabeus, groups)).Changing())

	var members []string
	for _, m := range must(f.Members(ctx, access.Operator(), s1)).Current() {
		members = append(members, m.User+" "+m.Role.String())
	}
	same(t, []string{"pi PI", "bob member", "cy member", "dee member"}, members)
	same(t, s1, must(f.ByID(ctx, access.Operator(), s1.ID)))
	same(t, amount("749.5"), f.balance(s1, today).Awarded)
}

func TestALoadPastTheLimitIsRefusedBeforeItBegins(t *testing.T) {
	f := open(t)
	var text strings.Builder
	for n := range allocation.MaxListed/2 + 1 {
		fmt.Fprintf(&text, "p%d:x:%d:ann\n", n, 100_000+n)
	}
	_, _, err := f.ListedRows(t.Context(), access.Operator(), "cabeus", must(membership.Read([]byte(text.String()), f.cabeus)), membership.Choice{})
	same(t, true, strings.Contains(fmt.Sprint(err), "would add 50,002 projects and members"))
}
