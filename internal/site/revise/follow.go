package revise

import (
	"reflect"
	"slices"

	"gpuportal/internal/site"
)

// Renaming runs a change that may give a part another name, which it returns. The part's statuses follow, and so does whatever
// refers to it, unless another part keeps the old name. The reference is empty for a part that nothing refers to.
func Renaming(s *site.Site, reference site.Reference, from string, change func() (to string)) {
	var to string
	KeepStatuses(s, func() {
		to = change()
		// A unit is no part of its own, and is among the site's names for as long as anything mentions it.
		namesakeStays := reference != site.ToUnit && slices.Contains(s.Names(reference), from)
		if reference != "" && !namesakeStays {
			Follow(s.Mentions(reference), from, to)
		}
	})
	if reference == site.ToQueue && to != from {
		KeepRates(s, from, to)
	}
}

// Follow makes the mentions of a name into mentions of another.
func Follow(mentions []*string, from, to string) {
	for _, name := range mentions {
		if *name == from {
			*name = to
		}
	}
}

// KeepStatuses runs a change that may rename parts, and moves each status to its fact's new path.
func KeepStatuses(s *site.Site, change func()) {
	// A pointer to a fact outlasts a change of its path.
	held := map[any]site.Status{}
	for f := range s.Fields() {
		status, listed := s.Statuses[f.Path]
		if listed {
			held[f.Value.Addr().Interface()] = status
		}
	}
	change()
	s.Statuses = site.Statuses{}
	for f := range s.Fields() {
		status, listed := held[f.Value.Addr().Interface()]
		if listed {
			s.Statuses[f.Path] = status
		}
	}
}

// KeepRates keeps a renamed queue's prices, where its namesake on another server still needs them under the old name.
// A queue that takes the name of one on another server with the same prices shares that one's rates.
func KeepRates(s *site.Site, from, to string) {
	for _, rate := range s.Rates {
		if rate.Queue != from || slices.ContainsFunc(s.Rates, func(r site.Rate) bool { return r.Queue == to && r.Model == rate.Model && r.Only() == rate.Only() }) {
			continue
		}
		status := s.Statuses.Within("rates", rate.Key())
		rate.Queue, rate.Terms = to, slices.Clone(rate.Terms)
		s.Rates = append(s.Rates, rate)
		path := site.Path("rates").Child(rate.Key())
		if s.Statuses.At(path) != status {
			s.Statuses[path] = status
		}
	}
	var kept []site.Rate
	for _, rate := range s.Rates {
		if !slices.ContainsFunc(kept, func(earlier site.Rate) bool { return reflect.DeepEqual(earlier, rate) }) {
			kept = append(kept, rate)
		}
	}
	s.Rates = kept
}
