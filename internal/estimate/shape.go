package estimate

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"gpuportal/internal/job"
)

// Shape is a job changed so that it would start now. Its estimate is of the nodes that it would land on.
type Shape struct {
	Kind           ShapeKind
	Label, GivesUp string
	*Estimate
	// distance is how far it is from what was asked for, in hundredths of the whole job.
	distance int
}

// ShapeKind names what a shape changes.
type ShapeKind string

// The kinds.
const (
	OtherQueue    ShapeKind = "queue"
	SharedNodes   ShapeKind = "share"
	ShorterTime   ShapeKind = "time"
	OtherHardware ShapeKind = "hardware"
	SmallerSize   ShapeKind = "size"
)

// The distances of the changes that take no measurable part of a job away.
const (
	sharingDistance, hardwareDistance = 10, 40
	// riskDistance is added for a job that may now be pre-empted, or run out of memory on its GPUs.
	riskDistance = 50
)

// LeastGap is the shortest time limit that is offered, and the step between them.
const LeastGap = 10 * time.Minute

// Gap is the longest time limit with which a job would start now. Before names what comes after it.
type Gap struct {
	Length time.Duration
	Before string
}

// Room is what the cluster has for a job that would wait.
type Room struct {
	Gap
	// Nodes is how many could each take a part of it for its whole time.
	Nodes int
}

// shaper tries changes to one job. land returns a job where it would start now, or nil.
type shaper struct {
	*Estimate
	land func(*Estimate) *Estimate
}

// Shapes returns the nearest of each kind for which land finds room, the nearest first. The job must be placed.
func (e *Estimate) Shapes(roomFor func(*Estimate) Room, land func(*Estimate) *Estimate) []Shape {
	s, room := shaper{e, land}, roomFor(e)
	shapes := []Shape{s.inOtherQueue(), s.shared(), s.shorter(room.Gap), s.onOtherHardware(), s.smaller(room.Nodes)}
	failed := func(shape Shape) bool { return shape.Estimate == nil }
	shapes = slices.DeleteFunc(shapes, failed)
	if len(shapes) == 0 {
		return slices.DeleteFunc([]Shape{s.smallerAndShorter(roomFor)}, failed)
	}
	slices.SortStableFunc(shapes, nearer)
	return shapes[:min(len(shapes), MostSuggestions)]
}

// nearer puts the cheaper of two first, where they are as near.
func nearer(a, b Shape) int {
	if a.distance != b.distance || !a.sameUnit(b.Estimate) {
		return cmp.Compare(a.distance, b.distance)
	}
	return a.Cost.Total.Cmp(b.Cost.Total)
}

func nearest(shapes []Shape) Shape {
	if shapes == nil {
		return Shape{}
	}
	return slices.MinFunc(shapes, nearer)
}

// changed returns nil if one of the changes cannot be made.
func (s shaper) changed(changes []change) *Estimate {
	if slices.ContainsFunc(changes, func(c change) bool { return c.apply == nil }) {
		return nil
	}
	return s.with(s.Request.With(func(r *job.Request) {
		for _, c := range changes {
			c.apply(r)
		}
	}))
}

// try returns nil unless the changed job would start now, and has a price if the job had one.
func (s shaper) try(changes ...change) *Estimate {
	changed := s.changed(changes)
	if changed == nil {
		return nil
	}
	landed := s.land(changed)
	if landed == nil || landed.Cost == nil && s.Cost != nil {
		return nil
	}
	return landed
}

func (s shaper) shared() Shape {
	return Shape{SharedNodes, "Sharing its nodes", sharingRisk, s.try(s.share()), sharingDistance}
}

func (s shaper) shorter(gap Gap) Shape {
	asked := s.Walltime.Or(job.MaxWalltime)
	if gap.Length == 0 || gap.Length >= asked {
		return Shape{}
	}
	length := job.FormatDuration(gap.Length)
	had, givesUp := "no time limit", "Any time beyond "+length+"."
	if s.Walltime.Set {
		had, givesUp = job.FormatDuration(asked), job.FormatDuration(asked-gap.Length)+" of its time limit."
	}
	return Shape{
		Kind: ShorterTime, Label: fmt.Sprintf("%s instead of %s fits before %s", length, had, gap.Before),
		GivesUp:  givesUp,
		Estimate: s.try(change{apply: lasting(job.Some(gap.Length))}),
		distance: int(100 - 100*gap.Length.Seconds()/asked.Seconds()),
	}
}

func lasting(limit job.Optional[time.Duration]) func(*job.Request) {
	return func(r *job.Request) { r.Walltime, r.Slurm.Unlimited = limit, !limit.Set && r.Slurm.Unlimited }
}
