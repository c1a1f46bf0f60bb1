package allocation

import (
	"slices"
	"time"

	"gpuportal/internal/estimate"
	"gpuportal/internal/job"
)

// What keeps a job from running in its project's block.
const (
	CodePastBlock      job.Code = "past_block"
	CodeWiderThanBlock job.Code = "wider_than_block"
)

// timeLeft returns how long a job that is submitted at some moment could run in the block.
func (b Block) timeLeft(at time.Time) time.Duration { return b.UsableUntil.Sub(b.firstStart(at)) }

func (b Block) firstStart(at time.Time) time.Time {
	if at.Before(b.Start) {
		return b.Start
	}
	return at
}

// BlockFor returns the block that a job would start in, or nil. Of several that are open as soon, it is the last to end.
func (f Funds) BlockFor(e *estimate.Estimate) *Block {
	var chosen *Block
	for i, b := range f.Blocks {
		if b.timeLeft(e.At) <= 0 || !slices.Equal(e.Models(), []string{b.Model}) {
			continue
		}
		if chosen == nil || b.firstStart(e.At).Before(chosen.firstStart(e.At)) ||
			b.firstStart(e.At).Equal(chosen.firstStart(e.At)) && b.UsableUntil.After(chosen.UsableUntil) {
			chosen = &f.Blocks[i]
		}
	}
	return chosen
}

// BlockWarnings says why the block that a job would start in could not run it to its end.
func (f Funds) BlockWarnings(b *Block, e *estimate.Estimate) []job.Finding {
	var found []job.Finding
	left := b.timeLeft(e.At)
	stops := e.Site.Moment(b.UsableUntil)
	if !e.Walltime.Set {
		found = append(found, job.Warnf(CodePastBlock, job.FieldWalltime, "The block %s stops running jobs on %s, and this job has no time limit.", b, stops))
	} else if e.Walltime.Value > left {
		found = append(found, job.Warnf(CodePastBlock, job.FieldWalltime, "The block %s stops running jobs on %s, which leaves %s at most. This job asks for %s.",
			b, stops, job.FormatDuration(left.Truncate(time.Minute)), job.FormatDuration(e.Walltime.Value)))
	}
	start := b.firstStart(e.At)
	booked := 0
	for _, other := range f.Blocks {
		if other.Model == b.Model && !other.Start.After(start) && other.UsableUntil.After(start) {
			booked += other.GPUs
		}
	}
	if held := e.Placement.Totals().Held.GPUs; held > booked {
		found = append(found, job.Warnf(CodeWiderThanBlock, job.FieldNodes, "This job holds %s, and %s has booked %s for the time when it would start.",
			job.Count(held, "GPU"), f.Project.Code, job.Number(booked)))
	}
	return found
}
