package estimate

import (
	"fmt"
	"strings"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler"
)

// smallerAndShorter takes the largest size that has room for a moment, for as long as it has.
func (s shaper) smallerAndShorter(roomFor func(*Estimate) Room) Shape {
	brief := s.with(s.Request.With(lasting(job.Some(LeastGap))))
	if brief.Placement == nil {
		return Shape{}
	}
	small := shaper{brief, s.land}.smaller(roomFor(brief).Nodes)
	if small.Estimate == nil {
		return Shape{}
	}
	whole := s.with(small.Request.With(lasting(s.Walltime)))
	if whole.Placement == nil {
		return Shape{}
	}
	short := shaper{whole, s.land}.shorter(roomFor(whole).Gap)
	givesUp := strings.TrimSuffix(short.GivesUp, ".") + ", and " + small.GivesUp
	return Shape{Kind: SmallerSize, Label: small.Label + ", and " + short.Label, GivesUp: givesUp, Estimate: short.Estimate}
}

// smaller takes nodes away, and then the GPUs of the one that is left.
func (s shaper) smaller(mostNodes int) Shape {
	had := s.Placement.Totals()
	fewest := max(1, s.Site.LimitsIn(s.Destination).MinNodes)
	landed := largest(fewest, min(had.Nodes-1, max(fewest, mostNodes)), func(nodes int) *Estimate { return s.try(s.onNodes(nodes)) })
	if landed == nil && !s.Request.HasSeveralParts() {
		one := s.Estimate
		if had.Nodes > 1 {
			one = s.with(s.Request.With(s.onNodes(1).apply))
		}
		landed = shaper{one, s.land}.fewerGPUs()
	}
	if landed == nil {
		return Shape{}
	}
	has := landed.Placement.Totals()
	asked, kept, noun := had.Asked.GPUs, has.Asked.GPUs, "GPU"
	if asked == 0 {
		asked, kept, noun = had.Asked.CPUs, has.Asked.CPUs, s.cpuNoun()
	}
	if kept >= asked || kept == 0 {
		return Shape{}
	}
	label := fmt.Sprintf("%s instead of %s", job.Count(kept, noun), job.Number(asked))
	if has.Nodes < had.Nodes && kept*had.Nodes == asked*has.Nodes {
		label = fmt.Sprintf("%s instead of %s", job.Count(has.Nodes, "node"), job.Number(had.Nodes))
	}
	givesUp := fmt.Sprintf("%s of its %s", job.Number(asked-kept), job.Count(asked, noun))
	if lost := s.lostBeside(landed); lost != "" {
		givesUp += ", with " + lost
	}
	return Shape{SmallerSize, label, givesUp + ", so the same work takes longer.", landed, 100 - 100*kept/asked}
}

// lostBeside lists the memory, and a GPU job's cores, that a changed job has less of.
func (s shaper) lostBeside(changed *Estimate) string {
	had := s.Placement.Totals().Asked
	less := had.Less(changed.Placement.Totals().Asked)
	var lost []string
	if less.CPUs > 0 && had.GPUs > 0 {
		lost = append(lost, job.Count(less.CPUs, s.cpuNoun()))
	}
	if less.Mem > 0 {
		lost = append(lost, less.Mem.Display()+" of memory")
	}
	return job.List(lost, "and")
}

// fewerGPUs is for a job on one node.
func (s shaper) fewerGPUs() *Estimate {
	if s.Placement == nil {
		return nil
	}
	return largest(1, s.Placement.Totals().Asked.GPUs-1, func(gpus int) *Estimate {
		return s.tryTrimmed(s.withGPUsPerNode(gpus))
	})
}

// tryTrimmed cuts the changed job's cores and memory down to its GPUs' share of a node, and then tries it.
func (s shaper) tryTrimmed(changes ...change) *Estimate {
	changed := s.changed(changes)
	if changed == nil || changed.Placement == nil {
		return nil
	}
	trim := change{apply: func(r *job.Request) { scheduler.For(s.Site).Trim(r, changed.Placement, changed.shareOf) }}
	return s.try(append(changes, trim)...)
}

// largest returns what try gives for the largest size between two at which it gives anything.
func largest(least, most int, try func(int) *Estimate) *Estimate {
	_, best := job.Largest(least, most, func(size int) (*Estimate, bool) {
		landed := try(size)
		return landed, landed != nil
	})
	return best
}
