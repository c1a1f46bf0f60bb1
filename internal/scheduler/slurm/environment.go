package slurm

import (
	"slices"
	"strings"

	"gpuportal/internal/job"
)

// variables are those of sbatch's that bear on what a job gets, each with its option, in the order in which it reads them.
var variables = strings.Fields(`SBATCH_ACCOUNT=account SBATCH_ARRAY_INX=array SBATCH_BATCH=batch SBATCH_BURST_BUFFER=bb
	SBATCH_CLUSTER_CONSTRAINT=cluster-constraint SBATCH_CLUSTERS=clusters SLURM_CLUSTERS=clusters
	SBATCH_CONSOLIDATE_SEGMENTS=consolidate-segments SBATCH_CONSTRAINT=constraint SBATCH_CORE_SPEC=core-spec
	SBATCH_CPUS_PER_GPU=cpus-per-gpu SBATCH_DISTRIBUTION=distribution SBATCH_EXCLUSIVE=exclusive SBATCH_GRES=gres
	SBATCH_GRES_FLAGS=gres-flags SBATCH_GPUS=gpus SBATCH_GPUS_PER_NODE=gpus-per-node SBATCH_GPUS_PER_SOCKET=gpus-per-socket
	SBATCH_GPUS_PER_TASK=gpus-per-task SLURM_HINT=hint SBATCH_HINT=hint SBATCH_IGNORE_PBS=ignore-pbs SBATCH_JOB_NAME=job-name
	SBATCH_MEM_PER_CPU=mem-per-cpu SBATCH_MEM_PER_GPU=mem-per-gpu SBATCH_MEM_PER_NODE=mem SBATCH_OVERCOMMIT=overcommit
	SBATCH_PARTITION=partition SBATCH_QOS=qos SBATCH_REQ_SWITCH=switches SBATCH_RESERVATION=reservation SBATCH_SEGMENT_SIZE=segment
	SBATCH_SPREAD_JOB=spread-job SBATCH_SPREAD_SEGMENTS=spread-segments SBATCH_THREAD_SPEC=thread-spec
	SBATCH_THREADS_PER_CORE=threads-per-core SBATCH_TIMELIMIT=time SBATCH_TRES_PER_TASK=tres-per-task SBATCH_USE_MIN_NODES=use-min-nodes`)

// Environment returns the entries of a process's environment that change what sbatch asks for. No other need leave the user's machine.
func Environment(entries []string) []string {
	return slices.DeleteFunc(slices.Clone(entries), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return !slices.ContainsFunc(variables, func(v string) bool { return strings.HasPrefix(v, name+"=") })
	})
}

// fromEnvironment returns the options that variables set. Each stands at the front of the arguments, which is where
// a fix must write to override it.
func (r *reader) fromEnvironment() []use {
	if len(r.source.Env) == 0 || r.program() != "sbatch" {
		return nil
	}
	var uses []use
	for _, v := range variables {
		variable, name, _ := strings.Cut(v, "=")
		value, set := lookUp(r.source.Env, variable)
		// Slurm 24.11 takes an empty list for none, though 22.05 refuses it.
		if name == "gres" && value == "" {
			value = "none"
		}
		if set {
			o := named(r.options, name)[0]
			uses = append(uses, use{option: o, value: value, variable: variable, lead: []string{"--" + name + "="}, span: job.Span{In: job.InArgs}})
		}
	}
	return uses
}

func lookUp(entries []string, variable string) (value string, set bool) {
	for _, entry := range slices.Backward(entries) {
		if value, set = strings.CutPrefix(entry, variable+"="); set {
			return value, true
		}
	}
	return "", false
}

// rivals are options of which sbatch takes one. One that a variable set gives way to any that was written.
// Slurm 22.05 refuses the last pair all the same.
var rivals = [][]string{{"mem", "mem-per-cpu", "mem-per-gpu"}, {"hint", "threads-per-core"}, {"hint", "ntasks-per-core"}, {"cpus-per-gpu", "cpus-per-task"}}

func areRivals(a, b string) bool {
	return a != b && slices.ContainsFunc(rivals, func(names []string) bool { return slices.Contains(names, a) && slices.Contains(names, b) })
}

// withoutOverruled drops the options from variables that give way to another, in the script or on the command line.
func withoutOverruled(environment, written []use) []use {
	return slices.DeleteFunc(environment, func(u use) bool {
		return slices.ContainsFunc(written, func(other use) bool { return areRivals(u.name, other.name) })
	})
}

// noteVariables says which variables were used. One that sbatch refuses is named too, since no line shows it.
func (r *reader) noteVariables(environment, commandLine []use) {
	for _, u := range environment {
		if !slices.ContainsFunc(commandLine, func(later use) bool { return later.name == u.name }) {
			r.report(job.Notef(codeFromEnvironment, u.field, "The environment sets %s to %s. sbatch takes that for --%s, whatever the script says.",
				u.variable, job.Quote(u.value), u.name))
		}
	}
}
