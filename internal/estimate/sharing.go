package estimate

import (
	"cmp"

	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// Sharing returns what the job keeps from others on its first node, once the queue's default and the node have had their say.
func (e *Estimate) Sharing() job.Sharing {
	if e.Placement == nil {
		return e.Request.Sharing
	}
	return cmp.Or(e.model().Sharing.Gives(e.Placement.Sharing), e.Request.Sharing)
}

// InExclusiveQueue reports whether the job gets whole nodes however it asks to share them.
func (e *Estimate) InExclusiveQueue() bool {
	return e.Destination.Queue != nil && e.Site.GivesWholeNodes(e.Destination.Queue)
}

// exclusiveUnasked names what makes the job more exclusive than it asks to be, and explains it. Both are empty if nothing does.
func (e *Estimate) exclusiveUnasked() (cause, why string) {
	sharing := e.Sharing()
	held := "whole vnodes"
	if sharing == job.ExclusiveNodes || e.model().VnodeCount() == 1 {
		held = "whole nodes"
	}
	switch {
	case !sharing.Exclusive() || sharing == e.Request.Sharing:
		return "", ""
	case sharing == e.Placement.Sharing:
		return "the queue", "This queue gives " + held + " to a job with no place statement."
	}
	return "its nodes", "These nodes have sharing=" + string(e.model().Sharing) + ", so the job holds " + held + "."
}

// noteUnknownSharing gives the other figure where nobody has told the portal how the job's nodes are shared.
func (e *Estimate) noteUnknownSharing() {
	name, statuses := e.Placement.Groups[0].Model, e.Site.Statuses
	if statuses.Of("models", name, "sharing") != site.Assumed || statuses.Of("models", name) == site.Assumed {
		return
	}
	other, how := *e.Placement, "give every job whole nodes"
	other.Sharing = job.ExclusiveNodes
	if e.Sharing() == job.ExclusiveNodes {
		other.Sharing, how = job.Shared, "ignore a request for whole nodes"
	}
	total, priced := e.totalUnder(e.Site.Charging, other)
	if priced && !total.Equal(e.Cost.Total) {
		e.report(job.Notef(CodeOpenChargingRule, job.FieldSharing,
			"It would cost %s if %s nodes were set to %s. Their sharing has not been confirmed.", total.DisplayIn(e.Cost.Unit), name, how))
	}
}
