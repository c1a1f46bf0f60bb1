// Package pricing draws an estimate, for every page that shows one: its price, its findings, the sharings and the advice.
package pricing

import (
	"cmp"

	"gpuportal/internal/allocation"
	"gpuportal/internal/estimate"
	"gpuportal/internal/job"
	"gpuportal/internal/scheduler"
	"gpuportal/internal/site"
	"gpuportal/web/drawing"
	"gpuportal/web/ui"
)

// Verdict says whether the job would run.
func Verdict(e *estimate.Estimate, funds allocation.Verdict) (ui.Tone, string) {
	switch {
	case !e.OK():
		return ui.Bad, "✕ Will not run as it is"
	case funds.Refused():
		return ui.Bad, "✕ Refused for want of funds"
	case e.Has(job.CodeUncertain):
		return ui.Warn, "? Cannot vouch for this price"
	case e.Destination.Queue != nil:
		return ui.Good, "✓ Within " + e.Destination.Queue.Name + "'s limits"
	}
	return ui.Good, "✓ No errors"
}

// FixLabel names a fix, with what it does to the price. A job that is cut down saves nothing, so an error's fix gives the new price.
func FixLabel(fix *estimate.Fix) string {
	switch {
	case fix.Total != nil:
		return fix.Label + " · costs " + fix.Total.DisplayIn(fix.Unit)
	case fix.Saves.IsZero():
		return fix.Label
	}
	return fix.Label + " · save " + fix.Saves.DisplayIn(fix.Unit)
}

func ceiling(e *estimate.Estimate) string {
	subject := "If it runs"
	if jobs := e.Request.Jobs(); jobs > 1 {
		subject = "If all " + job.Count(jobs, "job") + " run"
	}
	return subject + " the full " + job.FormatDuration(e.Walltime.Value)
}

// assigned says what the scheduler gives the job in all.
func assigned(e *estimate.Estimate) string {
	totals := e.Placement.Totals()
	model := e.Site.Model(e.Placement.Groups[0].Model)
	where := job.Count(totals.Nodes, "node")
	if model.VnodeCount() > 1 {
		where = job.Count(totals.AssignedVnodes, "vnode") + " of " + where
	}
	subject := "It gets "
	if e.Request.Jobs() > 1 {
		subject = "Each job gets "
	}
	return subject + drawing.WithShares(e.Site, model, totals.Assigned, e.Placement.Shares()) + " on " + where + "."
}

// vnodeMeaning explains the word under the price, since every page of a PBS job uses it from there on.
func vnodeMeaning(e *estimate.Estimate) string {
	const meaning = "A vnode is the piece of a node that PBS hands out"
	if !scheduler.TraitsOf(e.Site.Scheduler).HasVnodes {
		return ""
	}
	if e.Placement == nil {
		return meaning + "."
	}
	model := e.Site.Model(e.Placement.Groups[0].Model)
	if model.VnodeCount() == 1 {
		return meaning + ": here, the whole node."
	}
	return meaning + ": here, " + drawing.Resources(e.Site, model, model.Vnode()) + "."
}

// pricesGPUs reports whether the charge counts GPUs, or the nodes that hold them.
func pricesGPUs(e *estimate.Estimate) bool {
	for _, part := range e.Cost.Parts {
		for _, term := range part.Rate.Terms {
			if term.Resource == site.GPU || term.Resource == site.Node {
				return true
			}
		}
	}
	return false
}

func severityLook(severity job.Severity) (class, label string) {
	switch severity {
	case job.Error:
		return "notice bad", "✕ Error."
	case job.Warning:
		return "notice warn", "⚠\uFE0E Warning."
	default:
		return "notice note", "Note."
	}
}

func meaning(sharing job.Sharing) string {
	switch sharing {
	case job.ExclusiveVnodes:
		return "Every vnode you touch is yours alone."
	case job.ExclusiveNodes:
		return "Nobody else runs on these nodes."
	default:
		return "Other jobs use what you leave."
	}
}

// comparison sets a variant's price against the least among those that would run as well as it does.
func comparison(v *estimate.Variant, all []estimate.Variant) (ui.Tone, string) {
	if v.Cost == nil {
		return ui.Neutral, ""
	}
	least, most := v.Cost.Total, v.Cost.Total
	rivals := 0
	for i := range all {
		switch other := &all[i]; {
		case other.OK() && !v.OK():
			return ui.Bad, "✕ will not run"
		case other.Cost == nil || other.OK() != v.OK() || other.Cost.Unit != v.Cost.Unit:
			continue
		case other.Cost.Total.Cmp(least) < 0:
			least = other.Cost.Total
		case other.Cost.Total.Cmp(most) > 0:
			most = other.Cost.Total
		}
		rivals++
	}
	switch {
	case rivals < 2:
		return ui.Neutral, ""
	case least.Equal(most):
		return ui.Neutral, "same price"
	case v.Cost.Total.Equal(least):
		return ui.Good, "cheapest"
	case least.IsZero():
		return ui.Warn, "dearer"
	}
	return ui.Warn, v.Cost.Total.Div(least).Round(2).String() + " ×"
}

// ownObstacle returns why a variant would not run, if that is not true of them all.
func ownObstacle(v *estimate.Variant, all []estimate.Variant) string {
	for i := range all {
		if other := &all[i]; other.OK() && !v.OK() {
			return v.Obstacle(other.Estimate).Message
		}
	}
	return ""
}

// meaningOf says so where the partition, or the nodes' own sharing, overrules what a variant asks for.
func meaningOf(v *estimate.Variant) string {
	if v.InExclusiveQueue() && !v.Sharing.Exclusive() {
		return v.Destination.Queue.Name + " gives every job whole nodes. " + meaning(job.ExclusiveNodes)
	}
	given := cmp.Or(v.Estimate.Sharing(), v.Sharing)
	if given != v.Sharing {
		return "These nodes overrule that. " + meaning(given)
	}
	return meaning(given)
}
