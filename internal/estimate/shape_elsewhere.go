package estimate

import (
	"cmp"
	"slices"

	"gpuportal/internal/charge"
	"gpuportal/internal/job"
	"gpuportal/internal/scheduler"
	"gpuportal/internal/site"
)

// mostShapeTrials bounds the queues, and the kinds of hardware, that are tried for one job.
const mostShapeTrials = 16

// inOtherQueue keeps the job's hardware, size and time.
func (s shaper) inOtherQueue() Shape {
	var shapes []Shape
	left := mostShapeTrials
	for _, destination := range s.Site.Destinations() {
		if left == 0 || destination == s.Destination || destination.QoS.FactorIsUndecided() || !s.withinLimitsOf(destination) {
			continue
		}
		left--
		landed := s.try(s.moveTo(destination))
		if landed == nil || landed.Walltime != s.Walltime || s.gpuType(landed) != s.gpuType(s.Estimate) {
			continue
		}
		shape := Shape{Kind: OtherQueue, Label: s.destinationName(destination), GivesUp: s.destinationDrawbacks(destination), Estimate: landed}
		if destination.Queue != s.Destination.Queue {
			shape.Label += " instead of " + s.Destination.Queue.Name
		}
		if s.lossTo(landed).risksPreemption {
			shape.distance += riskDistance
		}
		shapes = append(shapes, shape)
	}
	return nearest(shapes)
}

// onOtherHardware keeps the job's GPUs, nodes and time, and moves it to another queue only if its own lacks the hardware.
func (s shaper) onOtherHardware() Shape {
	if s.Request.HasSeveralParts() || s.Placement.Shares().Count > 0 {
		return Shape{}
	}
	var shapes []Shape
	left, wantsGPUs := mostShapeTrials, s.Placement.Totals().Asked.GPUs > 0
	for _, h := range s.Site.Hardware() {
		destination, found := s.destinationFor(h)
		if left == 0 || !found || len(h.Models) > 1 || (len(h.Models[0].GPUs) > 0) != wantsGPUs {
			continue
		}
		left--
		move := change{apply: func(*job.Request) {}}
		if destination != s.Destination {
			move = s.moveTo(destination)
		}
		swap := change{apply: func(r *job.Request) { scheduler.For(s.Site).SetHardware(r, h) }}
		landed := s.try(swap, move)
		if landed == nil && wantsGPUs && h.Models[0] != s.model() {
			landed = s.tryTrimmed(swap, move)
		}
		if landed != nil && landed.Walltime == s.Walltime && !s.lossTo(landed).needsConsent {
			shapes = append(shapes, s.hardwareShape(landed))
		}
	}
	return nearest(shapes)
}

// destinationFor returns the job's own destination if that has the hardware, or else one that anyone may use and that allows its time.
func (s shaper) destinationFor(h site.Hardware) (site.Destination, bool) {
	if s.Site.Offers(s.Destination.Queue, h) {
		return s.Destination, true
	}
	all := slices.DeleteFunc(s.Site.Destinations(), func(d site.Destination) bool {
		return !s.Site.Offers(d.Queue, h) || !d.OpenTo(s.Request.Project) || d.QoS.FactorIsUndecided() || d.Preemptible() && !s.Destination.Preemptible() ||
			!s.Site.SameServer(d.Queue.Server, s.Destination.Queue.Server) || isTighter(s.Site.MaxWalltime(d), s.Walltime.Value)
	})
	if len(all) == 0 {
		return site.Destination{}, false
	}
	return all[max(0, slices.IndexFunc(all, func(d site.Destination) bool { return d.QoS == s.Destination.QoS }))], true
}

func (s shaper) hardwareShape(landed *Estimate) Shape {
	shape := Shape{Kind: OtherHardware, GivesUp: "The job's speed may differ there, and its programs must suit that hardware.", Estimate: landed, distance: hardwareDistance}
	had, has := s.gpuType(s.Estimate), s.gpuType(landed)
	shape.Label = landed.model().Name + " nodes instead of " + s.model().Name
	if had != nil && has != nil && had != has {
		shape.Label = cmp.Or(has.Title, has.Name) + " instead of " + cmp.Or(had.Title, had.Name)
		if has.Memory > 0 && has.Memory < had.Memory {
			shape.GivesUp = "Each GPU has " + has.Memory.String() + " of memory instead of " + had.Memory.String() + ", and its speed may differ."
			shape.distance += riskDistance
		}
	}
	if lost := s.lostBeside(landed); lost != "" {
		shape.GivesUp += " It also loses " + lost + "."
	}
	if landed.Destination.Queue != s.Destination.Queue {
		shape.Label += ", in " + landed.Destination.Queue.Name
	}
	return shape
}

// gpuType returns that of the first GPU that a job is given, or nil.
func (s shaper) gpuType(e *Estimate) *site.GPUType {
	held := charge.Holdings(s.Site, *e.Placement)[0].GPUs
	if len(held) == 0 {
		return nil
	}
	return s.Site.GPUType(held[0].Type)
}
