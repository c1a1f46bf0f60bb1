package awards

import (
	"gpuportal/internal/allocation"
	"gpuportal/internal/job"
	"gpuportal/internal/table"
)

var balanceColumns = []string{
	"project", "title", "cost_centre", "grant_reference", "first_day", "last_day", "unit", "awarded", "spent", "left", "committed",
}

// balancesFile has a row for each unit of a standing, or one with no figures if it has no period.
func balancesFile(name string, standings []allocation.Standing) table.Table {
	return table.Table{Name: name, Columns: balanceColumns, Rows: table.Several(standings, func(s allocation.Standing) []table.Row {
		p := s.Project
		names := func(more ...table.Cell) table.Row {
			return append(table.Row{table.Text(p.Code), table.Text(p.Title), table.Text(p.CostCentre), table.Text(p.GrantReference)}, more...)
		}
		if s.Period == nil {
			return []table.Row{names()}
		}
		return job.Each(s.Balances, func(b allocation.Balance) table.Row {
			return names(table.Day(s.Period.First), table.Day(s.Period.Last), table.Text(b.Unit),
				table.Amount(b.Awarded), table.Amount(b.Spent), table.Amount(b.Left()), table.AmountIf(b.Committed.Value, b.Committed.Set))
		})
	})}
}
