package policy_test

import (
	"errors"
	"testing"
	"time"

	"gpuportal/internal/errcode"
	"gpuportal/internal/policy"
	"gpuportal/internal/scheduler/setting"
	"gpuportal/internal/site"
	"gpuportal/internal/site/revise"
)

const gpuWalltime = "queues.gpu.limits.max_walltime"

func TestAnEditChangesTheDraftAndNothingInForce(t *testing.T) {
	f := open(t)
	same(t, "1.0", f.draft().ETag())

	f.now = noon.Add(time.Hour)
	edited := f.edit(bob, allow("gpu", 16))
	d := f.draft()
	same(t, edited.ETag(), d.ETag())
	same(t, []revise.Change{{Path: gpuWalltime, Kind: revise.Changed, Old: "24 h", New: "16 h"}}, d.Changes())
	same(t, "bob", d.EditedBy)
	same(t, noon.Add(time.Hour), d.EditedAt)
	same(t, hours{24, 1}, f.hoursAt(f.now))
}

func TestTheETagFollowsWhatTheDraftSays(t *testing.T) {
	f := open(t)
	first := f.edit(ann, allow("gpu", 16)).ETag()
	same(t, first, f.edit(bob, allow("gpu", 16)).ETag())
	same(t, "ann", f.draft().EditedBy)

	second := f.edit(ann, allow("gpu", 12)).ETag()
	same(t, "1.0", f.edit(ann, allow("gpu", 24)).ETag())
	if third := f.edit(ann, allow("gpu", 16)).ETag(); first == second || third == first || third == second {
		t.Errorf("three edits have the ETags %s, %s and %s", first, second, third)
	}
}

func TestARefusedEditSavesNothing(t *testing.T) {
	f, ctx := open(t), t.Context()
	errOwn := errors.New("the caller's own")
	for want, change := range map[string]func(*site.Site) error{
		"the caller's own": func(*site.Site) error { return errOwn },
		"this is the draft of lab, and a site's id never changes": func(s *site.Site) error {
			s.ID = "other"
			return nil
		},
		"Lab runs Slurm; a cluster with another scheduler is a new site": func(s *site.Site) error {
			s.Scheduler = "pbs"
			return nil
		},
	} {
		_, err := f.Edit(ctx, ann, lab, func(s *site.Site) error {
			allow("gpu", 16)(s)
			return change(s)
		})
		if err == nil || err.Error() != want {
			t.Errorf("got %v, want %q", err, want)
		}
		same(t, hours{24, 1}, hoursOf(f.draft().Site))
	}
}

func TestOnlyTheDraftThatWasSeenIsActedOn(t *testing.T) {
	f, ctx := open(t), t.Context()
	stale := f.edit(ann, allow("gpu", 16)).ETag()
	latest := f.edit(bob, allow("debug", 2)).ETag()

	_, err := f.Publish(ctx, ann, lab, stale, why)
	wantRefusal(t, errcode.Conflict, "has changed since you looked", err)
	_, err = f.Replace(ctx, ann, lab, stale, newSite(lab, hours{8, 1}))
	wantError(t, policy.ErrDraftChanged, err)
	wantError(t, policy.ErrDraftChanged, f.Discard(ctx, ann, lab, stale))
	wantRefusal(t, errcode.Invalid, "holds edits by bob", f.Load(ctx, ann, lab, newSite(lab, hours{8, 1})))
	same(t, hours{16, 2}, hoursOf(f.draft().Site))

	replaced := must(f.Replace(ctx, ann, lab, latest, newSite(lab, hours{8, 1})))
	same(t, hours{8, 1}, hoursOf(replaced.Site))
	must(0, f.Discard(ctx, ann, lab, replaced.ETag()))
	same(t, "site.discarded by ann at lab: Discarded a draft of Lab with 1 change ()", f.lastChange())
	same(t, hours{24, 1}, hoursOf(f.draft().Site))
	wantRefusal(t, errcode.Conflict, "no draft any more", f.Discard(ctx, ann, lab, replaced.ETag()))

	must(0, f.Load(ctx, ann, lab, newSite(lab, hours{6, 1})))
	same(t, hours{6, 1}, hoursOf(f.draft().Site))
}

func TestAnUnseenEditReplacesAnotherOnlyWithTheETag(t *testing.T) {
	f, ctx := open(t), t.Context()
	f.edit(ann, allow("gpu", 16))
	etag := must(f.EditUnseen(ctx, bob, lab, "", allow("debug", 2))).ETag()

	_, err := f.EditUnseen(ctx, bob, lab, "", allow("gpu", 12))
	changes, _ := overwriteOf(t, err)
	same(t, []string{gpuWalltime + ": 16 h to 12 h"}, changes)
	same(t, hours{12, 2}, hoursOf(must(f.EditUnseen(ctx, bob, lab, etag, allow("gpu", 12))).Site))
}

func TestADraftIsMergedOntoAnotherPublication(t *testing.T) {
	for name, c := range map[string]struct {
		published, want hours
		overridden      []revise.Conflict
	}{
		"changes to different figures both stay": {published: hours{24, 2}, want: hours{16, 2}},
		"the same change is no conflict":         {published: hours{16, 2}, want: hours{16, 2}},
		"the draft keeps a figure that both set": {
			published: hours{12, 2}, want: hours{16, 2}, overridden: []revise.Conflict{{Path: gpuWalltime, Ours: "16 h", Theirs: "12 h"}},
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := open(t)
			seen := f.edit(ann, allow("gpu", 16)).ETag()
			must(f.Import(t.Context(), bob, newSite(lab, c.published), why))

			d := f.draft()
			same(t, c.want, hoursOf(d.Site))
			same(t, c.overridden, d.Overridden)
			same(t, 2, d.Base.Number)
			_, err := f.Publish(t.Context(), ann, lab, seen, why)
			wantError(t, policy.ErrDraftChanged, err)
		})
	}
}

func TestANewSiteIsADraftUntilItIsPublished(t *testing.T) {
	f, ctx := open(t), t.Context()
	first := newSite("annex", hours{4, 1})
	wantRefusal(t, errcode.Invalid, "already a site with the id lab", f.Begin(ctx, root, newSite(lab, hours{4, 1})))
	wantRefusal(t, errcode.Invalid, "will not do as an id", f.Begin(ctx, root, &site.Site{ID: "No Id"}))

	must(0, f.BeginImported(ctx, root, setting.Import{Site: first, Needed: []string{"rates"}}))
	d := must(f.Draft(ctx, root, "annex"))
	same(t, []string{"rates"}, d.Needed)
	same(t, 0, len(must(f.History(root, "annex"))))
	must(0, f.Discard(ctx, root, "annex", d.ETag()))
	_, err := f.Draft(ctx, root, "annex")
	wantError(t, errcode.ErrNotFound, err)

	must(0, f.Begin(ctx, root, first))
	etag := must(f.Draft(ctx, root, "annex")).ETag()
	_, err = f.Publish(ctx, root, "annex", etag, policy.Publication{Reason: "test", From: noon.Add(time.Hour)})
	wantRefusal(t, errcode.Invalid, "first revision is in force at once", err)
	must(f.Publish(ctx, root, "annex", etag, why))
	same(t, "site.published by root at annex: Published revision 1 of the new site Lab (test)", f.lastChange())
}
