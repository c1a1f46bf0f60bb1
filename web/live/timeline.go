package live

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"gpuportal/internal/cluster"
	"gpuportal/internal/job"
)

const dayAndTime = "Mon 15:04"

// band is one of the heads of a timeline.
type band struct {
	class, title string
	of           func(cluster.Split) int
}

// bands go from the bottom of the plot to its top.
var bands = [...]band{
	{"used", "running", func(s cluster.Split) int { return s.Running }},
	{"waiting", "planned", func(s cluster.Split) int { return s.Planned }},
	{"spare", "free", func(s cluster.Split) int { return s.Free }},
	{"reserved", "reserved", func(s cluster.Split) int { return s.Reserved }},
	{"maintenance", "in maintenance", func(s cluster.Split) int { return s.Maintenance }},
	{"down", "down", func(s cluster.Split) int { return s.Down }},
}

// nextDay is one model's timeline, laid out as a plot and as a list.
type nextDay struct {
	id   string
	plot plot
	axis axis
	rows []dayRow
	// maintenance is a sentence on the first, if there is any.
	maintenance string
}

// dayRow is the state at a time.
type dayRow struct {
	when  string
	split cluster.Split
}

// words reads "1 running, 15 free and 4 down".
func (r dayRow) words() string {
	var parts []string
	for _, b := range bands {
		if n := b.of(r.split); n > 0 {
			parts = append(parts, job.Number(n)+" "+b.title)
		}
	}
	return job.List(parts, "and")
}

func (sc scene) nextDays() []nextDay {
	var days []nextDay
	for _, f := range sc.Feeds {
		timelines := f.Timelines(sc.site)
		for i := range timelines {
			days = append(days, sc.nextDayOf(&timelines[i]))
		}
	}
	return days
}

// undrawn says which servers have no timeline, and why. It is empty if all have one.
func (sc scene) undrawn() string {
	old := job.Where(sc.listed(), func(f *cluster.Feed) bool { return !f.SeesAhead() })
	if len(old) == 0 {
		return ""
	}
	return "Nothing is drawn for " + sc.names(old) + " until there is a newer listing."
}

func (sc scene) nextDayOf(t *cluster.Timeline) nextDay {
	noun := "GPU"
	if !t.HasGPUs {
		noun = sc.site.CPUNoun(t.Model)
	}
	d := nextDay{
		id:   "day-" + t.Model.Name,
		plot: plot{title: cmp.Or(t.Model.Title, t.Model.Name), summary: job.Count(t.Total, noun) + " in all.", top: float64(t.Total)},
		axis: axis{cluster.TimelineSteps, "over the next 24 hours", sc.hourTicks(t)},
		rows: sc.dayRows(t),

		maintenance: sc.maintenance(t, noun),
	}
	heights := make([]float64, cluster.TimelineSteps)
	for _, b := range bands {
		if !slices.ContainsFunc(t.Steps[:], func(s cluster.Split) bool { return b.of(s) > 0 }) {
			continue
		}
		for i, s := range t.Steps {
			heights[i] += float64(b.of(s))
		}
		d.plot.layers = slices.Insert(d.plot.layers, 0, layer{b.class, b.title, steps(heights, d.plot.top)})
	}
	return d
}

// startOf returns when a step begins, in the site's zone.
func (sc scene) startOf(t *cluster.Timeline, step int) time.Time {
	return sc.site.Local(t.Start.Add(time.Duration(step) * cluster.TimelineStep))
}

// maintenance says how much the day's first maintenance takes, and when. It is empty if there is none.
func (sc scene) maintenance(t *cluster.Timeline, noun string) string {
	taken := job.Each(t.Steps[:], func(s cluster.Split) int { return s.Maintenance })
	from := slices.IndexFunc(taken, func(count int) bool { return count > 0 })
	if from < 0 {
		return ""
	}
	until, end := len(taken), "onwards"
	if length := slices.Index(taken[from:], 0); length > 0 {
		until = from + length
		end = "until " + sc.startOf(t, until).Format(dayAndTime)
	}
	start := "now"
	if from > 0 {
		start = sc.startOf(t, from).Format(dayAndTime)
	}
	words := fmt.Sprintf("Maintenance takes %s from %s %s.", job.Count(slices.Max(taken[from:until]), noun), start, end)
	if slices.ContainsFunc(taken[until:], func(count int) bool { return count > 0 }) {
		words += " More follows."
	}
	return words
}

// hourTicks marks the start, and every sixth hour of the site's clock that leaves room for the names.
func (sc scene) hourTicks(t *cluster.Timeline) []tick {
	const roomForName = 20
	ticks := []tick{{0, "now"}}
	for step := 1; step < cluster.TimelineSteps; step++ {
		at := sc.startOf(t, step)
		if at.Hour()%6 != 0 || at.Hour() == sc.startOf(t, step-1).Hour() {
			continue
		}
		// In a zone such as Nepal's, no step begins on the hour.
		mark := tick{float64(step) - float64(at.Minute())/cluster.TimelineStep.Minutes(), at.Format("15:00")}
		switch {
		case step < roomForName || step > cluster.TimelineSteps-roomForName:
			mark.name = ""
		case at.Hour() == 0:
			mark.name = at.Format("Mon")
		}
		ticks = append(ticks, mark)
	}
	return ticks
}

// dayRows has a row for each change, or for each hour with a change where that would make too many.
func (sc scene) dayRows(t *cluster.Timeline) []dayRow {
	const mostRows, stepsInHour = 24, int(time.Hour / cluster.TimelineStep)
	every := 1
	if len(slices.Compact(slices.Clone(t.Steps[:]))) > mostRows {
		every = stepsInHour
	}
	rows := []dayRow{{"Now", t.Steps[0]}}
	for step := every; step < cluster.TimelineSteps; step += every {
		if t.Steps[step] != rows[len(rows)-1].split {
			rows = append(rows, dayRow{sc.startOf(t, step).Format(dayAndTime), t.Steps[step]})
		}
	}
	return rows
}
