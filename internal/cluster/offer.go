package cluster

import (
	"time"

	"gpuportal/internal/estimate"
	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/reason"
	"gpuportal/internal/site"
)

// Offer is a change to a job with which it would start now. Its estimate is of the nodes that it would land on.
type Offer struct {
	Kind           estimate.ShapeKind
	Label, GivesUp string
	*estimate.Estimate
}

// Caution is for a job with commands of its user's own. It is empty if the offer cannot make them wrong.
func (o Offer) Caution() string {
	if o.Kind != estimate.SmallerSize && o.Kind != estimate.OtherHardware {
		return ""
	}
	return "Its commands stay as they are, so they must not count on the old nodes or GPUs."
}

// Offers returns the nearest requests that would start now, the nearest first. A job that would start gets none.
func (v View) Offers(sub Submission) []Offer {
	f := v.feedOf(sub)
	if f == nil || f.doubtAbout(sub) != "" || v.StartsNow(sub) {
		return nil
	}
	land := func(e *estimate.Estimate) *estimate.Estimate {
		if sub.waiting != nil && (Offer{Estimate: e}).Commands(sub.waiting) == nil {
			return nil
		}
		return v.landNow(sub.changedTo(e))
	}
	roomFor := func(e *estimate.Estimate) (room estimate.Room) {
		for _, p := range f.prospectsOf(sub.changedTo(e)) {
			if gap := p.gap(); gap.Length > room.Length {
				room.Gap = gap
			}
			nodes, _ := p.unkept(p.end()).roomTo(p.end())
			room.Nodes = max(room.Nodes, nodes)
		}
		return room
	}
	return job.Each(sub.Shapes(roomFor, land), func(s estimate.Shape) Offer { return Offer{s.Kind, s.Label, s.GivesUp, s.Estimate} })
}

func (sub Submission) changedTo(e *estimate.Estimate) Submission {
	sub.Estimate = e
	return sub
}

// OffersFor returns those for a queued job, which its own plan does not stand in the way of. Each has Commands.
func (v View) OffersFor(s *site.Site, j *Job, at time.Time) []Offer {
	reading := j.read(s)
	if j.State != job.Queued || j.InReservation || reading.Incomplete || reason.KindOf(j.Reason) == reason.ForOther {
		return nil
	}
	e := estimate.Request(s, reading.Request, at)
	return v.Offers(Submission{Estimate: &e, User: j.User, Options: reading.Others, waiting: j, unplanned: map[*calendar]*calendar{}})
}

// gap returns the longest that the job could run for if it started now.
func (p *prospect) gap() estimate.Gap {
	cut := p.unkept(momentOf(p.At)).lastEnd()
	if cut == nil {
		return estimate.Gap{}
	}
	if closes := closing(p.Site, p.queue(), p.At); closes < cut.until {
		return estimate.Gap{Length: timeUntil(p.At, closes), Before: p.queue().Name + " closes"}
	}
	return estimate.Gap{Length: timeUntil(p.At, cut.until), Before: cut.cutBy.Event()}
}

// timeUntil returns the longest time limit to ask for so as to end by then. It leaves the user a few minutes to submit in.
func timeUntil(at time.Time, end moment) time.Duration {
	const toSubmit = 3 * time.Minute
	left := min(end-momentOf(at), secondsOf(job.MaxWalltime))
	return max(0, time.Duration(left)*time.Second-leeway-toSubmit).Truncate(estimate.LeastGap)
}
