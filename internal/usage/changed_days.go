package usage

import (
	"context"

	"gpuportal/internal/postgres/db"
)

// stretch is the days in UTC from a run's submission to its end, and the day that it counts on.
type stretch struct{ first, last, end Day }

func stretchOf(r *Run) stretch {
	first := DayOf(r.Facts.Start.UTC())
	if !r.Facts.Submitted.IsZero() {
		first = min(first, DayOf(r.Facts.Submitted.UTC()))
	}
	return stretch{first, DayOf(r.Facts.End.UTC()), r.Day}
}

// writeChangedDays notes the days on which the runs waited or ran, so that the centre's report reads only those again.
func (c *changes) writeChangedDays(ctx context.Context, b book) error {
	stretches := map[stretch]bool{}
	for _, m := range c.moves {
		for _, run := range [...]*Run{m.old, m.run} {
			if run != nil {
				stretches[stretchOf(run)] = true
			}
		}
	}
	p := db.NoteChangedDaysParams{SiteID: b.site}
	for s := range stretches {
		p.FirstDays = append(p.FirstDays, s.first.SQLDate())
		p.LastDays = append(p.LastDays, s.last.SQLDate())
		p.EndDays = append(p.EndDays, s.end.SQLDate())
	}
	return b.q.NoteChangedDays(ctx, p)
}
