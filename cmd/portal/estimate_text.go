package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"gpuportal/internal/estimate"
	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/directive"
	"gpuportal/web/api"
)

// reportText writes a report for people. It needs no site, so a portal's answer reads like a local one.
func reportText(whole api.Report, script string) string {
	r := whole.Report
	sections := []string{summaryText(r) + fundsText(whole.Funds), sharingsText(r), nowText(whole), findingsText(r.Findings, script), adviceText(r.Advice), verdictText(r)}
	return strings.Join(slices.DeleteFunc(sections, func(s string) bool { return s == "" }), "\n")
}

func summaryText(r estimate.Report) string {
	if r.Queue == "" && r.Placement == nil {
		return ""
	}
	var text strings.Builder
	row := func(label, value string) { fmt.Fprintf(&text, "%-7s%s\n", label, value) }
	row("Job", jobText(r))
	if p := r.Placement; p != nil {
		row("Gets", resourcesText(p.Assigned)+" on "+job.Count(p.Nodes, p.Model+" node"))
		if held := resourcesText(p.Held); held != resourcesText(p.Assigned) {
			row("Holds", held)
		}
	}
	if cost := r.Cost; cost != nil {
		row("Costs", costText(cost))
		for _, step := range cost.Arithmetic {
			row("", step)
		}
	}
	return text.String()
}

func fundsText(f *api.Funds) string {
	if f == nil {
		return ""
	}
	text := fmt.Sprintf("Funds  %s has %s available", f.Project, f.Available.DisplayIn(f.Unit))
	if f.Covered != nil && *f.Covered {
		text += ", and the job is covered"
	}
	return text + "\n"
}

func jobText(r estimate.Report) string {
	parts := []string{"at " + r.Site}
	if r.Queue != "" {
		parts = append(parts, "in "+strings.TrimSuffix(r.Queue+"@"+r.Server, "@"))
	}
	if r.QoS != "" {
		parts = append(parts, "with QoS "+r.QoS)
	}
	if r.WalltimeSeconds != nil {
		parts = append(parts, "for up to "+job.FormatDuration(time.Duration(*r.WalltimeSeconds)*time.Second))
	}
	if r.Jobs > 1 {
		parts = append(parts, "as an array of "+job.Number(r.Jobs))
	}
	return strings.Join(parts, " ")
}

func resourcesText(r estimate.ResourcesReport) string {
	shares := job.GPUShares{Kind: job.Shard, Count: r.Shards}
	if r.MPS > 0 {
		shares = job.GPUShares{Kind: job.MPS, Count: r.MPS}
	}
	parts := []string{shares.OrGPUs(r.GPUs), job.Count(r.CPUs, "CPU")}
	// PBS sets no memory aside for a job that names none.
	if r.MemMiB > 0 {
		parts = append(parts, (job.Size(r.MemMiB) * job.MiB).String())
	}
	text := job.List(parts, "and")
	if r.Vnodes != nil {
		text += " in " + job.Count(*r.Vnodes, "vnode")
	}
	return text
}

func costText(cost *estimate.CostReport) string {
	text := cost.Total.DisplayIn(cost.Unit)
	if !cost.GPUHours.IsZero() && cost.Unit != "GPU-hours" {
		text += ", for " + cost.GPUHours.DisplayIn("GPU-hours")
	}
	if cost.TotalMin != nil && cost.TotalMax != nil {
		text += fmt.Sprintf(" (%s to %s %s on a busy cluster)", cost.TotalMin.Figure(cost.Unit), cost.TotalMax.Figure(cost.Unit), cost.Unit)
	}
	return text
}

func sharingsText(r estimate.Report) string {
	if r.Cost == nil {
		return ""
	}
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, s := range r.Sharings {
		price, remark := "no price", cmp.Or(s.Obstacle, s.Option)
		if s.Total != nil {
			price = s.Total.DisplayIn(r.Cost.Unit)
		}
		if s.Chosen {
			remark = "← this job"
		}
		fmt.Fprintf(table, "  %s\t%s\t%s\n", s.Title, price, remark)
	}
	table.Flush()
	return text.String()
}

func findingsText(findings []estimate.FindingReport, script string) string {
	lines := slices.Collect(directive.Lines(script))
	blocks := make([]string, len(findings))
	for i, f := range findings {
		blocks[i] = fmt.Sprintf("%s: %s [%s]\n", f.Severity, f.Message, f.Code)
		if f.Line > 0 && f.Line <= len(lines) {
			blocks[i] += fmt.Sprintf("  line %d: %s\n", f.Line, shorten(lines[f.Line-1].Text))
		}
		switch {
		case f.Fix == "":
		case f.FixOptional:
			blocks[i] += "  you could: " + f.Fix + "\n"
		default:
			blocks[i] += "  fix: " + f.Fix + "\n"
		}
		for _, other := range f.OtherFixes {
			blocks[i] += "  or: " + other + "\n"
		}
	}
	return strings.Join(blocks, "")
}

func shorten(line string) string {
	const longest = 160
	if runes := []rune(line); len(runes) > longest {
		return string(runes[:longest]) + "…"
	}
	return line
}

func adviceText(advice []estimate.AdviceReport) string {
	var text strings.Builder
	for _, a := range advice {
		fmt.Fprintf(&text, "advice: %s. %s\n  gives up: %s\n", a.Label, a.Gain, a.GivesUp)
	}
	return text.String()
}

func verdictText(r estimate.Report) string {
	var sentences []string
	wrapped := slices.ContainsFunc(r.Findings, func(f estimate.FindingReport) bool { return f.Code == estimate.CodeSubmittedJob })
	switch {
	case r.OK:
	case wrapped && r.Queue == "":
		sentences = append(sentences, "The job could not be checked as it is.")
	default:
		sentences = append(sentences, "This job would not run as it is.")
	}
	fixable := slices.ContainsFunc(r.Findings, func(f estimate.FindingReport) bool { return f.Fix != "" && !f.FixOptional })
	switch {
	case len(r.OtherSites) > 0:
		sentences = append(sentences, "It seems to be written for another site: try --site "+job.List(r.OtherSites, "or")+".")
	case fixable:
		sentences = append(sentences, "Add --fix to print it with the fixes made.")
	case r.OK:
		return ""
	}
	return strings.Join(sentences, " ") + "\n"
}
