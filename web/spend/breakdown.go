package spend

import (
	"context"
	"slices"

	"gpuportal/internal/allocation"
	"gpuportal/internal/job"
	"gpuportal/internal/usage"
	"gpuportal/web/jobs"
	"gpuportal/web/ui"
)

// Bar is one row of a breakdown.
type Bar struct {
	usage.Total
	Label, Address string
	// Note follows the label. It is drawn as a badge if it has a Tone.
	Note string
	Tone ui.Tone
}

// Bars makes a row of each total, with the largest first unless they are months.
// Each leads to the address that list gives for the runs of f that it adds up.
func Bars(totals []usage.Total, by usage.Grouping, f usage.Filter, list func(usage.RunFilter) string) []Bar {
	bars := make([]Bar, len(totals))
	for i, total := range totals {
		label := jobs.Name(total.Key)
		if by == usage.ByMonth {
			label = total.First.Time().Format("Jan 2006")
		}
		bars[i] = Bar{Total: total, Label: label, Address: list(usage.RunFilter{Filter: total.Narrowed(f, by, usage.Overall)})}
	}
	if by != usage.ByMonth {
		slices.SortStableFunc(bars, func(a, b Bar) int { return b.Amount.Cmp(a.Amount) })
	}
	return bars
}

// width is a bar's length beside the longest, for SVG.
func (b Bar) width(longest job.Amount) string {
	if longest.IsZero() {
		return "0"
	}
	return b.Amount.Mul(job.Whole(100)).Div(longest).Round(1).String() + "%"
}

func longest(bars []Bar) job.Amount {
	return slices.MaxFunc(bars, func(a, b Bar) int { return a.Amount.Cmp(b.Amount) }).Amount
}

var groupingTitles = map[usage.Grouping]string{usage.ByUser: "Member", usage.ByQueue: "Queue", usage.ByModel: "Hardware", usage.ByMonth: "Month"}

func (d *dashboard) groupings() []usage.Grouping {
	all := []usage.Grouping{usage.ByUser, usage.ByQueue, usage.ByModel, usage.ByMonth}
	if !d.Rights.SeeAll {
		return all[1:]
	}
	return all
}

func (p Pages) readBreakdown(ctx context.Context, d *dashboard) error {
	totals, err := p.Ledger.TotalsIn(ctx, ui.Viewer(ctx), d.visible, d.by, d.balance.Unit)
	if err != nil {
		return err
	}
	for _, total := range totals {
		d.sums = d.sums.Add(total.Sums)
	}
	d.breakdown = Bars(totals, d.by, d.visible, func(own usage.RunFilter) string {
		return d.jobsAddress(func(f *usage.RunFilter) { *f = own })
	})
	if d.by != usage.ByUser {
		return nil
	}
	members, err := p.Projects.Members(ctx, ui.Viewer(ctx), d.Project)
	for i := range d.breakdown {
		d.breakdown[i].noteMembership(members)
	}
	return err
}

func (b *Bar) noteMembership(members allocation.Members) {
	stays := members.KnownAs(b.Key)
	stayedOn := func(day usage.Day) bool {
		return slices.ContainsFunc(stays, func(m allocation.Member) bool { return m.On(day) })
	}
	switch {
	case len(stays) == 0:
		b.Note, b.Tone = "not a member", ui.Warn
	case !stayedOn(b.First) || !stayedOn(b.Last):
		b.Note, b.Tone = "ran while not a member", ui.Warn
	case len(stays.Current()) == 0:
		b.Note = "left " + allocation.Date(slices.MaxFunc(stays, func(a, b allocation.Member) int { return int(a.Left - b.Left) }).Left)
	case stays[0].Name != b.Key:
		b.Note = stays[0].Name
	}
}
