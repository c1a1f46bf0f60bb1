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

const (
	// FlagSet is the value of an option that takes none.
	FlagSet = "set"
	// Withheld stands for a value that is none of the portal's business.
	Withheld = "withheld"
)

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

// FilterArgs returns the arguments of sbatch that ask for what the options of sbatch, salloc or srun do. It leaves out an
// option only if that is known to be harmless, so one that a later Slurm adds leaves the job without a price.
func FilterArgs(set []FilterOption) []string {
	known := slices.Concat(sbatchOptions(), optionsFor("salloc"), optionsFor("srun"), declare(harmless, pyxisOptions))
	var args []string
	for _, given := range set {
		name := strings.TrimPrefix(given.Name, "spank:")
		o := job.Find(known, func(o *option) bool { return o.name == firstName(name) })
		switch {
		case slices.Contains(stepOptions, given.Name), o != nil && !o.bearsOnCharge():
		case o == nil && given.Value == FlagSet, o != nil && o.takes == noValue:
			args = append(args, "--"+name)
		case o == nil, slices.Contains(takeFiles, name):
			args = append(args, "--"+name+"="+Withheld)
		default:
			args = job.AppendNew(args, "--"+o.name+"="+asTyped(o, given.Value))
		}
	}
	return args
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
