package api

import (
	"context"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"gpuportal/internal/books"
	"gpuportal/internal/site"
)

// OfMonth is the input of a route about one month of a site.
type OfMonth struct {
	AtSite
	Month string `path:"month" doc:"On the site's calendar." example:"2026-11"`
}

func (in OfMonth) month() (books.Month, error) { return books.ParseMonth(in.Month) }

type aboutMonth interface {
	aboutSite
	month() (books.Month, error)
}

// inMonth gives a handler the month that its route names, at a site whose whole ledger the caller sees.
func inMonth[In aboutMonth, Out any](a stored, handle func(context.Context, In, books.Month) (Out, error)) func(context.Context, In) (Out, error) {
	return opening(a.wholeSite, func(ctx context.Context, in In, _ *site.Site) (none Out, _ error) {
		month, err := in.month()
		if err != nil {
			return none, err
		}
		return handle(ctx, in, month)
	})
}

type monthList struct {
	Months []siteMonth `json:"months" doc:"From this month back to the first that has anything."`
	Page
}

type siteMonth struct {
	Month    string         `json:"month" example:"2026-11"`
	State    books.State    `json:"state" enum:"running,open,closed" doc:"A month is running until it has ended, and then open until it is closed."`
	Closings []monthClosing `json:"closings" doc:"Each time that it was closed, the earliest first."`
}

type monthClosing struct {
	Month          string          `json:"month" example:"2026-11"`
	At             time.Time       `json:"closed_at"`
	By             string          `json:"closed_by"`
	Statements     int             `json:"statements" doc:"How many it has."`
	FirstStatement int             `json:"first_statement,omitempty" doc:"The others are numbered on from this."`
	Reopening      *monthReopening `json:"reopening,omitempty" doc:"Left out while the closing stands."`
}

type monthReopening struct {
	At     time.Time `json:"reopened_at"`
	By     string    `json:"reopened_by"`
	Reason string    `json:"reason"`
}

func closingOf(c books.Closing) monthClosing {
	out := monthClosing{Month: c.Month.String(), At: c.At.UTC(), By: c.By, Statements: c.Statements, FirstStatement: c.FirstStatement}
	if c.Reopening != nil {
		out.Reopening = &monthReopening{c.Reopening.At.UTC(), c.Reopening.By, c.Reopening.Reason}
	}
	return out
}

type monthChecklist struct {
	Months []string        `json:"months" doc:"Those that closing would close, the earliest first. A closed month has none."`
	Items  []checklistItem `json:"items" doc:"What is unmatched, flagged or missing in them. None of it prevents closing. A closed month has what was found at closing."`
}

type checklistItem struct {
	Check books.Check `json:"check" enum:"no_project,no_price,unfunded,no_cost_centre,flagged,held,assumed_rate,unfinished_import,empty_days,ledger_ends_early"`
	Count int         `json:"count" doc:"How many codes, runs, imports, days or projects it is about."`
	Text  string      `json:"text"`
}

type closedMonths struct {
	Closings []monthClosing `json:"closings" doc:"The earliest first. There are none if the month was closed already."`
}

type monthListInput struct {
	OfMonth
	Paging
}

type reopenInput struct {
	OfMonth
	Body reasonGiven
}

func (a stored) addMonths(read, write section) {
	const monthsPath = "/api/v1/sites/{site}/months"
	const monthPath = monthsPath + "/{month}"
	serve(read, huma.Operation{
		OperationID: "list-months", Path: monthsPath, Summary: "List a site's months, and who closed or reopened them", Description: forReaders,
	}, opening(a.wholeSite, a.listMonths))
	serve(read, huma.Operation{
		OperationID: "get-month-checklist", Path: monthPath + "/checklist", Summary: "See what to look at before closing a month", Description: forReaders,
	}, inMonth(a, a.getChecklist))
	serve(read, huma.Operation{
		OperationID: "list-month-statements", Path: monthPath + "/statements", Summary: "List a month's numbered statements", Description: forReaders,
	}, inMonth(a, a.listMonthStatements))
	serve(write, a.overLedger(write.changing(huma.Operation{
		OperationID: "close-month",
		Path:        monthPath + "/close",
		Summary:     "Close a month, and any open months before it",
		Description: "For admins. Its statements are numbered, and they and its export are frozen.",
	})), inMonth(a, a.closeMonth))
	serve(write, write.changing(huma.Operation{
		OperationID: "reopen-month",
		Path:        monthPath + "/reopen",
		Summary:     "Reopen the latest closed month",
		Description: "For admins. Its statements are withdrawn, and it takes in what arrived late.",
		RequestBody: example(reasonGiven{"The last week had not been imported"}),
	}), inMonth(a, a.reopenMonth))
	a.addExport(read)
}

func (a stored) listMonths(ctx context.Context, in *siteListInput, s *site.Site) (monthList, error) {
	all, err := a.Books.Months(ctx, viewer(ctx), s.ID)
	if err != nil {
		return monthList{}, err
	}
	months, page, err := pageOf(all, in.Paging, func(m books.MonthStatus) string { return newestFirst(int64(m.Month)) })
	return monthList{each(months, func(m books.MonthStatus) siteMonth {
		return siteMonth{m.Month.String(), m.State, each(m.Closings, closingOf)}
	}), page}, err
}

func (a stored) getChecklist(ctx context.Context, in *OfMonth, month books.Month) (monthChecklist, error) {
	list, err := a.Books.Checklist(ctx, viewer(ctx), in.Site, month)
	return monthChecklist{each(list.Months, books.Month.String), each(list.Items, func(item books.Item) checklistItem { return checklistItem(item) })}, err
}

func (a stored) listMonthStatements(ctx context.Context, in *monthListInput, month books.Month) (issuedList, error) {
	all, err := a.Books.StatementsIn(ctx, viewer(ctx), in.Site, month)
	if err != nil {
		return issuedList{}, err
	}
	return pageOfIssued(all, in.Paging)
}

func (a stored) closeMonth(ctx context.Context, in *OfMonth, month books.Month) (closedMonths, error) {
	closings, err := a.Books.Close(ctx, caller(ctx), in.Site, month)
	return closedMonths{each(closings, closingOf)}, err
}

func (a stored) reopenMonth(ctx context.Context, in *reopenInput, month books.Month) (monthClosing, error) {
	undone, err := a.Books.Reopen(ctx, caller(ctx), in.Site, month, in.Body.Reason)
	return closingOf(undone), err
}
