package impact

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"gpuportal/internal/cluster"
	"gpuportal/internal/job"
	"gpuportal/internal/policy/impact"
	"gpuportal/internal/site"
	"gpuportal/web/link"
)

// mostRows is how many projects show before the rest are folded away.
const mostRows = 10

func (v View) heading() string {
	if v.replay.Chosen {
		return "Had this been in force from " + v.replay.String()
	}
	return fmt.Sprintf("Had this been in force for the last %d days", impact.UsualDays)
}

func (v View) jobs(f impact.Filter) string {
	f.Replay = v.replay.ID()
	return link.ImpactJobs(v.draft.Site.ID, f)
}

func (v View) broken(j impact.BrokenJob) string {
	if j.Form == nil {
		return link.LiveJobs(v.draft.Site.ID, cluster.Filter{Only: cluster.OnlyWaiting, Search: j.Name})
	}
	return link.DraftJob(v.draft.Site.ID, *j.Form)
}

// percent writes part ÷ whole to one place. What is not zero never reads as 0%.
func percent(part, whole job.Amount) string {
	share := part.Mul(job.Whole(100)).Div(whole).Round(1)
	if share.IsZero() && !part.IsZero() {
		return "<0.1%"
	}
	return share.Display() + "%"
}

func refusedShare(r *impact.Result) string {
	if r.Refused == 0 {
		return "of " + job.Number(r.Runs)
	}
	return percent(job.Whole(int64(r.Refused)), job.Whole(int64(r.Runs))) + " · " + job.Count(r.Users, "user")
}

func growth(c impact.Charges) string {
	switch {
	case c.Now.IsZero():
		return signed(c.Change(), c.Unit)
	case c.Change().Sign() < 0:
		return "−" + percent(c.Now.Sub(c.Draft), c.Now)
	}
	return "+" + percent(c.Change(), c.Now)
}

func signed(amount job.Amount, unit string) string {
	switch amount.Sign() {
	case 1:
		return "+" + amount.Figure(unit)
	case -1:
		return "−" + amount.Neg().Figure(unit)
	}
	return amount.Figure(unit)
}

func pushedOver(r *impact.Result) int {
	return len(slices.DeleteFunc(slices.Clone(r.Affected), func(p impact.Project) bool { return p.Overruns == nil }))
}

// withinWords says how many of the refused jobs needed no more than the draft allows.
func withinWords(r *impact.Result) string {
	var allowed []string
	for _, limit := range r.Limits {
		if longest := job.FormatDuration(limit.Longest); limit.Within > 0 && !slices.Contains(allowed, longest) {
			allowed = append(allowed, longest)
		}
	}
	if len(allowed) > 1 {
		allowed[0] = "the new limit"
	}
	return job.Number(r.Within) + " of the refused jobs finished within " + allowed[0] + "."
}

func renamedWords(r impact.Renamed) string {
	verb := " name it."
	if r.Runs == 1 {
		verb = " names it."
	}
	return r.From + " becomes " + r.To + "; " + job.Count(r.Runs, "job") + verb
}

func limitName(rule impact.Rule) string {
	return cmp.Or(strings.Replace(rule.Destination, "@", " on ", 1), "No queue") + " · " + rule.Brief
}

func projectName(code string) string { return cmp.Or(code, "No project") }

// changesOptionRules reports whether the draft changes a rule that no record can be held against.
func changesOptionRules(now, draft site.Rules) bool {
	return !slices.Equal(now.RequiredOptions, draft.RequiredOptions) || !slices.Equal(now.ForbiddenOptions, draft.ForbiddenOptions)
}
