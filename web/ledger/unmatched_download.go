package ledger

import (
	"slices"
	"strings"

	"gpuportal/internal/site"
	"gpuportal/internal/table"
	"gpuportal/internal/usage"
)

// byUnit gives a line of a list a row for each unit. Its counts stand in the first alone, so that their columns add up.
func byUnit(names, counts table.Row, charged usage.Charged) []table.Row {
	if len(charged) == 0 {
		return []table.Row{slices.Concat(names, counts)}
	}
	var rows []table.Row
	for _, c := range charged {
		rows = append(rows, slices.Concat(names, counts, table.Row{table.Text(c.Unit), table.Amount(c.Amount)}))
		counts = make(table.Row, len(counts))
	}
	return rows
}

func (v unmatchedView) file(s *site.Site) table.Table {
	var rows []table.Row
	add := func(cause, project, detail string, first, last usage.Day, runs int64, charged usage.Charged) {
		line := table.Row{table.Text(cause), table.Text(project), table.Text(detail), table.Day(first), table.Day(last)}
		rows = append(rows, byUnit(line, table.Row{table.Count(runs)}, charged)...)
	}
	for _, h := range v.held {
		add(string(h.Cause), "", h.Why(), usage.DayOf(s.Local(h.FirstEnd)), usage.DayOf(s.Local(h.LastEnd)), int64(h.Runs), nil)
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
