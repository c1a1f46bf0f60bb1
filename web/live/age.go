package live

import (
	"cmp"
	"slices"
	"time"

	"gpuportal/internal/cluster"
	"gpuportal/internal/job"
)

// roughly keeps the two largest units of a length of time.
func roughly(d time.Duration) string {
	switch {
	case d >= 3*job.Day:
		text := job.Count(int(d/job.Day), "day")
		if hours := (d % job.Day).Truncate(time.Hour); hours > 0 {
			text += " " + job.FormatDuration(hours)
		}
		return text
	case d >= time.Minute:
		d = d.Truncate(time.Minute)
	}
	return job.FormatDuration(max(0, d))
}

// clock writes a moment in the site's zone, with as much of its date as tells it from today.
func (sc scene) clock(at time.Time) string {
	local := sc.site.Local(at)
	if local.Format(time.DateOnly) == sc.site.Local(sc.now).Format(time.DateOnly) {
		return local.Format("15:04 MST")
	}
	return local.Format("Mon 2 Jan 15:04 MST")
}

// age is that of the oldest snapshot on the page. There must be one.
func (sc scene) age() string {
	oldest := slices.MinFunc(sc.listed(), func(a, b cluster.Feed) int { return a.Taken.Compare(b.Taken) })
	return "As of " + sc.clock(oldest.Taken) + ", " + roughly(oldest.Age) + " ago"
}

func (sc scene) stale() bool {
	return slices.ContainsFunc(sc.listed(), func(f cluster.Feed) bool { return !f.Fresh })
}

// warning says what is wrong with a server's feed, if anything is.
func (sc scene) warning(f cluster.Feed) string {
	subject := sc.nameOf(f)
	var failure string
	if f.Failed {
		failure = " The collector could not read the scheduler at " + sc.clock(f.Reported) + "."
		if f.Failure != "" {
			failure += " It reports: " + f.Failure
		}
	}
	switch {
	case f.Reported.IsZero():
		return "No collector reports on " + subject + ", so its nodes and jobs are left out."
	case f.Taken.IsZero():
		return "Nothing is known yet of the nodes and jobs of " + subject + "." + failure
	case !f.Fresh:
		return "Out of date: " + subject + " was last listed " + roughly(f.Age) + " ago, and may have changed since." + failure
	case f.Failed:
		return subject + " is shown as it was " + roughly(f.Age) + " ago." + failure
	}
	return ""
}

// unlistedReservations is the caveat for what is foreseen on some servers. It is empty if their reservations are known.
func (sc scene) unlistedReservations(feeds ...cluster.Feed) string {
	lacking := job.Where(feeds, func(f *cluster.Feed) bool { return f.Fresh && !f.ListsReservations })
	if len(lacking) == 0 {
		return ""
	}
	return "The reservations of " + sc.names(lacking) + " were not listed, so maintenance is not weighed."
}

func (sc scene) names(feeds []*cluster.Feed) string {
	return job.List(job.Each(feeds, func(f *cluster.Feed) string { return sc.nameOf(*f) }), "and")
}

// nameOf is the site's own name where it has only one server.
func (sc scene) nameOf(f cluster.Feed) string { return cmp.Or(sc.serverName(f.Server), sc.site.Name) }
