package slurmsync

import (
	"slices"
	"strings"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/directive"
)

// Command is one call of sacctmgr, which Slurm's database carries out whole or not at all.
type Command struct {
	// Reasons are a line each.
	Reasons []string
	Args    []string
	// parts do the same for one name each, and are tried if the whole fails. fallback is what to do if it cannot be done.
	parts, fallback []Command
}

// String is the command for a shell.
func (c Command) String() string { return "sacctmgr " + directive.Join(job.InArgs, c.Args...) }

// change is what is to be done to one account or user. A name always follows "Names=", so it cannot pass for an option.
type change struct {
	reason   string
	verb     string
	name     string
	options  []string
	fallback []change
}

const mostNames = 200

// batch joins the changes that differ only in their name, since each call of sacctmgr can take half a second.
func batch(changes []change) []Command {
	var groups [][]change
	open := map[string]int{}
	for _, c := range changes {
		key := c.verb + " " + strings.Join(c.options, " ")
		at, found := open[key]
		if !found || len(groups[at]) == mostNames {
			at = len(groups)
			open[key] = at
			groups = append(groups, nil)
		}
		groups[at] = append(groups[at], c)
	}
	return job.Each(groups, commandFor)
}

func commandFor(group []change) Command {
	var c Command
	var names []string
	for _, one := range group {
		names = append(names, one.name)
		if one.reason != "" {
			c.Reasons = job.AppendNew(c.Reasons, one.reason)
		}
		if len(group) > 1 {
			c.parts = append(c.parts, commandFor([]change{one}))
		} else {
			c.fallback = batch(one.fallback)
		}
	}
	c.Args = slices.Concat([]string{"-i"}, strings.Fields(group[0].verb), []string{"Names=" + strings.Join(names, ",")}, group[0].options)
	return c
}
