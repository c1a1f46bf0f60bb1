package parts

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"gpuportal/internal/charge"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
	"gpuportal/web/ui"
)

var resources = []ui.Option{
	option(site.GPU, "GPUs"), option(site.Node, "nodes"), option(site.CPU, "CPUs"), option(site.Memory, "memory"),
	option(site.Shard, "shards"), option(site.MPS, "MPS shares"),
}

// unit is what the part's prices are counted in.
func (p Part) unit() string {
	switch item := p.item.(type) {
	case *site.Rate:
		return p.site.UnitOf(item)
	case *site.Money:
		return item.Currency
	}
	return p.site.Unit
}

// terms is a rate's rows of prices.
func (p Part) terms(d site.Description, list reflect.Value) Field {
	cells := func(item reflect.Value) []Field {
		term, _ := reflect.TypeAssert[*site.Term](item.Addr())
		return termCells(term, p.cells(d, item))
	}
	return rows(list, cells, func(item reflect.Value) string {
		term, _ := reflect.TypeAssert[site.Term](item)
		return termWords(term, p.unit())
	})
}

// termCells makes one cell of per and per_memory. The resource is read first, and says which of the two is typed there.
func termCells(t *site.Term, cells []Field) []Field {
	cells[0] = cells[0].among(resources)
	at := slices.IndexFunc(cells, func(cell Field) bool { return cell.Name == "per" })
	count, memory := cells[at], cells[at+1]
	if t.Resource == site.Memory {
		cells[at] = memory
	}
	cells[at].set = func(v Value) error {
		if t.Resource != site.Memory {
			return count.set(v)
		}
		return memory.set(Value{cmp.Or(v.First(), job.GiB.String())})
	}
	return slices.Delete(cells, at+1, at+2)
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
		return r.Model + " in " + r.Queue + r.JobsText()
	}
	return cmp.Or(r.Queue, r.Model, "any job") + r.JobsText()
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
	for i, key := range models.keys(p.site) {
		m := &p.site.Models[i]
		served := rate.Queue == "" || slices.ContainsFunc(p.site.Queues, func(q site.Queue) bool { return q.Name == rate.Queue && p.site.Serves(&q, m) })
		prices := p.site.Rate(rate.Queue, m.Name) == rate || p.site.RateFor(rate.Queue, m.Name, false) == rate
		if !served || !prices || faulty(models.path.Child(key)) {
			continue
		}
		if price, err := charge.NodePriceAt(p.site, rate, m); err == nil {
			lines = append(lines, m.Name+": "+price.PerHour().RateIn(price.Unit))
		}
	}
	return lines
}
