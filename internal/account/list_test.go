package account_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"gpuportal/internal/account"
	"gpuportal/internal/audit"
	"gpuportal/internal/errcode"
)

func TestAnAdminReadsOnlyTheChangesOfTheirSites(t *testing.T) {
	f := newFixture(t)
	user := f.add("user", userAt("user", "cabeus", "cirrus"))
	local := f.add("local", adminOf("cabeus"))
	for name, c := range map[string]struct {
		who   *account.Person
		sites []string
		want  []string
		fails error
	}{
		"the portal's admin sees the changes of no site too": {who: operator, want: []string{"", "cabeus", "cirrus"}},
		"the portal's admin may name any site":               {who: operator, sites: []string{"cirrus"}, want: []string{"cirrus"}},
		"a site's admin sees their own site":                 {who: local, want: []string{"cabeus"}},
		"a site's admin may not name another":                {who: local, sites: []string{"cabeus", "cirrus"}, fails: account.ErrNotAdmin},
		"a user may not name their own":                      {who: user, sites: []string{"cabeus"}, fails: account.ErrNotAdmin},
	} {
		page, err := f.Changes(t.Context(), c.who, audit.Filter{Sites: c.sites, Person: user.ID})
		var got []string
		for _, e := range page.Events {
			got = append(got, e.Site)
		}
		slices.Sort(got)
		if diff := cmp.Diff(c.want, got); diff != "" || !errors.Is(err, c.fails) {
			t.Errorf("%s: got %v (-want +got):\n%s", name, err, diff)
		}
	}
}

func TestOnlyAdminsSeePeopleOrChanges(t *testing.T) {
	f, ctx := newFixture(t), t.Context()
	user := f.add("user", userAt("user", "cabeus"))
	for _, who := range []*account.Person{nil, user} {
		_, err := f.List(ctx, who, account.Filter{})
		f.refused(err, "only an admin")
		_, err = f.Open(ctx, who, user.ID)
		f.refused(err, "only an admin")
		f.refused(f.EditAccess(ctx, who, user.ID, func(*account.Person) (account.Access, error) { return account.Access{}, nil }), "only an admin")
		_, err = f.Changes(ctx, who, audit.Filter{})
		f.refused(err, "for admins")
	}
	_, err := f.Open(ctx, operator, user.ID+1)
	if !errors.Is(err, errcode.ErrNotFound) {
		t.Errorf("nobody's id gives %v", err)
	}
}

func TestAProfileShowsSessionsOnlyToWhoeverManagesTheAccount(t *testing.T) {
	f, ctx := newFixture(t), t.Context()
	user := f.add("user", userAt("user", "cabeus"))
	local := f.add("local", adminOf("cabeus"))
	_, err := f.StartSession(ctx, user, home, "")
	f.ok(err)
	type shown struct {
		Sessions                         int
		ReadOnly, Own, CanSetPortalAdmin bool
	}
	for name, c := range map[string]struct {
		who, of *account.Person
		want    shown
	}{
		"the portal's admin":          {operator, user, shown{Sessions: 1, CanSetPortalAdmin: true}},
		"the admin of their site":     {local, user, shown{Sessions: 1}},
		"another site's admin":        {f.add("other", adminOf("cirrus")), user, shown{ReadOnly: true}},
		"a site's admin of their own": {local, local, shown{ReadOnly: true, Own: true}},
	} {
		p, err := f.Open(ctx, c.who, c.of.ID)
		f.ok(err)
		if diff := cmp.Diff(c.want, shown{len(p.Sessions), p.ReadOnly != nil, p.Own, p.CanSetPortalAdmin}); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}
