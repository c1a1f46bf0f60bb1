package slurm

import (
	"slices"

	"gpuportal/internal/job"
)

// surprises reports what Slurm silently takes differently than it was probably meant.
func (a *attempt) surprises() []job.Finding {
	found := a.addedCPUs()
	r, s, nodes := a.request, a.request.Slurm, len(a.shares)
	if s.Tasks > 0 && s.MinNodes > s.Tasks {
		found = append(found, job.Warnf(codeNodesLowered, job.FieldNodes, "%s cannot fill %s, so Slurm gives the job %d.",
			job.Count(s.Tasks, "task"), job.Count(s.MinNodes, "node"), nodes).
			WithChange("Ask for "+job.Count(nodes, "node"), r, func(r *job.Request) { setNodes(r, nodes) }))
	}
	if oneNode := func(r *job.Request) { setNodes(r, 1) }; s.MinNodes == 0 && nodes > 1 && a.minNodes == 1 && a.works(oneNode) {
		found = append(found, job.Warnf(codeSeveralNodes, job.FieldNodes, "Without --nodes, Slurm spreads this job over %s, though one larger node could hold it. What it asks for per node is taken on each.",
			job.Count(nodes, a.shares[0].model.Name+" node")).WithChoice("Keep it on one node", r, oneNode))
	}
	if s.Gres.Count > 0 && s.GPUsPerNode.Count > 0 && s.Gres.Count != s.GPUsPerNode.Count {
		found = append(found, job.Warnf(codeIgnoredOption, job.FieldGPUs, "--gres asks for %s a node and --gpus-per-node for %d. --gres wins.",
			job.Count(s.Gres.Count, "GPU"), s.GPUsPerNode.Count).WithChange("Remove --gpus-per-node", r, remove("gpus-per-node")))
	}
	if s.Hint != "" && s.ThreadsPerCore+s.TasksPerCore > 0 {
		found = append(found, job.Warnf(codeIgnoredOption, job.FieldCPUs, "sbatch ignores --hint beside --threads-per-core or --ntasks-per-core.").
			WithChange("Remove --hint", r, func(r *job.Request) { r.Slurm.Hint = "" }))
	}
	if a.givesMemory && !a.exclusive && !s.Mem.Set && !s.MemPerCPU.Set && a.memPerNode+a.memPerCPU+a.memPerGPU == 0 && !a.wantsWholeNodes {
		found = append(found, job.Warnf(codeWholeMemory, job.FieldMemory, "%s has no default memory for this job, so it takes all %s of a node.",
			a.queue.Name, a.shares[0].model.Memory))
	}
	return found
}

// oddCPUs warns of a fault in Slurm 22.05 that 24.11 does not have. It takes a GPU job with an even number of tasks on a node,
// and an odd number of CPUs for each that would fill the node up to half a core.
func (a *attempt) oddCPUs() []job.Finding {
	each := a.cpusPerTask
	struck := func(s share) bool {
		cpus := (s.model.Cores + s.model.CoreSpecCount()) * s.model.Threads()
		bounded := s.tasks == a.tasksPerNode || a.maxNodes == 1 || a.gpusPerTask > 0 || a.gpusPerJob == 1
		return bounded && s.gpus > 0 && a.gpusPerJob <= 1 && a.usableThreads(s.model) == 2 && s.tasks%2 == 0 && cpus/each*each%2 == 1
	}
	i := slices.IndexFunc(a.shares, struck)
	if i < 0 || a.addsCPUs || !a.mayBeOld() {
		return nil
	}
	f := job.Warnf(codeOddCPUs, job.FieldCPUs, "Slurm 22.05 refuses %s of %d CPUs on one %s node, or puts them elsewhere. Slurm 24.11 does not. An even number of CPUs suits both.",
		job.Count(a.shares[i].tasks, "task"), each, a.shares[i].model.Name)
	// Unless every node's share is spelt out, the fault can also change what the job gets.
	if r := a.request.Slurm; !a.fixedNodes || r.Tasks > 0 || a.gpusPerNode == 0 {
		f.Code = job.CodeUncertain
	}
	for _, even := range [...]int{each + 1, each - 1} {
		f = f.WithChoice("Use "+job.Count(even, "CPU")+" per task", a.request, func(r *job.Request) { r.Slurm.CPUsPerTask = even })
	}
	return []job.Finding{f}
}
