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
	// A page reads a person's data once, and its live updates reuse them for this long.
	cacheLife = time.Minute
	// A database that is down or slow must not hold up the estimate.
	readTimeout = 2 * time.Second
)

// userData is a person's projects and saved jobs at one site.
type userData struct {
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

// userCache keeps the projects and saved jobs of those who are using the builder now.
type userCache struct {
	projects *allocation.Store

	mutex   sync.Mutex
	kept    map[owner]userData
	sweptAt time.Time
}

// of returns the visitor's projects and saved jobs. It reads them anew unless they may be reused and are recent.
func (s *userCache) of(ctx context.Context, visit *ui.Visit, reuse bool) userData {
	if visit.Person == nil {
		return userData{}
	}
	key := owner{visit.Person.ID, visit.Site.ID}
	stale := func(_ owner, b userData) bool { return visit.Now.Sub(b.readAt) > cacheLife }
	s.mutex.Lock()
	b := s.kept[key]
	s.mutex.Unlock()
	if reuse && !stale(key, b) {
		return b
	}
	b = s.read(ctx, visit)

	s.mutex.Lock()
	defer s.mutex.Unlock()
	if visit.Now.Sub(s.sweptAt) > cacheLife {
		maps.DeleteFunc(s.kept, stale)
		s.sweptAt = visit.Now
	}
	s.kept[key] = b
	return b
}

func (s *userCache) read(ctx context.Context, visit *ui.Visit) userData {
	// The next keystroke cancels this request, and must not leave a failure behind.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), readTimeout)
	defer cancel()
	b := userData{readAt: visit.Now}
	var err error
	b.allFunds, err = s.projects.FundsOf(ctx, visit.Person, visit.Site.ID)
	if err == nil {
		b.saved, err = s.projects.SavedJobs(ctx, visit.Person, visit.Site)
	}
	if err != nil {
		visit.Log.WarnContext(ctx, "the builder has no balances", "error", err)
		return userData{unavailable: true, readAt: visit.Now}
	}
	return b
}
