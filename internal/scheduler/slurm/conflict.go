package slurm

import (
	"cmp"
	"slices"
	"strings"

	"gpuportal/internal/job"
)

// conflicts reports options that sbatch refuses together, whatever the cluster.
func conflicts(r job.Request) []job.Finding {
	return slices.Concat(memoryConflicts(r), taskConflicts(r), gpuConflicts(r), shareConflicts(r))
}

// clash returns a finding whose fixes each remove one of the options.
func clash(r job.Request, field job.Field, removable []string, format string, args ...any) job.Finding {
	f := job.Errorf(job.CodeConflictingOptions, field, format, args...)
	f.Brief = "options conflict"
	for _, name := range removable {
		f = f.WithChange("Remove --"+name, r, remove(name))
	}
	return f
}

func remove(name string) func(*job.Request) {
	if name == "gres" {
		return func(r *job.Request) { r.Slurm.Gres = job.GPUCount{} }
	}
	return modelledOption(name).clear
}

func memoryConflicts(r job.Request) []job.Finding {
	var given []string
	for _, name := range [...]string{"mem", "mem-per-cpu", "mem-per-gpu"} {
		if modelledOption(name).write(&r) != "" {
			given = append(given, name)
		}
	}
	switch s := r.Slurm; {
	case len(given) > 1:
		f := clash(r, job.FieldMemory, nil, "sbatch takes only one of --%s.", strings.Join(given, " and --"))
		return []job.Finding{f.WithChange("Keep only --"+given[0], r, func(r *job.Request) {
			for _, name := range given[1:] {
				remove(name)(r)
			}
		})}
	case s.MemPerGPU.Value > 0 && !namesGPUs(s):
		f := clash(r, job.FieldMemory, nil, "--mem-per-gpu needs GPUs, and this job asks for %s.", noGPUs(s))
		return []job.Finding{f.WithChange("Make it --mem", r, func(r *job.Request) { r.Slurm.Mem, r.Slurm.MemPerGPU = s.MemPerGPU, s.Mem })}
	}
	return nil
}

func namesGPUs(s job.SlurmRequest) bool { return s.CountsGPUs() || s.TasksPerGPU > 0 }

func taskConflicts(r job.Request) []job.Finding {
	var found []job.Finding
	s := r.Slurm
	if s.CPUsPerTask > 0 && s.CPUsPerGPU > 0 {
		found = append(found, clash(r, job.FieldCPUs, []string{"cpus-per-gpu", "cpus-per-task"}, "sbatch refuses --cpus-per-task together with --cpus-per-gpu."))
	}
	switch nodes := max(s.MinNodes, s.MaxNodes); {
	case nodes > 0 && s.TasksPerNode > 0 && s.Tasks > nodes*s.TasksPerNode:
		found = append(found, clash(r, job.FieldTasks, []string{"ntasks", "ntasks-per-node"}, "%s at %s each hold %d, and --ntasks asks for %d.",
			job.Count(nodes, "node"), job.Count(s.TasksPerNode, "task"), nodes*s.TasksPerNode, s.Tasks))
	case s.TasksPerGPU == 0:
	case s.GPUsPerTask.Count > 0 || s.TasksPerNode > 0:
		found = append(found, clash(r, job.FieldTasks, []string{"ntasks-per-gpu"}, "sbatch refuses --ntasks-per-gpu together with --gpus-per-task or --ntasks-per-node."))
	case s.Tasks%s.TasksPerGPU != 0 || s.Tasks > 0 && s.GPUs.Count > 0 && s.Tasks != s.GPUs.Count*s.TasksPerGPU:
		found = append(found, clash(r, job.FieldTasks, []string{"ntasks", "ntasks-per-gpu"}, "--ntasks=%d is not %d for each GPU.", s.Tasks, s.TasksPerGPU))
	}
	return found
}

func gpuConflicts(r job.Request) []job.Finding {
	s := r.Slurm
	total, perNode, perTask := s.GPUs.Count, cmp.Or(s.Gres, s.GPUsPerNode).Count, s.GPUsPerTask.Count
	nodes := min(s.MinNodes, cmp.Or(s.Tasks, s.MinNodes))
	var f job.Finding
	switch {
	case total > 0 && perNode > 0 && (total%perNode != 0 || s.MinNodes > 0 && (total/perNode < nodes || total/perNode > max(s.MinNodes, s.MaxNodes))):
		f = clash(r, job.FieldGPUs, []string{"gpus"}, "--gpus=%d is for the whole job, and is not %d on each of its nodes.", total, perNode)
	case total > 0 && total < nodes:
		f = clash(r, job.FieldGPUs, nil, "--gpus=%d is for the whole job, and each of its %s needs one.", total, job.Count(nodes, "node")).
			WithChange("Use --gpus-per-node", r, func(r *job.Request) { r.Slurm.GPUsPerNode, r.Slurm.GPUs = s.GPUs, job.GPUCount{} })
	case total > 0 && perTask > 0 && (total%perTask != 0 || s.Tasks > 0 && total != s.Tasks*perTask):
		f = clash(r, job.FieldGPUs, []string{"gpus", "gpus-per-task"}, "--gpus=%d is not %d for each of the job's tasks.", total, perTask)
	case perTask > 0 && total+s.Tasks+s.TasksPerGPU+s.TasksPerNode == 0 && (s.MinNodes == 0 || s.MaxNodes > s.MinNodes):
		tasks := max(1, s.MinNodes)
		f = clash(r, job.FieldGPUs, nil, "--gpus-per-task needs a number of tasks.").
			WithChange("Ask for "+job.Count(tasks, "task"), r, func(r *job.Request) { r.Slurm.Tasks = tasks })
	default:
		return nil
	}
	return []job.Finding{f}
}
