package pbs

import (
	"slices"
	"strconv"
	"strings"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/directive"
)

// Script writes a batch script that reads back as r. The placement is nil if the job has none.
func (s Scheduler) Script(r job.Request, launch job.Launch, p *job.Placement) string {
	r = s.divideTotals(r)
	w := directive.NewWriter(s.site, launch, prefix, s.Options(r))
	if launch.Launcher == job.Verbatim {
		return w.Verbatim()
	}
	// PBS starts the user's login shell unless told otherwise, and the module command would be defined for that one.
	w.Default(prefix, "-S", w.Interpreter())
	w.Default(prefix, "-j", "oe")
	if r.Array.Tasks > 0 {
		w.Default(prefix, "-r", "y")
		w.Line("# Each task writes a log of its own, NAME.oJOB_ID.INDEX.")
	}
	w.Line("")
	if launch.Shell == job.Csh {
		w.Line(`cd "$PBS_O_WORKDIR"`)
	} else {
		w.Line(`cd "$PBS_O_WORKDIR" || exit 1`)
	}
	launch.Launcher = w.LoadPreset()
	terms := s.terms(r)
	work := directive.ReadWork(launch)
	launcher := work.StartedBy(launch.Launcher)
	if threads, alike := threadsPerProcess(terms, launcher); alike {
		w.Export("OMP_NUM_THREADS", strconv.Itoa(threads))
	}
	if r.Array.Tasks > 0 {
		w.Export(directive.IndexVariable, `"$PBS_ARRAY_INDEX"`)
	}
	startsMPI := work.Own == nil && (launcher == job.MPI || launcher == job.Torchrun && !onOneNode(r))
	if startsMPI && s.site.Preset(launch.Preset) == nil && strings.TrimSpace(launch.Setup) == "" && !strings.Contains(work.Code, "module ") {
		w.Line("# mpiexec comes with an MPI. Load its module here.")
	}
	mpiexec := "mpiexec -np " + strconv.Itoa(ranks(terms))
	if each := terms[0].MPIProcs.Or(1); s.inTotals(r) && work.Own == nil && launcher == job.MPI && each < terms[0].needs.CPUs {
		// The node file has a line for each core, so the ranks would otherwise crowd onto the first cores of the first node.
		w.Line("# --map-by is Open MPI's way to spread the ranks. Intel MPI's is -ppn.")
		mpiexec += " --map-by ppr:" + strconv.Itoa(each) + ":node:PE=" + strconv.Itoa(terms[0].needs.CPUs/max(1, each))
	}
	return w.Finish(work, launcher, mpiexec, func() { s.writeTorchrun(w, r, p, work) })
}

// threadsPerProcess reports false where terms differ. PBS then sets each chunk's own number.
func threadsPerProcess(terms []term, launcher job.Launcher) (threads int, alike bool) {
	each := make([]int, len(terms))
	for i, t := range terms {
		processes := t.MPIProcs.Or(1)
		if launcher == job.Torchrun {
			processes = t.needs.GPUs
		}
		each[i] = max(1, t.OMPThreads.Or(t.needs.CPUs/max(1, processes)))
	}
	return each[0], slices.Min(each) == slices.Max(each)
}

func onOneNode(r job.Request) bool {
	return chunkCount(r.PBS.Chunks) <= 1 || r.PBS.Arrangement == job.Pack
}

// ranks returns how many lines PBS writes to the node file.
func ranks(terms []term) int {
	return max(1, job.Sum(terms, func(t term) int { return t.Count * t.MPIProcs.Or(1) }))
}

// OfferRanks offers to raise mpiprocs, where there is one kind of chunk and it has a core for each rank.
func (s Scheduler) OfferRanks(f job.Finding, r job.Request, ranks int) job.Finding {
	chunks := r.PBS.Chunks
	if s.inTotals(r) {
		return f
	}
	if len(chunks) > 0 && !chunks[0].MPIProcs.Set {
		f.Message += " A chunk has one rank unless mpiprocs gives it more."
	}
	if len(chunks) != 1 {
		return f
	}
	each := (ranks-1)/chunks[0].Count + 1
	if each > s.firstNeeds(&r).CPUs {
		return f
	}
	return f.WithChange("Ask for mpiprocs="+strconv.Itoa(each), r, func(r *job.Request) { r.PBS.Chunks[0].MPIProcs = job.Some(each) })
}

// writeTorchrun starts one process for each GPU. It counts hosts as the job runs, since a busy cluster may give more.
func (s Scheduler) writeTorchrun(w *directive.Writer, r job.Request, p *job.Placement, work directive.Work) {
	terms := s.terms(r)
	if onOneNode(r) {
		w.UserCode(work.Torchrun("torchrun --standalone --nproc_per_node=" + strconv.Itoa(max(1, totalNeeds(terms).GPUs))))
		return
	}
	perNode := "gpu" // Every GPU that the job sees there.
	gpus := terms[0].needs.GPUs
	alone := r.PBS.Arrangement == job.Scatter || p != nil && 2*gpus > s.site.Model(p.Groups[0].Model).Node().GPUs
	if alone && !slices.ContainsFunc(terms, func(t term) bool { return t.needs.GPUs != gpus }) {
		perNode = strconv.Itoa(max(1, gpus))
	}
	w.Line("# One torchrun on each node. They meet at the first.")
	w.Export("HOST_FILE", "`mktemp`")
	w.Line(`sort -u "$PBS_NODEFILE" > "$HOST_FILE"`)
	w.Export("NODES", "`grep -c . $HOST_FILE`")
	w.Export("MASTER_ADDR", "`head -n 1 $PBS_NODEFILE`")
	w.Export("PBS_NODEFILE", `"$HOST_FILE"`)
	// No option for hosts or binding is common to all MPIs, and each ignores the variables of the others.
	w.Line("# These let Open MPI and HPE MPT start it there, with all of the node's cores.")
	w.Export("OMPI_MCA_orte_default_hostfile", `"$HOST_FILE"`)
	w.Export("OMPI_MCA_rmaps_base_mapping_policy", "node")
	w.Export("OMPI_MCA_hwloc_base_binding_policy", "none")
	w.Export("MPI_SHEPHERD", "true")
	w.Export("MPI_DSM_DISTRIBUTE", "0")
	w.UserCode(work.Torchrun("mpiexec -np $NODES \\\ntorchrun --nnodes=$NODES --nproc_per_node=" + perNode +
		` --rdzv_backend=c10d --rdzv_id="$PBS_JOBID" --rdzv_endpoint="${MASTER_ADDR}:29500"`))
}
