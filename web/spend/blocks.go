package spend

import (
	"context"
	"slices"

	"gpuportal/internal/allocation"
	"gpuportal/internal/job"
	"gpuportal/internal/usage"
	"gpuportal/web/ui"
)

// readBlocks keeps those that the period and unit paid for.
func (p Pages) readBlocks(ctx context.Context, d *dashboard) error {
	if d.shown.Period == nil {
		return nil
	}
	uses, err := p.Projects.BlockUses(ctx, ui.Viewer(ctx), d.Project)
	d.blocks = slices.DeleteFunc(uses, func(u allocation.BlockUse) bool { return u.Period != d.shown.Period.ID || u.Unit != d.balance.Unit })
	return err
}

// blocksPrice is the part of what is spent that no job accounts for.
func (d *dashboard) blocksPrice() (sum job.Amount) {
	for _, b := range d.blocks {
		sum = sum.Add(b.Price)
	}
	return sum
}

// withBlocks adds each block's price to the days' spend, on the day that a statement gives it.
func (d *dashboard) withBlocks(days []usage.Total) []usage.Total {
	for _, b := range d.blocks {
		day := min(max(usage.DayOf(d.site.Local(b.RecordedAt)), d.shown.Period.First), d.shown.Period.Last)
		days = append(days, usage.Total{First: day, Last: day, Unit: b.Unit, Sums: usage.Sums{Amount: b.Price}})
	}
	slices.SortStableFunc(days, func(a, b usage.Total) int { return int(a.First - b.First) })
	return days
}
