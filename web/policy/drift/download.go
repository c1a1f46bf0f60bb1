package drift

import (
	"slices"

	"gpuportal/internal/policy/drift"
	"gpuportal/internal/table"
)

func (v view) file() table.Table {
	columns := []string{"what", "portal", "scheduler", "in_draft"}
	return table.Table{Name: "Drift", Columns: columns, Rows: table.Each(slices.Concat(v.Differences, v.Unlisted), func(d drift.Difference) table.Row {
		portal, scheduler := "not offered", "exists"
		if !slices.ContainsFunc(v.Unlisted, func(other drift.Difference) bool { return other.ID() == d.ID() }) {
			portal, scheduler, _ = v.sides(d)
		}
		return table.Row{table.Text(v.what(d)), table.Text(portal), table.Text(scheduler), table.YesNo(d.TakenIn(v.draft))}
	})}
}
