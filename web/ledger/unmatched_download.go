package ledger

import (
	"slices"
	"strings"

	"gpuportal/internal/table"
	"gpuportal/internal/usage"
)

// file has a row for each line of the page and each unit. The count of runs stands in the first of a line's rows.
func (v unmatchedView) file() table.Table {
	var rows []table.Row
	add := func(cause, project, detail string, first, last usage.Day, runs int64, charged usage.Charged) {
		line := table.Row{table.Text(cause), table.Text(project), table.Text(detail), table.Day(first), table.Day(last)}
		count := table.Count(runs)
		if len(charged) == 0 {
			rows = append(rows, append(line, count))
		}
		for _, c := range charged {
			rows = append(rows, slices.Concat(line, table.Row{count, table.Text(c.Unit), table.Amount(c.Amount)}))
			count = table.Cell{}
		}
	}
	for _, c := range v.codes {
		add("no_project", c.Code, strings.Join(c.Users, "; "), c.First, c.Last, c.Runs, c.Charged)
	}
	for _, gap := range v.unfunded {
		add("no_period", gap.Project.Code, gap.Project.Title, gap.First, gap.Last, gap.Runs, gap.Charged)
	}
	for _, r := range slices.Concat(v.causes...) {
		add(string(r.Cause), "", r.Reason, r.First, r.Last, r.Runs, nil)
	}
	if v.flagged > 0 {
		add("flagged", "", "Slurm's billing disagrees", 0, 0, v.flagged, nil)
	}
	columns := []string{"cause", "project", "detail", "first_day", "last_day", "runs", "unit", "charged"}
	return table.Table{Name: "Unmatched", Columns: columns, Rows: table.Given(rows)}
}
