package site

import (
	"cmp"

	"gpuportal/internal/job"
)

// NodeSharing is the sharing attribute of a PBS node. Left empty, it is DefaultShared.
type NodeSharing string

// The values, as PBS spells them.
const (
	DefaultShared   NodeSharing = "default_shared"
	DefaultExcl     NodeSharing = "default_excl"
	DefaultExclHost NodeSharing = "default_exclhost"
	ForceExcl       NodeSharing = "force_excl"
	ForceExclHost   NodeSharing = "force_exclhost"
	IgnoreExcl      NodeSharing = "ignore_excl"
)

var nodeSharingField = Description{
	Key: "sharing", Only: PBS, Says: "Sharing: {value}", API: &APIField{Doc: "PBS's sharing attribute, where it is not default_shared."},
	Help: "What a job keeps from others on these nodes, and so pays for. pbsnodes -av shows it.",
	Choices: []Choice{
		{string(DefaultShared), "as the job asks (default_shared)"},
		{string(DefaultExcl), "whole vnodes unless the job says otherwise (default_excl)"},
		{string(DefaultExclHost), "whole nodes unless the job says otherwise (default_exclhost)"},
		{string(ForceExcl), "always whole vnodes (force_excl)"},
		{string(ForceExclHost), "always whole nodes (force_exclhost)"},
		{string(IgnoreExcl), "always shared (ignore_excl)"},
	},
}

// Gives returns the sharing that a job gets on such nodes. One that asked for none differs from one that asked to share.
func (n NodeSharing) Gives(asked job.Sharing) job.Sharing {
	switch {
	case n == IgnoreExcl:
		return job.Shared
	case n == ForceExclHost:
		return job.ExclusiveNodes
	case n == ForceExcl && asked != job.ExclusiveNodes:
		return job.ExclusiveVnodes
	case n == DefaultExclHost:
		return cmp.Or(asked, job.ExclusiveNodes)
	case n == DefaultExcl:
		return cmp.Or(asked, job.ExclusiveVnodes)
	}
	return asked
}
