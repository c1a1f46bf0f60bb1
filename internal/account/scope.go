package account

import "slices"

// Scope is something that an API token may do.
type Scope string

// The scopes.
const (
	ReadBalances  Scope = "balances:read"
	ReadJobs      Scope = "jobs:read"
	ReadProjects  Scope = "projects:read"
	WriteProjects Scope = "projects:write"
	ReadUsage     Scope = "usage:read"
	WriteUsage    Scope = "usage:write"
	ReadPolicy    Scope = "policy:read"
	WritePolicy   Scope = "policy:write"
	ReadAudit     Scope = "audit:read"
	Estimate      Scope = "estimate"
	Collect       Scope = "collect"
	Hook          Scope = "hook"
)

// ScopeChoice is a scope as it is offered to someone who makes a token.
type ScopeChoice struct {
	Scope       Scope
	Purpose     string
	serviceOnly bool
}

var scopeChoices = []ScopeChoice{
	{Scope: ReadBalances, Purpose: "Read the balances of projects"},
	{Scope: ReadJobs, Purpose: "List nodes, and running and waiting jobs"},
	{Scope: ReadProjects, Purpose: "Read projects, with their members, awards and requests"},
	{Scope: WriteProjects, Purpose: "Change members, caps and alerts, and ask for awards; as an admin, create projects and grant, move or take away awards"},
	{Scope: ReadUsage, Purpose: "Read finished jobs, their charges and totals"},
	{Scope: WriteUsage, Purpose: "As an admin, import and void accounting files, decide on held runs, refund jobs, and close months"},
	{Scope: ReadPolicy, Purpose: "As an admin, read a site's revisions, its draft and impact, and its drift"},
	{Scope: WritePolicy, Purpose: "As an admin, change and publish a site, and re-price past jobs"},
	{Scope: ReadAudit, Purpose: "Read the record of changes"},
	{Scope: Estimate, Purpose: "Check and price jobs with your other jobs counted, also where the portal is closed to visitors"},
	{Scope: Collect, Purpose: "Report a cluster's nodes and jobs, as a collector, and nothing else", serviceOnly: true},
	{Scope: Hook, Purpose: "Judge jobs as they are submitted, and read balances and jobs for the cluster's user who asks", serviceOnly: true},
}

// TokenKind says whom a token acts for.
type TokenKind bool

// The kinds of token.
const (
	Personal TokenKind = false
	Service  TokenKind = true
)

// Scopes lists what a token of this kind may be given.
func (k TokenKind) Scopes() []ScopeChoice {
	return slices.DeleteFunc(slices.Clone(scopeChoices), func(c ScopeChoice) bool { return c.serviceOnly && k != Service })
}
