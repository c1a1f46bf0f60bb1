package reservation

import (
	"cmp"
	"fmt"
	"slices"
	"sort"
	"time"

	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// slightly is the most, in thousandths, that a saving may ask to cut.
const slightly = 100

// Saving is a cheaper booking that would do if every job were a little shorter.
type Saving struct {
	Booking
	// CutPercent is how much shorter, rounded up, and Sooner how much that takes off the whole.
	CutPercent job.Amount
	Sooner     time.Duration
	Amount     job.Amount
}

// saving finds the smallest cut that pays. Shrinking every job alike shrinks a packing by as much, so it is sure to fit.
func (p *Plan) saving(schedules []schedule) *Saving {
	var best *Saving
	for _, s := range schedules {
		ends := s.ends()
		cut := sort.Search(slightly+1, func(cut int) bool { return p.savingAt(s.booking, ends, cut) != nil })
		if cut > slightly {
			continue
		}
		found := p.savingAt(s.booking, ends, cut)
		if best == nil || cmp.Or(found.CutPercent.Cmp(best.CutPercent), best.Amount.Cmp(found.Amount)) < 0 {
			best = found
		}
	}
	return best
}

// savingAt books each block until its work ends, less some thousandths. It returns nil if that is late, or saves nothing.
func (p *Plan) savingAt(b Booking, ends []seconds, cut int) *Saving {
	s := &Saving{CutPercent: job.Whole(int64(cut)).Div(job.Whole(10))}
	for i, end := range ends {
		days, inTime := p.shortest(ceilDiv(end*seconds(1000-cut), 1000), p.inTime)
		if !inTime {
			return nil
		}
		if end > 0 {
			s.Booking = append(s.Booking, Block{b[i].Offer, days})
			s.Sooner = max(s.Sooner, (end - p.inTime(days)).duration())
		}
	}
	slices.SortFunc(s.Booking, longestFirst)
	s.Amount = p.Best.Price().Sub(s.Price())
	if s.Amount.Sign() <= 0 {
		return nil
	}
	return s
}

// Gain words what a mixed booking saves, if it is the best.
func (p *Plan) Gain() string {
	at := slices.IndexFunc(p.Options, func(o *Option) bool { return !o.Late && !o.Mixed() })
	if at < 0 || !p.Best.Mixed() {
		return ""
	}
	alike := p.Options[at]
	return fmt.Sprintf("Mixing blocks saves %s against %s.", alike.Price().Sub(p.Best.Price()).DisplayIn(p.Site.Unit), alike)
}

// Advice words the saving, if there is one.
func (p *Plan) Advice() string {
	s := p.Saving
	if s == nil {
		return ""
	}
	return fmt.Sprintf("If the work ran %s%% shorter (%s in all), %s would hold it and save %s.",
		s.CutPercent, job.FormatDuration(s.Sooner), s.Booking, s.Amount.DisplayIn(p.Site.Unit))
}

// Doubt says how the plan falls short of certainty, if it does.
func (p *Plan) Doubt() string {
	if !p.Floor.Set {
		return ""
	}
	return fmt.Sprintf("This work has too many possible packings to try them all, so this is only the best that was found. "+
		"No booking under %s can hold it.", p.Floor.Value.DisplayIn(p.Site.Unit))
}

func (p *Plan) longestUsable() time.Duration {
	return p.usable(slices.Max(p.lengths)).duration()
}

// timeObstacles says why no block of any size would do.
func (p *Plan) timeObstacles() []string {
	s, w := p.Site, p.Work
	if !p.LatestStart.IsZero() && p.Start.After(p.LatestStart) {
		return []string{fmt.Sprintf("A block must start within %s, which is by %s, and this one would start on %s. Plan it from %s on.",
			job.Count(s.Reservations.HorizonDays, "day"), s.Moment(p.LatestStart), s.Moment(p.Start),
			s.Moment(p.Start.Add(-time.Duration(s.Reservations.HorizonDays)*job.Day)))}
	}
	if !w.Deadline.IsZero() && !w.Deadline.After(p.Start) {
		return []string{fmt.Sprintf("The deadline is %s, and no block starts before %s.", s.Moment(w.Deadline), s.Moment(p.Start))}
	}
	var found []string
	for row, j := range w.Jobs {
		needed := w.withMargin(j.Time)
		takes := w.Title(row) + " takes " + job.FormatDuration(needed)
		if w.Margin > 0 {
			takes += " with its margin"
		}
		if most := p.longestUsable(); needed > most {
			found = append(found, fmt.Sprintf("%s, and the longest block runs jobs for %s. Split it at a checkpoint.", takes, job.FormatDuration(most)))
		} else if !w.Deadline.IsZero() && p.Start.Add(needed).After(w.Deadline) {
			found = append(found, fmt.Sprintf("%s, so from the first start, %s, it ends on %s. The deadline is %s.",
				takes, s.Moment(p.Start), s.Moment(p.Start.Add(needed)), s.Moment(w.Deadline)))
		}
	}
	return found
}

// sizeObstacles says why offers are too small, unless they have a part in the best booking.
func (p *Plan) sizeObstacles() []string {
	var found []string
	for i := range p.Site.Reservations.Offers {
		offer := &p.Site.Reservations.Offers[i]
		obstacle := p.sizeObstacle(offer)
		if obstacle != "" && (p.Best == nil || !slices.Contains(p.Best.Offers(), offer)) {
			found = append(found, obstacle)
		}
	}
	return found
}

// sizeObstacle names the first job that is too wide for an offer.
func (p *Plan) sizeObstacle(o *site.Offer) string {
	for row, j := range p.Work.Jobs {
		nodes := j.nodes(p.gpusPerNode(o))
		most := p.mostBlocks(o)
		switch {
		case !j.Spread && nodes > o.Nodes:
			return fmt.Sprintf("%s needs %s in one NVLink domain, and %s has %s.", p.Work.Title(row), job.Count(nodes, "node"), o.Name, job.Number(o.Nodes))
		case nodes > most*o.Nodes:
			return fmt.Sprintf("%s needs %s, and a plan can hold %s of %s at most, with %s.",
				p.Work.Title(row), job.Count(nodes, "node"), job.Count(most, "block"), o.Name, job.Count(most*o.Nodes, "node"))
		}
	}
	return ""
}

// tooMuch says how far the quickest fleet falls short.
func (p *Plan) tooMuch(fleets []*fleet) string {
	f := slices.MinFunc(fleets, func(a, b *fleet) int { return cmp.Compare(a.length, b.length) })
	quickest := fmt.Sprintf("The quickest packing found, on %d × %s,", f.count, f.offer.Name)
	ceiling := fmt.Sprintf("A plan can hold %s of it at most.", job.Count(p.mostBlocks(f.offer), "block"))
	if most := p.longestUsable(); f.length.duration() > most {
		return fmt.Sprintf("%s takes %s, and the longest block runs jobs for %s. %s",
			quickest, job.Count(int(ceilDiv(f.length, 24*3600)), "day"), job.FormatDuration(most), ceiling)
	}
	return fmt.Sprintf("%s ends on %s, and the deadline is %s. %s", quickest, p.Site.Moment(p.at(f.length)), p.Site.Moment(p.Work.Deadline), ceiling)
}
