package pbslist

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/record"
)

// recurrence is an iCalendar rule, as pbs_rsub -r takes it, with its blanks filled in from one of its times.
type recurrence struct {
	// period is an hour, a day or a week, and interval how many of them pass from one that has times to the next.
	period   time.Duration
	interval int
	// days and hours are empty where any will do.
	days, hours []string
}

var periods = map[string]time.Duration{"HOURLY": time.Hour, "DAILY": job.Day, "WEEKLY": 7 * job.Day}

// laterStarts returns the times of a rule that follow one of them, within record.RepeatsListed.
// It leaves the rule's end to the reservation's count, which PBS works out from COUNT or UNTIL.
func laterStarts(rule string, first time.Time) ([]time.Time, error) {
	r, err := readRecurrence(rule, first)
	if err != nil {
		return nil, err
	}
	var starts []time.Time
	for passed := time.Hour; passed <= record.RepeatsListed; passed += time.Hour {
		at := first.Add(passed).In(first.Location())
		if (r.periodOf(at)-r.periodOf(first))%int64(r.interval) == 0 && allows(r.days, dayOf(at)) && allows(r.hours, hourOf(at)) {
			starts = append(starts, at.UTC())
		}
	}
	return starts, nil
}

func readRecurrence(rule string, first time.Time) (recurrence, error) {
	r, known := recurrence{interval: 1}, true
	for part := range strings.SplitSeq(strings.ToUpper(rule), ";") {
		switch key, value, _ := strings.Cut(strings.TrimSpace(part), "="); key {
		case "FREQ":
			r.period = periods[value]
		case "INTERVAL":
			r.interval, _ = strconv.Atoi(value) // One that is no number is refused below.
		case "BYDAY":
			r.days = strings.Split(value, ",")
		case "BYHOUR":
			r.hours = job.Each(strings.Split(value, ","), func(hour string) string { return cmp.Or(strings.TrimLeft(hour, "0"), "0") })
		case "COUNT", "UNTIL", "":
		default:
			known = false
		}
	}
	if !known || r.period == 0 || r.interval < 1 {
		return r, errors.New("its later times are left out, since the portal reads only hourly, daily and weekly rules with INTERVAL, BYDAY and BYHOUR")
	}
	if r.hours == nil && r.period > time.Hour {
		r.hours = []string{hourOf(first)}
	}
	if r.days == nil && r.period > job.Day {
		r.days = []string{dayOf(first)}
	}
	return r, nil
}

// periodOf numbers the hours, days or weeks by the clock on the wall. Weeks begin on Monday.
func (r recurrence) periodOf(at time.Time) int64 {
	const sinceMonday = 3 * job.Day // 1970 began on a Thursday.
	_, offset := at.Zone()
	return (at.Unix() + int64(offset) + int64(sinceMonday.Seconds())) / int64(r.period.Seconds())
}

func allows(only []string, word string) bool { return len(only) == 0 || slices.Contains(only, word) }

func dayOf(at time.Time) string { return strings.ToUpper(at.Weekday().String()[:2]) }

func hourOf(at time.Time) string { return strconv.Itoa(at.Hour()) }
