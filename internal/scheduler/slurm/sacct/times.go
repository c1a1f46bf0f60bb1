package sacct

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"gpuportal/internal/job"
)

// moment is a time as sacct wrote it. A clock time in the hour that repeats in autumn has two readings, and any other
// has the same one twice. Both are zero for a time that has not come.
type moment [2]time.Time

const clockLayout = "2006-01-02T15:04:05"

func parseMoment(column, text string, zone *time.Location) (moment, error) {
	if text == "" || strings.EqualFold(text, "Unknown") || strings.EqualFold(text, "None") {
		return moment{}, nil
	}
	if len(text) == len("1798226306") {
		if seconds, err := strconv.ParseUint(text, 10, 36); err == nil {
			t := time.Unix(int64(seconds), 0).UTC()
			return moment{t, t}, nil
		}
	}
	stamp := strings.Replace(text, " ", "T", 1)
	if len(stamp) == len(clockLayout) {
		// With a zone added, package time takes its fast path.
		if clock, err := time.Parse(time.RFC3339, stamp+"Z"); err == nil {
			return onClocksOf(zone, clock), nil
		}
	}
	for _, layout := range [...]string{clockLayout + "Z0700", time.RFC3339} {
		if t, err := time.Parse(layout, stamp); err == nil {
			t = t.Truncate(time.Second).UTC()
			return moment{t, t}, nil
		}
	}
	return moment{}, fmt.Errorf("the %s %s is not a time such as 2026-10-01T08:00:00; run sacct with SLURM_TIME_FORMAT=%%s", column, job.Quote(text))
}

// onClocksOf returns when a zone's clocks showed what clock shows in UTC.
func onClocksOf(zone *time.Location, clock time.Time) moment {
	offsetAt := func(t time.Time) time.Duration {
		_, seconds := t.In(zone).Zone()
		return time.Duration(seconds) * time.Second
	}
	before, after := offsetAt(clock.Add(-job.Day)), offsetAt(clock.Add(job.Day))
	early, late := clock.Add(-before), clock.Add(-after)
	switch {
	case before == after || offsetAt(late) != after:
		return moment{early, early}
	case offsetAt(early) != before:
		return moment{late, late}
	}
	return moment{early, late}
}

// setTimes chooses the readings that come closest to the time that passed, with the start not before the submission.
func setTimes(r *job.Run, submitted, start, end moment, suspended time.Duration) {
	r.Submitted, r.Start, r.End = submitted[0], start[0], end[0]
	if start[0].Equal(start[1]) && end[0].Equal(end[1]) {
		return
	}
	if start[0].IsZero() || end[0].IsZero() {
		r.HourInDoubt = start[0].IsZero() || !start[0].Equal(start[1])
		return
	}
	best := time.Duration(-1)
	for _, s := range start {
		for _, e := range end {
			miss := (e.Sub(s) - r.Elapsed.Value - suspended).Abs()
			switch {
			case e.Before(s) || s.Before(submitted[0]) && !s.Equal(start[1]):
			case best < 0 || miss < best:
				best = miss
				r.Start = s
				r.End = e
				r.HourInDoubt = false
			case miss == best && !s.Equal(r.Start):
				r.HourInDoubt = true
			}
		}
	}
}

// parseSpan reads [D-][HH:]MM:SS.
func parseSpan(text string) (time.Duration, bool) {
	var total time.Duration
	days, clock, hasDays := strings.Cut(text, "-")
	if !hasDays {
		days, clock = "0", text
	}
	colons := strings.Count(clock, ":")
	for part := range strings.SplitSeq(clock, ":") {
		n, ok := parseCounted(part, time.Second)
		if !ok || n > 100*time.Hour || colons > 2 || colons < 1 || hasDays && colons < 2 {
			return 0, false
		}
		total = total*60 + n
	}
	whole, ok := parseCounted(days, job.Day)
	return whole + total, ok && whole+total <= job.MaxWalltime
}

// parseCounted reads a whole number of some unit of time.
func parseCounted(text string, unit time.Duration) (time.Duration, bool) {
	n, err := strconv.ParseInt(text, 10, 64)
	if err != nil || n < 0 || n > int64(job.MaxWalltime/unit) {
		return 0, false
	}
	return time.Duration(n * int64(unit)), true
}
