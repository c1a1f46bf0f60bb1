package estimate

import (
	"slices"

	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// Finding is a finding with the best fix, if any, that was tried and found to remove it.
type Finding struct {
	job.Finding
	Fix *Fix
	// OtherFixes are further ways out of an error.
	OtherFixes []*Fix
	// Limit is where the site has the limit that the job breaks, if the finding is about one.
	Limit site.Path
}

// Offered returns the finding's fixes, the best first.
func (f Finding) Offered() []*Fix {
	if f.Fix == nil {
		return nil
	}
	return append([]*Fix{f.Fix}, f.OtherFixes...)
}

// Fix is the job after a finding was fixed.
type Fix struct {
	Label string
	// Optional marks a choice that only the user can make.
	Optional bool
	Request  job.Request
	// Source is the fixed text, when a text was estimated.
	Source job.Source
	// Saves is how much less the fixed job costs. It is zero if that is not less.
	Saves job.Amount
	// Total is what the job then costs, where fixing an error changes that.
	Total *job.Amount
	Unit  string
}

// mostTrials bounds the work that one estimate spends on trying fixes.
const mostTrials = 100

// trials estimates fixed jobs, a limited number of times.
type trials struct {
	left int
	try  func(job.Fix) (*Estimate, job.Source)
}

func (e *Estimate) chooseFixes(t *trials) {
	for i := range e.Findings {
		f := &e.Findings[i]
		if fixes := e.workingFixes(f.Finding, t); len(fixes) > 0 {
			f.Fix, f.OtherFixes = fixes[0], fixes[1:]
		}
	}
}

// mostOffered is how many ways out of one error keep the job's size. One more may risk pre-emption, and one may shrink it.
const mostOffered = 3

// workingFixes returns the fixes that remove a finding, the best first. An error in the request gets several, of which
// those that keep the job's size come first. Any other finding gets one.
func (e *Estimate) workingFixes(f job.Finding, t *trials) []*Fix {
	var keeping, preemptible, shrinking shortlist
	for _, candidate := range f.Fixes {
		if t.left <= 0 || len(keeping.sound) == mostOffered {
			break
		}
		t.left--
		after, source := t.try(candidate)
		// Fixing the text, or a job with no placement, may uncover a fault that was there all along.
		sound, mayUncover := after.newError(e) == nil, e.Placement == nil || candidate.Request == nil
		if after.count(f) >= e.count(f) || !sound && !mayUncover {
			continue
		}
		loss := e.lossTo(after)
		fix := &Fix{Label: candidate.Label, Request: after.Request, Source: source, Saves: e.saving(after)}
		// Fixing the text may bring in GPUs, or a queue, that its author wrote and the scheduler missed.
		unasked := candidate.Request != nil
		fix.Optional = candidate.Optional || loss.needsConsent || unasked && (loss.addsGPUs || loss.risksPreemption)
		if unasked && loss.risksPreemption {
			fix.Label += ", where the job can be pre-empted"
		}
		if e.Cost != nil {
			fix.Unit = e.Cost.Unit
		}
		if f.Severity == job.Error && e.sameUnit(after) && !after.Cost.Total.Equal(e.Cost.Total) && !after.Has(job.CodeUncertain) {
			fix.Total = &after.Cost.Total
		}
		switch {
		case sound && (f.Severity != job.Error || candidate.Request == nil):
			return []*Fix{fix}
		case loss.shrinks:
			shrinking.add(fix, sound)
		case loss.risksPreemption:
			preemptible.add(fix, sound)
		default:
			keeping.add(fix, sound)
		}
	}
	return slices.Concat(keeping.best(mostOffered), preemptible.best(1), shrinking.best(1))
}

// shortlist holds the fixes that work, apart from those that uncover another error.
type shortlist struct{ sound, uncovering []*Fix }

func (s *shortlist) add(fix *Fix, sound bool) {
	if sound {
		s.sound = append(s.sound, fix)
	} else {
		s.uncovering = append(s.uncovering, fix)
	}
}

func (s *shortlist) best(most int) []*Fix {
	if len(s.sound) == 0 {
		return s.uncovering[:min(len(s.uncovering), 1)]
	}
	return s.sound[:min(len(s.sound), most)]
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
	return e.firstError(func(f Finding) bool { return before.count(f.Finding) == 0 })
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
