package allocation_test

import (
	"testing"
	"time"

	"gpuportal/internal/access"
	"gpuportal/internal/account"
	"gpuportal/internal/allocation"
	"gpuportal/internal/builder"
	"gpuportal/internal/job"
)

func TestOnlyItsPeopleAndItsAdminsLearnOfAProject(t *testing.T) {
	type standing struct {
		Role  access.Role
		User  string
		Admin bool
	}
	f := open(t)
	p, _ := f.funded("s1", "100")
	other, _ := f.funded("s2", "100")
	nameless := f.person("nameless")
	f.ok(f.AddMember(t.Context(), admin, p, allocation.Newcomer{Account: "Nameless@example.org", Role: access.PI}, "test"))
	f.ok(f.AddMember(t.Context(), nameless, p, allocation.Newcomer{User: "late", Role: access.Member}, "test"))
	f.ok(f.AddMember(t.Context(), nameless, p, allocation.Newcomer{User: "namesake", Role: access.Member}, "test"))

	for who, want := range map[*account.Person]standing{
		nameless:                              {Role: access.PI},
		f.person("late", "cabeus"):            {Role: access.Member, User: "late"},
		f.join(p, "max", access.Manager):      {Role: access.Manager, User: "max"},
		{ID: -1, AdminOf: []string{"cabeus"}}: {Admin: true},
	} {
		v := f.viewer(who)
		rights := must(f.ByID(t.Context(), v, p.ID)).Rights(v)
		same(t, want, standing{rights.Role, rights.User, rights.Administer})
	}
	for _, who := range []*account.Person{
		nil, f.person("namesake", "cirrus"), f.join(other, "rival", access.PI), {ID: -1, AdminOf: []string{"cirrus"}},
	} {
		_, err := f.ByID(t.Context(), f.viewer(who), p.ID)
		notFound(t, err)
		notFound(t, f.AddMember(t.Context(), who, p, allocation.Newcomer{User: "x", Role: access.Member}, "test"))
	}

	// A PI who gets a user name later was a member under it all along.
	f.ok(f.people.SetSchedulerUser(t.Context(), admin, nameless.ID, "cabeus", "named", ""))
	same(t, true, must(f.Members(t.Context(), access.Operator(), p)).Had("named", thisYear.First))
}

func TestAMemberSeesOnlyTheirOwnRuns(t *testing.T) {
	rights := func(role access.Role, user string) access.Rights {
		person := &account.Person{}
		if user != "" {
			person.Names = account.OnlyName("cabeus", user)
		}
		return access.Viewer{Person: person, Memberships: []access.Membership{{Project: 1, Site: "cabeus", Role: role}}}.In("cabeus", 1)
	}
	on := today.Time()
	member, nameless := rights(access.Member, "ann"), rights(access.Member, "")
	same(t, []bool{true, false, false, true},
		[]bool{member.SeeRunsOf("ann", on), member.SeeRunsOf("bob", on), nameless.SeeRunsOf("", on), rights(access.Manager, "").SeeRunsOf("bob", on)})
}

func TestAMembersStaysAreDatedAndTheirSpendRemains(t *testing.T) {
	f, ctx := open(t), t.Context()
	p, _ := f.funded("s1", "100")
	pi, ann := f.join(p, "pi", access.PI), f.person("ann", "cabeus")
	f.ok(f.AddMember(ctx, pi, p, allocation.Newcomer{User: "ann", Role: access.Member, Joined: day("2027-02-01")}, "new student"))
	f.run("s1", "ann", "2027-02-02 12:00:00")
	id := must(f.Members(ctx, access.Operator(), p))[1].ID
	f.ok(f.RemoveMember(ctx, pi, p, id, "graduated"))
	f.ok(f.RemoveMember(ctx, pi, p, id, "a second click"))
	_, err := f.ByID(ctx, f.viewer(ann), p.ID)
	notFound(t, err)
	latest := must(f.Changes(ctx, access.Operator(), p, 0, 0)).Events[0]
	same(t, []any{"Removed the member ann", "pi", "graduated", f.now}, []any{latest.Summary, latest.Who.Name, latest.Reason, latest.At})

	f.now = f.now.Add(10 * 24 * time.Hour)
	f.ok(f.AddMember(ctx, pi, p, allocation.Newcomer{User: "ann", Role: access.Manager, Joined: day("2027-03-10")}, "back"))
	members := must(f.Members(ctx, access.Operator(), p))
	for on, want := range map[string]bool{"2027-01-31": false, "2027-02-01": true, "2027-03-01": true, "2027-03-02": false, "2027-03-10": true} {
		same(t, want, members.Had("ann", day(on)))
	}
	same(t, amount("9.465"), f.balance(p, today).Spent)
}

func TestWhoMayChangeMembers(t *testing.T) {
	f, ctx := open(t), t.Context()
	p, _ := f.funded("s1", "100")
	pi, manager := f.join(p, "pi", access.PI), f.join(p, "max", access.Manager)
	members := must(f.Members(ctx, access.Operator(), p))
	add := func(by *account.Person, n allocation.Newcomer) error { return f.AddMember(ctx, by, p, n, "test") }

	refused(t, add(manager, allocation.Newcomer{User: "x", Role: access.Member}), "", "only the project's PI")
	refused(t, add(pi, allocation.Newcomer{User: "x", Role: access.PI}), "", "only an admin")
	refused(t, f.ChangeMember(ctx, pi, p, members[1].ID, access.PI, 0, "test"), "", "only an admin")
	refused(t, f.ChangeMember(ctx, pi, p, members[0].ID, access.Member, 0, "test"), "", "only an admin")
	refused(t, f.RemoveMember(ctx, pi, p, members[0].ID, "test"), "", "only an admin")
	refused(t, add(pi, allocation.Newcomer{Account: "max", Role: access.Member}), allocation.FieldAccount, "already has max as a manager")
	refused(t, add(pi, allocation.Newcomer{Account: "nobody", Role: access.Member}), allocation.FieldAccount, "nobody has")
	refused(t, add(pi, allocation.Newcomer{User: "two words", Role: access.Member}), allocation.FieldUser, "one word")
	refused(t, add(pi, allocation.Newcomer{User: "a\x00", Role: access.Member}), allocation.FieldUser, "cannot be shown")
	refused(t, add(pi, allocation.Newcomer{User: "x", Role: access.Member, Joined: today + 1}), allocation.FieldJoined, "still to come")

	other, _ := f.funded("s2", "1")
	notFound(t, f.RemoveMember(ctx, f.join(other, "rival", access.PI), other, members[1].ID, "test"))
	same(t, members, must(f.Members(ctx, access.Operator(), p)))
}

func TestACapCountsOneMembersSpendInOnePeriod(t *testing.T) {
	f, ctx := open(t), t.Context()
	p, _ := f.funded("s1", "100")
	pi := f.join(p, "pi", access.PI)
	ann := f.join(p, "ann", access.Member)
	f.run("s1", "ann", "2026-09-30 12:00:00")
	f.run("s1", "ann", "2026-10-01 12:00:00")
	f.run("s1", "ann", "2027-02-01 12:00:00")
	f.run("s1", "pi", "2027-02-01 12:00:00")
	f.run("s2", "ann", "2027-02-01 12:00:00")
	limit := job.Some(amount("15"))

	refused(t, f.SetCap(ctx, ann, p, "ann", "SBU", limit, "test"), "", "only the project's PI")
	refused(t, f.SetCap(ctx, pi, p, "bob", "SBU", limit, "test"), allocation.FieldUser, "no member")
	f.ok(f.SetCap(ctx, pi, p, "ann", "SBU", limit, "test"))
	caps := must(f.Caps(ctx, access.Operator(), p, today))
	same(t, []allocation.Cap{{User: "ann", Unit: "SBU", Limit: amount("15"), Spent: amount("18.93")}}, caps)
	same(t, amount("-3.93"), caps[0].Left())
	f.ok(f.SetCap(ctx, pi, p, "ann", "SBU", job.Optional[job.Amount]{}, "test"))
	same(t, nil, must(f.Caps(ctx, access.Operator(), p, today)))
}

func TestASavedJobIsPrivateOrSharedWithOneProject(t *testing.T) {
	f, ctx := open(t), t.Context()
	p, _ := f.funded("s1", "100")
	ann, bob, outsider := f.join(p, "ann", access.Member), f.join(p, "bob", access.Member), f.person("outsider")
	form := builder.Form{Rows: []builder.Row{{Nodes: "2"}}, Command: "echo 'a&b'\nls"}
	names := func(who *account.Person) (found []string) {
		for _, saved := range must(f.SavedJobs(ctx, who, f.cabeus)) {
			same(t, form, saved.Form)
			found = append(found, saved.Name)
		}
		return found
	}
	must(f.SaveJob(ctx, ann, "cabeus", "mine", form, 0))
	must(f.SaveJob(ctx, ann, "cirrus", "elsewhere", form, 0))
	must(f.SaveJob(ctx, ann, "cabeus", "ours", builder.Form{}, 0))
	id := must(f.SaveJob(ctx, ann, "cabeus", " ours ", form, p.ID))
	same(t, [][]string{{"mine", "ours"}, {"ours"}, nil}, [][]string{names(ann), names(bob), names(outsider)})

	_, err := f.SaveJob(ctx, outsider, "cabeus", "theirs", form, p.ID)
	refused(t, err, allocation.FieldProject, "your own projects")
	notFound(t, f.DeleteSavedJob(ctx, bob, id))
	f.ok(f.DeleteSavedJob(ctx, ann, id))
	same(t, nil, names(bob))
}
