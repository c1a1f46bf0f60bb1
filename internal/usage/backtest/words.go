package backtest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"gpuportal/internal/charge"
	"gpuportal/internal/job"
)

// Asked words what a record says of a run's request, which may be nothing.
func Asked(f *job.Run) string {
	switch {
	case f.Select != "":
		return strings.TrimSpace(f.Select + " " + f.Place)
	case f.Options.Whole:
		return cmp.Or(f.Options.Text, "the defaults")
	case f.Options.Text != "" && !f.Asked.IsZero():
		return Describe(f.Asked) + ", with " + f.Options.Text
	}
	return cmp.Or(Describe(f.Asked), f.Options.Text)
}

// Describe words an allotment: "1 node, 2 GPUs, 8 CPUs, 64 GB".
func Describe(a job.Allotment) string {
	var parts []string
	shares := job.TotalShares(a.Shares)
	for _, part := range [...]struct {
		count int
		noun  string
	}{{a.Nodes, "node"}, {a.GPUs, "GPU"}, {shares.Count, shares.Kind.Noun()}, {a.CPUs, "CPU"}} {
		if part.count > 0 {
			parts = append(parts, job.Count(part.count, part.noun))
		}
	}
	if a.Mem > 0 {
		parts = append(parts, a.Mem.String())
	}
	return strings.Join(parts, ", ")
}

// hardwareUnlike names the GPU types and the node models that are held, where those of the other side are known and differ.
func hardwareUnlike(own, other []charge.Holding) string {
	types, models := hardwareOf(own)
	otherTypes, otherModels := hardwareOf(other)
	var parts []string
	if types != "" && otherTypes != "" && types != otherTypes {
		parts = append(parts, types+" GPUs")
	}
	if models != "" && otherModels != "" && models != otherModels {
		parts = append(parts, models+" nodes")
	}
	if parts == nil {
		return ""
	}
	return " (" + strings.Join(parts, " on ") + ")"
}

func hardwareOf(holdings []charge.Holding) (gpuTypes, models string) {
	var typeNames, modelNames []string
	for _, h := range holdings {
		modelNames = append(modelNames, h.Model)
		typeNames = append(typeNames, job.Each(h.GPUs, func(g job.GPUCount) string { return g.Type })...)
	}
	list := func(names []string) string {
		slices.Sort(names)
		return job.List(slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == "" }), "and")
	}
	return list(typeNames), list(modelNames)
}

// Headline gives the share that was exact in a sentence.
func (r Report) Headline() string {
	if r.Judged() == 0 {
		return "No run could be judged."
	}
	headline := fmt.Sprintf("%d%% exact: %s of the %s whose request is known.", r.Percent(), job.Number(r.Exact), job.Count(r.Judged(), "run"))
	if r.Unpriced {
		headline += " The site has no rates, so the GPUs, CPUs and memory that jobs held were compared."
	}
	billedOtherwise := 0
	for _, c := range r.Causes {
		if c.Code == Billing {
			billedOtherwise += c.Runs
		}
	}
	if billedOtherwise > 0 {
		headline += " But Slurm billed " + job.Count(billedOtherwise, "run") + " otherwise than the site's rates do."
	}
	return headline
}

// Share is the runs of one verdict.
type Share struct {
	Verdict Verdict
	Runs    int
	Meaning string
}

// Shares returns the five counts that add up to all runs.
func (c Counted) Shares() []Share {
	return []Share{
		{Exact, c.Exact, "The hourly price was as estimated."},
		{InRange, c.InRange, "It differed, within the estimate's range."},
		{Declared, c.Declared, "It differed, and the estimate said that it was uncertain."},
		{Wrong, c.Wrong, "It differed without warning, or the estimate refuses a job that ran."},
		{UnknownRequest, c.UnknownRequest, "The record does not show what the job asked for."},
	}
}

var titles = map[Verdict]string{Exact: "Exact", InRange: "In range", Declared: "Declared", Wrong: "Wrong", UnknownRequest: "Unknown request"}

// Title is the verdict as a heading. The one cause that has no verdict is about Slurm's billing.
func (v Verdict) Title() string { return cmp.Or(titles[v], "Billed otherwise") }
