package slurm

import (
	"regexp"
	"slices"
	"strings"

	"gpuportal/internal/job"
)

// FilterOption is an option that is set for a job, as Slurm's cli_filter plugin spells it: after the script, the
// environment and the command line have been merged, and before any default is filled in.
type FilterOption struct{ Name, Value string }

// NoValue is what a filter gives for an option that FilterValues does not name.
const NoValue = "?"

// withheld is no option of sbatch's. With a name after it, it says that the job has an option that could not be passed on.
const withheld = "--withheld="

// stepOptions are srun's own that no manual page lists. The last is the program with its arguments.
var stepOptions = strings.Fields(`async debugger-test external-launcher ignore-signals interactive pack-group treewidth
	wait-for-children whole argv`)

// FilterValues names the options whose values bear on a job's price or on who pays it. FilterArgs needs no other value.
func FilterValues() []string {
	names := []string{"cluster", "tasks-per-node"}
	for _, o := range sbatchOptions() {
		if o.bearsOnCharge() && o.takes != noValue && !slices.Contains(takeFiles, o.name) {
			names = append(names, o.name)
		}
	}
	slices.Sort(names)
	return names
}

// bearsOnCharge includes two options that are harmless alone, and that judge doubts beside others.
func (o *option) bearsOnCharge() bool {
	return o.priced() || o.doubt != "" || o.field == job.FieldProject || o.name == "distribution" || o.name == "oversubscribe"
}

// FilterArgs returns the arguments that ask for what the options of sbatch, salloc or srun do. It leaves out an option
// only if that is known to be harmless, so one that a later Slurm adds makes the price uncertain.
func FilterArgs(set []FilterOption) []string {
	known := slices.Concat(sbatchOptions(), optionsFor("salloc"), optionsFor("srun"))
	var args []string
	for i, given := range set {
		o := job.Find(known, func(o *option) bool { return o.name == firstName(given.Name) })
		switch {
		case slices.Contains(stepOptions, given.Name), o != nil && !o.bearsOnCharge():
		case o != nil && o.takes == noValue:
			args = append(args, "--"+o.name)
		case o == nil, given.Value == NoValue, hasRival(given, set[:i]):
			args = append(args, withheld+strings.TrimPrefix(given.Name, "spank:"))
		default:
			args = job.AppendNew(args, "--"+o.name+"="+asTyped(o, given.Value))
		}
	}
	return args
}

// hasRival reports an option of which sbatch takes either it or another. The one that a variable set gives way, and a
// filter is not told which that is.
func hasRival(given FilterOption, others []FilterOption) bool {
	return slices.ContainsFunc(others, func(other FilterOption) bool { return areRivals(given.Name, other.Name) })
}

// doubtWithheld makes the price uncertain, unless the option is a plugin's that is known to be harmless.
func (r *reader) doubtWithheld(name string) {
	plugins := declare(harmless, pyxisOptions+" "+strings.Join(r.site.Rules.PluginOptions, " "))
	if !slices.ContainsFunc(plugins, func(o option) bool { return o.name == name }) {
		r.report(job.Warnf(job.CodeUncertain, "", "The portal cannot tell what %s does to this job. The price leaves that out.", job.Quote("--"+name)))
	}
}

// firstName gives the usual name of the two options that have a second.
func firstName(name string) string {
	switch name {
	case "cluster":
		return "clusters"
	case "tasks-per-node":
		return "ntasks-per-node"
	}
	return name
}

// Slurm 22.05 puts "gres:" before each item of --gres, and later versions "gres/".
var gresPrefix = regexp.MustCompile(`(^|,)gres[:/]`)

// asTyped undoes the spellings that Slurm prints, and that not every sbatch would read.
func asTyped(o *option, value string) string {
	switch {
	case o.name == "gres":
		return gresPrefix.ReplaceAllString(value, "$1")
	case o.field == job.FieldMemory && value == "0?":
		return "0"
	case o.name == "exclusive" && value == "allocation":
		return "exclusive"
	}
	return value
}
