package demo

import (
	"slices"
	"sort"
	"time"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler"
)

// backfill plays a site's scheduler through one round. A job starts as soon as the placer finds room for it that delays no
// job before it. Until then, nodes are kept for it from the first time at which it is sure to have them.
type backfill struct {
	calendar
	now time.Duration
	// events are in order, the next one last.
	events []event
	// turns are all the jobs so far, and queued those that wait for room, in the order in which they are served.
	turns, queued []*turn
}

type event struct {
	at     time.Duration
	happen func()
}

// playRound returns the jobs that the routines submit in a round.
func (w workload) playRound() []*turn {
	b := &backfill{calendar: newCalendar(w.hosts)}
	for _, m := range w.maintenance {
		b.add(m)
		b.at(m.until, func() { b.release(m) })
	}
	for _, r := range w.routines {
		d := r.dice()
		b.at(r.firstSubmission(d), func() { b.submit(r, d) })
	}
	for len(b.events) > 0 {
		next := b.events[len(b.events)-1]
		b.now, b.events = next.at, b.events[:len(b.events)-1]
		next.happen()
	}
	return b.turns
}

// at adds an event after the others of its time. Nothing happens once the round is over.
func (b *backfill) at(at time.Duration, happen func()) {
	if at < round {
		place := sort.Search(len(b.events), func(i int) bool { return b.events[i].at <= at })
		b.events = slices.Insert(b.events, place, event{at, happen})
	}
}

// submit adds a routine's next job, and has the one after it follow.
func (b *backfill) submit(r *routine, d dice) {
	submitted, left := b.now, max(1, r.tasks)
	again := func() {
		if left--; left == 0 {
			b.at(r.nextSubmission(submitted, b.now, d), func() { b.submit(r, d) })
		}
	}
	for task := range left {
		t := b.newTurn(r, task, d)
		switch r.rhythm {
		case held, hopeless:
			t.end = min(round, b.now+r.every)
			b.at(t.end, again)
		case chained:
			b.chain(t, d)
		case nowAndThen, backToBack:
			b.queue(t, again)
		}
	}
}

// chain queues a job, and then submits the next, which is held until that one has ended.
func (b *backfill) chain(t *turn, d dice) {
	var next *turn
	b.at(b.now+leastGap, func() { next = b.newTurn(t.routine, 0, d) })
	b.queue(t, func() { b.chain(next, d) })
}

// newTurn returns a job that is held for the rest of the round, unless it is queued.
func (b *backfill) newTurn(r *routine, task int, d dice) *turn {
	t := &turn{routine: r, task: task, submitted: b.now, queued: round, start: round, end: round, arrival: len(b.turns)}
	t.endState, t.takes = r.fate(d)
	b.turns = append(b.turns, t)
	return t
}

func (b *backfill) queue(t *turn, ended func()) {
	t.queued, t.ended = b.now, ended
	b.queued = slices.Insert(b.queued, sort.Search(len(b.queued), func(i int) bool { return t.before(b.queued[i]) }), t)
	b.serve(nil)
}

func (b *backfill) release(ended *booking) {
	b.remove(ended)
	b.serve(slices.Clip(ended.shares))
}

// serve goes through the queue once. It passes over a job whose plan still holds, unless something that was freed is of use to it.
func (b *backfill) serve(freed []*share) {
	var taken []*share
	for _, t := range b.queued {
		plan, sp := t.planAt(b.now), t.spanFrom(b.now)
		needsPlan := plan == nil || plan.from <= b.now || plan.meetsAny(taken)
		if !needsPlan && !slices.ContainsFunc(freed, func(s *share) bool { return b.usable(s.host, sp) != nil }) {
			continue
		}
		switch p := b.place(sp); {
		case p != nil:
			taken = append(taken, b.begin(t, p).shares...)
		case needsPlan:
			taken = append(taken, b.keepNodesFor(t).shares...)
		default:
			continue
		}
		if plan != nil {
			b.remove(plan)
			freed = append(freed, plan.shares...)
		}
	}
	b.queued = slices.DeleteFunc(b.queued, func(t *turn) bool { return t.seat != nil })
}

func (b *backfill) keepNodesFor(t *turn) *booking {
	plan := b.firstRoom(t, b.now)
	plan.keptFor, plan.made = t, b.now
	for _, s := range plan.shares {
		s.whole = s.whole || scheduler.TraitsOf(t.estimate.Site.Scheduler).PlansWholeNodes
	}
	t.plans = append(t.plans, plan)
	b.add(plan)
	b.at(plan.from, func() { b.serve(nil) })
	return plan
}

func (b *backfill) begin(t *turn, p *job.Placement) *booking {
	t.seat, t.start, t.end = t.bookingOf(p, b.now), b.now, b.now+t.takes
	if t.end > round {
		t.endState, t.end = job.Cancelled, round
	}
	b.add(t.seat)
	b.at(t.end, func() {
		b.release(t.seat)
		t.ended()
	})
	return t.seat
}
