package estimate

import (
	"slices"

	"gpuportal/internal/job"
)

// Finding is a finding with the fix, if any, that was tried and found to remove it.
type Finding struct {
	job.Finding
	Fix *Fix
}

// Fix is the job after a finding was mended.
type Fix struct {
	Label string
	// Optional marks a choice that only the user can make.
	Optional bool
	Request  job.Request
	// Source is the mended text, when a text was estimated.
	Source job.Source
	// Saves is how much less the mended job costs. It is zero if that is not less.
	Saves job.Amount
	Unit  string
}

// mostTrials bounds the work that one estimate spends on trying fixes.
const mostTrials = 100

// trials estimates mended jobs, a limited number of times.
type trials struct {
	left int
	try  func(job.Fix) (*Estimate, job.Source)
}

func (e *Estimate) chooseFixes(t *trials) {
	for i := range e.Findings {
		e.Findings[i].Fix = e.workingFix(e.Findings[i].Finding, t)
	}
}

// workingFix returns the first of a finding's fixes that removes it without causing an error, or nil.
func (e *Estimate) workingFix(f job.Finding, t *trials) *Fix {
	var uncovering *Fix
	for _, candidate := range f.Fixes {
		if t.left <= 0 {
			break
		}
		t.left--
		after, source := t.try(candidate)
		if after.count(f) >= e.count(f) {
			continue
		}
		fix := &Fix{Label: candidate.Label, Optional: candidate.Optional, Request: after.Request, Source: source, Saves: e.saving(after)}
		if e.Cost != nil {
			fix.Unit = e.Cost.Unit
		}
		if after.newError(e) == nil {
			return fix
		}
		// Mending the text, or a job with no placement, may uncover a fault that was there all along.
		if uncovering == nil && (e.Placement == nil || candidate.Request == nil) {
			uncovering = fix
		}
	}
	return uncovering
}

// count returns how many findings are of the same kind as f and about the same thing.
func (e *Estimate) count(f job.Finding) int {
	n := 0
	for _, other := range e.Findings {
		if other.Code == f.Code && other.Field == f.Field && other.Chunk == f.Chunk {
			n++
		}
	}
	return n
}

// newError returns the first error of a kind that before does not have, or nil.
func (e *Estimate) newError(before *Estimate) *Finding {
	at := slices.IndexFunc(e.Findings, func(f Finding) bool { return f.Severity == job.Error && before.count(f.Finding) == 0 })
	if at < 0 {
		return nil
	}
	return &e.Findings[at]
}

// saving returns how much less after costs than e, or zero.
func (e *Estimate) saving(after *Estimate) job.Amount {
	if !e.sameUnit(after) || after.Cost.Total.Cmp(e.Cost.Total) >= 0 {
		return job.Amount{}
	}
	return e.Cost.Total.Sub(after.Cost.Total)
}

func (e *Estimate) sameUnit(other *Estimate) bool {
	return e.Cost != nil && other.Cost != nil && e.Cost.Unit == other.Cost.Unit
}
