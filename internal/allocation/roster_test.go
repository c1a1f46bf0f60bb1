package allocation_test

import (
	"testing"

	"gpuportal/internal/access"
	"gpuportal/internal/allocation"
	"gpuportal/internal/scheduler/slurm/assoc"
)

func TestTheRosterHasPresentCodesAndMembersAndSaysWhoIsExhausted(t *testing.T) {
	f := open(t)
	ctx := t.Context()
	p, _ := f.funded("first", "100")
	f.ok(f.Rename(ctx, admin, p, "second", "", "test"))
	f.ok(f.Rename(ctx, admin, p, "third", "Turbulence", "test"))
	// The project that takes over a former code gets its jobs too.
	spent, _ := f.funded("first", "9")
	f.run("first", "ada", "2027-03-01 03:00:00")
	f.now = f.now.AddDate(0, 0, 1)
	f.run("first", "ada", "2027-03-02 03:00:00")

	renamed := f.join(p, "ada", access.PI)
	f.ok(f.people.SetSchedulerUser(ctx, admin, renamed.ID, "cabeus", "ada2", "test"))
	f.ok(f.AddMember(ctx, admin, p, allocation.Newcomer{User: "noaccount", Role: access.Member}, "test"))
	f.join(spent, "bob", access.Member)
	f.ok(f.RemoveMember(ctx, admin, spent, must(f.Members(ctx, access.Operator(), spent))[0].ID, "test"))

	roster := must(f.Roster(ctx, access.Operator(), "cabeus"))
	if len(roster) != 2 || len(roster[0].Exhaustion) == 0 {
		t.Fatalf("got %+v, want two projects, of which the first has spent 9.465 of 9", roster)
	}
	same(t, []assoc.Project{
		{Code: "first", HasFormerMembers: true, Exhaustion: roster[0].Exhaustion},
		{Code: "third", FormerCodes: []string{"second"}, Title: "Turbulence", Members: []string{"ada2", "noaccount"}},
	}, roster)
}
