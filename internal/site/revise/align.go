package revise

import (
	"cmp"
	"errors"
	"slices"

	"gpuportal/internal/site"
	"gpuportal/internal/site/sitefile"
)

// alignNames returns the three sites with each renamed part called the same in all, so that they can be merged part by part.
func (m *merger) alignNames(base, ours, theirs *site.Site) (_, _, _ *site.Site) {
	if !mayRename(base, ours) && !mayRename(base, theirs) {
		return base, ours, theirs
	}
	baseCopy, baseErr := sitefile.Copy(base)
	ourCopy, ourErr := sitefile.Copy(ours)
	theirCopy, theirErr := sitefile.Copy(theirs)
	if errors.Join(baseErr, ourErr, theirErr) != nil {
		return base, ours, theirs // A rename then merges as one part retired and one added.
	}
	for _, l := range namedLists {
		a := alignment{m, l, baseCopy, ourCopy, theirCopy}
		a.align()
	}
	return baseCopy, ourCopy, theirCopy
}

// alignment is the work of alignNames on one list.
type alignment struct {
	*merger
	list               namedList
	base, ours, theirs *site.Site
}

func (a alignment) align() {
	byUs := a.list.pairs(a.base, a.ours)
	byThem := a.list.pairs(a.base, a.theirs)
	theirKeys := map[string]string{}
	for _, p := range byThem {
		if slices.ContainsFunc(byUs, func(ours pair) bool { return ours.old == p.old }) {
			theirKeys[p.old] = p.next
		} else {
			a.takeTheirName(p)
		}
	}
	for _, p := range byUs {
		a.giveOurName(p, cmp.Or(theirKeys[p.old], p.old))
	}
}

// takeTheirName is for a part that only they renamed.
func (a alignment) takeTheirName(p pair) {
	l, ours := a.list, a.list.in(a.ours)
	theirPart := l.in(a.theirs).byKey[p.next]
	name := *nameOf(theirPart)
	switch {
	case ours.has(p.next): // We gave the name to another part, so theirs keeps the one that it had.
		a.clash(l.pathOf(p.next), ours.byKey[p.next], theirPart)
		l.rename(a.theirs, p.next, *nameOf(l.in(a.base).byKey[p.old]))
		return
	case ours.has(p.old):
		l.rename(a.ours, p.old, name)
	default: // We retired it.
		a.clash(l.pathOf(p.next), ours.byKey[p.old], theirPart)
	}
	l.rename(a.base, p.old, name)
}

// giveOurName is for a part that we renamed, and that they have under theirKey if they kept it.
func (a alignment) giveOurName(p pair, theirKey string) {
	l, theirs := a.list, a.list.in(a.theirs)
	ourPart := l.in(a.ours).byKey[p.next]
	name := *nameOf(ourPart)
	switch {
	case !theirs.has(theirKey), theirKey != p.next && theirs.has(p.next): // They retired it, or gave the name to another part.
		a.clash(l.pathOf(p.next), ourPart, theirs.byKey[p.next])
		return
	case theirKey != p.old && theirKey != p.next:
		a.conflicts = append(a.conflicts, Conflict{l.pathOf(p.next).Child("name"), name, *nameOf(theirs.byKey[theirKey])})
	}
	l.rename(a.theirs, theirKey, name)
	l.rename(a.base, p.old, name)
}
