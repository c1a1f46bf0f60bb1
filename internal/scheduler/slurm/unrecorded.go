package slurm

import (
	"slices"
	"strings"

	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// guess is an option that leaves no trace in ReqTRES.
type guess struct {
	option string
	change func(*job.SlurmRequest)
}

// Unrecorded tries the other requests that would have left the same record. It looks at what the run was given, so its
// answer may only ever keep a run from being judged.
func (s Scheduler) Unrecorded(run *job.Run, model *site.Model, nodes job.Resources, accounts func(job.Request) bool) string {
	request, _ := s.RequestOf(run)
	line, read := s.readOptions(run.Options)
	switch given := run.Assigned; {
	case read && run.Options.Whole:
		if later, known := s.withTotals(job.Request{Sharing: line.Sharing}, run, run.Asked); known && s.contradicts(run.Asked, line) && accounts(later) {
			return "a change made after it was submitted"
		}
		return ""
	case !request.Sharing.Exclusive() && given.CPUs == nodes.CPUs && (given.GPUs == nodes.GPUs || given.GPUs == 0) &&
		(given.CPUs > run.Asked.CPUs || given.GPUs > run.Asked.GPUs):
		return "--exclusive"
	case run.Asked.IsZero():
		return "the options in its script"
	case line.Slurm.MinNodes == 0 && given.Nodes > max(1, run.Asked.Nodes):
		return "an open number of nodes"
	case !line.Slurm.CountsGPUs() && run.Asked.GPUs > 0 && given.GPUs > run.Asked.GPUs && 2*given.CPUs <= nodes.CPUs:
		// ReqTRES counts these for the fewest tasks or sockets that the job could get.
		return "GPUs for each task or socket"
	}
	// Reserved cores keep an exclusive job from some of a node.
	nearlyWhole := 2*run.Assigned.CPUs > nodes.CPUs && run.Assigned.GPUs == nodes.GPUs && !request.Sharing.Exclusive()
	g := guesser{line: line.Slurm, asked: run.Asked, given: run.Assigned}
	g.asked.Nodes = max(1, g.asked.Nodes)
	axes := [][]guess{g.memory(), g.threads(), g.cpus(), g.gpus(), g.hardware(model)}
	if found := search(request, nil, axes, accounts); found != nil {
		return job.List(found, "and")
	}
	request.Sharing = job.ExclusiveNodes
	if nearlyWhole && search(request, []string{"--exclusive"}, axes, accounts) != nil {
		return "--exclusive"
	}
	return ""
}

// contradicts reports totals that a request cannot have had, as after scontrol update or with an SBATCH_ variable.
// CPUs do not count, since MaxMemPerCPU changes those.
func (s Scheduler) contradicts(asked job.Allotment, request job.Request) bool {
	r := request.Slurm
	return asked.GPUs > 0 && asked.GPUs != s.Extent(request).GPUs || asked.Nodes > 0 && r.MinNodes > 0 && asked.Nodes != r.MinNodes ||
		asked.Mem > 0 && r.Mem.Value > 0 && asked.Mem != times(r.Mem.Value, max(1, asked.Nodes))
}

// search tries at most one guess of each axis, and returns the options of the first mix that accounts for the run.
func search(r job.Request, options []string, axes [][]guess, accounts func(job.Request) bool) []string {
	if len(axes) == 0 {
		if options != nil && accounts(r) {
			return options
		}
		return nil
	}
	rest, axis := axes[:len(axes)-1], axes[len(axes)-1]
	found := search(r, options, rest, accounts)
	for i := 0; found == nil && i < len(axis); i++ {
		changed := r
		axis[i].change(&changed.Slurm)
		if changed.Slurm != r.Slurm {
			found = search(changed, append(slices.Clip(options), axis[i].option), rest, accounts)
		}
	}
	return found
}

// guesser lists the other ways to ask for a run's totals. What its submit line says stands.
type guesser struct {
	line         job.SlurmRequest
	asked, given job.Allotment
}

// hardware stands for --constraint and --nodelist too. ReqTRES has a type of GPU only if the cluster keeps account of it.
func (g guesser) hardware(model *site.Model) []guess {
	if g.asked.GPUs == 0 || len(g.asked.GPUTypes) > 0 || g.line.GPUType() != "" || len(model.GPUs) == 0 {
		return nil
	}
	gpuType := model.GPUs[0].Type
	if len(g.given.GPUTypes) > 0 {
		named, _ := job.First(model.GPUs, func(fitted job.GPUCount) bool { return strings.EqualFold(fitted.Type, g.given.GPUTypes[0].Type) })
		gpuType = named.Type
	}
	return []guess{{"a choice of hardware", func(r *job.SlurmRequest) { r.SetGPUType(gpuType) }}}
}

func (g guesser) gpus() []guess {
	if g.line.CountsGPUs() || g.asked.GPUs == 0 || g.given.Nodes == 1 {
		return nil
	}
	return []guess{{"--gpus", func(r *job.SlurmRequest) {
		r.GPUs, r.Gres = job.GPUCount{Type: r.GPUType(), Count: g.asked.GPUs}, job.GPUCount{}
	}}}
}

func (g guesser) cpus() []guess {
	if g.line.CPUsPerTask+g.line.CPUsPerGPU > 0 || g.asked.CPUs == 0 {
		return nil
	}
	var guesses []guess
	asked, given := g.asked.CPUs, g.given.CPUs
	tasksOf := func(cpus int) func(*job.SlurmRequest) {
		return func(r *job.SlurmRequest) {
			r.CPUsPerTask = cpus
			if g.line.Tasks+g.line.TasksPerNode == 0 {
				r.Tasks = asked / max(1, cpus)
			}
		}
	}
	if g.line.Tasks+g.line.TasksPerNode == 0 {
		guesses = append(guesses, guess{"--ntasks", tasksOf(0)})
		// Only tasks of an odd size can leave threads of a core unused.
		for cpus := 3; cpus < min(asked, mostGuessedCPUs); cpus += 2 {
			if asked%cpus == 0 {
				guesses = append(guesses, guess{"--ntasks", tasksOf(cpus)})
			}
		}
	}
	if gpus := g.asked.GPUs; gpus > 0 {
		guesses = append(guesses, guess{"--cpus-per-task=1", tasksOf(1)})
		// Under --cpus-per-gpu, older versions count only one CPU for each task.
		// One more CPU on each node is far likelier to be the rounding to whole cores.
		if given > asked && (asked <= max(gpus, g.asked.Nodes) || given-asked > g.given.Nodes) {
			guesses = append(guesses, guess{"--cpus-per-gpu", func(r *job.SlurmRequest) {
				tasksOf(0)(r)
				r.CPUsPerGPU = max(1, given/max(gpus, g.given.GPUs))
			}})
		}
	}
	return guesses
}

// mostGuessedCPUs bounds the sizes of task that are tried.
const mostGuessedCPUs = 64

func (g guesser) threads() []guess {
	if g.line.Hint != "" || g.line.ThreadsPerCore+g.line.TasksPerCore > 0 || g.given.CPUs <= g.asked.CPUs {
		return nil
	}
	return []guess{
		{"--hint=" + job.HintNoMultithread, func(r *job.SlurmRequest) { r.Hint = job.HintNoMultithread }},
		{"--ntasks-per-core", func(r *job.SlurmRequest) { r.TasksPerCore = min(1, r.Tasks) }},
	}
}

func (g guesser) memory() []guess {
	if asksForMemory(&g.line) || g.asked.Mem == 0 {
		return nil
	}
	none := job.Optional[job.Size]{}
	each := func(count int) job.Optional[job.Size] {
		return job.Some((g.asked.Mem / job.Size(max(1, count))).RoundUp(job.MiB))
	}
	ask := func(option string, perNode, perCPU, perGPU job.Optional[job.Size]) guess {
		return guess{option, func(r *job.SlurmRequest) { r.Mem, r.MemPerCPU, r.MemPerGPU = perNode, perCPU, perGPU }}
	}
	guesses := []guess{ask("--mem", each(g.asked.Nodes), none, none)}
	if g.given.Mem == g.asked.Mem && g.given.Nodes == g.asked.Nodes && g.given.CPUs == g.asked.CPUs {
		return guesses
	}
	guesses = append(guesses, ask("--mem-per-cpu", none, each(g.asked.CPUs), none))
	if g.asked.GPUs > 0 {
		guesses = append(guesses, ask("--mem-per-gpu", none, none, each(g.asked.GPUs)))
	}
	return guesses
}
