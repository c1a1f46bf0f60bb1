// Package slurmsync works out the sacctmgr commands that make one cluster's accounts follow a site's projects, and runs them.
package slurmsync

import (
	"regexp"
	"slices"
	"strings"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/slurm/assoc"
)

// Roster is what the portal tells a sync.
type Roster struct {
	// Refuses is false where balances only advise.
	Refuses      bool
	ExemptQueues []string
	Projects     []assoc.Project
}

var (
	plainName = regexp.MustCompile(`^\w[\w.@-]*$`)
	keywords  = []string{"all", "set", "where", assoc.Root}
)

// unfit says why a name cannot go into a command, and is empty for one that can.
func unfit(name string) string {
	switch {
	case slices.Contains(keywords, assoc.Name(name)):
		return "that word has a meaning of its own in Slurm"
	case !plainName.MatchString(name):
		return "sacctmgr could misread a name with anything but a to z, digits and _ . @ -"
	}
	return ""
}

// takeProjects keeps the projects that can have an account, and notes which accounts are whose.
func (p *planner) takeProjects(all []assoc.Project) {
	codes := map[string]bool{}
	for _, project := range all {
		codes[project.Code] = true
	}
	for _, project := range all {
		name := assoc.Name(project.Code)
		_, taken := p.projectOf[name]
		switch {
		case unfit(name) != "":
			p.warn("The project %s is skipped: %s.", job.Quote(project.Code), unfit(name))
			continue
		case taken || name != project.Code && codes[name]:
			p.warn("The project %s is skipped: Slurm spells it %s, which is another project's account.", project.Code, name)
			continue
		case name != project.Code:
			p.warn("Slurm spells %s as %s, so its jobs are not charged to it. Change the project's code to %[2]s.", project.Code, name)
		}
		project.FormerCodes = slices.DeleteFunc(slices.Clone(project.FormerCodes), func(code string) bool { return unfit(code) != "" })
		p.projects = append(p.projects, project)
		p.projectOf[name] = project
	}
	for _, project := range p.projects {
		for _, code := range project.FormerCodes {
			if _, taken := p.projectOf[assoc.Name(code)]; !taken {
				p.projectOf[assoc.Name(code)] = project
			}
		}
	}
}

// fitMembers drops the users whose names cannot go into a command.
func (p *planner) fitMembers(all []assoc.Member) []assoc.Member {
	return slices.DeleteFunc(all, func(m assoc.Member) bool {
		why := unfit(m.User)
		if why != "" {
			p.warn("The user %s is skipped in %s: %s.", job.Quote(m.User), m.Account, why)
		}
		return why != ""
	})
}

// exhaustion says on one line why an account's project should start no more jobs. It is empty if it may.
func (p *planner) exhaustion(account string) string {
	return strings.Join(strings.Fields(strings.Join(p.projectOf[account].Exhaustion, " ")), " ")
}
