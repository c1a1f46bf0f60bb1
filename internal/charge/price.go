package charge

import (
	"fmt"
	"slices"
	"time"

	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// Price is what an hour of some holdings costs, and how that comes about.
type Price struct {
	Unit string
	// Parts has one entry for each rate that applies, which is one unless the job spans models.
	Parts []Part
	// Factor and MinTime come from the queue and the QoS, and Factor also from what the job has chosen.
	Factor  job.Amount
	MinTime time.Duration

	hourly fraction
}

// Part is the holdings that one rate prices.
type Part struct {
	Rate *site.Rate
	// Items follow the rate's terms, and Largest is the index of the dearest.
	Items   []Item
	Largest int

	hourly fraction
	// fellShort says that Slurm's arithmetic took one off a whole figure.
	fellShort bool
}

// Item is one term of a rate applied to a job.
type Item struct {
	Term site.Term
	// Held is how much the job holds, and Billed how much it pays for once shares are rounded up. Memory is in bytes.
	Held, Billed int64
}

// PriceOf prices holdings in a destination. It fails when a model has no rate or a choice no factor, or when the rates count in different units.
func PriceOf(s *site.Site, destination site.Destination, asked Asked, holdings []Holding) (Price, error) {
	price := Price{hourly: whole(job.Amount{})}
	queue := ""
	if destination.Queue != nil {
		queue = destination.Queue.Name
	}
	var err error
	price.Factor, err = asked.factor(s, queue)
	if err != nil {
		return Price{}, err
	}
	for _, holding := range holdings {
		rate := s.RateFor(queue, holding.Model, asked.GPUs)
		if rate == nil {
			return Price{}, fmt.Errorf("%s has no rate for %s nodes in this queue", s.Name, holding.Model)
		}
		unit := s.UnitOf(rate)
		if price.Unit != "" && price.Unit != unit {
			return Price{}, fmt.Errorf("%s charges some of these nodes in %s and others in %s", s.Name, price.Unit, unit)
		}
		price.Unit = unit
		price.partFor(rate).add(holding)
	}
	for i := range price.Parts {
		price.Parts[i].settle()
		price.hourly = price.hourly.add(price.Parts[i].hourly)
	}
	for _, billing := range billings(destination) {
		if billing.Factor != nil {
			price.Factor = price.Factor.Mul(*billing.Factor)
		}
		price.MinTime = max(price.MinTime, billing.MinTime)
	}
	return price, nil
}

// PerHour returns the charge for each hour of a long run.
func (p Price) PerHour() job.Amount { return p.hourly.times(whole(p.Factor)).rounded() }

// For returns the charge for one job, or one array task, that ran for elapsed.
func (p Price) For(elapsed time.Duration) job.Amount {
	return Total(Stretch{p, elapsed})
}

func (p *Price) partFor(rate *site.Rate) *Part {
	at := slices.IndexFunc(p.Parts, func(part Part) bool { return part.Rate == rate })
	if at < 0 {
		items := make([]Item, len(rate.Terms))
		for i, term := range rate.Terms {
			items[i].Term = term
		}
		at = len(p.Parts)
		p.Parts = append(p.Parts, Part{Rate: rate, Items: items})
	}
	return &p.Parts[at]
}

func (p *Part) add(holding Holding) {
	for i := range p.Items {
		p.Items[i].Held += holding.amountOf(p.Items[i].Term)
	}
}

func (p *Part) settle() {
	added, largest, dearest := whole(job.Amount{}), whole(job.Amount{}), whole(job.Amount{})
	for i := range p.Items {
		item := &p.Items[i]
		item.Billed = item.Held
		if quantity := item.Term.Quantity(); p.Rate.RoundUpShares {
			item.Billed = (item.Held + quantity - 1) / quantity * quantity
		}
		hourly := item.hourly()
		if hourly.above(dearest) {
			dearest, p.Largest = hourly, i
		}
		if p.Rate.Adds(item.Term) {
			added = added.add(hourly)
		} else if hourly.above(largest) {
			largest = hourly
		}
	}
	exact := largest.add(added)
	p.hourly = exact
	if !p.Rate.FloorHourly {
		return
	}
	p.hourly = exact.floor()
	if p.Rate.FloatingPoint && !exact.above(p.hourly) && p.fallsShort() {
		p.hourly, p.fellShort = whole(p.hourly.numerator.Sub(one)), true
	}
}

func (i Item) hourly() fraction {
	return fraction{i.Term.Price.Mul(job.Whole(i.Billed)), job.Whole(i.Term.Quantity())}
}
