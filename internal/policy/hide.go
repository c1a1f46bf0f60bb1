package policy

import (
	"context"

	"gpuportal/internal/account"
	"gpuportal/internal/errcode"
	"gpuportal/internal/postgres/db"
)

// SetHidden leaves a site out of every list, or puts it back. Only an admin of the portal may.
func (st *Store) SetHidden(ctx context.Context, who *account.Person, siteID string, hidden bool) error {
	if err := AuthorizeAdding(who); err != nil {
		return err
	}
	return st.step(ctx, who, siteID, func(s *step) error {
		published := s.draft.Base.Site
		if published == nil {
			return errcode.ErrNotFound
		}
		set, summary := db.New(s.Tx).UnhideSite, "Listed %s again"
		if hidden {
			if listed := st.sites.Listed(st.now()); len(listed) == 1 && listed[0].ID == siteID {
				return errcode.Refuse("", "%s is the only site that is listed", published.Name)
			}
			set, summary = db.New(s.Tx).HideSite, "Hid %s"
		}
		if changed, err := set(ctx, siteID); err != nil || changed == 0 {
			return err
		}
		return s.record(ctx, "site.listing", "", summary, published.Name)
	})
}
