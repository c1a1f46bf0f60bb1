package allocation_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"gpuportal/internal/access"
	"gpuportal/internal/account"
	"gpuportal/internal/allocation"
	"gpuportal/internal/job"
	"gpuportal/internal/usage"
)

func (f *fixture) rename(who *account.Person, user, on string) {
	f.t.Helper()
	f.ok(f.people.SetAccess(f.t.Context(), admin, who.ID, account.Access{SchedulerUsers: map[string]string{"cabeus": user}, ChangedOn: on}))
}

func (f *fixture) afresh(who *account.Person) access.Viewer {
	return f.viewer(must(f.people.Person(f.t.Context(), who.ID)))
}

// ownRuns lists what someone gets who asks for all of the site's runs, latest first. It pages by two, and checks the total.
func (f *fixture) ownRuns(who *account.Person) []string {
	f.t.Helper()
	v, ctx, all := f.afresh(who), f.t.Context(), usage.Filter{Site: "cabeus"}
	v.Memberships = nil // A PI may open anyone's run.
	if v.At("cabeus").User == "" {
		return nil
	}
	var runs []string
	for page, more := (usage.Page{}), true; more; more = page.Next != "" {
		page = must(f.ledger.Runs(ctx, v, usage.RunFilter{Filter: all}, page.Next, 2))
		for _, run := range page.Runs {
			runs = append(runs, run.Facts.User+" "+run.Day.String())
		}
	}
	var opened, walked []string
	for _, run := range must(f.ledger.Runs(ctx, access.Operator(), usage.RunFilter{Filter: all}, "", 1000)).Runs {
		if _, err := f.ledger.Run(ctx, v, run.ID); err == nil {
			opened = append(opened, run.Facts.User+" "+run.Day.String())
		}
	}
	for run, err := range f.ledger.Walk(ctx, v, all) {
		f.ok(err)
		walked = append(walked, run.Facts.User+" "+run.Day.String())
	}
	same(f.t, runs, opened)
	same(f.t, slices.Sorted(slices.Values(runs)), slices.Sorted(slices.Values(walked)))
	same(f.t, len(runs), job.Sum(must(f.ledger.Totals(ctx, v, all, usage.Overall)), func(t usage.Total) int { return int(t.Runs) }))
	return runs
}

func (f *fixture) byMember() []string {
	totals := must(f.ledger.Totals(f.t.Context(), access.Operator(), usage.Filter{Site: "cabeus"}, usage.ByUser))
	return job.Each(totals, func(t usage.Total) string { return fmt.Sprintf("%s=%d", t.Key, t.Runs) })
}

func (f *fixture) roleOf(who *account.Person, p allocation.Project) access.Role {
	return p.Rights(f.afresh(who)).Role
}

func TestMembershipAndRunsStayWithThePersonWhoseNameChanges(t *testing.T) {
	f, ctx := open(t), t.Context()
	p, _ := f.funded("s1", "100")
	f.ok(f.AddMember(ctx, admin, p, allocation.Newcomer{User: "ann", Role: access.PI}, "before she has an account"))
	f.ok(f.SetCap(ctx, admin, p, "ann", "SBU", job.Some(amount("20")), "test"))
	ann, bob := f.person("ann", "cabeus"), f.person("bob")
	f.rename(ann, "anna", "2027-02-10")
	f.rename(bob, "ann", "2027-02-10")
	for _, run := range []string{"ann 2027-02-01", "ann 2027-02-09", "ann 2027-02-10", "anna 2027-02-05", "anna 2027-02-10", "ann 2027-02-11"} {
		user, on, _ := strings.Cut(run, " ")
		f.run("s1", user, on+" 23:30:00")
	}

	same(t, []access.Role{access.PI, ""}, []access.Role{f.roleOf(ann, p), f.roleOf(bob, p)})
	same(t, []string{"anna 2027-02-10", "ann 2027-02-09", "anna 2027-02-05", "ann 2027-02-01"}, f.ownRuns(ann))
	same(t, []string{"ann 2027-02-11"}, f.ownRuns(bob))
	same(t, []string{"ann=1", "ann (no holder)=1", "anna=4"}, f.byMember())
	same(t, []allocation.Cap{{User: "anna", Unit: "SBU", Limit: amount("20"), Spent: amount("37.86")}}, must(f.Caps(ctx, access.Operator(), p, today)))
	members := must(f.Members(ctx, access.Operator(), p))
	same(t, []bool{true, true, false}, []bool{members.Had("ann", day("2027-02-09")), members.Had("anna", today), members.Had("ann", day("2027-02-11"))})

	// The name's new holder joins as himself, with no cap and none of her spend.
	f.ok(f.AddMember(ctx, admin, p, allocation.Newcomer{User: "ann", Role: access.Member}, "test"))
	same(t, access.Member, f.roleOf(bob, p))
	same(t, nil, must(f.Caps(ctx, f.afresh(bob), p, today)))

	f.rename(ann, "", "")
	same(t, access.PI, f.roleOf(ann, p))
	same(t, 4, len(f.ownRuns(ann)))
	same(t, []string{"ann=1", "ann (no holder)=1", "ann (no user name)=4"}, f.byMember())
	refused(t, f.AddMember(ctx, admin, must(f.Create(ctx, admin, allocation.Project{Site: "cabeus", Code: "s2"}, "test")),
		allocation.Newcomer{User: "anna", Role: access.PI}, "test"), allocation.FieldUser, "former user name of ann")
}

func TestTheDayOfAChangeIsTheSitesOwn(t *testing.T) {
	f := open(t)
	f.now = time.Date(2027, time.March, 1, 3, 0, 0, 0, time.UTC) // 19:00 on 28 February at Cabeus
	ann, bob := f.person("ann", "cabeus"), f.person("bob")
	f.run("s1", "ann", "2027-02-27 23:00:00")
	f.run("s1", "ann", "2027-02-28 01:00:00")
	f.rename(ann, "anna", "")
	same(t, []string{"ann 2027-02-28", "ann 2027-02-27"}, f.ownRuns(ann))
	f.rename(bob, "ann", "")
	same(t, [][]string{{"ann 2027-02-27"}, nil}, [][]string{f.ownRuns(ann), f.ownRuns(bob)})

	for on, phrase := range map[string]string{"2027-03-01": "still to come", "28/2/2027": "not a date"} {
		err := f.people.SetAccess(t.Context(), admin, bob.ID, account.Access{SchedulerUsers: map[string]string{"cabeus": "rob"}, ChangedOn: on})
		refused(t, err, account.FieldChangedOn, phrase)
	}
}

func TestANameThatWasAMistakeTakesItsRunsAndMembershipsWithIt(t *testing.T) {
	for _, mistakeFirst := range []bool{true, false} {
		f, ctx := open(t), t.Context()
		byName, _ := f.funded("s1", "100")
		byAccount, _ := f.funded("s2", "100")
		f.ok(f.AddMember(ctx, admin, byName, allocation.Newcomer{User: "ann", Role: access.PI}, "test"))
		f.ok(f.SetCap(ctx, admin, byName, "ann", "SBU", job.Some(amount("20")), "test"))
		f.run("s1", "ann", "2027-02-01 12:00:00")
		wrong, right := f.person("wrong"), f.person("right")
		f.rename(wrong, "ann", "")
		f.ok(f.AddMember(ctx, admin, byAccount, allocation.Newcomer{Account: "wrong", Role: access.Member}, "test"))
		disown := func(by *account.Person) error {
			return f.people.DisownSchedulerUser(ctx, by, wrong.ID, "cabeus", "ann", "test")
		}
		refused(t, disown(right), "", "only an admin")

		if mistakeFirst {
			f.ok(disown(admin))
			f.rename(right, "ann", "")
		} else {
			f.rename(wrong, "own", "")
			f.rename(right, "ann", "")
			f.ok(disown(admin))
		}
		same(t, []access.Role{"", access.Member, access.PI}, []access.Role{f.roleOf(wrong, byName), f.roleOf(wrong, byAccount), f.roleOf(right, byName)})
		same(t, [][]string{nil, {"ann 2027-02-01"}}, [][]string{f.ownRuns(wrong), f.ownRuns(right)})
		same(t, []allocation.Cap{{User: "ann", Unit: "SBU", Limit: amount("20"), Spent: amount("9.465")}}, must(f.Caps(ctx, access.Operator(), byName, today)))
		refused(t, disown(admin), "", "never had")
	}
}

func TestAnOldSpreadsheetGivesNothingToANamesNewHolder(t *testing.T) {
	f, ctx := open(t), t.Context()
	p, _ := f.funded("s1", "100")
	ann, bob := f.join(p, "ann", access.PI), f.person("bob")
	load := func() {
		t.Helper()
		row := allocation.Row{Line: 2, Code: "s1", Members: []allocation.RowMember{{Newcomer: allocation.Newcomer{User: "ann", Role: access.PI}}}}
		plan := must(f.Load(ctx, admin, "cabeus", []allocation.Row{row}, "", "test"))
		same(t, nil, append(plan[0].Changes, plan[0].Faults...))
	}
	f.rename(ann, "anna", "")
	load()
	f.rename(bob, "ann", "")
	load()
	same(t, []access.Role{access.PI, ""}, []access.Role{f.roleOf(ann, p), f.roleOf(bob, p)})
}

func TestAProjectMadeFromRunsHasThoseWhoRanThem(t *testing.T) {
	f := open(t)
	ann, bob := f.person("ann", "cabeus"), f.person("bob")
	f.rename(ann, "anna", "2027-02-10")
	f.rename(bob, "ann", "2027-02-10")
	f.run("s1", "ann", "2027-02-01 12:00:00")
	f.run("s1", "ann", "2027-02-10 12:00:00")
	row := allocation.RowOf(must(f.UnmatchedCodes(t.Context(), access.Operator(), "cabeus"))[0], true)
	same(t, []string{"anna"}, job.Each(row.Members, func(m allocation.RowMember) string { return m.User }))
}

func TestSingleSignOnThatChangesANameMovesNoMembership(t *testing.T) {
	f := open(t)
	p, _ := f.funded("s1", "100")
	f.ok(f.AddMember(t.Context(), admin, p, allocation.Newcomer{User: "ann", Role: access.PI}, "test"))
	f.run("s1", "ann", "2027-02-01 12:00:00")
	signOn := func(subject, user string) *account.Person {
		id := account.Identity{Issuer: "https://id.example.org", Subject: subject, SchedulerUsers: map[string]string{"cabeus": user}}
		return must(f.people.SignOn(t.Context(), id, false)).Person
	}
	signOn("first", "ann")
	first, second := signOn("first", "anna"), signOn("second", "ann")
	same(t, []access.Role{access.PI, ""}, []access.Role{f.roleOf(first, p), f.roleOf(second, p)})
	same(t, [][]string{{"ann 2027-02-01"}, nil}, [][]string{f.ownRuns(first), f.ownRuns(second)})
}

func TestAfterAnyChangesOfNamesNoRunIsTwoPeoplesOrLost(t *testing.T) {
	f, ctx, random := open(t), t.Context(), rand.New(rand.NewPCG(1, 2))
	names, people := []string{"u1", "u2", "u3"}, []*account.Person{f.person("p1"), f.person("p2"), f.person("p3")}
	const days = 6
	for back := range usage.Day(days) {
		for i, user := range names {
			f.run("s1", user, fmt.Sprintf("%s 0%d:00:00", today-back, i+1))
		}
	}
	for range 40 {
		who, user := people[random.IntN(len(people))], append(names, "")[random.IntN(len(names)+1)]
		// Some are refused, since the name is taken or was never theirs.
		if random.IntN(5) == 0 {
			_ = f.people.DisownSchedulerUser(ctx, admin, who.ID, "cabeus", user, "")
		} else {
			on := today - usage.Day(random.IntN(days))
			_ = f.people.SetAccess(ctx, admin, who.ID, account.Access{SchedulerUsers: map[string]string{"cabeus": user}, ChangedOn: on.String()})
		}
		totals := must(f.ledger.Totals(ctx, access.Operator(), usage.Filter{Site: "cabeus"}, usage.ByUser))
		same(t, days*len(names), job.Sum(totals, func(t usage.Total) int { return int(t.Runs) }))
		var owned []string
		for _, who := range people {
			own := f.ownRuns(who)
			if len(own) > 0 && !slices.Contains(f.byMember(), fmt.Sprintf("%s=%d", f.afresh(who).At("cabeus").User, len(own))) {
				t.Fatalf("%s has %v, and the breakdown is %v", who.Login, own, f.byMember())
			}
			owned = append(owned, own...)
		}
		slices.Sort(owned)
		same(t, owned, slices.Compact(slices.Clone(owned)))
	}
}
