// Package audit keeps the append-only record of who changed what, when and why.
package audit

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"gpuportal/internal/postgres/db"
)

// Actor is whoever made a change.
type Actor struct {
	// PersonID is zero for a command or for the portal itself.
	PersonID int64
	Name     string
}

// Kind is a stable name for a sort of change, such as "person.disabled". Each package declares its own.
type Kind string

// Event is one change.
type Event struct {
	// ID is given when it is recorded.
	ID  int64
	At  time.Time
	Who Actor
	// Site, Project and Person say what was changed, and are zero where they do not apply.
	Site    string
	Project int64
	Person  int64
	Kind    Kind
	// Summary says what changed, in a sentence with no subject: "Made ada an admin of the portal".
	Summary string
	Reason  string
	// ProjectCode is filled in by Read.
	ProjectCode string
}

// Record adds an event in the transaction of its change, so that neither is kept without the other.
func Record(ctx context.Context, tx pgx.Tx, e Event) error {
	if e.At.IsZero() {
		return fmt.Errorf("the event %s has no time", e.Kind)
	}
	return db.New(tx).InsertAuditEvent(ctx, db.InsertAuditEventParams{
		At: e.At, WhoID: e.Who.PersonID, Who: e.Who.Name, SiteID: e.Site, ProjectID: e.Project, PersonID: e.Person,
		Kind: string(e.Kind), Summary: e.Summary, Reason: e.Reason,
	})
}

// Filter chooses events. A field left zero chooses all.
type Filter struct {
	Sites   []string
	Project int64
	Person  int64
	// Before is the Next of the page before.
	Before int64
	// Most is the size of a page, if not the usual one.
	Most int
}

// Page holds events, the newest first.
type Page struct {
	Events []Event
	// Next is zero on the last page.
	Next int64
}

const pageSize = 50

// Read returns a page of events, from a pool or a transaction. It is for stores, which decide who may see them.
func Read(ctx context.Context, conn db.DBTX, f Filter) (Page, error) {
	size := cmp.Or(f.Most, pageSize)
	rows, err := db.New(conn).ListAuditEvents(ctx, db.ListAuditEventsParams{
		Before: f.Before, Sites: f.Sites, ProjectID: f.Project, PersonID: f.Person, Most: size + 1,
	})
	if err != nil {
		return Page{}, err
	}
	var page Page
	if len(rows) > size {
		rows = rows[:size]
		page.Next = rows[size-1].ID
	}
	for _, row := range rows {
		page.Events = append(page.Events, Event{
			ID: row.ID, At: row.At, Who: Actor{row.WhoID, row.Who}, Site: row.SiteID, Project: row.ProjectID, Person: row.PersonID,
			Kind: Kind(row.Kind), Summary: row.Summary, Reason: row.Reason, ProjectCode: row.ProjectCode,
		})
	}
	return page, nil
}
