package slurm

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/directive"
	"gpuportal/internal/site"
)

// updatableID leaves out the parts of a heterogeneous job, and lists of tasks that have a step or were cut short.
var updatableID = regexp.MustCompile(`^\d+(_\d+|_\[[\d,-]+\])?$`)

// updatable are the options that a job's owner can change. Only an operator may change --exclusive or --ntasks-per-node.
// sbatch has put --gpus and --gpus-per-task into the job's environment, where srun would still find the old values.
var updatable = []string{"partition", "qos", "time", "nodes", "ntasks", "cpus-per-task", "gres", "mem", "mem-per-cpu", "constraint"}

// Alter writes the scontrol command with which a job's owner makes it ask for want, or nothing if there is none.
func (s Scheduler) Alter(w job.Waiting, want job.Request) []string {
	changed, possible := changedOptions(w.Request, want)
	if !possible || len(changed) == 0 || !updatableID.MatchString(w.ID) || s.mayKeepOldType(w.Request.Slurm, want.Slurm) {
		return nil
	}
	words := []string{"scontrol"}
	if len(s.site.Servers) > 1 {
		words = append(words, "--clusters="+w.Server)
	}
	words = append(words, "update", "JobId="+w.ID)
	for _, name := range changed {
		words = append(words, updateFor(name, &want)...)
	}
	if slices.ContainsFunc(changed, isCount) {
		counts := s.counts(w, want)
		if counts == nil {
			return nil
		}
		words = append(words, counts...)
	}
	return []string{directive.Join(job.InCommand, words...)}
}

// mayKeepOldType reports a change of GPU type that Slurm 22.05 accepts and adds to the old type, so that the job never runs.
func (s Scheduler) mayKeepOldType(has, want job.SlurmRequest) bool {
	retypes := has.GPUType() != want.GPUType() || has.Shares.Kind != want.Shares.Kind
	return retypes && s.site.Rules.SlurmVersion < newVersion
}

func isCount(name string) bool { return name == "nodes" || name == "ntasks" || name == "cpus-per-task" }

// changedOptions names the options that differ, and reports whether scontrol can change them all.
func changedOptions(has, want job.Request) (names []string, possible bool) {
	for i := range modelled {
		o := &modelled[i]
		value := o.write(&want)
		if value == o.write(&has) {
			continue
		}
		// Nothing but a constraint can be taken back, so that a default applies again.
		if !slices.Contains(updatable, o.name) || value == "" && o.name != "constraint" {
			return nil, false
		}
		names = append(names, o.name)
	}
	return names, has.Slurm.SharesPerTask == want.Slurm.SharesPerTask
}

// updateFor returns the word that sets an option. The counts of nodes, tasks and CPUs have none, since they are set together.
func updateFor(name string, r *job.Request) []string {
	mebibytes := func(size job.Optional[job.Size]) string { return strconv.FormatInt(size.Value.In(job.MiB), 10) }
	switch value := modelledOption(name).write(r); name {
	case "partition":
		return []string{"Partition=" + value}
	case "qos":
		return []string{"QOS=" + value}
	case "time":
		return []string{"TimeLimit=" + value}
	case "gres":
		return []string{"Gres=" + value}
	case "constraint":
		return []string{"Features=" + value}
	case "mem":
		return []string{"MinMemoryNode=" + mebibytes(r.Slurm.Mem)}
	case "mem-per-cpu":
		return []string{"MinMemoryCPU=" + mebibytes(r.Slurm.MemPerCPU)}
	}
	return nil
}

// counts sets all that Slurm derived at submission. It never lowers one count to suit another, so a job that is only
// given fewer nodes would keep all its tasks and CPUs.
func (s Scheduler) counts(w job.Waiting, want job.Request) []string {
	has, r := w.Request.Slurm, want.Slurm
	d := newDemand(s.site, &site.Queue{}, want)
	tasks := cmp.Or(d.tasks, d.minNodes*max(1, d.tasksPerNode))
	var words []string
	if has.MinNodes != r.MinNodes || has.MaxNodes != r.MaxNodes {
		// scontrol resizes no array.
		if w.WholeArray || strings.Contains(w.ID, "[") {
			return nil
		}
		words = append(words, "NumNodes="+strconv.Itoa(r.MinNodes)+"-"+strconv.Itoa(max(r.MinNodes, r.MaxNodes)))
	}
	if has.CPUsPerTask != r.CPUsPerTask {
		words = append(words, "CPUsPerTask="+strconv.Itoa(d.cpusPerTask), "MinCPUsNode="+strconv.Itoa(max(1, d.tasksPerNode)*d.cpusPerTask))
	}
	return append(words, "NumTasks="+strconv.Itoa(tasks), "NumCPUs="+strconv.Itoa(tasks*d.cpusPerTask))
}
