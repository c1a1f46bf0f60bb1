package slurm

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/directive"
)

// layout is how a job's processes share one of its nodes.
type layout struct {
	nodes, cpus, gpus int
	ranks, threads    int
	// onSrun says that sbatch was given no task counts, so srun must be.
	onSrun bool
}

// Script writes a batch script that reads back as r. The placement is nil if the job has none.
func (s Scheduler) Script(r job.Request, launch job.Launch, p *job.Placement) string {
	w := directive.NewWriter(s.site, launch, prefix, s.Options(r))
	if launch.Launcher == job.Verbatim {
		return w.Verbatim()
	}
	if r.Array.Tasks > 0 {
		w.Default(prefix, "--output=slurm-%A_%a.out")
	}
	w.Line("")
	launch.Launcher = w.LoadPreset()
	work := directive.ReadWork(launch)
	launch.Launcher = work.StartedBy(launch.Launcher)
	l := s.layout(r, launch, p)
	w.Export("OMP_NUM_THREADS", strconv.Itoa(l.threads))
	if r.Array.Tasks > 0 {
		w.Export(directive.IndexVariable, `"$SLURM_ARRAY_TASK_ID"`)
	}
	return w.Finish(work, launch.Launcher, l.srun(), func() { l.writeTorchrun(w, work) })
}

func (s Scheduler) layout(r job.Request, launch job.Launch, p *job.Placement) layout {
	o := r.Slurm
	l := layout{nodes: max(1, o.MinNodes), gpus: cmp.Or(o.Gres.Count, o.GPUsPerNode.Count), onSrun: o.Tasks+o.TasksPerNode+o.TasksPerGPU+o.CPUsPerTask == 0}
	l.cpus = max(1, o.TasksPerNode) * max(1, o.CPUsPerTask)
	if p != nil {
		l.nodes = p.Totals().Nodes
		node := p.Groups[len(p.Groups)-1].Node()
		l.cpus, l.gpus = node.Asked.CPUs, node.Asked.GPUs
		if l.onSrun && r.Sharing.Exclusive() {
			l.cpus = s.site.Model(p.Groups[0].Model).Cores
		}
	}
	switch {
	case launch.Launcher == job.Torchrun:
		l.threads = max(1, l.cpus/max(1, l.gpus))
	case !l.onSrun:
		l.threads = max(1, o.CPUsPerTask)
	case launch.Launcher == job.MPI:
		l.ranks = cmp.Or(launch.RanksPerNode, l.gpus, 1)
		l.threads = cmp.Or(launch.ThreadsPerRank, max(1, l.cpus/l.ranks))
	default:
		l.threads = cmp.Or(launch.ThreadsPerRank, l.cpus)
	}
	return l
}

// srun repeats --cpus-per-task, which it does not inherit from sbatch in Slurm 22.05 and 23.02.
func (l layout) srun() string {
	if l.onSrun {
		return fmt.Sprintf("srun --ntasks=%d --ntasks-per-node=%d --cpus-per-task=%d", l.nodes*l.ranks, l.ranks, l.threads)
	}
	return fmt.Sprintf("srun --cpus-per-task=%d", l.threads)
}

// writeTorchrun starts one torchrun on each node, and so one process for each GPU.
func (l layout) writeTorchrun(w *directive.Writer, work directive.Work) {
	processes := "--nproc_per_node=" + strconv.Itoa(max(1, l.gpus))
	if l.nodes == 1 {
		w.UserCode(work.Torchrun("torchrun --standalone " + processes))
		return
	}
	w.Line("# One torchrun on each node. They meet at the first, where this script runs.")
	w.Export("MASTER_ADDR", "`hostname`")
	srun := fmt.Sprintf("srun --ntasks=%d --ntasks-per-node=1 --cpus-per-task=%d \\\n", l.nodes, l.cpus)
	torchrun := fmt.Sprintf(`torchrun --nnodes=%d --rdzv_backend=c10d --rdzv_id="$SLURM_JOB_ID" --rdzv_endpoint="${MASTER_ADDR}:29500" %s`, l.nodes, processes)
	w.UserCode(work.Torchrun(srun + torchrun))
}

// Interactive writes the command that opens a shell with r's resources.
func (s Scheduler) Interactive(r job.Request, others [][]string) string {
	r.Array = job.Array{}
	return "srun " + directive.Join(job.InCommand, slices.Concat(directive.Words(s.Options(r), others)...)...) + " --pty bash -l"
}

var notInFileName = regexp.MustCompile(`[^A-Za-z0-9_.-]+`)

// Howto gives the commands that submit, watch and cancel r.
func (Scheduler) Howto(r job.Request) directive.Howto {
	const longest = 60
	name := strings.Trim(notInFileName.ReplaceAllString(r.Name, "-"), "-.")
	file := cmp.Or(name[:min(len(name), longest)], "job") + ".slurm"
	return directive.Howto{File: file, Submit: "sbatch " + file, Watch: "squeue --me", Cancel: "scancel JOB_ID"}
}
