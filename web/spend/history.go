package spend

import (
	"context"
	"slices"

	"gpuportal/internal/allocation"
	"gpuportal/internal/allocation/statement"
	"gpuportal/internal/usage"
	"gpuportal/web/link"
	"gpuportal/web/ui"
)

// historyRow is one unit of an award period or, with no period, of the unfunded runs between two.
type historyRow struct {
	statement.Stretch
	allocation.Balance
	address string
}

// readHistory lists the latest first. Unfunded spend is no balance, so a member sees only their own.
func (p Pages) readHistory(ctx context.Context, d *dashboard) error {
	if len(d.periods) == 0 {
		return nil
	}
	always := allocation.Span{First: 1, Last: max(d.today, d.periods[len(d.periods)-1].Last)}
	for _, stretch := range slices.Backward(statement.Stretches(always, d.periods)) {
		read := p.readPeriod
		if stretch.Period == nil {
			read = p.readUnfunded
		}
		if err := read(ctx, d, stretch); err != nil {
			return err
		}
	}
	return nil
}

func (p Pages) readPeriod(ctx context.Context, d *dashboard, stretch statement.Stretch) error {
	standing, err := p.standingIn(ctx, d, stretch.Period)
	for i, b := range standing.Balances {
		if i == 0 || !b.Awarded.IsZero() || !b.Spent.IsZero() {
			d.history = append(d.history, historyRow{stretch, b, link.Spend(d.ID, stretch.Period.ID, b.Unit, "")})
		}
	}
	return err
}

func (p Pages) readUnfunded(ctx context.Context, d *dashboard, gap statement.Stretch) error {
	if !d.hasRuns {
		return nil
	}
	f := d.visible
	f.From, f.To = gap.First, gap.Last
	totals, err := p.Ledger.Totals(ctx, ui.Viewer(ctx), f, usage.Overall)
	for _, t := range totals {
		gap.Span = allocation.Span{First: t.First, Last: t.Last}
		address := link.ProjectRuns(d.ID, usage.RunFilter{Filter: usage.Filter{From: t.First, To: t.Last}})
		d.history = append(d.history, historyRow{gap, allocation.Balance{Unit: t.Unit, Spent: t.Amount}, address})
	}
	return err
}

func (d *dashboard) shows(row historyRow) bool {
	return row.Period != nil && row.Period.ID == d.shown.Period.ID && row.Unit == d.balance.Unit
}
