package changes

import (
	"slices"
	"strings"

	"gpuportal/internal/site"
	"gpuportal/internal/site/revise"
	"gpuportal/web/policy/edit/parts"
)

// ForUsers words what a revision changes, without what is only for admins: statuses, orders, the patterns of hosts' names
// and which projects a queue admits.
func ForUsers(old, next *site.Site) []Row {
	c := revise.Compare(old, next)
	told := ratesOfNewModels(c)
	rows := slices.DeleteFunc(Rows(c), func(r Row) bool {
		field := strings.TrimPrefix(string(r.Path), string(r.Path.Parent())+".")
		return r.Kind == revise.Restated || r.Kind == revise.Reordered || r.Kind == revise.Changed && onlyForAdmins(field) || told[r.Path]
	})
	for i := range rows {
		r := &rows[i]
		if r.Kind == revise.Added || r.Kind == revise.Removed {
			r.Old, r.New = "", ""
		}
		r.Facts = slices.DeleteFunc(r.Facts, func(f parts.Fact) bool { return r.Kind == revise.Removed || onlyForAdmins(f.Field) })
		for j := range r.Facts {
			r.Facts[j].Words = strings.TrimPrefix(r.Facts[j].Words, parts.AllModels)
		}
	}
	return rows
}

func onlyForAdmins(field string) bool { return field == "projects" || field == "hosts" }

// ratesOfNewModels returns the rates that are among the facts of an added model.
func ratesOfNewModels(c revise.Comparison) map[site.Path]bool {
	paths := map[site.Path]bool{}
	for _, rate := range c.Next.Rates {
		paths[site.Path("rates").Child(rate.Key())] = rate.Model != "" && c.Old.Model(rate.Model) == nil
	}
	return paths
}
