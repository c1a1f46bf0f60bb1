package allocation_test

import (
	"strconv"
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

func BenchmarkRoster(b *testing.B) {
	for _, projects := range []int{300, 3000} {
		f := open(b)
		must(f.db.Pool.Exec(b.Context(), `
			WITH made AS (INSERT INTO projects (site_id, code, title) SELECT 'cabeus', 'p' || n, '' FROM generate_series(1, $1::integer) n RETURNING id),
			periods AS (INSERT INTO award_periods (project_id, first_day, last_day) SELECT id, '2026-10-01', '2027-09-30' FROM made)
			INSERT INTO project_members (project_id, user_name, role) SELECT id, 'u' || id * 7 + n, 'member' FROM made, generate_series(0, 7) n`, projects))
		must(f.db.Pool.Exec(b.Context(), "ANALYZE"))
		b.Run(strconv.Itoa(projects), func(b *testing.B) {
			for b.Loop() {
				same(b, projects, len(must(f.Roster(b.Context(), access.Operator(), "cabeus"))))
			}
		})
	}
}
