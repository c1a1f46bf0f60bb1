package build

import (
	"context"
	"maps"
	"sync"
	"time"

	"gpuportal/internal/allocation"
	"gpuportal/web/ui"
)

const (
	// A page reads a person's belongings once, and its live updates reuse them for this long.
	belongingsLife = time.Minute
	// A database that is down or slow must not hold up the estimate.
	belongingsTimeout = 2 * time.Second
)

// belongings are a person's projects and saved jobs at one site.
type belongings struct {
	allFunds []allocation.Funds
	saved    []allocation.SavedJob
	// unavailable says that they could not be read.
	unavailable bool
	readAt      time.Time
}

type owner struct {
	person int64
	site   string
}

// shelf keeps the belongings of those who are using the builder now.
type shelf struct {
	projects *allocation.Store

	mutex   sync.Mutex
	kept    map[owner]belongings
	sweptAt time.Time
}

// of returns the visitor's belongings. It reads them anew unless they may be reused and are recent.
func (s *shelf) of(ctx context.Context, visit *ui.Visit, reuse bool) belongings {
	if visit.Person == nil {
		return belongings{}
	}
	key := owner{visit.Person.ID, visit.Site.ID}
	stale := func(_ owner, b belongings) bool { return visit.Now.Sub(b.readAt) > belongingsLife }
	s.mutex.Lock()
	b := s.kept[key]
	s.mutex.Unlock()
	if reuse && !stale(key, b) {
		return b
	}
	b = s.read(ctx, visit)

	s.mutex.Lock()
	defer s.mutex.Unlock()
	if visit.Now.Sub(s.sweptAt) > belongingsLife {
		maps.DeleteFunc(s.kept, stale)
		s.sweptAt = visit.Now
	}
	s.kept[key] = b
	return b
}

func (s *shelf) read(ctx context.Context, visit *ui.Visit) belongings {
	// The next keystroke cancels this request, and must not leave a failure behind.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), belongingsTimeout)
	defer cancel()
	b := belongings{readAt: visit.Now}
	var err error
	if b.allFunds, err = s.projects.FundsOf(ctx, visit.Person, visit.Site.ID); err == nil {
		b.saved, err = s.projects.SavedJobs(ctx, visit.Person, visit.Site)
	}
	if err != nil {
		visit.Log.WarnContext(ctx, "the builder has no balances", "error", err)
		return belongings{unavailable: true, readAt: visit.Now}
	}
	return b
}
