package report

import (
	"context"
	"maps"
	"math"
	"time"

	"gpuportal/internal/allocation"
	"gpuportal/internal/cluster"
	"gpuportal/internal/postgres/db"
	"gpuportal/internal/usage"
)

// mostDaysAtOnce bounds the runs that are in memory together.
const mostDaysAtOnce = 31

// batch is consecutive days that are read together. None of their runs counts on a later day than lastEnd.
type batch struct {
	allocation.Span
	lastEnd usage.Day
	days    map[usage.Day]digest
}

// refresh reads the days of a span whose runs have changed, or that were never read. If it is cancelled, the batches that it finished are kept.
func (d *digests) refresh(ctx context.Context, q *db.Queries, span allocation.Span) error {
	rows, err := q.ListChangedDays(ctx, db.ListChangedDaysParams{SiteID: d.site.ID, FirstDay: (span.First - 1).SQLDate(), LastDay: (span.Last + 1).SQLDate()})
	if err != nil {
		return err
	}
	for _, b := range d.stale(rows, span) {
		if err := d.read(ctx, q, b); err != nil {
			return err
		}
		maps.Copy(d.days, b.days)
	}
	return nil
}

func (d *digests) stale(rows []db.ListChangedDaysRow, span allocation.Span) []*batch {
	inUTC := make(map[usage.Day]db.ListChangedDaysRow, len(rows))
	for _, row := range rows {
		inUTC[usage.DayOfSQL(row.Day)] = row
	}
	var batches []*batch
	var b *batch
	for day := span.First; day <= span.Last; day++ {
		// A day of the site's lies across two of UTC's.
		early := inUTC[usage.DayOf(d.startOf(day).UTC())]
		late := inUTC[usage.DayOf(d.startOf(day+1).Add(-time.Nanosecond).UTC())]
		changes := early.Changes + late.Changes
		if changes == d.days[day].changes {
			continue
		}
		if b == nil || b.Last != day-1 || b.Days() == mostDaysAtOnce {
			b = &batch{Span: allocation.Span{First: day}, days: map[usage.Day]digest{}}
			batches = append(batches, b)
		}
		b.Last = day
		b.lastEnd = max(b.lastEnd, usage.DayOfSQL(early.LastEnd), usage.DayOfSQL(late.LastEnd))
		b.days[day] = digest{changes, map[place]*cell{}}
	}
	return batches
}

func (d *digests) read(ctx context.Context, q *db.Queries, b *batch) error {
	since, until := d.startOf(b.First), d.startOf(b.Last+1)
	runs, err := q.ListRunsHolding(ctx, db.ListRunsHoldingParams{SiteID: d.site.ID, Since: since, Until: until, LastEnd: b.lastEnd.SQLDate()})
	if err != nil {
		return err
	}
	for _, run := range runs {
		d.apportion(b, run)
	}
	waits, err := q.ListWaits(ctx, db.ListWaitsParams{SiteID: d.site.ID, Since: since, Until: until, LastEnd: b.lastEnd.SQLDate(), Most: math.MaxInt64})
	if err != nil {
		return err
	}
	for _, row := range waits {
		day, inBatch := b.days[d.dayOf(row.SubmittedAt)]
		if row.OnGpus && inBatch {
			then, _ := d.history.At(row.StartedAt)
			c := day.cell(d.placeOf(row.Server, row.Queue, row.Model))
			c.waits = append(c.waits, cluster.WaitOf(then.Site, row))
		}
	}
	for _, day := range b.days {
		for _, c := range day.cells {
			c.pack()
		}
	}
	return nil
}

// apportion spreads a run evenly from its start to its end, and gives each day of the batch its part.
func (d *digests) apportion(b *batch, run db.ListRunsHoldingRow) {
	at := d.placeOf(run.Server, run.Queue, run.Model)
	held := gpuSeconds{run.GPUSeconds, float64(run.MeasuredGPUSeconds), float64(run.IdleGPUSeconds), float64(run.BusyGPUSeconds)}
	// One that ends at midnight held nothing on the day after.
	first := d.dayOf(run.StartedAt)
	last := max(first, d.dayOf(run.EndedAt.Add(-time.Nanosecond)))
	for day := max(first, b.First); day <= min(last, b.Last); day++ {
		c := b.days[day].cell(at)
		if !run.GpusKnown {
			if day == last {
				c.leftOut++
			}
			continue
		}
		share := 1.0
		if first < last {
			share = overlap(run.StartedAt, run.EndedAt, d.startOf(day), d.startOf(day+1)) / run.EndedAt.Sub(run.StartedAt).Seconds()
		}
		c.held.add(held, share)
		c.people = d.people.append(c.people, run.Person)
		c.projects = d.projects.append(c.projects, run.ProjectCode)
		if day == last {
			c.runs++
		}
	}
}

// overlap returns the seconds that two stretches of time share.
func overlap(from, to, otherFrom, otherTo time.Time) float64 {
	return max(0, min(to.Sub(from), otherTo.Sub(from))-max(0, otherFrom.Sub(from))).Seconds()
}
