package pbs

import (
	"slices"

	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// term is one term of a select statement, as the scheduler sees it.
type term struct {
	job.Chunk
	// needs is what one chunk asks for, defaults included.
	needs job.Resources
	// match are the labels that a node must carry.
	match []job.Label
}

// terms returns the terms of a request with the defaults of the queue that it goes to.
func (s Scheduler) terms(r job.Request) []term { return s.termsIn(&r, s.queueOf(&r)) }

func (t term) matches(m *site.Model) bool {
	return !slices.ContainsFunc(t.match, func(label job.Label) bool { return !m.Has(label) })
}

func totalNeeds(terms []term) job.Resources {
	var total job.Resources
	for _, t := range terms {
		total = total.Add(t.needs.Times(t.Count))
	}
	return total
}

// Extent adds up what a request asks for.
func (s Scheduler) Extent(r job.Request) job.Extent {
	return job.Extent{Nodes: max(1, chunkCount(r.PBS.Chunks)), Resources: totalNeeds(s.terms(r))}
}

// placer works out what becomes of one request.
type placer struct {
	Scheduler
	job.Outcome
	request job.Request
	// terms, arrangement and sharing have the queue's defaults once the queue is chosen.
	terms       []term
	arrangement job.Arrangement
	sharing     job.Sharing
}

func (s Scheduler) newPlacer(r job.Request) *placer {
	return &placer{Scheduler: s, request: r, terms: s.termsIn(&r, noQueue), arrangement: r.PBS.Arrangement, sharing: r.Sharing}
}

// Place chooses the queue and the nodes, and reports what PBS or the site's rules would not run.
func (s Scheduler) Place(r job.Request) job.Outcome {
	written := r
	r = s.divideTotals(r)
	p := s.newPlacer(r)
	p.Walltime = r.Walltime
	if !p.checkRange() {
		return p.Outcome
	}
	labelsKnown := p.checkLabels()
	models := p.chooseQueue()
	p.checkOptions()
	p.checkChunks()
	p.checkArray()
	p.checkNames()
	if !labelsKnown || !p.checkHookRules(written, models) || !p.checkChunksFit(models) {
		return p.Outcome
	}
	layout := p.layout(models)
	groups, left := layout.place()
	if left != nil {
		p.reportUnplaced(layout, left)
		return p.Outcome
	}
	p.Placement = &job.Placement{Groups: groups, Sharing: p.sharing}
	p.Placer = layout
	p.addAlternatives(layout)
	return p.Outcome
}

func (p *placer) report(f job.Finding, brief string) {
	f.Brief = brief
	p.Findings = append(p.Findings, f)
}

// withChunk adds a fix that changes one term, writing a select statement if the request has none.
func (p *placer) withChunk(f job.Finding, label string, index int, change func(*job.Chunk)) job.Finding {
	return f.OnChunk(index).WithChange(label, p.request, inChunk(index, change))
}

func inChunk(index int, change func(*job.Chunk)) func(*job.Request) {
	return func(r *job.Request) {
		if len(r.PBS.Chunks) == 0 {
			r.PBS.Chunks = []job.Chunk{{Count: 1}}
		}
		change(&r.PBS.Chunks[index])
	}
}

// checkRange refuses a request whose numbers are past the portal's limits, wherever it came from.
func (p *placer) checkRange() bool {
	if len(p.terms) > job.MaxTerms {
		p.report(job.Errorf(job.CodeTooLarge, job.FieldNodes, "There are more terms in select than the portal's limit of %s.", job.Number(job.MaxTerms)), "too many terms")
		return false
	}
	for i, t := range p.terms {
		counts := []int{t.Count, t.needs.CPUs, t.needs.GPUs, t.MPIProcs.Value, t.OMPThreads.Value}
		switch {
		case slices.Max(counts) > job.MaxCount || t.needs.Mem > job.MaxSize:
			p.report(job.Errorf(job.CodeTooLarge, job.FieldNodes, "The portal's limit is %s for a count and %s for memory.", job.Number(job.MaxCount), job.MaxSize).OnChunk(i), "too large")
		case t.Count < 1 || slices.Min(counts) < 0 || t.needs.Mem < 0:
			p.report(job.Errorf(job.CodeInvalidValue, job.FieldNodes, "A term needs 1 chunk or more, and no resource below 0.").OnChunk(i), "no chunks")
		}
	}
	return p.Findings == nil
}
