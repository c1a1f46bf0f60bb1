package account_test

import (
	"errors"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/jackc/pgx/v5"

	"gpuportal/internal/account"
	"gpuportal/internal/audit"
)

func TestAddCleansOrRefuses(t *testing.T) {
	f := newFixture(t)
	p, err := f.Add(t.Context(), operator, account.Details{Login: " User1 ", Name: " Zoë\u00a0 O'Neil ", Email: " User1@Example.org "})
	f.ok(err)
	if want := (account.Details{Login: "user1", Name: "Zoë O'Neil", Email: "User1@Example.org"}); p.Details != want || f.find("user1@example.ORG").ID != p.ID {
		t.Errorf("got %+v, want %+v, found by its address in any case", p.Details, want)
	}
	for words, d := range map[string]account.Details{
		"is taken":              {Login: "USER1"},
		"belongs to user1":      {Login: "b", Email: "user1@example.org"},
		"“a b” cannot be":       {Login: "a b"},
		"“” cannot be":          {},
		"not an e-mail address": {Login: "b", Email: "B <b@example.org>"},
		"cannot be shown":       {Login: "b", Name: "nul\x00"},
		"101 characters":        {Login: "b", Name: strings.Repeat("é", 101)},
	} {
		_, err := f.Add(t.Context(), operator, d)
		f.refused(err, words)
	}
	_, err = f.Find(t.Context(), "\xff\x00")
	f.gone("bytes that are not text", err)
}

func TestChangesJoinTheCallersTransaction(t *testing.T) {
	f, ctx, undone := newFixture(t), t.Context(), errors.New("undone")
	err := f.database.InTx(ctx, func(tx pgx.Tx) error {
		inside := f.In(tx)
		_, err := inside.AddWithAccess(ctx, operator, account.Details{Login: "one"}, userAt("u1", "cabeus"))
		f.ok(err)
		_, err = inside.AddWithAccess(ctx, operator, account.Details{Login: "two"}, userAt("u1", "cabeus"))
		f.refused(err, "belongs to one")
		_, err = inside.Find(ctx, "two")
		f.gone("a person whose user name was refused", err)
		_, err = inside.BySchedulerUser(ctx, "cabeus", "u1")
		f.ok(err)
		return undone
	})
	if !errors.Is(err, undone) {
		t.Fatal(err)
	}
	_, err = f.Find(ctx, "one")
	f.gone("a person who was rolled back", err)
}

func TestList(t *testing.T) {
	f := newFixture(t)
	f.add("a", userAt("zz9", "cabeus"))
	f.add("b", adminOf("cabeus"))
	f.add("c", adminOf("cirrus"))
	f.add("d", portalAdmin())
	for filter, want := range map[account.Filter]string{
		{}: "abcd", {Search: "ZZ"}: "a", {Search: "%"}: "", {Site: "cabeus"}: "a", {AdminsOf: "cabeus"}: "bd", {After: "a", Most: 2}: "bc",
	} {
		people, err := f.List(t.Context(), account.Operator(), filter)
		f.ok(err)
		var got strings.Builder
		for _, p := range people {
			got.WriteString(p.Login)
		}
		if got.String() != want {
			t.Errorf("%+v lists %q, want %q", filter, got.String(), want)
		}
	}
}

func TestASiteAdminReachesNoFurtherThanTheirSite(t *testing.T) {
	f, ctx := newFixture(t), t.Context()
	admin, local := f.add("admin", adminOf("cabeus")), f.add("local", userAt("local", "cabeus"))
	peer, member := f.add("peer", adminOf("cabeus")), f.add("member", userAt("member", "cabeus"))
	_, err := f.database.Pool.Exec(ctx, `WITH p AS (INSERT INTO projects (site_id, code, title) VALUES ('cirrus', 'p1', '') RETURNING id)
		INSERT INTO project_members (project_id, person_id, role) SELECT id, $1, 'pi' FROM p`, member.ID)
	f.ok(err)
	for _, p := range []*account.Person{peer, member, f.add("root", portalAdmin()), f.add("both", userAt("both", "cabeus", "cirrus")), f.add("stranger", account.Access{})} {
		_, err := f.NewLink(ctx, admin, p.ID)
		for _, err := range []error{
			err, f.SetDetails(ctx, admin, p.ID, "", "mine@example.org", ""), f.SetDisabled(ctx, admin, p.ID, true, ""), f.SignOutEverywhere(ctx, admin, p.ID),
		} {
			f.refused(err, "only an admin of the portal")
		}
	}
	f.refused(f.SetPortalAdmin(ctx, admin, admin.ID, true, ""), "only an admin of the portal")
	f.refused(f.SetSiteAdmin(ctx, admin, admin.ID, "cirrus", true, ""), "only an admin of that site")
	f.refused(f.SetSiteAdmin(ctx, admin, peer.ID, "cabeus", false, ""), "from another admin")
	f.refused(f.SetSchedulerUser(ctx, admin, local.ID, "cirrus", "x", ""), "only an admin of that site")
	f.refused(f.SetSchedulerUser(ctx, admin, admin.ID, "cabeus", "x", ""), "their own")
	f.refused(f.SetSchedulerUser(ctx, local, local.ID, "cabeus", "x", ""), "only an admin")
	f.refused(f.SetDisabled(ctx, local, member.ID, true, ""), "only an admin")

	kept := f.link(admin, local)
	f.ok(f.SetPortalAdmin(ctx, operator, local.ID, true, ""))
	_, err = f.LinkHolder(ctx, kept)
	f.gone("a site admin's link for someone who has since become an admin", err)
}

func TestTwoAdminsCannotRemoveEachOtherAtOnce(t *testing.T) {
	f, ctx := newFixture(t), t.Context()
	one, two := f.withPassword(f.add("one", portalAdmin())), f.withPassword(f.add("two", portalAdmin()))
	f.add("never-came", portalAdmin())
	var first, second error
	var both sync.WaitGroup
	both.Go(func() { first = f.SetPortalAdmin(ctx, one, two.ID, false, "") })
	both.Go(func() { second = f.SetDisabled(ctx, two, one.ID, true, "") })
	both.Wait()
	if (first == nil) == (second == nil) {
		t.Fatalf("want exactly one refusal, got %v and %v", first, second)
	}
	f.refused(errors.Join(first, second), "no other admin of the portal can sign in")
}

func TestDisablingEndsEveryWayInAndIsRecorded(t *testing.T) {
	f, ctx := newFixture(t), t.Context()
	admin, p := f.add("admin", portalAdmin()), f.withPassword(f.add("user", account.Access{}))
	allEnded := f.waysIn(p)
	f.ok(f.SetDisabled(ctx, admin, p.ID, true, " left "))
	_, err := f.CheckPassword(ctx, "user", password, home)
	f.refused(err, "disabled")
	page, err := audit.Read(ctx, f.database.Pool, audit.Filter{Person: p.ID})
	f.ok(err)
	want := audit.Event{ID: page.Events[0].ID, At: f.now, Who: audit.Actor{PersonID: admin.ID, Name: "admin"}, Person: p.ID, Kind: "person.disabled", Summary: "Disabled user", Reason: "left"}
	if diff := cmp.Diff(want, page.Events[0]); diff != "" {
		t.Error(diff)
	}
	f.ok(f.SetDisabled(ctx, admin, p.ID, false, ""))
	allEnded()
	_, err = f.CheckPassword(ctx, "user", password, home)
	f.ok(err)
}

func TestADatabaseIsADemoOrRealForGood(t *testing.T) {
	for name, c := range map[string]struct {
		before func(*fixture)
		demo   bool
		want   string
	}{
		"the demo refuses people":          {func(f *fixture) { f.add("real", account.Access{}) }, true, "real data"},
		"the demo refuses a real server's": {func(f *fixture) { f.ok(f.Claim(t.Context(), false)) }, true, "real portal"},
		"a real server refuses the demo's": {func(f *fixture) { f.ok(f.AddDemoPeople(t.Context())) }, false, "belongs to the demo"},
	} {
		f := newFixture(t)
		c.before(f)
		if err := f.Claim(t.Context(), c.demo); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: %v", name, err)
		}
		f.ok(f.Claim(t.Context(), !c.demo))
	}
}

func TestDemoPeople(t *testing.T) {
	f, ctx := newFixture(t), t.Context()
	f.ok(f.AddDemoPeople(ctx))
	f.ok(f.SetDisabled(ctx, operator, f.find(account.DemoPI).ID, true, ""))
	f.ok(f.AddDemoPeople(ctx))
	pi, err := f.DemoPerson(ctx, account.DemoPI)
	f.ok(err)
	if pi.IsAdmin() || len(pi.SchedulerUsers) != 5 || pi.SchedulerUsers["cirrus"] != "demo-pi" || !f.find(account.DemoAdmin).PortalAdmin {
		t.Errorf("the PI is %+v", pi)
	}
	_, err = f.DemoPerson(ctx, f.add("other", account.Access{}).Login)
	f.gone("someone else in the demo", err)

	actual := newFixture(t)
	_, err = actual.DemoPerson(ctx, actual.add(account.DemoAdmin, portalAdmin()).Login)
	f.gone("a namesake in a real database", err)
}
