package queues

import (
	"strconv"
	"time"

	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// stripStart is the day on which the calendar strip begins.
const stripStart = time.Monday

// stretch is part of the strip, in minutes from its start.
type stretch struct{ start, length int }

func onStrip(t site.WeekTime) int {
	return (int(t) - int(stripStart)*site.MinutesPerDay + site.MinutesPerWeek) % site.MinutesPerWeek
}

// openStretches cuts a window that runs past the strip's end in two.
func openStretches(q *site.Queue) []stretch {
	var stretches []stretch
	for _, w := range q.Windows {
		start := onStrip(w.Opens)
		fitting := min(w.Minutes(), site.MinutesPerWeek-start)
		stretches = append(stretches, stretch{start, fitting})
		if fitting < w.Minutes() {
			stretches = append(stretches, stretch{0, w.Minutes() - fitting})
		}
	}
	return stretches
}

func nowOnStrip(s *site.Site, now time.Time) int {
	local := s.Local(now)
	return onStrip(site.WeekTime(int(local.Weekday())*site.MinutesPerDay + local.Hour()*60 + local.Minute()))
}

func percent(minutes int) string {
	return strconv.FormatFloat(100*float64(minutes)/site.MinutesPerWeek, 'f', 2, 64) + "%"
}

func dayName(day int) string { return ((stripStart + time.Weekday(day)) % 7).String()[:3] }

func windowsText(s *site.Site, q *site.Queue) string {
	spans := job.Each(q.Windows, func(w site.Window) string { return "from " + w.Opens.String() + " to " + w.Closes.String() })
	return "It takes jobs at any time, and runs them " + job.List(spans, "and") + " (" + s.Zone.String() + ")."
}
