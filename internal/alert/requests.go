package alert

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"

	"gpuportal/internal/access"
	"gpuportal/internal/account"
	"gpuportal/internal/allocation"
	"gpuportal/internal/postgres/db"
)

// announce tells admins of new requests, and those who asked of decisions.
func (s *Store) announce(ctx context.Context) error {
	return errors.Join(s.announceRequests(ctx), s.projects.AnnounceDecisions(ctx, func(tx pgx.Tx, r allocation.Request) error {
		_, err := s.tell(ctx, tx, []int64{r.RequesterID}, decisionAlert(r, s.siteName(r)))
		return err
	}))
}

func (s *Store) announceRequests(ctx context.Context) error {
	err := s.database.InTx(ctx, func(tx pgx.Tx) error {
		ids, err := db.New(tx).TakeUnannouncedRequests(ctx)
		if err != nil {
			return err
		}
		for _, id := range ids {
			if err := s.announceRequest(ctx, tx, id); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return fmt.Errorf("announce requests: %w", err)
	}
	return nil
}

func (s *Store) announceRequest(ctx context.Context, tx pgx.Tx, id int64) error {
	r, err := s.projects.In(tx).Request(ctx, access.Operator(), id)
	if err != nil || r.Decision != nil {
		return err
	}
	admins, err := s.people.In(tx).List(ctx, account.Operator(), account.Filter{AdminsOf: r.Project.Site})
	if err != nil {
		return err
	}
	var others []int64
	for _, admin := range admins {
		if admin.ID != r.RequesterID {
			others = append(others, admin.ID)
		}
	}
	_, err = s.tell(ctx, tx, others, newRequestAlert(r, s.siteName(r)))
	return err
}

// siteName falls back on the id of a site that this server has yet to hear of.
func (s *Store) siteName(r allocation.Request) string {
	if at, found := s.sites.Site(r.Project.Site, s.now()); found {
		return at.Name
	}
	return r.Project.Site
}
