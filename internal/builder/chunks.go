package builder

import (
	"cmp"
	"strconv"

	"gpuportal/internal/job"
)

// chunkFields have a row for each term of a select statement.
type chunkFields struct{}

func (chunkFields) has(j *Job, key Key) bool {
	return key != KeyWholeCores && key != KeySegment && (key != KeyLayout || !j.WritesTotals())
}

func given(n int) job.Optional[int] { return job.Optional[int]{Value: n, Set: n > 0} }

func (chunkFields) read(j *Job, others job.Request) {
	if !j.OmitsBlanks() || j.Form.Layout != "" {
		j.Request.PBS.Arrangement = choose(j, KeyLayout, j.Form.Layout, job.Scatter, job.Free, job.Pack, job.VScatter)
		j.Form.Layout = cmp.Or(j.Form.Layout, string(j.Request.PBS.Arrangement))
	}
	for i, row := range j.Form.Rows {
		count, gpus := max(1, j.rows[i].nodes), j.rows[i].gpus
		ranks := j.tasksOf(i)
		share := j.shareOfChunk(count, gpus)
		cpus := j.count(Slot{KeyCPUs, i}, row.CPUs, 1, share.CPUs)
		threads := j.count(Slot{KeyThreads, i}, row.Threads, 1, max(1, cpus/max(1, ranks)))
		chunk := job.Chunk{
			Count: count, CPUs: given(cpus), Mem: j.memory(Slot{KeyMem, i}, row.Mem, share.Mem),
			MPIProcs: given(ranks), OMPThreads: given(threads), Labels: j.Hardware.Labels,
		}
		if j.HasGPUs() && (!j.OmitsBlanks() || !blank(row.GPUs)) {
			chunk.GPUs = job.Some(gpus)
		}
		j.Request.PBS.Chunks = append(j.Request.PBS.Chunks, chunk)
		j.echoRow(i, count, "chunk", gpus, job.Count(cpus, j.Site.CPUNoun(j.Model())), chunk.Mem)
	}
	j.readFactors(others)
	j.checkOptions(others)
}

func (chunkFields) write(_ *Job, f *Form, r job.Request) job.Request {
	f.Layout, f.Factors = string(r.PBS.Arrangement), string(r.PBS.Choices)
	f.Rows = make([]Row, max(1, len(r.PBS.Chunks)))
	for i, chunk := range r.PBS.Chunks {
		f.Rows[i] = Row{
			Nodes: countText(chunk.Count), CPUs: countText(chunk.CPUs.Value), Mem: sizeText(chunk.Mem.Value),
			Tasks: countText(chunk.MPIProcs.Value), Threads: countText(chunk.OMPThreads.Value),
		}
		if chunk.GPUs.Set {
			f.Rows[i].GPUs = strconv.Itoa(chunk.GPUs.Value)
		}
	}
	return job.Request{}
}
