package parts

import (
	"cmp"
	"slices"
	"strings"

	"gpuportal/internal/charge"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
	"gpuportal/web/ui"
)

var rates = Kind{
	Slug: "rates", Title: "Rates", Noun: "rate", Broad: true, path: "rates",
	Help:  "The price of an hour of what a job holds. The most specific applies: queue and model, then queue, then model, then neither.",
	shelf: of[site.Rate]{list: func(s *site.Site) *[]site.Rate { return &s.Rates }, sections: rateFields},
}

func rateFields(s *site.Site, r *site.Rate) []Section {
	return []Section{
		section("",
			oneOf("queue", &r.Queue, optionsOf(s.Queues, func(q site.Queue) string { return q.Name })).blank("any").help("It applies only in queues of this name."),
			oneOf("node model", &r.Model, modelOptions(s)).blank("any").help("It applies only on these nodes."),
			oneOf("unit", &r.Unit, optionsOf(s.Units(), itself)).as(Line).blank(s.Unit).help("Only where it is not the site's own."),
		),
		section("Price",
			rows("prices", &r.Terms, func(t *site.Term) []Field { return termFields(s, t, s.UnitOf(r)) }, func(t site.Term) string { return termWords(t, s.UnitOf(r)) }).listed().
				help("Each row prices an hour of one resource, such as 37.86 per 4 GPUs, or 0.25 per 1 GB of memory."),
			usually("prices combine as", &r.Combine, option(site.Sum, "their sum"), option(site.Max, "the largest")).listed().help("Slurm's MAX_TRES takes the largest."),
			tick("round shares up", &r.RoundUpShares).help("Each row counts whole multiples of its quantity."),
			tick("cut to a whole number", &r.FloorHourly).help("The hourly figure loses its fraction, as Slurm's billing does."),
		),
	}
}

var resources = []ui.Option{option(site.GPU, "GPUs"), option(site.Node, "nodes"), option(site.CPU, "CPUs"), option(site.Memory, "memory")}

func termFields(s *site.Site, t *site.Term, unit string) []Field {
	// The resource is read first, and says which of the two a quantity is.
	quantity := func() Field {
		if t.Resource == site.Memory {
			return size("per", &t.PerMemory)
		}
		return count("per", &t.Per)
	}
	per := quantity().blank("1")
	per.set = func(v Value) error {
		if t.Resource == site.Memory && len(v) == 0 {
			v = Value{job.GiB.String()}
		}
		return quantity().set(v)
	}
	return []Field{
		oneOf("resource", &t.Resource, resources),
		price("price an hour", &t.Price, unit),
		per,
		oneOf("GPU type", &t.GPUType, gpuTypeOptions(s)).blank("any"),
	}
}

func termWords(t site.Term, unit string) string {
	if t.Quantity() <= 0 {
		return t.Price.ExactFigure(unit) + " " + unit
	}
	return charge.TermText(t, unit)
}

// pricedThing tells a term from the others of its rate: " of h100 GPUs".
func pricedThing(r *site.Rate, t site.Term) string {
	at := slices.IndexFunc(resources, func(o ui.Option) bool { return o.Value == string(t.Resource) })
	if len(r.Terms) == 1 || at < 0 {
		return ""
	}
	return " of " + strings.TrimSpace(t.GPUType+" "+resources[at].Label)
}

func rateName(r *site.Rate) string {
	if r.Queue != "" && r.Model != "" {
		return r.Model + " in " + r.Queue
	}
	return cmp.Or(r.Queue, r.Model, "any job")
}

// HasPrices reports whether the kind's parts have NodePrices.
func (k *Kind) HasPrices() bool { return k == &rates }

// NodePrices checks a rate: what one whole node of each model that it prices costs an hour, before any queue's factor.
// It takes the site's problems, and says nothing where one would make the figure wrong.
func (p Part) NodePrices(problems site.FieldErrors) []string {
	rate, isRate := p.item.(*site.Rate)
	faulty := func(path site.Path) bool {
		return slices.ContainsFunc(problems, func(problem site.FieldError) bool { return path.Covers(problem.Path) })
	}
	if !isRate || faulty(p.Path()) {
		return nil
	}
	var lines []string
	for i, key := range models.shelf.keys(p.site) {
		m := &p.site.Models[i]
		served := rate.Queue == "" || slices.ContainsFunc(p.site.Queues, func(q site.Queue) bool { return q.Name == rate.Queue && p.site.Serves(&q, m) })
		if !served || p.site.Rate(rate.Queue, m.Name) != rate || faulty(models.path.Child(key)) {
			continue
		}
		if price, err := charge.NodePrice(p.site, site.Destination{Queue: &site.Queue{Name: rate.Queue}}, m); err == nil {
			lines = append(lines, m.Name+": "+price.PerHour().RateIn(price.Unit))
		}
	}
	return lines
}

var charging = Kind{
	Slug: "charging", Title: "Charging", Help: "What a job pays for.", path: "charging",
	shelf: of[site.Charging]{
		one: func(s *site.Site) *site.Charging { return &s.Charging },
		sections: func(_ *site.Site, c *site.Charging) []Section {
			const open = " While this is assumed, estimates give both prices."
			return []Section{section("",
				tick("shared jobs pay for their vnodes", &c.SharedPaysForVnodes).on(site.PBS).help("A shared job pays for the GPUs of every vnode that it touches."+open),
				tick("jobs with place=excl pay for whole nodes", &c.ExclHoldsNode).on(site.PBS).help("Otherwise they pay for the vnodes that they touch."+open),
				tick("node failures are free", &c.WaiveNodeFailure).help("A run that is lost to a node failure is not charged."),
				tick("accounting leaves GPUs out", &c.GPUsNotRecorded).help("A run whose record shows no GPU may have held some."),
			)}
		},
	},
}
