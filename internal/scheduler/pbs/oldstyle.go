package pbs

import (
	"regexp"
	"slices"
	"strings"

	"gpuportal/internal/job"
)

// readOldStyle makes chunks of -l nodes=… and of job-wide resources such as -l ncpus=8, as the server does.
func (r *reader) readOldStyle() {
	place, hasPlace := r.Find(keyPlace)
	switch {
	case r.Irregular && r.has(keySelect):
		r.readBesideSelect()
		return
	case !r.Irregular:
		if hasPlace && !r.has(keySelect) {
			r.report(job.Errorf(job.CodeConflictingOptions, job.FieldArrangement, "PBS refuses a place statement without a select statement.").OnLine(place.Span.Line).
				WithChange("Ask for one chunk", r.Request, func(want *job.Request) { want.PBS.Chunks = []job.Chunk{{Count: 1}} }))
		}
		return
	}
	pbs, first := &r.Request.PBS, r.oldStyle[0]
	r.given(keySelect, first, selectFields...)
	jobWide, arrangement := job.Chunk{Count: 1}, job.Pack
	var refused []job.Finding
	for _, s := range r.oldStyle {
		if name, _ := r.chunkResource(s.name); !strings.EqualFold(name, "nodes") {
			r.readChunkResource(&jobWide, name, wholeValue(s))
		} else {
			pbs.Chunks, refused = r.readNodes(s)
			arrangement = job.Scatter
		}
	}
	if arrangement == job.Pack {
		pbs.Chunks, pbs.NoSelect = []job.Chunk{jobWide}, r.site.HasJobDefaults()
	} else {
		r.shareOut(jobWide)
	}
	if hasPlace {
		refused = append(refused, job.Errorf(job.CodeConflictingOptions, job.FieldArrangement, "PBS takes a place statement only with select, not with %s.",
			job.Quote(first.title())).OnLine(place.Span.Line))
	} else {
		pbs.Arrangement = arrangement
	}
	for _, f := range refused {
		r.report(f.WithChange("Use a select statement", r.Request, func(*job.Request) {}))
	}
	r.needsSelect = refused != nil
}

// readBesideSelect reports job-wide resources beside a select statement. Only a lone term that lacks one can plainly take it,
// and only a lone chunk can take an amount.
func (r *reader) readBesideSelect() {
	chunks := r.Request.PBS.Chunks
	moved := make([]bool, len(r.oldStyle))
	for i, s := range r.oldStyle {
		name, ofChunk := r.chunkResource(s.name)
		lacking := !slices.ContainsFunc(chunks, func(c job.Chunk) bool { return asksFor(c, name) })
		moved[i] = ofChunk && lacking && (chunkCount(chunks) == 1 || len(chunks) == 1 && slices.Contains(r.labelNames(), name))
		if moved[i] {
			r.readChunkResource(&chunks[0], name, wholeValue(s))
		}
	}
	want := r.Request
	for i, s := range r.oldStyle {
		fix := r.choiceToRemove(s)
		if moved[i] && !r.Incomplete {
			fix = job.Fix{Label: "Move it into select", Edits: fix.Edits, Request: &want}
		}
		r.report(job.Errorf(job.CodeConflictingOptions, "", "PBS refuses %s beside a select statement. Ask for it inside select.", job.Quote(s.title())).
			OnLine(s.span.Line).WithFix(fix))
	}
}

// readNodes reads COUNT_OR_HOST[:ppn=P][+…]. It also returns what PBS refuses and a select statement would put right.
func (r *reader) readNodes(s setting) (chunks []job.Chunk, refused []job.Finding) {
	if !r.withinLimits(s) {
		return nil, nil
	}
	hostName := regexp.MustCompile(`^[A-Za-z][\w.-]*$`)
	for _, term := range wholeValue(s).split("+") {
		items := term.split(":")
		chunk := job.Chunk{Count: 1, CPUs: job.Some(1)}
		if hostName.MatchString(items[0].text) {
			chunk.Labels = []job.Label{{Name: "host", Value: items[0].text}}
		} else {
			chunk.Count, _ = r.readCount(items[0], "The number of nodes", job.FieldNodes, 1)
		}
		for _, item := range items[1:] {
			name, value, _ := item.cut("=")
			spelt, known := r.chunkResource(name.text)
			switch {
			case name.text == "ppn":
				r.readChunkResource(&chunk, "ncpus", value)
				chunk.MPIProcs = chunk.CPUs
			case name.text == "ncpus" || name.text == "cpp":
				r.uncertain(s, "counts CPUs in an old way")
				r.readChunkResource(&chunk, "ncpus", value)
			case name.text == "gpus" || known && value.text != "":
				if name.text == "gpus" {
					spelt = "ngpus"
				}
				r.readChunkResource(&chunk, spelt, value)
				refused = append(refused, job.Errorf(job.CodeInvalidValue, "", "PBS refuses %s in nodes=…. It takes %s in a select statement.", job.Quote(item.text), spelt).OnLine(s.span.Line))
			default:
				r.giveUp(job.Errorf(job.CodeInvalidValue, job.FieldHardware, "%s has no node property %s.", r.site.Name, job.Quote(item.text)).OnLine(s.span.Line))
			}
		}
		chunks = append(chunks, chunk)
	}
	return chunks, refused[:min(len(refused), 1)]
}

// shareOut adds job-wide resources to the chunks of nodes=…, dividing memory among them.
func (r *reader) shareOut(jobWide job.Chunk) {
	chunks := r.Request.PBS.Chunks
	for i := range chunks {
		if jobWide.Mem.Set {
			chunks[i].Mem = job.Some(job.Size(jobWide.Mem.Value.In(job.KiB*job.Size(chunkCount(chunks)))) * job.KiB)
		}
		if jobWide.GPUs.Set {
			chunks[i].GPUs = jobWide.GPUs
		}
		chunks[i].Labels = slices.Concat(chunks[i].Labels, jobWide.Labels)
	}
	for _, s := range r.oldStyle {
		if id := s.id(); id != "lnodes" && id != "lmem" {
			r.uncertain(s, "is combined with nodes=…")
		}
	}
}

func chunkCount(chunks []job.Chunk) int {
	return job.Sum(chunks, func(c job.Chunk) int { return c.Count })
}

// asksFor reports whether a chunk names a resource.
func asksFor(c job.Chunk, resource string) bool {
	for name := range chunkItems(c) {
		if name == resource {
			return true
		}
	}
	return false
}
