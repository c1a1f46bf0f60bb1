package policy_test

import (
	"context"
	"fmt"
	"testing"

	"gpuportal/internal/account"
	"gpuportal/internal/alert"
	"gpuportal/internal/allocation"
	"gpuportal/internal/errcode"
	"gpuportal/internal/policy"
	"gpuportal/internal/policy/impact"
	"gpuportal/internal/policy/reprice"
	"gpuportal/internal/site"
	"gpuportal/internal/stores"
)

var outsiders = map[string]*account.Person{
	"a visitor":            nil,
	"a user of the site":   {ID: 7, SchedulerUsers: map[string]string{lab: "user"}},
	"another site's admin": siteAdmin("carl", "cabeus"),
	"another site's token": account.Token{Name: "hook", Site: "cabeus"}.ActsAs(),
}

func errorOf[T any](_ T, err error) error { return err }

func TestOnlyASitesAdminsReadOrChangeItsPolicy(t *testing.T) {
	f, ctx := open(t), t.Context()
	f.publish(ann, allow("debug", 2), tomorrow)
	d := f.edit(ann, allow("gpu", 16))
	all := stores.New(f.database, f.sites, f.clock, alert.Mail{})
	selection := reprice.Selection{Site: lab, Revision: 1}
	recorded := f.lastChange()
	for name, who := range outsiders {
		_, _, takeErr := all.Drift.Take(ctx, all.Policy, who, d.Base.Site, "any", d.ETag())
		for action, err := range map[string]error{
			"read the draft":       errorOf(f.Draft(ctx, who, lab)),
			"read the revisions":   errorOf(f.History(who, lab)),
			"edit":                 errorOf(f.Edit(ctx, who, lab, func(*site.Site) error { return context.Canceled })),
			"replace the draft":    errorOf(f.Replace(ctx, who, lab, d.ETag(), newSite(lab, hours{8, 1}))),
			"load a file":          f.Load(ctx, who, lab, newSite(lab, hours{8, 1})),
			"discard":              f.Discard(ctx, who, lab, d.ETag()),
			"publish":              errorOf(f.Publish(ctx, who, lab, d.ETag(), why)),
			"import":               errorOf(f.Import(ctx, who, newSite(lab, hours{8, 1}), why)),
			"roll back":            errorOf(f.RollBack(ctx, who, lab, 1, why)),
			"withdraw":             f.Withdraw(ctx, who, lab, 2, "", policy.Choice{}),
			"read the drift":       errorOf(all.Drift.Compare(ctx, who, d.Base.Site)),
			"read the commands":    errorOf(all.Drift.StartingPoint(ctx, who, d.Base.Site, d.Site)),
			"take the drift":       takeErr,
			"read the replay":      errorOf(all.Replays.Of(ctx, who, d)),
			"start a replay":       errorOf(all.Replays.Start(ctx, who, d, allocation.Span{})),
			"read a replay's jobs": errorOf(all.Replays.Jobs(ctx, who, d, impact.Filter{})),
			"list re-pricings":     errorOf(all.Repricings.Past(ctx, who, lab)),
			"preview a re-pricing": errorOf(all.Repricings.Preview(ctx, who, selection)),
			"post a re-pricing":    all.Repricings.Post(ctx, who, selection, "any", "test"),
		} {
			t.Run(name+" cannot "+action, func(t *testing.T) { wantError(t, account.ErrNotAdmin, err) })
		}
	}
	same(t, d.ETag(), f.draft().ETag())
	same(t, recorded, f.lastChange())

	for _, who := range []*account.Person{bob, root, account.Token{Site: lab}.ActsAs(), account.Operator()} {
		same(t, hours{16, 1}, hoursOf(must(f.Draft(ctx, who, lab)).Site))
	}
	for _, siteID := range []string{"nowhere", "No Id\x00"} {
		wantError(t, errcode.ErrNotFound, errorOf(f.Draft(ctx, root, siteID)))
	}
}

func TestAnAdminsListHasOnlyTheirSites(t *testing.T) {
	f, ctx := open(t), t.Context()
	f.publish(ann, allow("debug", 2), tomorrow)
	f.edit(bob, allow("gpu", 16))
	must(0, f.Begin(ctx, root, newSite("annex", hours{4, 1})))
	list := func(who *account.Person) (rows []string, canAdd bool) {
		listing := must(f.List(ctx, who))
		for _, s := range listing.Sites {
			rows = append(rows, fmt.Sprintf("%s: %d then %d, draft by %q", s.Site.ID, s.InForce.Number, s.Scheduled.Number, s.DraftBy))
		}
		return rows, listing.CanAddSites
	}

	rows, canAdd := list(ann)
	same(t, []string{`lab: 1 then 2, draft by "bob"`}, rows)
	same(t, false, canAdd)

	const builtIn = 5
	rows, canAdd = list(root)
	same(t, `cabeus: 1 then 0, draft by ""`, rows[0])
	same(t, []string{`lab: 1 then 2, draft by "bob"`, `annex: 0 then 0, draft by "root"`}, rows[builtIn:])
	same(t, true, canAdd)

	wantRefusal(t, errcode.Forbidden, "for the admins", errorOf(f.List(ctx, nil)))
	wantRefusal(t, errcode.Forbidden, "for the admins", errorOf(f.List(ctx, outsiders["a user of the site"])))
}

func TestOnlyAnAdminOfThePortalAddsOrHidesSites(t *testing.T) {
	f, ctx := open(t), t.Context()
	for _, who := range []*account.Person{nil, ann, siteAdmin("carl", "annex")} {
		wantRefusal(t, errcode.Forbidden, "whole portal", f.Begin(ctx, who, newSite("annex", hours{4, 1})))
		wantRefusal(t, errcode.Forbidden, "whole portal", f.SetHidden(ctx, who, lab, true))
	}
	same(t, false, f.sites.Hidden(lab))
}

func TestAHiddenSiteLeavesTheListsAndOneAlwaysStays(t *testing.T) {
	f, ctx := open(t), t.Context()
	must(0, f.SetHidden(ctx, root, lab, true))
	same(t, "site.listing by root at lab: Hid Lab ()", f.lastChange())
	same(t, true, must(f.List(ctx, ann)).Sites[0].Hidden)
	same(t, hours{24, 1}, f.hoursAt(noon))

	must(0, f.SetHidden(ctx, root, lab, false))
	must(0, f.SetHidden(ctx, root, "cabeus", false))
	same(t, "site.listing by root at lab: Listed Lab again ()", f.lastChange())

	for _, siteID := range []string{"cabeus", "imperial", "cirrus", "sciencecluster", "aws-pcs"} {
		must(0, f.SetHidden(ctx, root, siteID, true))
	}
	same(t, 1, len(f.sites.Listed(noon)))
	wantRefusal(t, errcode.Invalid, "Lab is the only site that is listed", f.SetHidden(ctx, root, lab, true))
	wantError(t, errcode.ErrNotFound, f.SetHidden(ctx, root, "nowhere", true))
}
