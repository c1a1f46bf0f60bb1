package blocks

import (
	"context"

	"gpuportal/internal/allocation"
	"gpuportal/internal/job"
	"gpuportal/internal/table"
	"gpuportal/web/project"
	"gpuportal/web/ui"
)

func blocksFile(ctx context.Context, uses []allocation.BlockUse) table.Table {
	s := ui.VisitOf(ctx).Site
	hours := func(gpuSeconds int64) table.Cell {
		return table.Amount(job.GPUHours(job.Whole(gpuSeconds)).Round(job.ChargePlaces))
	}
	columns := []string{"project", "offer", "count", "gpus", "start", "end", "unit", "price", "gpu_hours_used", "gpu_hours_paid"}
	return table.Table{Name: "Blocks", Columns: columns, Rows: table.Each(uses, func(u allocation.BlockUse) table.Row {
		return table.Row{
			table.Text(project.Of(ctx).Code), table.Text(u.Offer), table.Count(u.Count), table.Count(u.GPUs), table.Time(s.Local(u.Start)),
			table.Time(s.Local(u.End)), table.Text(u.Unit), table.Amount(u.Price), hours(u.Used), hours(u.Paid),
		}
	})}
}
