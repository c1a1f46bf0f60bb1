package allocation

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"gpuportal/internal/access"
	"gpuportal/internal/errcode"
	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/membership"
	"gpuportal/internal/scheduler/slurm/assoc"
)

// MaxListed is the most projects and members together that one load of a listing adds.
const MaxListed = 50_000

// ListedRows turns the chosen accounts or groups into rows, which hold only the members that their projects lack.
func (s *Store) ListedRows(ctx context.Context, v access.Viewer, siteID string, l membership.Listing, c membership.Choice) ([]Row, []membership.LeftOut, error) {
	known, err := s.knownNames(ctx, v, siteID)
	if err != nil {
		return nil, nil, err
	}
	chosen, leftOut := l.Choose(c, func(name string) bool { return known.projects[known.spell(name)] != nil })
	var rows []Row
	adding := 0
	for _, e := range chosen {
		row := known.rowOf(e, l.Kind)
		rows = append(rows, row)
		adding += len(row.Members)
		if known.projects[known.spell(e.Name)] == nil {
			adding++
		}
	}
	if adding > MaxListed {
		return nil, nil, errcode.Refuse("", "that would add %s projects and members, and one load may add %s; take a part first, such as [a-m]*",
			job.Number(adding), job.Number(MaxListed))
	}
	return rows, leftOut, nil
}

// knownNames leads from the scheduler's spelling of a name to what the portal has under it.
type knownNames struct {
	spell func(name string) string
	// projects are under their codes, former and present.
	projects map[string]*assoc.Project
	// users holds only the names that have capitals.
	users map[string]string
}

func (s *Store) knownNames(ctx context.Context, v access.Viewer, siteID string) (knownNames, error) {
	roster, err := s.Roster(ctx, v, siteID)
	if err != nil {
		return knownNames{}, err
	}
	k := knownNames{spell: membership.ChargedAt(s.site(siteID)).Spell, projects: map[string]*assoc.Project{}, users: map[string]string{}}
	for i, p := range roster {
		for _, code := range p.FormerCodes {
			k.projects[k.spell(code)] = &roster[i]
		}
	}
	for i, p := range roster {
		k.projects[k.spell(p.Code)] = &roster[i]
	}
	users, err := s.q.ListUserNamesWithCapitals(ctx, siteID)
	for _, user := range users {
		k.users[k.spell(user)] = user
	}
	return k, err
}

func (k knownNames) rowOf(e membership.Entry, kind membership.Kind) Row {
	name := k.spell(e.Name)
	p := cmp.Or(k.projects[name], &assoc.Project{Code: name})
	row := Row{Code: p.Code, Listed: true}
	switch {
	case p.Code == name:
	case k.spell(p.Code) == name:
		row.Notes = []string{"Slurm spells it " + name + ", and so do its runs: change the project's code to that"}
	default:
		row.Notes = []string{"The " + string(kind) + " " + e.Name + " has a former code of this project"}
	}
	has := map[string]bool{}
	for _, user := range p.Members {
		has[k.spell(user)] = true
	}
	for _, user := range e.Users {
		if kind == membership.Accounts {
			user = cmp.Or(k.users[user], user)
		}
		if !has[k.spell(user)] {
			has[k.spell(user)] = true
			row.Members = append(row.Members, RowMember{Newcomer: Newcomer{User: user, Role: access.Member}})
		}
	}
	return row
}

// listedMembers adds members whose names all differ, and says so in one change, since there may be thousands.
func (l *loader) listedMembers(ctx context.Context, p Project, members []inColumn) error {
	if len(members) == 0 {
		return nil
	}
	all, err := l.Members(ctx, access.Operator(), p)
	if err != nil {
		return err
	}
	said := slices.Clone(*l.said)
	var added []string
	for _, m := range members {
		*l.said = nil
		if err := l.fault(m.column, l.member(ctx, p, all, m.Member)); err != nil {
			return err
		}
		if len(*l.said) > 0 {
			added = append(added, m.Label())
		}
	}
	if len(added) > 0 {
		said = append(said, "Added "+job.Count(len(added), "member")+": "+strings.Join(added, ", "))
	}
	*l.said = said
	return nil
}
