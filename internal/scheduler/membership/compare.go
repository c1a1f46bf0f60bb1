package membership

import (
	"slices"

	"gpuportal/internal/scheduler/slurm/assoc"
)

// Side says which side alone has a project or a member.
type Side string

// The sides.
const (
	OnlyInPortal    Side = "only_in_portal"
	OnlyInScheduler Side = "only_in_scheduler"
)

// Difference is a project, or a member of one, that only one side has.
type Difference struct {
	Side Side
	// User is empty where it is the whole account or group.
	Cluster, Name, User string
}

// Compare sets each cluster of the listing beside a site's projects. The members of a project that one side lacks are not listed too.
func (l Listing) Compare(roster []assoc.Project) []Difference {
	var all []Difference
	for _, cluster := range l.Clusters() {
		all = append(all, l.compareOn(cluster, roster)...)
	}
	return all
}

func (l Listing) compareOn(cluster string, roster []assoc.Project) []Difference {
	var associations []assoc.Association
	noProject := map[string]bool{}
	for _, e := range l.Entries {
		if e.Cluster != cluster {
			continue
		}
		noProject[l.Kind.Spell(e.Name)] = e.NoProject != ""
		associations = append(associations, assoc.Association{Account: e.Name})
		for _, user := range e.Users {
			associations = append(associations, assoc.Association{Account: e.Name, User: user})
		}
	}
	d := assoc.Spelling(l.Kind.Spell).Compare(roster, associations)
	var all []Difference
	for _, name := range d.UnknownAccounts {
		if !noProject[name] {
			all = append(all, Difference{OnlyInScheduler, cluster, name, ""})
		}
	}
	for _, m := range d.ExtraMembers {
		all = append(all, Difference{OnlyInScheduler, cluster, m.Account, m.User})
	}
	for _, name := range d.MissingAccounts {
		all = append(all, Difference{OnlyInPortal, cluster, name, ""})
	}
	for _, m := range d.MissingMembers {
		if _, whole := slices.BinarySearch(d.MissingAccounts, m.Account); !whole {
			all = append(all, Difference{OnlyInPortal, cluster, m.Account, m.User})
		}
	}
	return all
}
