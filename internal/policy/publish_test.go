package policy_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"gpuportal/internal/catalog"
	"gpuportal/internal/errcode"
	"gpuportal/internal/policy"
	"gpuportal/internal/site"
)

var (
	atOnce   time.Time
	tomorrow = noon.Add(24 * time.Hour)
)

func TestPublishingNowLeavesThePastAndNoDraft(t *testing.T) {
	f := open(t)
	f.now = noon.Add(time.Hour)
	r := must(f.Publish(t.Context(), ann, lab, f.edit(bob, allow("gpu", 16)).ETag(), policy.Publication{Reason: " shorter\njobs "}))
	same(t, noon.Add(time.Hour), r.From)
	same(t, hours{24, 1}, f.hoursAt(f.now.Add(-time.Second)))
	same(t, hours{16, 1}, f.hoursAt(f.now))
	same(t, "2.0", f.draft().ETag())
	same(t, "site.published by ann at lab: Published revision 2 of Lab with 1 change (shorter jobs)", f.lastChange())
}

func TestAScheduledRevisionWaitsForItsTime(t *testing.T) {
	f := open(t)
	f.publish(ann, allow("gpu", 16), tomorrow)
	if got := f.lastChange(); !strings.HasPrefix(got, "site.scheduled by ann at lab: Scheduled revision 2 of Lab with 1 change, from ") {
		t.Errorf("the record says %q", got)
	}
	f.now = tomorrow.Add(-time.Second)
	same(t, hours{24, 1}, hoursOf(f.draft().Site))
	same(t, 2, f.draft().Scheduled.Number)

	f.now = tomorrow
	same(t, hours{16, 1}, hoursOf(f.draft().Site))
	same(t, 0, f.draft().Scheduled.Number)
}

func TestABadPublicationChangesNothing(t *testing.T) {
	f, ctx := open(t), t.Context()
	f.publish(ann, allow("debug", 2), tomorrow)
	etag := f.edit(ann, allow("gpu", 16)).ETag()
	for words, publication := range map[string]policy.Publication{
		"give a reason":                    {Reason: " "},
		"up to 500 characters":             {Reason: strings.Repeat("é", 501)},
		"has passed":                       {Reason: "test", From: f.now},
		"over two years away":              {Reason: "test", From: noon.AddDate(3, 0, 0)},
		"one scheduled revision at a time": {Reason: "test", From: tomorrow.Add(time.Hour)},
	} {
		_, err := f.Publish(ctx, ann, lab, etag, publication)
		wantRefusal(t, errcode.Invalid, words, err)
	}
	same(t, etag, f.draft().ETag())

	invalid := f.edit(ann, func(s *site.Site) { s.Queue("debug", "").Default = true })
	_, err := f.Publish(ctx, ann, lab, invalid.ETag(), why)
	if _, is := errors.AsType[site.FieldErrors](err); !is || len(invalid.Problems()) == 0 {
		t.Errorf("two default queues give %v, and the problems %v", err, invalid.Problems())
	}
	same(t, []int{1, 2}, f.revisions())
}

func TestAScheduledRevisionKeepsItsChangesOnTopOfAnother(t *testing.T) {
	f := open(t)
	f.publish(ann, allow("gpu", 16), tomorrow)
	f.publish(bob, allow("debug", 2), atOnce)
	same(t, hours{24, 2}, f.hoursAt(f.now))
	same(t, hours{16, 2}, f.hoursAt(tomorrow))
	same(t, []int{1, 3, 4}, f.revisions())

	d := f.edit(bob, allow("gpu", 12))
	if clash := d.Clash(); clash == nil || clash.Conflicts[0].Path != gpuWalltime {
		t.Errorf("the draft foresees the clash %v", clash)
	}
	_, err := f.Publish(t.Context(), bob, lab, d.ETag(), why)
	if _, is := errors.AsType[*catalog.ClashError](err); !is {
		t.Errorf("a change to the scheduled figure gives %v", err)
	}
	same(t, []int{1, 3, 4}, f.revisions())
}

func TestAnImportUndoesAnothersChangeOnlyFromItsBase(t *testing.T) {
	f, ctx := open(t), t.Context()
	f.publish(bob, allow("gpu", 16), atOnce)
	_, err := f.Import(ctx, ann, newSite(lab, hours{16, 1}), why)
	wantError(t, policy.ErrUnchanged, err)

	exportedEarlier := newSite(lab, hours{24, 2})
	for _, base := range []int{0, 1} {
		_, err = f.Import(ctx, ann, exportedEarlier, policy.Publication{Reason: "test", Base: base})
		changes, revisions := overwriteOf(t, err)
		same(t, []string{gpuWalltime + ": 16 h to 24 h"}, changes)
		same(t, []int{2}, revisions)
	}
	_, err = f.Import(ctx, ann, exportedEarlier, policy.Publication{Reason: "test", Base: 3})
	wantRefusal(t, errcode.Invalid, "revision 3 has not been in force", err)
	must(f.Import(ctx, ann, exportedEarlier, policy.Publication{Reason: "test", Base: 2}))
	same(t, hours{24, 2}, f.hoursAt(f.now))
}

func TestARollbackUndoesOnlyWhatItsAdminKnowsOf(t *testing.T) {
	// Revision 2 is ann's and sets gpu to 16 h. Revision 3 is bob's and sets debug to 2 h.
	for name, c := range map[string]struct {
		byBob     bool
		to, base  int
		stoppedBy []int
		want      hours
	}{
		"the very next revision is undone whoever made it": {to: 2, want: hours{16, 1}},
		"another admin's later revision stops it":          {to: 1, stoppedBy: []int{3}, want: hours{16, 2}},
		"the admin's own later revision does not":          {byBob: true, to: 1, want: hours{24, 1}},
		"a base lets it undo all up to that":               {to: 1, base: 3, want: hours{24, 1}},
		"a revision after the base stops even its author":  {byBob: true, to: 1, base: 2, stoppedBy: []int{3}, want: hours{16, 2}},
	} {
		t.Run(name, func(t *testing.T) {
			f := open(t)
			f.publish(ann, allow("gpu", 16), atOnce)
			f.publish(bob, allow("debug", 2), atOnce)
			who := ann
			if c.byBob {
				who = bob
			}
			_, err := f.RollBack(t.Context(), who, lab, c.to, policy.Publication{Reason: "test", Base: c.base})
			if c.stoppedBy == nil {
				wantError(t, nil, err)
				same(t, []int{1, 2, 3, 4}, f.revisions())
			} else {
				_, revisions := overwriteOf(t, err)
				same(t, c.stoppedBy, revisions)
			}
			same(t, c.want, f.hoursAt(f.now))
		})
	}
}

func TestARollbackKeepsTheDraftAndNeedsAnEarlierRevision(t *testing.T) {
	f, ctx := open(t), t.Context()
	f.publish(ann, allow("gpu", 16), atOnce)
	f.edit(bob, allow("debug", 2))
	_, err := f.RollBack(ctx, ann, lab, 2, why)
	wantError(t, policy.ErrUnchanged, err)
	must(f.RollBack(ctx, ann, lab, 1, why))
	same(t, hours{24, 2}, hoursOf(f.draft().Site))

	scheduled := f.publish(ann, allow("gpu", 8), tomorrow)
	for _, number := range []int{0, scheduled.Number, 99} {
		_, err = f.RollBack(ctx, ann, lab, number, why)
		wantError(t, errcode.ErrNotFound, err)
	}
}
