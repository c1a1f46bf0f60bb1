package revise

import (
	"maps"
	"strings"

	"gpuportal/internal/site"
)

// ConfirmChanged makes documented each figure of next that differs from old's, unless its status was changed with it.
func ConfirmChanged(old, next *site.Site) {
	for _, c := range Diff(old, next) {
		if c.Kind == Changed && old.Statuses.At(c.Path) == next.Statuses.At(c.Path) {
			next.SetStatus(figureOf(c.Path), site.Documented)
		}
	}
	DropDanglingStatuses(next)
}

// figureOf widens a path to what an admin sets as one: a rate with its terms, or a list whose items have no names.
func figureOf(path site.Path) site.Path {
	text, _, _ := strings.Cut(string(path), ".#")
	if site.Path("rates").Covers(path) {
		text = strings.TrimSuffix(text, ".terms")
	}
	return site.Path(text)
}

// DropDanglingStatuses removes those of parts that are gone.
func DropDanglingStatuses(s *site.Site) {
	dangling := maps.Clone(s.Statuses)
	for f := range s.Fields() {
		delete(dangling, f.Path)
	}
	for path := range dangling {
		delete(s.Statuses, path)
	}
}
