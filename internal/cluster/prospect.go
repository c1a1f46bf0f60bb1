package cluster

import (
	"fmt"
	"slices"
	"time"

	"gpuportal/internal/estimate"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// prospect is what a job can expect in one queue.
type prospect struct {
	*search
	feed  *Feed
	quota quota
}

// prospectsOf returns one for each queue that could run the job, in the order in which the scheduler tries them.
func (f *Feed) prospectsOf(sub Submission) []*prospect {
	if !f.Fresh {
		return nil
	}
	return job.Each(sub.WithRivals(), func(e *estimate.Estimate) *prospect {
		c := sub.viewOf(f.calendarOf(e.Site, e.Destination.Queue))
		return &prospect{search: c.search(e), feed: f, quota: f.quotaOf(sub.User, e, sub.waiting)}
	})
}

// viewOf returns a calendar without the job's own plan, if it may have one.
func (sub Submission) viewOf(c *calendar) *calendar {
	if sub.waiting == nil {
		return c
	}
	if sub.unplanned[c] == nil {
		sub.unplanned[c] = c.without(sub.waiting.ID)
	}
	return sub.unplanned[c]
}

func (p *prospect) queue() *site.Queue { return p.Destination.Queue }

// end is when the job must be sure of its nodes until, if it starts now.
func (p *prospect) end() moment { return momentOf(p.At) + lengthOf(p.Walltime) }

// vacanciesNow returns what the job could be started on at once, which is nothing while a limit or the queue holds it.
func (p *prospect) vacanciesNow() []*job.Vacancy {
	if p.quota.why != "" || p.end() > closing(p.Site, p.queue(), p.At) {
		return nil
	}
	return p.unkept(p.end()).vacanciesTo(p.end())
}

// unkept leaves out the nodes that waiting jobs may keep before an end, unseen.
func (p *prospect) unkept(end moment) *search {
	return p.without(func(pool *Node) bool { return p.feed.mayKeep(p.Site, p.queue(), pool, end) > 0 })
}

// closing returns when a queue stops running jobs, which is the moment itself if it runs none then.
func closing(s *site.Site, q *site.Queue, at time.Time) moment {
	switch {
	case !Open(s, q, at):
		return momentOf(at)
	case len(q.Windows) == 0:
		return never
	}
	return momentOf(s.Openings(q, at)[0].Closes)
}

// later answers for a job that would not start now.
func (p *prospect) later() Start {
	unknown := func(reason string) Start { return Start{When: StartUnknown, Reason: reason} }
	switch {
	case p.queue().Stopped:
		return unknown(p.queue().Name + " is starting no jobs.")
	case !p.hasNodes():
		return unknown("The scheduler lists no node that the portal knows could run it.")
	case p.quota.until == never:
		return unknown(p.quota.why)
	}
	ahead := 0
	alone := p.without(func(pool *Node) bool {
		jobs := p.feed.ahead(p.Site, p.queue(), pool, func(*Backlog) bool { return true })
		ahead = max(ahead, jobs)
		return jobs > 0
	})
	if by, found := p.firstStart(alone); found && !p.sharesUntold() {
		return Start{When: StartsBy, By: by, Reason: p.obstacle()}
	}
	switch {
	case p.sharesUntold():
		return unknown("The scheduler does not say how many shares of its GPUs are free.")
	case ahead > 0 && p.feed.NoBackfill:
		return unknown(fmt.Sprintf("It would be behind %s, and the scheduler starts jobs strictly in turn.", job.Count(ahead, "waiting job")))
	case ahead > 0:
		return unknown(fmt.Sprintf("%s It would be behind %s that the scheduler has set no nodes aside for.", p.obstacle(), job.Count(ahead, "waiting job")))
	case len(p.queue().Windows) > 0:
		return unknown(p.obstacle() + " None of the queue's next openings has room for all of it.")
	}
	return unknown(p.obstacle() + " Some of the nodes that it needs are down, or taken with no end in sight.")
}

// firstStart returns the time by which the job would have started, with a moment for the scheduler to come to it.
func (p *prospect) firstStart(s *search) (time.Time, bool) {
	const step = 5 * time.Minute
	spans := []site.Opening{{Opens: p.At, Closes: never.time()}}
	if len(p.queue().Windows) > 0 {
		spans = p.Site.Openings(p.queue(), p.At)
	}
	for _, span := range spans {
		first := max(momentOf(span.Opens), momentOf(p.At), p.quota.until)
		last := momentOf(span.Closes) - secondsOf(p.Walltime.Value)
		if first > last || !s.hasNodes() {
			continue
		}
		if start, found := s.earliest(first, last); found {
			return start.time().Add(leeway + step - time.Second).Truncate(step), true
		}
	}
	return time.Time{}, false
}

// obstacle says why the job would not start now.
func (p *prospect) obstacle() string {
	closes := closing(p.Site, p.queue(), p.At)
	switch {
	case p.quota.why != "":
		return p.quota.why
	case closes == momentOf(p.At):
		return p.queue().Name + " runs jobs only at certain times."
	case p.end() > closes:
		return "It would not end before " + p.queue().Name + " closes."
	}
	cut := p.lastEnd()
	switch {
	case cut == nil:
		return "Too little is free now."
	case cut.until >= p.end():
		return "The free nodes may be kept for a waiting job."
	case cut.until <= momentOf(p.At.Add(leeway)) && cut.cutBy == Planned:
		return "Waiting jobs will take the room that there is."
	}
	return fmt.Sprintf("There is room only until %s, on %s.", cut.cutBy.Event(), clock(p.Site, cut.until.time()))
}

// Event names the beginning of such a booking, as in "before the maintenance".
func (k BookingKind) Event() string {
	switch k {
	case Maintenance:
		return "the maintenance"
	case Reserved:
		return "a reservation"
	case Planned, Running:
	}
	return "a waiting job's planned start"
}

// sharesUntold reports whether the job wants shares of nodes whose listing does not say how many are free.
func (p *prospect) sharesUntold() bool {
	if p.Placement.Shares().Count == 0 {
		return false
	}
	c := p.calendar
	for i := range c.nodes {
		untold := func(v Vnode) bool { return v.Shares.Kind == "" || v.Shares.Uncounted() }
		if pool := c.poolOf[i]; pool >= 0 && p.needs[pool].Set && slices.ContainsFunc(c.nodes[i].Vnodes, untold) {
			return true
		}
	}
	return false
}
