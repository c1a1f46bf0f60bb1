package main

import (
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"gpuportal/internal/reservation"
	"gpuportal/internal/site"
)

// planText writes a plan for people. It needs no site, so a portal's answer reads like a local one.
func planText(r reservation.PlanReport, from source, commands bool) string {
	var text strings.Builder
	clocks := &site.Site{Zone: r.TimeZone}
	if r.Best == nil {
		text.WriteString("No booking holds this work.\n")
	} else {
		fmt.Fprintf(&text, "Book %s from %s: %s up front.\n", r.Best.Summary, clocks.Moment(r.Start), r.Best.Price.DisplayIn(r.Unit))
	}
	for _, sentence := range r.Layout {
		text.WriteString("  " + sentence + "\n")
	}
	for _, remark := range slices.Concat(r.Remarks, r.Reasons) {
		text.WriteString(remark + "\n")
	}
	if len(r.Options) > 0 {
		text.WriteString("\n" + optionsText(r, clocks) + "\n" + strings.Join(r.Caveats, "\n") + "\n")
	}
	text.WriteString(from.pricesLine())
	if commands {
		for i, step := range r.Commands {
			fmt.Fprintf(&text, "\n# %d. %s. %s\n%s\n", i+1, step.Title, step.Note, step.Command)
		}
	}
	return text.String()
}

func optionsText(r reservation.PlanReport, clocks *site.Site) string {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "Option\tPrice (%s)\tUsed\tIdle cost\tPer GPU-hour used\tWork ends\n", r.Unit)
	for _, o := range r.Options {
		name, finish := o.Summary, clocks.Moment(o.Finish)
		if len(o.Blocks) > 1 {
			name = "the mixed blocks above"
		}
		if !o.MeetsDeadline {
			finish += " (late)"
		}
		fmt.Fprintf(table, "%s\t%s\t%s%%\t%s\t%s\t%s\n", name, o.Price.Figure(r.Unit), o.UsedPercent, o.IdleCost.Figure(r.Unit), o.PerGPUHour.Figure(r.Unit), finish)
	}
	table.Flush()
	return text.String()
}
