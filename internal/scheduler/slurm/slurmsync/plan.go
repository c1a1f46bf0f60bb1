package slurmsync

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/slurm/assoc"
)

// Options are an admin's choices.
type Options struct {
	// Parent is the account under which new ones are made. It is root if empty.
	Parent string
	// Force carries out a change however large it is.
	Force bool
}

// Plan is what would bring a cluster into line. It follows from Slurm's present state alone, so it also finishes an interrupted one.
type Plan struct {
	Commands []Command
	Warnings []string
	// HeldBack says what Commands leave out for being suspiciously large.
	HeldBack []string
}

type planner struct {
	Plan
	Options
	cluster  Cluster
	projects []assoc.Project
	// projectOf has an entry for each account that the sync may touch, whether or not it exists.
	projectOf map[string]assoc.Project
	// rows are the associations of each account, including the accounts that the plan adds.
	rows    map[string][]assoc.Association
	parents map[string]bool
	// defaults are the cluster's, as the plan moves them.
	defaults map[string]string
	// stopped accounts may neither submit nor start jobs. blocked members may not submit, and removed ones go.
	stopped          map[string]bool
	blocked, removed map[assoc.Member]bool
}

// Make works out the plan.
func Make(roster Roster, c Cluster, o Options) (Plan, error) {
	o.Parent = assoc.Name(cmp.Or(o.Parent, assoc.Root))
	p := &planner{
		Options: o, cluster: c, projectOf: map[string]assoc.Project{}, rows: map[string][]assoc.Association{}, parents: map[string]bool{},
		stopped: map[string]bool{}, blocked: map[assoc.Member]bool{}, removed: map[assoc.Member]bool{}, defaults: maps.Clone(c.Defaults),
	}
	for _, a := range c.Associations {
		p.note(a)
	}
	if !plainName.MatchString(o.Parent) || p.rows[o.Parent] == nil {
		return Plan{}, fmt.Errorf("the cluster %s has no account %s to be the parent of new ones", c.Name, job.Quote(o.Parent))
	}
	p.takeProjects(roster.Projects)
	differ := assoc.Compare(p.projects, c.Associations)
	p.chooseStops(roster.Refuses)
	p.chooseLeavers(p.fitMembers(differ.ExtraMembers))
	accounts := p.addAccounts(differ.MissingAccounts)
	zeros, lifts := p.changeLimits()
	members, joined := p.addMembers(p.fitMembers(differ.MissingMembers))
	defaults := p.moveDefaults(joined)
	// A project is stopped before anyone joins it, and a user's default account is moved, or else is the last that they leave.
	for _, changes := range [][]change{accounts, zeros, lifts, members, defaults, p.removeMembers(false), p.removeMembers(true)} {
		p.Commands = append(p.Commands, batch(changes)...)
	}
	p.checkSettings(roster)
	return p.Plan, nil
}

func (p *planner) note(a assoc.Association) {
	p.rows[a.Account] = append(p.rows[a.Account], a)
	p.parents[a.Parent] = true
}

func (p *planner) warn(format string, args ...any) {
	p.Warnings = append(p.Warnings, fmt.Sprintf(format, args...))
}

// LargeChange is the rule of tooMany, in words.
const LargeChange = "more than 5, and more than a tenth of all"

func (p *planner) tooMany(n, of int) bool { return !p.Force && n > 5 && n*10 > of }

// here keeps a command to this cluster.
func (p *planner) here() string { return "Clusters=" + p.cluster.Name }

// ownRow returns an account's own association.
func (p *planner) ownRow(account string) (assoc.Association, bool) {
	return job.First(p.rows[account], func(a assoc.Association) bool { return a.User == "" })
}

// addAccounts puts a project whose code has changed beside its former account, so that the same limits above it apply.
func (p *planner) addAccounts(missing []string) []change {
	var changes []change
	for _, name := range missing {
		parent := p.Parent
		for _, code := range p.projectOf[name].FormerCodes {
			if former, exists := p.ownRow(assoc.Name(code)); exists && plainName.MatchString(former.Parent) {
				parent = former.Parent
				p.warn("%s was called %s. Its new account gets none of the old one's limits, shares or QoS.", name, former.Account)
			}
		}
		changes = append(changes, change{reason: "New projects", verb: "add account", name: name, options: []string{p.here(), "Parent=" + parent}})
		p.note(assoc.Association{Account: name, Parent: parent})
	}
	return changes
}

// ours returns the associations of the accounts that the portal has, in order of account.
func (p *planner) ours() []assoc.Association {
	var all []assoc.Association
	for _, account := range slices.Sorted(maps.Keys(p.projectOf)) {
		all = append(all, p.rows[account]...)
	}
	return all
}
