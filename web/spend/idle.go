package spend

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"gpuportal/internal/job"
	"gpuportal/internal/usage"
	"gpuportal/web/jobs"
	"gpuportal/web/ui"
)

// The table of idle GPUs names the members who spent most on them, and shows the latest months. Its totals have all.
const (
	mostIdleMembers = 10
	mostIdleMonths  = 12
)

// idleness is the spend on GPUs that sat idle, by member and month. The latest month is first.
type idleness struct {
	months []usage.Total
	rows   []idleRow
}

// idleRow is one member's, or else everybody's.
type idleRow struct {
	usage.Total
	title  string
	user   job.Optional[string]
	months []usage.Total
}

func (p Pages) readIdleness(ctx context.Context, d *dashboard) error {
	if d.sums.GPUTime.Idle == 0 {
		return nil
	}
	cells, err := p.Ledger.TotalsByTwo(ctx, ui.Viewer(ctx), d.visible, usage.ByUser, usage.ByMonth)
	d.idleness = idlenessOf(slices.DeleteFunc(cells, func(c usage.Valued) bool { return c.Unit != d.balance.Unit }))
	return err
}

// idlenessOf takes totals by user and month, in order of user.
func idlenessOf(cells []usage.Valued) idleness {
	place := map[string]int{}
	for _, c := range cells {
		place[c.SecondKey] = 0
	}
	for i, month := range slices.Sorted(maps.Keys(place)) {
		place[month] = len(place) - 1 - i
	}
	newRow := func(title string, user job.Optional[string]) idleRow {
		return idleRow{title: title, user: user, months: make([]usage.Total, min(len(place), mostIdleMonths))}
	}
	all := newRow("All members", job.Optional[string]{})
	var rows []idleRow
	for i, c := range cells {
		if i == 0 || c.Key != cells[i-1].Key {
			rows = append(rows, newRow(jobs.Name(c.Key), job.Some(c.Key)))
		}
		rows[len(rows)-1].add(c.Total, place[c.SecondKey])
		all.add(c.Total, place[c.SecondKey])
	}
	several := len(rows) > 1
	rows = slices.DeleteFunc(rows, func(r idleRow) bool { return r.GPUTime.Idle == 0 })
	slices.SortStableFunc(rows, func(a, b idleRow) int {
		return cmp.Or(b.UnusedGPUs.Cmp(a.UnusedGPUs), cmp.Compare(b.GPUTime.Idle, a.GPUTime.Idle))
	})
	rows = rows[:min(len(rows), mostIdleMembers)]
	if several {
		rows = append(rows, all)
	}
	return idleness{all.months, rows}
}

func (r *idleRow) add(t usage.Total, month int) {
	r.Total = r.Plus(t)
	if month < len(r.months) {
		r.months[month] = r.months[month].Plus(t)
	}
}

func (i idleness) columns(unit string) []ui.Column {
	months := job.Each(i.months, func(t usage.Total) ui.Column { return ui.Figures(t.First.Time().Format("Jan 2006")) })
	return append([]ui.Column{ui.Words("Member"), ui.Figures("Idle GPU-hours"), ui.Figures("Measured"), ui.Figures(unit + " in all")}, months...)
}

func (d *dashboard) idleAddress(user job.Optional[string], t usage.Total) string {
	return d.jobsAddress(func(f *usage.RunFilter) { f.Avoidable, f.User, f.From, f.To = usage.UnusedGPUs, user, t.First, t.Last })
}

func idleHours(s usage.Sums) string {
	_, idle, _ := s.GPUTime.Hours()
	return idle.Round(1).Display()
}
