package books

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5/pgtype"

	"gpuportal/internal/access"
	"gpuportal/internal/allocation"
	"gpuportal/internal/allocation/statement"
	"gpuportal/internal/errcode"
	"gpuportal/internal/job"
	"gpuportal/internal/postgres/db"
	"gpuportal/internal/table"
	"gpuportal/internal/usage"
)

// Grouping says what an export has a line for, in each unit.
type Grouping string

// The groupings.
const (
	ByProject Grouping = "project"
	ByMember  Grouping = "member"
)

// Groupings lists them.
var Groupings = []Grouping{ByProject, ByMember}

// Export is what a whole site was charged on some booked days.
type Export struct {
	Site  string
	Span  allocation.Span
	By    Grouping
	Lines []Line

	// files are those that were written at closing, if the span is one closed month.
	files map[table.Format][]byte
}

// Export adds up a span. Each closed month that lies wholly in it counts as it was at closing.
func (s *Store) Export(ctx context.Context, v access.Viewer, siteID string, span allocation.Span, by Grouping) (Export, error) {
	export, sum := Export{Site: siteID, Span: span, By: by}, lineSum{}
	err := s.read(ctx, v, siteID, func(b *siteBooks) error {
		if !slices.Contains(Groupings, by) {
			return errcode.Refuse("by", "an export goes by project or by member, and not by %s", job.Quote(string(by)))
		}
		standing, err := b.standing(ctx)
		if err != nil {
			return err
		}
		rest := span
		for _, c := range standing {
			month := c.Month.Span()
			if month.First < span.First || month.Last > span.Last {
				continue
			}
			if err := b.addLedger(ctx, sum, allocation.Span{First: rest.First, Last: month.First - 1}, by); err != nil {
				return err
			}
			frozen, err := b.frozenExport(ctx, c, by)
			if err != nil {
				return err
			}
			if month == span {
				export.files = frozen.files
			} else if err := b.valueUnpriced(ctx, frozen.Lines, month, by); err != nil {
				return err
			}
			for _, l := range frozen.Lines {
				sum.add(l)
			}
			rest.First = month.Last + 1
		}
		return b.addLedger(ctx, sum, rest, by)
	})
	export.Lines = sum.lines()
	return export, err
}

// Totals adds up its lines by unit.
func (e Export) Totals() []statement.Total { return totalsOf(e.Lines) }

// WithoutProject adds up the lines of codes that no project has, which are in no statement.
func (e Export) WithoutProject() []statement.Total {
	return totalsOf(slices.DeleteFunc(slices.Clone(e.Lines), func(l Line) bool { return l.Project.ID != 0 }))
}

// valueUnpriced gives today's prices to those of a closed month's lines whose unit had none at closing.
func (b *siteBooks) valueUnpriced(ctx context.Context, frozen []Line, month allocation.Span, by Grouping) error {
	unpriced := job.Where(frozen, func(l *Line) bool {
		return (l.Currency == "" || l.Currency == l.Unit) && b.valued(*l, month.Last).Currency != l.Currency
	})
	if len(unpriced) == 0 {
		return nil
	}
	today := lineSum{}
	err := b.addLedger(ctx, today, month, by)
	for _, l := range unpriced {
		valued := today[l.key()]
		if valued.Unit == "" || !valued.Charged.Equal(l.Charged) {
			// The line's user name has been given another holder since, so its runs' days are not known.
			valued = b.valued(*l, month.Last)
		}
		l.Money, l.Currency = valued.Money, valued.Currency
	}
	return err
}

func (b *siteBooks) frozenExport(ctx context.Context, c Closing, by Grouping) (e Export, err error) {
	row, err := b.q.GetClosedExport(ctx, db.GetClosedExportParams{ClosingID: c.id, Grouping: string(by)})
	if err != nil {
		return e, fmt.Errorf("read the export of %s: %w", c.Month.Name(), err)
	}
	e.files = map[table.Format][]byte{table.CSV: row.Csv, table.XLSX: row.Xlsx}
	err = json.Unmarshal(row.Lines, &e.Lines)
	return e, err
}

// addLedger adds the runs, late lines and prepaid blocks that are booked in a span, under today's names.
func (b *siteBooks) addLedger(ctx context.Context, sum lineSum, span allocation.Span, by Grouping) error {
	if span.Last < span.First {
		return nil
	}
	asked := db.SumBookedForExportParams{SiteID: b.site.ID, FirstDay: span.First.SQLDate(), LastDay: span.Last.SQLDate(), ByMember: by == ByMember, ProjectID: b.only}
	asked.PriceDays = append([]pgtype.Date{}, job.Each(b.prices.Days(), usage.Day.SQLDate)...)
	rows, err := b.q.SumBookedForExport(ctx, asked)
	if err != nil {
		return fmt.Errorf("add up the export: %w", err)
	}
	headings := make(map[int64]statement.Heading, len(b.projects))
	for _, p := range b.projects {
		headings[p.ID] = statement.HeadingOf(p)
	}
	for _, row := range rows {
		l := Line{Project: headings[row.ProjectID], Unit: row.Unit, Runs: row.Runs, GPUSeconds: row.GPUSeconds, Charged: row.Amount, Late: row.Late}
		if row.ProjectID == 0 {
			l.Project.Code = row.Code
		}
		if row.UserName != "" {
			l.Member = Member{row.PersonID, row.Person, []string{row.UserName}}
		}
		sum.add(b.valued(l, usage.DayOfSQL(row.Day)))
	}
	for _, e := range b.awards.In(span) {
		if e.Kind != allocation.Prepaid {
			continue
		}
		price := e.Amount.Neg()
		l := Line{Project: headings[e.Project], Unit: e.Unit, Charged: price, Prepaid: price}
		if MonthOf(e.OwnDay) < MonthOf(e.Day) {
			l.Late = price
		}
		sum.add(b.valued(l, e.OwnDay))
	}
	return nil
}

// valued goes by the price of a line's own day, so a refund gives back the money that its run cost.
func (b *siteBooks) valued(l Line, day usage.Day) Line {
	for _, worth := range b.prices.InMoney(day, l.Charged, l.Unit) {
		l.Money, l.Currency = worth.Amount, worth.Unit
	}
	return l
}
