package account_test

import (
	"testing"

	"gpuportal/internal/account"
)

const issuer = "https://id.example.org"

func (f *fixture) arrive(id account.Identity) account.SignOnResult {
	f.t.Helper()
	result, err := f.SignOn(f.t.Context(), id, false)
	f.ok(err)
	return result
}

func TestWhichAccountAnIdentityGets(t *testing.T) {
	f := newFixture(t)
	f.add("invited", account.Access{})
	f.add("loaded", userAt("u1", "cabeus"))
	f.withPassword(f.add("in-use", userAt("u2", "cabeus")))
	f.add("admin", account.Access{PortalAdmin: new(true), SchedulerUsers: map[string]string{"cabeus": "u3"}})
	user := func(name string) map[string]string { return map[string]string{"cabeus": name} }

	for _, step := range []struct {
		why     string
		id      account.Identity
		login   string
		ignored int
	}{
		{"a login alone links nothing", account.Identity{Subject: "1", Username: "Admin"}, "admin-2", 0},
		{"a verified address links", account.Identity{Subject: "2", VerifiedEmail: "Invited@example.org"}, "invited", 0},
		{"the subject outlasts the address", account.Identity{Subject: "2", VerifiedEmail: "new@example.org"}, "invited", 0},
		{"an address that passed to someone else does not link", account.Identity{Subject: "3", VerifiedEmail: "new@example.org"}, "new", 1},
		{"a user name links an unused account", account.Identity{Subject: "4", SchedulerUsers: user("u1")}, "loaded", 0},
		{"but not one in use", account.Identity{Subject: "5", Username: "Zoë Q@x", SchedulerUsers: user("u2")}, "zo-q", 1},
		{"nor an admin's", account.Identity{Subject: "6", Username: "…", SchedulerUsers: user("u3")}, "user", 1},
	} {
		step.id.Issuer = issuer
		if got := f.arrive(step.id); got.Person.Login != step.login || len(got.Ignored) != step.ignored {
			t.Errorf("%s: got %s, ignoring %v; want %s", step.why, got.Person.Login, got.Ignored, step.login)
		}
	}
	if got := f.arrive(account.Identity{Issuer: issuer + "/moved", Subject: "1", VerifiedEmail: "new@example.org"}); got.Person.Login != "invited" {
		t.Errorf("under a new issuer the address led to %s", got.Person.Login)
	}
}

func TestLinkingShutsOutWhoeverMadeTheAccount(t *testing.T) {
	f, ctx := newFixture(t), t.Context()
	p := f.withPassword(f.add("user", userAt("user", "cabeus")))
	allEnded := f.waysIn(p)
	f.arrive(account.Identity{Issuer: issuer, Subject: "1", VerifiedEmail: p.Email})
	allEnded()
	_, err := f.CheckPassword(ctx, "user", password, home)
	f.refused(err, "wrong")
	_, err = f.ForgottenPassword(ctx, "user", home)
	f.gone("a password for an account that the provider controls", err)
	_, err = f.NewLink(ctx, f.add("admin", adminOf("cabeus")), p.ID)
	f.refused(err, "single sign-on")
}

func TestArrivalsThatAreRefused(t *testing.T) {
	f, ctx := newFixture(t), t.Context()
	p := f.add("user", account.Access{})
	_, err := f.SignOn(ctx, account.Identity{Issuer: issuer, Subject: "1", Username: "user"}, true)
	f.refused(err, "for invited people")
	f.ok(f.SetDisabled(ctx, operator, p.ID, true, ""))
	_, err = f.SignOn(ctx, account.Identity{Issuer: issuer, Subject: "1", VerifiedEmail: p.Email}, false)
	f.refused(err, "disabled")
}
