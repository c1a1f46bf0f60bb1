package books

import (
	"context"
	"fmt"

	"gpuportal/internal/access"
	"gpuportal/internal/allocation"
	"gpuportal/internal/allocation/statement"
	"gpuportal/internal/job"
	"gpuportal/internal/postgres/db"
)

// Verification is what checking every closed month found.
type Verification struct {
	Months int
	Wrong  []WrongLine
}

// WrongLine is a project for which something frozen differs from what the ledger and its late lines give.
type WrongLine struct {
	Site  string
	Month Month
	// Of names what is frozen, such as "job lines".
	Of, Project, Unit string
	// Runs and Amount are what is frozen less what the ledger gives.
	Runs   int64
	Amount job.Amount
}

// Verify works out every closed month of every site again. It may run at any time.
func (s *Store) Verify(ctx context.Context) (v Verification, err error) {
	for _, one := range s.sites.Sites(s.now()) {
		err := s.read(ctx, access.Operator(), one.ID, func(b *siteBooks) error {
			standing, err := b.standing(ctx)
			for i, c := range standing {
				span := c.Month.Span()
				if i == 0 {
					// The months before the first closing were empty, and must have stayed so.
					span.First = 1
				}
				wrong, err := b.verify(ctx, c, span)
				if err != nil {
					return err
				}
				v.Months++
				v.Wrong = append(v.Wrong, wrong...)
			}
			return err
		})
		if err != nil {
			return v, fmt.Errorf("verify the closed months of %s: %w", one.Name, err)
		}
	}
	return v, nil
}

func (b *siteBooks) verify(ctx context.Context, c Closing, span allocation.Span) (wrong []WrongLine, err error) {
	ledger := lineSum{}
	if err := b.addLedger(ctx, ledger, span, ByProject); err != nil {
		return nil, err
	}
	compare := func(of string, frozen []Line, amount func(Line) job.Amount) {
		difference := lineSum{}
		for _, l := range frozen {
			difference.add(Line{Project: l.Project, Unit: l.Unit, Runs: l.Runs, Charged: l.Charged})
		}
		for _, l := range ledger {
			difference.add(Line{Project: l.Project, Unit: l.Unit, Runs: -l.Runs, Charged: amount(l).Neg()})
		}
		for _, l := range difference.lines() {
			if l.Runs != 0 || !l.Charged.IsZero() {
				wrong = append(wrong, WrongLine{b.site.ID, c.Month, of, l.Project.Code, l.Unit, l.Runs, l.Charged})
			}
		}
	}
	for _, by := range Groupings {
		frozen, err := b.frozenExport(ctx, c, by)
		if err != nil {
			return nil, err
		}
		compare("export by "+string(by), frozen.Lines, func(l Line) job.Amount { return l.Charged })
	}
	rows, err := b.q.SumJobLines(ctx, db.SumJobLinesParams{SiteID: b.site.ID, FirstDay: span.First.SQLDate(), LastDay: span.Last.SQLDate()})
	jobLines := job.Each(rows, func(row db.SumJobLinesRow) Line {
		return Line{Project: statement.Heading{ID: row.ProjectID, Code: row.Code}, Unit: row.Unit, Runs: row.Runs, Charged: row.Amount}
	})
	compare("job lines", jobLines, func(l Line) job.Amount { return l.Charged.Sub(l.Prepaid) })
	return wrong, err
}
