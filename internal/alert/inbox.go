package alert

import (
	"context"

	"gpuportal/internal/account"
	"gpuportal/internal/job"
	"gpuportal/internal/postgres/db"
)

const pageSize = 50

// Page holds some of a person's alerts, the newest first.
type Page struct {
	Alerts []Alert
	// Next is zero on the last page.
	Next int64
}

// Inbox returns a page of a person's alerts. Before is the Next of the page before, or zero.
func (s *Store) Inbox(ctx context.Context, who *account.Person, before int64) (Page, error) {
	rows, err := db.New(s.database.Pool).ListAlerts(ctx, db.ListAlertsParams{PersonID: who.ID, Before: before, Most: pageSize + 1})
	var page Page
	if len(rows) > pageSize {
		rows = rows[:pageSize]
		page.Next = rows[pageSize-1].ID
	}
	page.Alerts = job.Each(rows, alertFrom)
	return page, err
}

// Unread counts the alerts that a person has not marked as read.
func (s *Store) Unread(ctx context.Context, who *account.Person) (int, error) {
	return db.New(s.database.Pool).CountUnreadAlerts(ctx, who.ID)
}

// MarkRead marks the person's own alerts in a range of ids, which leaves out any that arrived after they looked.
func (s *Store) MarkRead(ctx context.Context, who *account.Person, first, last int64) error {
	return db.New(s.database.Pool).MarkAlertsRead(ctx, db.MarkAlertsReadParams{PersonID: who.ID, FirstID: first, LastID: last, ReadAt: s.now()})
}
