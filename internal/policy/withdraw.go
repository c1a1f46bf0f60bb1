package policy

import (
	"context"
	"slices"

	"gpuportal/internal/account"
	"gpuportal/internal/audit"
	"gpuportal/internal/errcode"
	"gpuportal/internal/site"
	"gpuportal/internal/site/revise"
)

// Side is one of the two that may set the same fact when a revision is withdrawn.
type Side string

// The sides.
const (
	KeepDraft    Side = "draft"
	KeepRevision Side = "revision"
)

// Choice says whose values stay where the draft with that ETag and a withdrawn revision clash. The zero Choice makes none.
type Choice struct {
	Keep Side
	ETag string
}

// Withdraw keeps the scheduled revision with that number from coming into force, and puts its changes back in the draft.
// Where the draft sets the same fact otherwise, it returns an OverwriteError from the draft's values to the revision's.
// An admin who has seen that clash sends a Choice. The reason may be empty.
func (st *Store) Withdraw(ctx context.Context, who *account.Person, siteID string, number int, reason string, choice Choice) (err error) {
	if reason != "" {
		if reason, err = audit.CleanReason(reason, LongestReason); err != nil {
			return err
		}
	}
	return st.step(ctx, who, siteID, func(s *step) error {
		scheduled := s.draft.Scheduled
		if scheduled.Site == nil || scheduled.Number != number {
			return errcode.Refuse("", "revision %d is not scheduled any more", number)
		}
		merged, err := s.draft.mergeScheduled(scheduled.Site, choice)
		if err != nil {
			return err
		}
		if _, err := s.Withdraw(ctx, who.Login); err != nil {
			return err
		}
		if err := s.save(ctx, merged); err != nil {
			return err
		}
		return s.record(ctx, "site.withdrawn", reason, "Withdrew revision %d of %s, which was due on %s", number, merged.Name, merged.Moment(scheduled.From))
	})
}

// mergeScheduled returns the draft with the changes of a scheduled revision too.
func (d Draft) mergeScheduled(scheduled *site.Site, choice Choice) (*site.Site, error) {
	ours, conflicts := revise.Merge(d.Base.Site, d.Site, scheduled)
	seen := choice.ETag == d.ETag()
	if len(conflicts) == 0 || seen && choice.Keep == KeepDraft {
		return ours, nil
	}
	theirs, _ := revise.Merge(d.Base.Site, scheduled, d.Site)
	if seen && choice.Keep == KeepRevision {
		return theirs, nil
	}
	clash := revise.Compare(ours, theirs)
	// The two merges may also list their new parts in another order, which is nobody's change.
	clash.Changes = slices.DeleteFunc(clash.Changes, func(c revise.Change) bool { return c.Kind == revise.Reordered })
	return nil, &OverwriteError{Draft: d, Comparison: clash}
}
