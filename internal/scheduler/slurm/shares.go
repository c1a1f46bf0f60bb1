package slurm

import (
	"cmp"
	"slices"

	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// sharesWanted is a job's shards or MPS shares. Their Count is for each node, or else for each task.
type sharesWanted struct {
	job.GPUShares
	perTask bool
}

// describesShares is false for a site with no shares of either kind, whose file may have left them out.
func describesShares(s *site.Site) bool { return s.HasShares(job.Shard) || s.HasShares(job.MPS) }

func sharesWantedBy(s *site.Site, r job.SlurmRequest) sharesWanted {
	if r.AnyShares().Count == 0 || !describesShares(s) {
		return sharesWanted{}
	}
	return sharesWanted{r.AnyShares(), r.Shares.Count == 0}
}

// on returns how many a node with so many tasks gets.
func (w sharesWanted) on(tasks int) int {
	if w.perTask {
		return w.Count * tasks
	}
	return w.Count
}

// suits reports whether a node has any of the shares, if the job wants some.
func (w sharesWanted) suits(m *site.Model) bool {
	return w.Count == 0 || m.PoolsFor(w.GPUShares) != nil
}

// room returns the most that a job can have of a pool. One task's shares are always on one GPU.
func (w sharesWanted) room(m *site.Model, p site.SharePool) int {
	switch {
	case !m.SharesSpanGPUs:
		return p.PerGPU()
	case w.perTask:
		return p.GPUs * (p.PerGPU() / w.Count * w.Count)
	}
	return p.Count
}

// poolsHolding returns the pools that could each give a node's shares, in the order in which Slurm tries them.
func (d *demand) poolsHolding(m *site.Model, tasks int) []site.SharePool {
	w := d.gpuShares
	return slices.DeleteFunc(m.PoolsFor(w.GPUShares), func(p site.SharePool) bool { return w.on(tasks) > w.room(m, p) })
}

// hasGPUShares reports whether a node can give a job its shares.
func (d *demand) hasGPUShares(m *site.Model, tasks int) bool {
	return d.gpuShares.Count == 0 || len(d.poolsHolding(m, tasks)) > 0 && (!d.exclusive || givesAllShares(m))
}

// givesAllShares reports whether an exclusive job can have every share of a node, as it must. Elsewhere it waits for ever.
func givesAllShares(m *site.Model) bool { return m.SharesSpanGPUs || m.Node().GPUs == 1 }

// addGPUShares adds a job's shares to its part of some nodes. An exclusive job gets all of them, in place of the GPUs.
func (d *demand) addGPUShares(g *job.NodeGroup, s share) {
	if d.gpuShares.Count == 0 {
		return
	}
	g.Shares = d.poolsHolding(s.model, s.tasks)[0].GPUShares
	if !d.exclusive {
		g.Shares.Count = d.gpuShares.on(s.tasks)
	}
	g.Vnodes[0].Asked.GPUs, g.Vnodes[0].Assigned.GPUs = 0, 0
}

// shareConflicts reports shares beside an option for whole GPUs.
func shareConflicts(r job.Request) []job.Finding {
	s := r.Slurm
	shares := s.AnyShares()
	if shares.Count == 0 {
		return nil
	}
	nouns := shares.Kind.Noun() + "s"
	if s.CountsGPUs() {
		f := clash(r, job.FieldGPUs, nil, "sbatch refuses %s together with whole GPUs.", nouns).
			WithChoice("Keep only the "+nouns, r, func(r *job.Request) {
				for _, gpus := range r.Slurm.GPUOptions() {
					*gpus = job.GPUCount{}
				}
			})
		return []job.Finding{f.WithChoice("Keep only the GPUs", r, dropShares)}
	}
	var found []job.Finding
	for _, name := range [...]string{"cpus-per-gpu", "ntasks-per-gpu"} {
		if modelledOption(name).write(&r) != "" {
			found = append(found, clash(r, job.FieldGPUs, []string{name}, "--%s needs whole GPUs, and this job asks for %s.", name, nouns))
		}
	}
	return found
}

func dropShares(r *job.Request) {
	r.Slurm.Shares, r.Slurm.SharesPerTask = job.GPUShares{}, job.GPUShares{}
}

// takeWholeGPUs asks for so many GPUs on each node in place of shares.
func takeWholeGPUs(gpus int) func(*job.Request) {
	return func(r *job.Request) {
		r.Slurm.Gres = job.GPUCount{Type: r.Slurm.GPUType(), Count: gpus}
		dropShares(r)
	}
}

// sharesDoNotFit says why no node of the partition can give the job its shares. It is nil if one can.
func (a *attempt) sharesDoNotFit() []job.Finding {
	w := a.gpuShares
	if w.Count == 0 {
		return nil
	}
	nouns := w.Kind.Noun() + "s"
	if !slices.ContainsFunc(a.site.ModelsOf(a.queue), w.suits) {
		f := job.Errorf(job.CodeWrongQueue, job.FieldGPUs, "No node of %s has %s of %s GPUs.", a.queue.Name, nouns, cmp.Or(w.Type, "its"))
		f.Brief = "no " + nouns
		return []job.Finding{New(a.site).offerPartitions(f, a.request, a.queue).WithChoice("Ask for a whole GPU", a.request, takeWholeGPUs(1))}
	}
	tasks := max(1, a.tasksPerNode, ceilDiv(a.tasks, a.maxNodes))
	if len(a.eligible) == 0 || slices.ContainsFunc(a.eligible, func(m *site.Model) bool { return a.hasGPUShares(m, tasks) }) {
		return nil
	}
	needed := w.on(tasks)
	var room, perGPU int
	var where string
	for _, m := range a.eligible {
		for _, p := range m.PoolsFor(w.GPUShares) {
			if w.room(m, p) < room {
				continue
			}
			room, perGPU, where = w.room(m, p), p.PerGPU(), "They must fit on one GPU, which has"
			if m.SharesSpanGPUs {
				where = m.Name + " nodes have room for"
			}
		}
	}
	whole := ceilDiv(needed, perGPU)
	if needed <= room {
		f := job.Errorf(job.CodeDoesNotFit, job.FieldSharing, "Slurm takes an exclusive job with %s, and never starts it: the job would hold those of every GPU of a node.", nouns)
		f.Brief = "not exclusive with " + nouns
		f = f.WithChange("Remove --exclusive", a.request, func(r *job.Request) { r.Sharing = "" })
		return []job.Finding{f.WithChoice("Ask for "+job.Count(whole, "whole GPU"), a.request, takeWholeGPUs(whole))}
	}
	f := job.Errorf(job.CodeDoesNotFit, job.FieldGPUs, "This job needs %s on one node. %s %s.", job.Count(needed, w.Kind.Noun()), where, job.Number(room))
	f.Brief = job.Count(room, w.Kind.Noun()) + " at most"
	f = f.WithChoice("Ask for "+job.Count(whole, "whole GPU"), a.request, takeWholeGPUs(whole))
	if !w.perTask {
		f = f.WithChange("Use "+job.Count(room, w.Kind.Noun()), a.request, func(r *job.Request) { r.Slurm.Shares.Count = room })
	}
	return []job.Finding{f}
}

// shareDoubts reports shares whose fate the rules here cannot vouch for.
func (a *attempt) shareDoubts() []job.Finding {
	r, w := a.request.Slurm, a.gpuShares
	if r.AnyShares().Count == 0 {
		return nil
	}
	var what string
	nouns := r.AnyShares().Kind.Noun() + "s"
	spansTypes := func(m *site.Model) bool { return m.SharesSpanGPUs && len(m.PoolsFor(w.GPUShares)) > 1 }
	switch {
	case w.Count == 0:
		return []job.Finding{job.Warnf(job.CodeUncertain, job.FieldGPUs, "The portal knows of no %s at %s, so Slurm may refuse the job. The price leaves them out.", nouns, a.site.Name)}
	case r.Shares.Count > 0 && r.SharesPerTask.Count > 0:
		what = nouns + " for each task and for each node"
	case a.exclusive && a.shares != nil:
		what = nouns + " in an exclusive job, which only Slurm 23.11 and later can start"
	case w.perTask && len(a.shares) > 1 && a.tasks > len(a.shares) && a.tasksPerNode == 0:
		what = nouns + " for each task on several nodes, and no --ntasks-per-node"
	case a.shares == nil && slices.ContainsFunc(a.eligible, spansTypes):
		what = nouns + " that span GPUs of several types"
	default:
		return nil
	}
	return []job.Finding{job.Warnf(job.CodeUncertain, job.FieldGPUs, "Slurm is hard to predict with %s, and may give this job something else or refuse it.", what)}
}

// noGPUs says what a job without whole GPUs asks for.
func noGPUs(r job.SlurmRequest) string {
	if r.AnyShares().Count > 0 {
		return "only " + r.AnyShares().Kind.Noun() + "s"
	}
	return "none"
}
