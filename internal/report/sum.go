package report

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"gpuportal/internal/allocation"
	"gpuportal/internal/cluster"
	"gpuportal/internal/job"
	"gpuportal/internal/usage"
)

// sum is a row while it is being added up.
type sum struct {
	Row
	cells []*cell
}

// sums are the rows of one table, by name.
type sums map[string]*sum

func (all sums) of(name string) *sum {
	if all[name] == nil {
		all[name] = &sum{Row: Row{Name: name}}
	}
	return all[name]
}

func (r *Report) addUp(d *digests, days allocation.Span) {
	total, hardware, queues, months := &sum{}, sums{}, sums{}, sums{}
	for day := days.First; day <= days.Last; day++ {
		available, cells := r.availableOn(d, day), d.days[day].cells
		if len(available) == 0 && len(cells) == 0 {
			continue
		}
		r.Covered = allocation.Span{First: cmp.Or(r.Covered.First, day), Last: day}
		month := months.of(day.Time().Format(MonthLayout))
		for model, s := range available {
			if s.seconds == 0 {
				continue
			}
			for _, row := range [...]*sum{total, month, hardware.of(model)} {
				row.available += s.seconds
				row.Assumed = row.Assumed || s.assumed
			}
		}
		for at, c := range cells {
			compared := available.counts(at.model)
			for _, row := range [...]*sum{total, month, hardware.of(at.model), queues.of(at.queue)} {
				row.add(c, compared)
			}
		}
	}
	r.Total, r.Hardware, r.Queues, r.Months = total.row(d), hardware.rows(d), queues.rows(d), months.rows(d)
}

// availableOn leaves out the time before the ledger's first day and after its latest run, of which it lacks runs.
func (r *Report) availableOn(d *digests, day usage.Day) installed {
	if day < r.LedgerBegins {
		return nil
	}
	return d.installedBetween(d.startOf(day), job.Earlier(d.startOf(day+1), r.LedgerEnds))
}

func (s *sum) add(c *cell, compared bool) {
	s.cells = append(s.cells, c)
	s.Runs += c.runs
	s.LeftOut += c.leftOut
	s.held.add(c.held, 1)
	if compared {
		s.compared += c.held.allocated
	}
}

func (all sums) rows(d *digests) []Row {
	return job.Each(slices.Sorted(maps.Keys(all)), func(name string) Row { return all[name].row(d) })
}

// row works out the figures that are no sums.
func (s *sum) row(d *digests) Row {
	s.Users = distinct(job.Each(s.cells, func(c *cell) []int32 { return c.people }), d.people)
	s.Projects = distinct(job.Each(s.cells, func(c *cell) []int32 { return c.projects }), d.projects)
	s.Waits, s.EnoughWaits = cluster.WaitsAmong(job.Each(s.cells, func(c *cell) []time.Duration { return c.waits })...)
	return s.Row
}

func distinct(lists [][]int32, names numbering) (count int) {
	seen := make([]bool, len(names))
	for _, list := range lists {
		for _, number := range list {
			if !seen[number] {
				seen[number] = true
				count++
			}
		}
	}
	return count
}
