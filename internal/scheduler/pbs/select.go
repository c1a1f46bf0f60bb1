package pbs

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/directive"
)

// part is a stretch of a setting's value.
type part struct {
	*setting
	text string
	from int
}

func wholeValue(s setting) part { return part{&s, s.value, 0} }

func (p part) replaced(text string) job.Edit { return p.withPart(p.from, p.from+len(p.text), text) }

// removed returns the edit that deletes the part and the separator before it, or else the one after it.
func (p part) removed() job.Edit {
	if p.from == 0 {
		return p.withPart(0, min(len(p.text)+1, len(p.value)), "")
	}
	return p.withPart(p.from-1, p.from+len(p.text), "")
}

var bracedVariable = regexp.MustCompile(`\$\{[^{}]*\}`)

// split keeps a variable such as ${GPUS:-2} in one piece, so that it is reported as one.
func (p part) split(separator string) []part {
	masked := p.text
	if strings.Contains(masked, "${") {
		masked = bracedVariable.ReplaceAllStringFunc(masked, func(variable string) string { return strings.Repeat("_", len(variable)) })
	}
	parts, at := make([]part, 0, strings.Count(masked, separator)+1), 0
	for piece := range strings.SplitSeq(masked, separator) {
		parts = append(parts, part{p.setting, p.text[at : at+len(piece)], p.from + at})
		at += len(piece) + len(separator)
	}
	return parts
}

func (p part) cut(separator string) (before, after part, found bool) {
	before, after = p, p
	before.text, after.text, found = strings.Cut(p.text, separator)
	after.from += len(p.text) - len(after.text)
	return before, after, found
}

func (r *reader) readSelect(s setting) {
	if !r.withinLimits(s) {
		return
	}
	for i, term := range wholeValue(s).split("+") {
		reported := len(r.Findings)
		r.Request.PBS.Chunks = append(r.Request.PBS.Chunks, r.readTerm(term))
		for j := reported; j < len(r.Findings); j++ {
			r.Findings[j].Chunk = i
		}
	}
}

func (r *reader) withinLimits(s setting) bool {
	const mostResources = 8 * job.MaxTerms
	switch {
	case strings.Count(s.value, "+") >= job.MaxTerms:
		r.refuse(s.span.Line, "terms in "+strings.ToLower(s.name), job.MaxTerms)
	case strings.Count(s.value, ":") > mostResources:
		r.refuse(s.span.Line, "resources in "+strings.ToLower(s.name), mostResources)
	}
	return !r.refused
}

// readTerm reads one [COUNT:]name=value:name=value… of a select statement.
func (r *reader) readTerm(term part) job.Chunk {
	chunk := job.Chunk{Count: 1}
	seen := make([]string, 0, usualOptions)
	for i, item := range term.split(":") {
		name, value, assigns := item.cut("=")
		switch {
		case r.hopeless():
			r.Incomplete = true
		case term.text == "":
			r.giveUp(job.Errorf(job.CodeInvalidValue, job.FieldNodes, "select has an empty term.").OnLine(item.span.Line).WithEdits("Remove the +", item.removed()))
		case item.text == "":
			r.report(job.Errorf(job.CodeInvalidValue, "", "select has a colon with no resource after it.").OnLine(item.span.Line).
				WithEdits("Remove the colon", item.removed()))
		case i == 0 && !assigns:
			chunk.Count, _ = r.readCount(item, "The number of chunks", job.FieldNodes, 1)
		case name.text == "" || value.text == "":
			r.unreadable(*item.setting, item.text, "", job.Errorf(job.CodeInvalidValue, "", "Each resource of a chunk is written name=value, and %s is not.", job.Quote(item.text)))
		case containsFold(seen, name.text):
			r.giveUp(job.Errorf(job.CodeRepeatedOption, "", "PBS refuses a chunk that gives %s twice.", job.Quote(name.text)).OnLine(item.span.Line).
				WithFix(job.Fix{Label: "Keep the first", Edits: []job.Edit{item.removed()}, Optional: true}))
		default:
			seen = append(seen, name.text)
			r.readChunkResource(&chunk, r.readChunkName(name), value)
		}
	}
	return chunk
}

// readChunkName returns the resource that a name inside select stands for.
func (r *reader) readChunkName(name part) string {
	spelt, known := r.chunkResource(name.text)
	if meant := meantResource(name.text); !known && slices.Contains(countedResources, meant) {
		r.report(job.Errorf(job.CodeUnknownOption, "", "PBS has no resource %s. Its name for that is %s.", job.Quote(name.text), meant).
			OnLine(name.span.Line).WithEdits("Use "+meant, name.replaced(meant)))
		return meant
	}
	if spelt != name.text {
		r.report(job.Errorf(job.CodeInvalidValue, "", "PBS accepts %s and then never runs the job, since its scheduler knows only %s.", job.Quote(name.text), spelt).
			OnLine(name.span.Line).WithEdits("Use "+spelt, name.replaced(spelt)))
	}
	return spelt
}

func (r *reader) readChunkResource(chunk *job.Chunk, name string, value part) {
	count := func(field job.Field) job.Optional[int] {
		n, ok := r.readCount(value, name, field, 0)
		return job.Optional[int]{Value: n, Set: ok}
	}
	switch {
	case name == "ngpus" && strings.HasPrefix(value.text, "-") && job.IsDigits(value.text[1:]):
		r.report(job.Warnf(job.CodeInvalidValue, job.FieldGPUs, "PBS accepts a negative ngpus, and gives the job no GPU.").OnLine(value.span.Line).
			WithFix(job.Fix{Label: "Remove the minus", Edits: []job.Edit{value.replaced(value.text[1:])}, Optional: true}))
		chunk.GPUs = job.Some(0)
	case name == "ngpus":
		chunk.GPUs = count(job.FieldGPUs)
	case name == "ncpus":
		chunk.CPUs = count(job.FieldCPUs)
	case name == "mpiprocs":
		chunk.MPIProcs = count(job.FieldTasks)
	case name == "ompthreads":
		chunk.OMPThreads = count(job.FieldTasks)
	case name == "mem":
		chunk.Mem = r.readSize(value)
	default:
		if unfilled, is := directive.Unfilled(value.text, value.span, job.FieldHardware); is {
			r.giveUp(unfilled)
		}
		chunk.Labels = append(chunk.Labels, job.Label{Name: name, Value: strings.Trim(value.text, `"'`)})
	}
}

func (r *reader) readCount(p part, what string, field job.Field, least int) (int, bool) {
	n, err := strconv.Atoi(p.text)
	switch {
	case job.IsDigits(p.text) && (err != nil || n > job.MaxCount):
		r.giveUp(job.Errorf(job.CodeTooLarge, field, "%s is %s, over the portal's limit of %s.", what, job.Quote(p.text), job.Number(job.MaxCount)).OnLine(p.span.Line))
	case !job.IsDigits(p.text) || n < least:
		r.unreadable(*p.setting, p.text, field, job.Errorf(job.CodeInvalidValue, field, "%s must be a whole number of %d or more, not %s.", what, least, job.Quote(p.text)))
	default:
		return n, true
	}
	return least, false
}
