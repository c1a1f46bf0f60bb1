package ledger

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"

	"gpuportal/internal/allocation"
	"gpuportal/internal/job"
	"gpuportal/internal/table"
	"gpuportal/internal/usage"
	"gpuportal/web/jobs"
	"gpuportal/web/ui"
)

// mostGroups keeps the page small. A download has them all.
const mostGroups = 300

var groupings = []ui.Option{
	{Value: string(usage.ByProject), Label: "Project"}, {Value: string(usage.ByUser), Label: "User"},
	{Value: string(usage.ByQueue), Label: "Queue"}, {Value: string(usage.ByModel), Label: "Hardware"},
	{Value: string(usage.ByMonth), Label: "Month"}, {Value: string(usage.ByDay), Label: "Day"},
}

func groupingOptions(none string) []ui.Option {
	return append([]ui.Option{{Label: none}}, groupings...)
}

// groupingTitle is empty for what is no grouping.
func groupingTitle(by usage.Grouping) string {
	found, _ := job.First(groupings, func(o ui.Option) bool { return o.Value == string(by) })
	return found.Label
}

// readGroupings returns none, one or two different ones.
func readGroupings(query url.Values) (chosen []usage.Grouping, err error) {
	for _, key := range [...]string{"by", "then_by"} {
		by := usage.Grouping(query.Get(key))
		switch {
		case by == usage.Overall || slices.Contains(chosen, by):
		case groupingTitle(by) == "":
			return nil, fmt.Errorf("%s is nothing that usage can be grouped by", job.Quote(string(by)))
		default:
			chosen = append(chosen, by)
		}
	}
	return chosen, nil
}

// groupLabel words a key for the page.
func groupLabel(by usage.Grouping, key string, t usage.Total) string {
	switch by {
	case usage.ByMonth:
		return t.First.Time().Format("Jan 2006")
	case usage.ByDay:
		return allocation.Date(t.First)
	default:
		return jobs.Name(key)
	}
}

// groupsTable has the references of each project beside its code.
func (p Pages) groupsTable(ctx context.Context, v useView) (table.Table, error) {
	projects, err := p.Projects.Projects(ctx, ui.Viewer(ctx), v.filter.Site)
	byCode := make(map[string]allocation.Project, len(projects))
	for _, project := range projects {
		byCode[project.Code] = project
	}
	var columns []string
	for _, by := range v.by {
		columns = append(columns, cmp.Or(map[usage.Grouping]string{usage.ByModel: "hardware"}[by], string(by)))
		if by == usage.ByProject {
			columns = append(columns, "title", "cost_centre", "grant_reference")
		}
	}
	columns = append(columns, "unit", "runs", "gpu_hours", "charged", "idle_gpus", "failed", "timed_out", "money", "currency",
		"unused_gpus", "gpu_hours_measured", "gpu_hours_idle")
	return table.Table{Name: "Usage", Columns: columns, Rows: table.Each(v.groups, func(t usage.Valued) (row table.Row) {
		for i, by := range v.by {
			key := t.Keys()[i]
			switch project := byCode[key]; by {
			case usage.ByDay:
				row = append(row, table.Day(t.First))
			case usage.ByProject:
				row = append(row, table.Text(key), table.Text(project.Title), table.Text(project.CostCentre), table.Text(project.GrantReference))
			default:
				row = append(row, table.Text(key))
			}
		}
		row = append(row, table.Text(t.Unit), table.Count(t.Runs), table.Amount(t.GPUHours().Round(job.ChargePlaces)), table.Amount(t.Amount),
			table.Amount(t.IdleGPUs), table.Amount(t.Failed), table.Amount(t.TimedOut))
		if len(t.Money) == 1 {
			row = append(row, table.Amount(t.Money[0].Amount), table.Text(t.Money[0].Unit))
		} else {
			row = append(row, table.Text(jobs.Amounts(t.Money)), table.Text(""))
		}
		measured, idle, _ := t.GPUTime.Hours()
		known := t.GPUTime.Measured > 0
		return append(row, table.AmountIf(t.UnusedGPUs, known), table.Amount(measured), table.AmountIf(idle, known))
	})}, err
}

func measuredNote(s usage.Sums) string {
	if s.GPUSeconds.IsZero() {
		return ""
	}
	return "Use was measured for " + s.MeasuredShare() + " of them"
}

func onIdleGPUs(t usage.Total) string {
	if t.GPUTime.Measured == 0 && !t.GPUSeconds.IsZero() {
		return "unknown"
	}
	return t.UnusedGPUs.DisplayIn(t.Unit)
}
