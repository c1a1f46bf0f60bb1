package build

import (
	"context"
	"maps"
	"sync"
	"time"

	"gpuportal/internal/usage"
	"gpuportal/web/ui"
)

// keystrokeWait is how long a live update waits for the runs of a new name. If they come later, the next update has them.
const keystrokeWait = 25 * time.Millisecond

// lookup is one reading of a person's runs of a name. Its runs are set once done is closed.
type lookup struct {
	name   string
	readAt time.Time
	done   chan struct{}
	runs   []usage.Run
}

func (l *lookup) isDone() bool {
	select {
	case <-l.done:
		return true
	default:
		return false
	}
}

// earlierRuns keeps the runs of the name that each person last typed. A person has one lookup under way at most.
type earlierRuns struct {
	ledger *usage.Ledger

	mutex   sync.Mutex
	kept    map[owner]*lookup
	sweptAt time.Time
}

// named returns the visitor's own recent runs of a name, or none if they cannot be had in time.
func (s *earlierRuns) named(ctx context.Context, visit *ui.Visit, name string, live bool) []usage.Run {
	if visit.Person == nil || name == "" {
		return nil
	}
	l, isNew := s.lookUp(ctx, visit, name, live)
	if isNew || !live {
		wait := readTimeout
		if live {
			wait = keystrokeWait
		}
		select {
		case <-l.done:
		case <-time.After(wait):
		}
	}
	if l.name != name || !l.isDone() {
		return nil
	}
	return l.runs
}

func (s *earlierRuns) lookUp(ctx context.Context, visit *ui.Visit, name string, reuse bool) (l *lookup, isNew bool) {
	key := owner{visit.Person.ID, visit.Site.ID}
	stale := func(_ owner, l *lookup) bool { return visit.Now.Sub(l.readAt) > cacheLife }
	s.mutex.Lock()
	defer s.mutex.Unlock()
	l = s.kept[key]
	if l != nil && (!l.isDone() || reuse && l.name == name && !stale(key, l)) {
		return l, false
	}
	if visit.Now.Sub(s.sweptAt) > cacheLife {
		maps.DeleteFunc(s.kept, stale)
		s.sweptAt = visit.Now
	}
	l = &lookup{name: name, readAt: visit.Now, done: make(chan struct{})}
	s.kept[key] = l
	go s.read(context.WithoutCancel(ctx), *visit, l)
	return l, true
}

func (s *earlierRuns) read(ctx context.Context, visit ui.Visit, l *lookup) {
	defer close(l.done)
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	var err error
	l.runs, err = s.ledger.OwnRunsNamed(ctx, visit.Viewer, visit.Site.ID, l.name, usage.DayOf(visit.Site.Local(visit.Now)))
	if err != nil {
		visit.Log.WarnContext(ctx, "the builder has no earlier runs", "error", err)
	}
}
