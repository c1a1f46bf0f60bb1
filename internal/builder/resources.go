package builder

import (
	"cmp"
	"math"
	"slices"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler"
	"gpuportal/internal/site"
)

// resourceFields are the fields in which a job asks for its resources: either chunkFields or nodeFields.
type resourceFields interface {
	// has reports whether a job's form has a field.
	has(j *Job, key Key) bool
	// read puts the fields into the job's request, and judges the other options beside them.
	read(j *Job, others job.Request)
	// write fills in the fields from a request, and returns the part of it that has no field.
	write(j *Job, f *Form, r job.Request) (rest job.Request)
}

func resourceFieldsOf(s *site.Site) resourceFields {
	if scheduler.TraitsOf(s.Scheduler).HasChunks {
		return chunkFields{}
	}
	return nodeFields{}
}

// Asks reports whether the form has a field, given what the site allows and the hardware has.
func (j *Job) Asks(key Key) bool {
	if key == KeyGPUs {
		return j.HasGPUs()
	}
	return resourceFieldsOf(j.Site).has(j, key)
}

// What a GPU gets where the size of its node is a guess, since a full share of that may be more than the real node has.
const (
	modestCPUs   = 4
	modestMemory = 16 * job.GiB
)

// HoldsWholeNodes reports whether the job has no way to share a node.
func (j *Job) HoldsWholeNodes() bool {
	return j.Site.Rules.RequireExclusive || j.Site.GivesWholeNodes(j.Destination.Queue)
}

// SizeIsAssumed reports whether the cores or the memory of the chosen hardware have no source.
func (j *Job) SizeIsAssumed() bool {
	return slices.ContainsFunc(j.Hardware.Models, func(m *site.Model) bool {
		return site.Weakest(j.Site.Statuses.Of("models", m.Name, "cores"), j.Site.Statuses.Of("models", m.Name, "memory")) == site.Assumed
	})
}

// Share returns the cores and memory that go with some GPUs on every model of the hardware, or with one core where it has none.
// It stays under each memory figure that the site warns of.
func (j *Job) Share(gpus int) job.Resources {
	model := j.Model()
	share := job.Resources{CPUs: model.Threads(), Mem: model.Memory / job.Size(model.Cores)}
	if gpus > 0 {
		share = j.Site.ShareOf(model, j.Hardware.GPUType, gpus)
		for _, other := range j.models() {
			share = share.Min(j.Site.ShareOf(other, j.Hardware.GPUType, gpus))
		}
	}
	if gpus > 0 && j.SizeIsAssumed() {
		share = share.Min(job.Resources{CPUs: modestCPUs * gpus, GPUs: gpus, Mem: modestMemory * job.Size(gpus)})
	}
	share = j.cutToShares(share)
	share.Mem = j.Site.UnwarnedMemory(model, share.Mem)
	share = j.Destination.Queue.Usable(model, withinLimits(share, j.Site.LimitsIn(j.Destination)))
	unit := job.GiB
	if share.Mem < unit {
		unit = job.MiB
	}
	share.Mem -= share.Mem % unit
	return share
}

// withinLimits brings one node's share within the limits that it would break by itself.
func withinLimits(share job.Resources, limits site.Limits) job.Resources {
	share.CPUs = min(max(share.CPUs, limits.MinCPUs/max(1, limits.MinNodes)), cmp.Or(limits.MaxCPUs, math.MaxInt))
	share.Mem = max(share.Mem, limits.MinMem/job.Size(max(1, limits.MinNodes)))
	share.Mem = min(share.Mem, cmp.Or(limits.MaxMemPerNode, share.Mem), cmp.Or(limits.MaxMem, share.Mem))
	return share
}

// counts are what a row has on both schedulers. Each is zero for a blank that is omitted.
type counts struct {
	nodes, gpus, tasks int
	shares             job.GPUShares
}

// readCounts reads tasks only where they were typed, since a blank follows the launcher, which follows the rest.
func (j *Job) readCounts() {
	if !j.Asks(KeyLayout) {
		j.Form.Rows = j.Form.Rows[:1]
	}
	j.rows = make([]counts, len(j.Form.Rows))
	for i, row := range j.Form.Rows {
		j.rows[i].nodes = j.count(Slot{KeyNodes, i}, row.Nodes, 1, 1)
		if j.HasGPUs() {
			j.rows[i].gpus = j.onEachNode(KeyGPUs, j.count(Slot{KeyGPUs, i}, row.GPUs, 0, 1), j.rows[i].nodes)
			j.readShares(&j.rows[i])
		}
		j.rows[i].tasks = j.onEachNode(KeyTasks, j.count(Slot{KeyTasks, i}, row.Tasks, 1, 0), j.rows[i].nodes)
	}
}

// tasksOf reads a row's tasks. A blank asks for the processes that are started.
func (j *Job) tasksOf(index int) int {
	row := j.rows[index]
	return cmp.Or(row.tasks, j.count(Slot{KeyTasks, index}, j.Form.Rows[index].Tasks, 1, j.processesOn(row)))
}

func (j *Job) echoRow(index, count int, noun string, gpus int, work string, mem job.Optional[job.Size]) {
	if j.OmitsBlanks() {
		return // Only the placement can say what the job gets.
	}
	var parts []string
	if j.rows[index].shares.Count > 0 {
		parts = append(parts, j.rows[index].shares.String())
	} else if j.HasGPUs() {
		parts = append(parts, job.Count(gpus, "GPU"))
	}
	parts = append(parts, work)
	if mem.Set {
		parts = append(parts, mem.Value.String())
	}
	if j.Request.PBS.Arrangement == job.Scatter {
		noun = "node"
	}
	with := " with "
	if count > 1 {
		with = ", each with "
	}
	j.echo(Slot{KeyNodes, index}, job.Count(count, noun)+with+job.List(parts, "and"))
}
