package catalog

import (
	"bytes"
	"slices"
	"sort"
	"time"

	"gpuportal/internal/site"
	"gpuportal/internal/site/revise"
	"gpuportal/internal/site/sitefile"
)

// Revision is one published version of a site. It never changes.
type Revision struct {
	Site *site.Site
	// Number counts from 1. A withdrawn revision leaves a gap.
	Number int
	// From is when it comes into force. The first revision also covers all earlier time.
	From        time.Time
	PublishedAt time.Time
	By, Reason  string
	// BuiltIn marks a revision that came with the portal.
	BuiltIn bool
	// Renames lead to it from the revision before.
	Renames revise.Renames
}

// History is the revisions of one site that were not withdrawn, in order of both Number and From. It must not be changed.
type History []Revision

// Since returns the revision in force at a time, and all later ones.
func (h History) Since(at time.Time) History {
	started := sort.Search(len(h), func(i int) bool { return h[i].From.After(at) })
	return h[max(0, started-1):]
}

// At returns the revision in force at a time. Only an empty history has none.
func (h History) At(at time.Time) (Revision, bool) {
	if len(h) == 0 {
		return Revision{}, false
	}
	return h.Since(at)[0], true
}

// Scheduled returns the revision that was published for a later time than now, if there is one.
func (h History) Scheduled(now time.Time) (Revision, bool) {
	last := h.latest()
	// One that was published for at once, by a server whose clock is ahead, is not scheduled.
	return last, last.From.After(now) && last.From.After(last.PublishedAt)
}

// Current returns the last revision that is not scheduled, which is the one to edit. An empty history gives the zero Revision.
func (h History) Current(now time.Time) Revision {
	if _, found := h.Scheduled(now); found {
		h = h[:len(h)-1]
	}
	return h.latest()
}

// latest returns the zero Revision for an empty history.
func (h History) latest() Revision {
	if len(h) == 0 {
		return Revision{}
	}
	return h[len(h)-1]
}

// Numbered returns the revision with that number, unless it was withdrawn.
func (h History) Numbered(number int) (Revision, bool) {
	at, found := slices.BinarySearchFunc(h, number, func(r Revision, number int) int { return r.Number - number })
	if !found {
		return Revision{}, false
	}
	return h[at], true
}

// After returns the first revision with a higher number.
func (h History) After(number int) (Revision, bool) {
	at := slices.IndexFunc(h, func(r Revision) bool { return r.Number > number })
	if at < 0 {
		return Revision{}, false
	}
	return h[at], true
}

// Edited reports whether anyone has published a revision that did not come with the portal.
func (h History) Edited() bool {
	return slices.ContainsFunc(h, func(r Revision) bool { return !r.BuiltIn })
}

// installed returns the last revision that came with the portal, or the zero Revision.
func (h History) installed() Revision {
	for _, r := range slices.Backward(h) {
		if r.BuiltIn {
			return r
		}
	}
	return Revision{}
}

// says reports whether the revision says just what s does.
func (r Revision) says(s *site.Site) bool {
	if r.Site == nil {
		return false
	}
	old, oldErr := sitefile.Marshal(r.Site)
	next, nextErr := sitefile.Marshal(s)
	return oldErr == nil && nextErr == nil && bytes.Equal(old, next)
}
