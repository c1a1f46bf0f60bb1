package pbs

import (
	"slices"

	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// inTotals reports whether a request is written as job-wide totals, which the site's hook divides into nodes.
func (s Scheduler) inTotals(r job.Request) bool {
	return s.site.Rules.TotalsBecomeNodes && !r.PBS.InSelect
}

// readTotals reads -l ncpus=96,ngpus=8 and the like as one chunk, which may be larger than a node.
func (r *reader) readTotals() {
	total := job.Chunk{Count: 1}
	for _, s := range r.oldStyle {
		name, _ := r.chunkResource(s.name)
		if name == "mpiprocs" || name == "ompthreads" {
			r.Others = append(r.Others, s.words())
			continue
		}
		r.readChunkResource(&total, name, wholeValue(s))
		r.Request.PBS.Chunks = []job.Chunk{total}
		fields := []job.Field{job.FieldHardware}
		if d, counted := job.First(dimensions[:], func(d dimension) bool { return d.name == name }); counted {
			fields = []job.Field{d.field, job.FieldNodes}
		}
		r.given(resourceKey(name), s, fields...)
	}
	r.oldStyle, r.Irregular = nil, false
	if place, hasPlace := r.Find(keyPlace); hasPlace {
		removePlace(&r.Request)
		given, _ := job.First(r.settings, func(s setting) bool { return s.id() == "lplace" && s.span == place.Span })
		r.report(job.Errorf(job.CodeConflictingOptions, job.FieldArrangement, placeBesideTotals, r.site.Name).OnLine(place.Span.Line).
			WithEdits("Remove -l place", r.removal(given)))
	}
}

func removePlace(r *job.Request) { r.PBS.Arrangement, r.PBS.Group, r.Sharing = "", "", "" }

const placeBesideTotals = "%s takes no place statement beside a job's totals."

// total adds chunks up into one, with the labels of the first. What no chunk gives is left out.
func (s Scheduler) total(chunks []job.Chunk) job.Chunk {
	total := job.Chunk{Count: 1, Labels: chunks[0].Labels, OMPThreads: chunks[0].OMPThreads}
	for _, c := range chunks {
		asked := c.Resources(s.site.Rules.ChunkDefault).Times(c.Count)
		total.CPUs = plus(total.CPUs, asked.CPUs, c.CPUs.Set || len(chunks) > 1 || c.Count > 1)
		total.GPUs = plus(total.GPUs, asked.GPUs, c.GPUs.Set)
		total.Mem = plus(total.Mem, asked.Mem, c.Mem.Set)
		total.MPIProcs = plus(total.MPIProcs, c.Count*c.MPIProcs.Value, c.MPIProcs.Set)
	}
	if chunkCount(chunks) > 1 && total.Mem.Value > job.MiB {
		total.Mem.Value -= total.Mem.Value % job.MiB // Each node's part was rounded up.
	}
	return total
}

// totalsAsWritten returns the job-wide resources that ask for some chunks. The hook settles ranks and threads.
func (s Scheduler) totalsAsWritten(chunks []job.Chunk) []job.Label {
	if len(chunks) == 0 {
		return nil
	}
	total := s.total(chunks)
	total.MPIProcs, total.OMPThreads = job.Optional[int]{}, job.Optional[int]{}
	var resources []job.Label
	for name, value := range chunkItems(total) {
		resources = append(resources, job.Label{Name: name, Value: value})
	}
	return resources
}

func plus[T int | job.Size](sum job.Optional[T], more T, given bool) job.Optional[T] {
	if !given {
		return sum
	}
	return job.Some(sum.Value + more)
}

// divideTotals returns the request as the hook leaves it: a chunk for each node. Totals that make no whole nodes stay as one.
func (s Scheduler) divideTotals(r job.Request) job.Request {
	if !s.inTotals(r) {
		return r
	}
	r.PBS.Arrangement = ""
	if r.Sharing == job.Shared {
		r.Sharing = ""
	}
	if len(r.PBS.Chunks) == 0 || !s.newPlacer(r).checkRange() {
		return r
	}
	r.PBS.Chunks = []job.Chunk{s.total(r.PBS.Chunks)}
	// The size of a node depends on the queue, which the totals alone choose.
	whole := s.newPlacer(r)
	models := whole.chooseQueue()
	t, chunk := whole.terms[0], &r.PBS.Chunks[0]
	m := modelForTotals(t, models)
	if m == nil || !fillsNodes(t.needs, m) {
		return r
	}
	chunk.Count = nodesFor(t.needs, m)
	chunk.CPUs.Value /= chunk.Count
	chunk.GPUs.Value /= chunk.Count
	chunk.MPIProcs.Value = (chunk.MPIProcs.Value + chunk.Count - 1) / chunk.Count
	chunk.Mem.Value = job.Size(chunk.Mem.Value.In(job.KiB*job.Size(chunk.Count))) * job.KiB
	return r
}

// modelForTotals prefers a model that holds the totals on one node, and then one whose nodes they fill. It may be nil.
func modelForTotals(t term, models []*site.Model) *site.Model {
	suited := slices.DeleteFunc(slices.Clone(models), func(m *site.Model) bool { return !t.matches(m) || t.needs.GPUs > 0 && len(m.GPUs) == 0 })
	for _, suits := range [...]func(*site.Model) bool{
		func(m *site.Model) bool { return t.needs.Within(m.Node()) },
		func(m *site.Model) bool {
			return fillsNodes(t.needs, m) && t.needs.Within(m.Node().Times(nodesFor(t.needs, m)))
		},
		func(m *site.Model) bool { return fillsNodes(t.needs, m) },
		func(*site.Model) bool { return true },
	} {
		if m, found := job.First(suited, suits); found {
			return m
		}
	}
	return nil
}

// nodesFor returns how many nodes have the cores and GPUs.
func nodesFor(total job.Resources, m *site.Model) int {
	node := m.Node()
	return max(1, (total.CPUs+node.CPUs-1)/node.CPUs, (total.GPUs+node.GPUs-1)/max(1, node.GPUs))
}

// fillsNodes reports whether totals are within one node, or are all the cores of several with as many GPUs on each.
func fillsNodes(total job.Resources, m *site.Model) bool {
	nodes := nodesFor(total, m)
	return nodes == 1 || total.CPUs == nodes*m.Node().CPUs && total.GPUs%nodes == 0
}
