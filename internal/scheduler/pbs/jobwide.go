package pbs

import (
	"slices"

	"gpuportal/internal/job"
)

// readChunks makes the request's chunks of what stands outside select, as the site's hook and then the server do.
func (r *reader) readChunks() {
	namesNodes := r.has(keySelect) || slices.ContainsFunc(r.oldStyle, func(s setting) bool { return s.id() == "lnodes" })
	if namesNodes {
		r.readOldStyle()
		r.readJobWideLabels()
		return
	}
	r.oldStyle = append(r.oldStyle, r.jobWide...)
	r.Irregular = len(r.oldStyle) > 0
	if !r.site.Rules.TotalsBecomeNodes {
		r.readOldStyle()
		return
	}
	r.readTotals()
	r.Request = r.divideTotals(r.Request)
}

// readJobWideLabels gives every chunk the labels that the site takes for a whole job, such as -l gpu_type=a100.
func (r *reader) readJobWideLabels() {
	pbs, rules := &r.Request.PBS, &r.site.Rules
	pbs.InSelect = rules.TotalsBecomeNodes
	for _, name := range rules.JobWideResources {
		pbs.InSelect = pbs.InSelect || slices.ContainsFunc(pbs.Chunks, func(c job.Chunk) bool { return job.HasLabel(c.Labels, name) })
	}
	var retired []setting
	for _, s := range r.jobWide {
		name, _ := r.chunkResource(s.name)
		var given job.Chunk
		r.readChunkResource(&given, name, wholeValue(s))
		label := given.Labels[0]
		contradicts := func(c job.Chunk) bool { return job.HasLabel(c.Labels, name) && !slices.Contains(c.Labels, label) }
		if slices.ContainsFunc(pbs.Chunks, contradicts) {
			r.report(job.Warnf(job.CodeUncertain, job.FieldHardware, "%s and a chunk give %s different values. The price is for the chunk's, and %s may go by either.",
				job.Quote(s.title()), name, r.site.Name).OnLine(s.span.Line).WithFix(r.choiceToRemove(s)))
		} else if rules.JobWideRetired {
			retired = append(retired, s)
		}
		addToChunks(pbs.Chunks, label)
		// It goes first, so that a finding on the hardware points at it and not at select.
		r.given(resourceKey(name), s, job.FieldHardware)
		r.Given = slices.Concat(r.Given[len(r.Given)-1:], r.Given[:len(r.Given)-1])
	}
	want := r.Request
	for _, s := range retired {
		r.report(job.Warnf(CodeRetiredOption, "", "%s no longer supports %s for the whole job. Ask for it inside select.", r.site.Name, job.Quote(s.title())).
			OnLine(s.span.Line).WithFix(job.Fix{Label: "Move it into select", Edits: []job.Edit{r.removal(s)}, Request: &want}))
	}
}

// addToChunks gives a label to each chunk that has none of its name.
func addToChunks(chunks []job.Chunk, label job.Label) {
	for i, c := range chunks {
		if !job.HasLabel(c.Labels, label.Name) {
			chunks[i].Labels = append(slices.Clip(c.Labels), label)
		}
	}
}

// liftLabels takes out of the chunks the labels that they all have and that the site takes for the whole job.
func (s Scheduler) liftLabels(r job.PBSRequest) (chunks []job.Chunk, lifted []job.Label) {
	rules := &s.site.Rules
	if len(rules.JobWideResources) == 0 || rules.JobWideRetired || r.InSelect || len(r.Chunks) == 0 {
		return r.Chunks, nil
	}
	for _, label := range r.Chunks[0].Labels {
		lacks := func(c job.Chunk) bool { return !slices.Contains(c.Labels, label) }
		if slices.Contains(rules.JobWideResources, label.Name) && !slices.ContainsFunc(r.Chunks, lacks) {
			lifted = append(lifted, label)
		}
	}
	return job.Each(r.Chunks, func(c job.Chunk) job.Chunk {
		c.Labels = slices.DeleteFunc(slices.Clone(c.Labels), func(label job.Label) bool { return slices.Contains(lifted, label) })
		return c
	}), lifted
}
