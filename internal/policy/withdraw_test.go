package policy_test

import (
	"strings"
	"testing"

	"gpuportal/internal/errcode"
	"gpuportal/internal/policy"
)

func TestAWithdrawnRevisionGoesBackIntoTheDraft(t *testing.T) {
	f, ctx := open(t), t.Context()
	f.publish(ann, allow("gpu", 16), tomorrow)
	f.edit(bob, allow("debug", 2))
	wantRefusal(t, errcode.Invalid, "revision 1 is not scheduled", f.Withdraw(ctx, ann, lab, 1, "", policy.Choice{}))
	wantRefusal(t, errcode.Invalid, "cannot be shown", f.Withdraw(ctx, ann, lab, 2, "a\x00", policy.Choice{}))

	must(0, f.Withdraw(ctx, ann, lab, 2, "put off", policy.Choice{}))
	same(t, hours{16, 2}, hoursOf(f.draft().Site))
	same(t, hours{24, 1}, f.hoursAt(tomorrow))
	got := f.lastChange()
	if !strings.HasPrefix(got, "site.withdrawn by ann at lab: Withdrew revision 2 of Lab") || !strings.HasSuffix(got, "(put off)") {
		t.Errorf("the record says %q", got)
	}
	same(t, 3, f.publish(ann, allow("gpu", 16), atOnce).Number)
}

func TestARevisionThatHasComeIntoForceIsNotWithdrawn(t *testing.T) {
	f := open(t)
	f.publish(ann, allow("gpu", 16), tomorrow)
	f.now = tomorrow
	wantRefusal(t, errcode.Invalid, "revision 2 is not scheduled any more", f.Withdraw(t.Context(), ann, lab, 2, "", policy.Choice{}))
	same(t, hours{16, 1}, f.hoursAt(tomorrow))
}

func TestAWithdrawalThatClashesNeedsAChoice(t *testing.T) {
	// The scheduled revision sets gpu to 16 h and debug to 2 h. The draft sets gpu to 12 h.
	for name, c := range map[string]struct {
		keep          policy.Side
		seen, stopped bool
		want          hours
	}{
		"with no choice it is stopped":            {seen: true, stopped: true, want: hours{12, 1}},
		"a choice without the ETag is stopped":    {keep: policy.KeepRevision, stopped: true, want: hours{12, 1}},
		"the draft's value may stay":              {keep: policy.KeepDraft, seen: true, want: hours{12, 2}},
		"the revision's value may take its place": {keep: policy.KeepRevision, seen: true, want: hours{16, 2}},
	} {
		t.Run(name, func(t *testing.T) {
			f := open(t)
			f.edit(ann, allow("debug", 2))
			f.publish(ann, allow("gpu", 16), tomorrow)
			etag := f.edit(bob, allow("gpu", 12)).ETag()
			choice := policy.Choice{Keep: c.keep}
			if c.seen {
				choice.ETag = etag
			}
			err := f.Withdraw(t.Context(), ann, lab, 2, "", choice)
			if c.stopped {
				changes, _ := overwriteOf(t, err)
				same(t, []string{gpuWalltime + ": 12 h to 16 h"}, changes)
				same(t, []int{1, 2}, f.revisions())
			} else {
				wantError(t, nil, err)
				same(t, []int{1}, f.revisions())
			}
			same(t, c.want, hoursOf(f.draft().Site))
		})
	}
}
