package books

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"gpuportal/internal/access"
	"gpuportal/internal/allocation"
	"gpuportal/internal/allocation/statement"
	"gpuportal/internal/errcode"
	"gpuportal/internal/postgres"
	"gpuportal/internal/postgres/db"
	"gpuportal/internal/table"
)

// Issued is a numbered statement as a list shows it. It is withdrawn if its closing has a Reopening.
type Issued struct {
	Number  int
	Project int64
	// Code is the project's code at closing.
	Code    string
	Closing Closing
	Totals  []statement.Total
}

func listIssued(ctx context.Context, q *db.Queries, asked db.ListStatementsParams) ([]Issued, error) {
	rows, err := q.ListStatements(ctx, asked)
	issued := make([]Issued, len(rows))
	for i, row := range rows {
		issued[i] = Issued{Number: row.Number, Project: row.ProjectID, Code: row.Code, Closing: closingFrom(row.Closing)}
		if err := json.Unmarshal(row.Totals, &issued[i].Totals); err != nil {
			return nil, fmt.Errorf("read statement %d: %w", row.Number, err)
		}
	}
	return issued, err
}

// StatementsOf lists a project's numbered statements in order, with those that were withdrawn.
func (s *Store) StatementsOf(ctx context.Context, v access.Viewer, p allocation.Project) ([]Issued, error) {
	if err := p.Rights(v).MustSeeAll(); err != nil {
		return nil, err
	}
	return listIssued(ctx, postgres.PlannedAfresh(s.database.Pool), db.ListStatementsParams{SiteID: p.Site, ProjectID: p.ID})
}

// StatementsIn lists those of every project for one month.
func (s *Store) StatementsIn(ctx context.Context, v access.Viewer, siteID string, month Month) ([]Issued, error) {
	if err := v.At(siteID).MustSeeSite(); err != nil {
		return nil, err
	}
	return listIssued(ctx, postgres.PlannedAfresh(s.database.Pool), db.ListStatementsParams{SiteID: siteID, Month: month.Span().First.SQLDate()})
}

// Statement is a project's account over a span.
type Statement struct {
	*statement.Statement
	// Closing is nil unless the statement has a number.
	Closing *Closing

	database *postgres.DB
}

// Withdrawn reports whether it has a number, and its month has been reopened since.
func (st Statement) Withdrawn() bool { return st.Closing != nil && st.Closing.Reopening != nil }

// Statement returns the project's numbered statement if the span is a closed month that has one, and otherwise draws one up.
func (s *Store) Statement(ctx context.Context, v access.Viewer, p allocation.Project, span allocation.Span) (Statement, error) {
	if err := p.Rights(v).MustSeeAll(); err != nil {
		return Statement{}, err
	}
	st := Statement{database: s.database}
	err := s.database.InSnapshot(ctx, func(tx pgx.Tx) error {
		q := postgres.PlannedAfresh(tx)
		issued, err := listIssued(ctx, q, db.ListStatementsParams{SiteID: p.Site, ProjectID: p.ID, Month: span.First.SQLDate()})
		if err != nil {
			return err
		}
		at := slices.IndexFunc(issued, func(i Issued) bool { return i.Closing.Reopening == nil && i.Closing.Month.Span() == span })
		if at >= 0 {
			return st.load(ctx, q, p.Site, issued[at])
		}
		b := &siteBooks{q: q, site: s.projects.Site(p), projects: []allocation.Project{p}, only: p.ID}
		if err := s.readAwardsAndPrices(ctx, b); err != nil {
			return err
		}
		drawn, err := b.draw(ctx, span)
		if err == nil {
			st.Statement = drawn[0]
		}
		return err
	})
	return st, err
}

// draw draws up each project's statement, with the totals that the export has for it.
func (b *siteBooks) draw(ctx context.Context, span allocation.Span) ([]*statement.Statement, error) {
	sum := lineSum{}
	if err := b.addLedger(ctx, sum, span, ByProject); err != nil {
		return nil, err
	}
	ofProject := map[int64][]Line{}
	for _, l := range sum {
		ofProject[l.Project.ID] = append(ofProject[l.Project.ID], l)
	}
	statements, err := b.awards.Draw(ctx, b.q, b.projects, span)
	for _, st := range statements {
		st.Totals = totalsOf(ofProject[st.Project.ID])
	}
	return statements, err
}

// Numbered returns one of StatementsOf.
func (s *Store) Numbered(ctx context.Context, v access.Viewer, p allocation.Project, number int) (Statement, error) {
	issued, err := s.StatementsOf(ctx, v, p)
	if err != nil {
		return Statement{}, err
	}
	at := slices.IndexFunc(issued, func(i Issued) bool { return i.Number == number })
	if at < 0 {
		return Statement{}, errcode.ErrNotFound
	}
	st := Statement{database: s.database}
	err = st.load(ctx, db.New(s.database.Pool), p.Site, issued[at])
	return st, err
}

func (st *Statement) load(ctx context.Context, q *db.Queries, siteID string, issued Issued) error {
	document, err := q.GetStatementDocument(ctx, db.GetStatementDocumentParams{SiteID: siteID, Number: issued.Number})
	if err != nil {
		return fmt.Errorf("read statement %d: %w", issued.Number, err)
	}
	st.Closing = &issued.Closing
	return json.Unmarshal(document, &st.Statement)
}

// Table is the statement as a file, with a line for each job. A withdrawn one has none.
func (st Statement) Table(ctx context.Context) table.Table {
	return table.Table{Name: "Statement", Columns: statement.Columns, Rows: func(write func(table.Row) error) error {
		if st.Closing == nil {
			return st.database.InSnapshot(ctx, func(tx pgx.Tx) error { return st.WriteRows(ctx, postgres.PlannedAfresh(tx), write) })
		}
		// Only a reopening changes a closed month's lines, so no connection is held between their pages.
		q := postgres.PlannedAfresh(st.database.Pool)
		if err := st.mustStand(ctx, q); err != nil {
			return err
		}
		if err := st.WriteRows(ctx, q, write); err != nil {
			return err
		}
		return st.mustStand(ctx, q)
	}}
}

func (st Statement) mustStand(ctx context.Context, q *db.Queries) error {
	issued, err := listIssued(ctx, q, db.ListStatementsParams{SiteID: st.Site, Number: int64(st.Number)})
	if err == nil && issued[0].Closing.Reopening != nil {
		return errcode.New(errcode.Conflict, "statement %d was withdrawn when %s was reopened", st.Number, st.Closing.Month.Name())
	}
	return err
}
