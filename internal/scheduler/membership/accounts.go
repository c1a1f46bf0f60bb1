package membership

import (
	"errors"
	"fmt"
	"slices"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/setting"
	"gpuportal/internal/scheduler/slurm/assoc"
	"gpuportal/internal/site"
)

func readAccounts(f setting.File, at *site.Site) (Listing, error) {
	if ChargedAt(at) != Accounts {
		return Listing{}, fmt.Errorf("the file holds Slurm's associations, and %s runs %s", at.Name, at.Scheduler.Title())
	}
	associations, err := assoc.Read(f)
	if err != nil {
		return Listing{}, err
	}
	if len(associations) == 0 {
		return Listing{}, errors.New("the file has no rows under its header")
	}
	return Listing{Kind: Accounts, Entries: entriesOf(associations)}.sorted().keepClustersOf(at)
}

func entriesOf(associations []assoc.Association) []Entry {
	type place struct{ cluster, account string }
	users, parents := map[place][]string{}, map[place]bool{}
	var places []place
	for _, a := range associations {
		p := place{a.Cluster, a.Account}
		if _, seen := users[p]; !seen {
			places = append(places, p)
			users[p] = nil
		}
		if a.User != "" {
			users[p] = append(users[p], a.User)
		}
		if a.Parent != "" {
			parents[place{a.Cluster, a.Parent}] = true
		}
	}
	return job.Each(places, func(p place) Entry {
		e := Entry{Cluster: p.cluster, Name: p.account, Users: users[p]}
		switch {
		case e.Name == assoc.Root:
			e.NoProject = Root
		case len(e.Users) > 0:
		case parents[p]:
			e.NoProject = Parent
		case len(parents) == 0:
			// Without the column ParentName, any empty account could be a parent.
			e.NoProject = Empty
		}
		return e
	})
}

// keepClustersOf drops the clusters that share Slurm's database with a site. A site with one server may call it anything.
func (l Listing) keepClustersOf(at *site.Site) (Listing, error) {
	clusters := l.Clusters()
	if len(clusters) == 1 && (len(at.Servers) == 1 || clusters[0] == "") {
		return l, nil
	}
	isOthers := func(cluster string) bool {
		return !slices.ContainsFunc(at.Servers, func(s site.Server) bool { return assoc.Name(s.Name) == assoc.Name(cluster) })
	}
	l.Entries = slices.DeleteFunc(l.Entries, func(e Entry) bool { return isOthers(e.Cluster) })
	others := slices.DeleteFunc(clusters, func(cluster string) bool { return !isOthers(cluster) })
	names := job.SomeOf(job.Each(others, job.Quote))
	if len(l.Entries) == 0 {
		return Listing{}, fmt.Errorf("%s has no server named as a cluster in the file (%s); add cluster=NAME to the command, with the site's own", at.Name, names)
	}
	if len(others) > 0 {
		l.Notes = append(l.Notes, fmt.Sprintf("Clusters that are not servers of %s are left out: %s.", at.Name, names))
	}
	return l, nil
}
