package books

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"gpuportal/internal/access"
	"gpuportal/internal/account"
	"gpuportal/internal/allocation"
	"gpuportal/internal/allocation/statement"
	"gpuportal/internal/audit"
	"gpuportal/internal/errcode"
	"gpuportal/internal/job"
	"gpuportal/internal/postgres/db"
	"gpuportal/internal/table"
)

// Close closes a month and every open month before it, and returns their closings. There are none if it is closed already.
func (s *Store) Close(ctx context.Context, by *account.Person, siteID string, month Month) (closings []Closing, err error) {
	viewer := access.Viewer{Person: by}
	if err := viewer.At(siteID).MustAdminister(); err != nil {
		return nil, err
	}
	list, err := s.Checklist(ctx, viewer, siteID, month)
	if err != nil {
		return nil, err
	}
	err = s.change(ctx, by, siteID, func(b *siteBooks) error {
		if b.state(month) == Running {
			return errcode.Refuse(FieldMonth, "%s has not ended at %s, and can be closed from %s",
				month.Name(), b.site.Name, allocation.Date(month.Span().Last+1))
		}
		months, err := b.toClose(ctx, month)
		if err != nil || len(months) == 0 {
			return err
		}
		for _, one := range months {
			closing, err := b.close(ctx, by, one, list.Findings)
			if err != nil {
				return fmt.Errorf("close %s: %w", one.Name(), err)
			}
			closings = append(closings, closing)
		}
		return b.q.SetLastClosedDay(ctx, db.SetLastClosedDayParams{SiteID: siteID, ClosedThrough: month.Span().Last.SQLDate()})
	})
	if err != nil {
		return nil, err
	}
	return closings, nil
}

// Outcome says in a sentence what Close did.
func Outcome(month Month, closings []Closing) string {
	if len(closings) == 0 {
		return month.Name() + " is closed already."
	}
	last := closings[len(closings)-1]
	if len(closings) == 1 {
		return last.String() + "."
	}
	return last.String() + ", after " + job.Count(len(closings)-1, "earlier month") + "."
}

// toClose returns the months that closing one closes, the earliest first.
func (b *siteBooks) toClose(ctx context.Context, last Month) (months []Month, err error) {
	if b.state(last) == Closed {
		return nil, nil
	}
	began, err := b.firstDay(ctx)
	if err != nil {
		return nil, err
	}
	// Such a month is a slip of the year. Once one is closed, the others follow in order, whatever they hold.
	if b.closedThrough == 0 && b.state(last) == Open && last.Span().Last < began {
		return nil, errcode.Refuse(FieldMonth, "%s has nothing to close, since the first run or award entry at %s is of %s",
			last.Name(), b.site.Name, allocation.Date(began))
	}
	first, err := b.firstOpen(ctx)
	for month := min(first, last); month <= last; month++ {
		months = append(months, month)
	}
	return months, err
}

func (b *siteBooks) close(ctx context.Context, by *account.Person, month Month, found Findings) (c Closing, err error) {
	span := month.Span()
	c = Closing{Month: month, At: b.now, By: by.Actor().Name}
	checklist, err := json.Marshal(found)
	if err != nil {
		return c, err
	}
	c.id, err = b.q.InsertClosing(ctx, db.InsertClosingParams{
		SiteID: b.site.ID, Month: span.First.SQLDate(), ClosedAt: c.At, ClosedBy: c.By, Revision: b.prices.Revision.Number, Checklist: checklist,
	})
	if err != nil {
		return c, err
	}
	numbers, err := b.issueStatements(ctx, &c)
	if err != nil {
		return c, err
	}
	for _, grouping := range Groupings {
		if err := b.freezeExport(ctx, c, grouping, numbers); err != nil {
			return c, err
		}
	}
	if err := b.bookEntries(ctx, c); err != nil {
		return c, err
	}
	if err := b.q.BookRuns(ctx, db.BookRunsParams{SiteID: b.site.ID, FirstDay: span.First.SQLDate(), LastDay: span.Last.SQLDate()}); err != nil {
		return c, err
	}
	return c, audit.Record(ctx, b.tx, audit.Event{At: b.now, Who: by.Actor(), Site: b.site.ID, Kind: "month.closed", Summary: c.String()})
}

// issueStatements numbers and stores the statement of each project that has anything in the month. It returns the numbers by project.
func (b *siteBooks) issueStatements(ctx context.Context, c *Closing) (map[int64]int, error) {
	statements, err := b.draw(ctx, c.Month.Span())
	if err != nil {
		return nil, err
	}
	statements = slices.DeleteFunc(statements, (*statement.Statement).Empty)
	last, err := b.q.GetLastStatementNumber(ctx, b.site.ID)
	if err != nil || len(statements) == 0 {
		return nil, err
	}
	c.FirstStatement, c.Statements = last+1, len(statements)
	numbers := make(map[int64]int, len(statements))
	rows := db.InsertStatementsParams{SiteID: b.site.ID, ClosingID: c.id}
	for i, st := range statements {
		st.Number = c.FirstStatement + i
		document, err := json.Marshal(st)
		if err != nil {
			return nil, err
		}
		numbers[st.Project.ID] = st.Number
		rows.Numbers = append(rows.Numbers, st.Number)
		rows.ProjectIds = append(rows.ProjectIds, st.Project.ID)
		rows.Documents = append(rows.Documents, document)
	}
	return numbers, b.q.InsertStatements(ctx, rows)
}

func (b *siteBooks) freezeExport(ctx context.Context, c Closing, by Grouping, numbers map[int64]int) error {
	sum := lineSum{}
	if err := b.addLedger(ctx, sum, c.Month.Span(), by); err != nil {
		return err
	}
	lines := sum.lines()
	for i := range lines {
		number, issued := numbers[lines[i].Project.ID]
		if issued {
			lines[i].Statements = []int{number}
		}
	}
	export := Export{Site: b.site.ID, Span: c.Month.Span(), By: by, Lines: lines}
	document, err := json.Marshal(lines)
	csv, csvErr := export.File(table.CSV)
	xlsx, xlsxErr := export.File(table.XLSX)
	if err := cmp.Or(err, csvErr, xlsxErr); err != nil {
		return err
	}
	return b.q.InsertClosedExport(ctx, db.InsertClosedExportParams{ClosingID: c.id, Grouping: string(by), Lines: document, Csv: csv, Xlsx: xlsx})
}

func (b *siteBooks) bookEntries(ctx context.Context, c Closing) error {
	rows := db.BookEntriesParams{ClosingID: c.id}
	for _, e := range b.awards.In(c.Month.Span()) {
		rows.EntryIds = append(rows.EntryIds, e.ID)
		rows.PeriodIds = append(rows.PeriodIds, e.Period)
		rows.Days = append(rows.Days, e.Day.SQLDate())
	}
	return b.q.BookEntries(ctx, rows)
}
