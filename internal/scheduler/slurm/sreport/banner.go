package sreport

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"time"

	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// order tells the two reports apart. Only the one by account has subtotals.
type order string

const (
	byAccount order = "Cluster/Account/User Utilization"
	byUser    order = "Cluster/User/Account Utilization"
)

// banner is the lines above the table, which -n leaves out.
type banner struct {
	order order
	// times runs from the period's first second to its last.
	times, seconds string
	// counted is CPU, or TRES where -T was given.
	counted, unit string
}

var (
	titleLine = regexp.MustCompile(`(\w[\w/]* Utilization|Top \d+ Users|Job Sizes) (.+) \((\d+) secs\)`)
	unitLine  = regexp.MustCompile(`(?:Usage|Time) reported in (?:(CPU|TRES) )?(\w+)`)
)

// line is a line of the report, with its number.
type line struct {
	number int
	text   string
}

// cutBanner also drops what stands above the banner, such as the command, and sreport's own messages.
func cutBanner(texts []string) (b banner, rest []line, err error) {
	for i, text := range texts {
		switch {
		case strings.Contains(text, " secs)") && titleLine.MatchString(text):
			if b.order != "" {
				return b, nil, refuse(InReport, "a second report begins on line %d; give one at a time", i+1)
			}
			title := titleLine.FindStringSubmatch(text)
			b.order, b.times, b.seconds = order(title[1]), title[2], title[3]
			if b.order != byAccount && b.order != byUser {
				return b, nil, refuse(InReport, "this is sreport's %s; make the report “cluster AccountUtilizationByUser”", job.Quote(title[1]))
			}
			rest = nil
		case strings.Contains(text, " reported in ") && unitLine.MatchString(text):
			unit := unitLine.FindStringSubmatch(text)
			b.counted, b.unit = unit[1], unit[2]
		case strings.Trim(text, " \t") != "" && !strings.HasPrefix(text, "sreport: "):
			rest = append(rest, line{i + 1, text})
		}
	}
	return b, rest, nil
}

// period takes each edge from the banner or from what was given, which must agree.
func (b banner) period(s *site.Site, given Given) (start, end time.Time, err error) {
	first, last, _ := strings.Cut(b.times, " - ")
	start, startErr := moment(s, first)
	end, endErr := moment(s, last)
	if cmp.Or(startErr, endErr) != nil {
		start, end = time.Time{}, time.Time{}
	} else {
		end = end.Add(time.Second)
	}
	if start, err = edge(s, InStart, start, given.Start, 0); err != nil {
		return start, end, err
	}
	if end, err = edge(s, InEnd, end, given.End, time.Hour-time.Second); err != nil {
		return start, end, err
	}
	if !end.After(start) {
		return start, end, refuse(InEnd, "the end must be after the start; one whole day ends on the next day's date")
	}
	seconds := strconv.Itoa(int(end.Sub(start) / time.Second))
	if b.seconds != "" && b.seconds != seconds {
		return start, end, refuse(InReport, "the report's period has %s seconds, and %s on the site's clocks; run sreport with TZ=%s", b.seconds, seconds, s.Zone.Location())
	}
	return start, end, nil
}

// moment also reads what SLURM_TIME_FORMAT=%s prints.
func moment(s *site.Site, text string) (time.Time, error) {
	seconds, err := strconv.ParseUint(text, 10, 32)
	if err != nil || len(text) < len("1000000000") {
		return s.ParseMoment(text)
	}
	return s.Local(time.Unix(int64(seconds), 0)), nil
}

// edge widens a given time to a whole hour, as sreport did.
func edge(s *site.Site, in Input, printed time.Time, given string, widening time.Duration) (time.Time, error) {
	if given == "" && printed.IsZero() {
		return printed, refuse(in, "the report does not say its period; give the start and the end that sreport was given, or make it without -n")
	}
	if given == "" {
		return printed, nil
	}
	at, err := moment(s, given)
	if err != nil {
		return at, refuse(in, "%s", err)
	}
	at = WholeHour(s.Local(at.Add(widening)))
	if !printed.IsZero() && !printed.Equal(at) {
		return at, refuse(in, "the report's own %s is %s, and not %s; give none", in, s.Moment(printed), s.Moment(at))
	}
	return at, nil
}

// WholeHour goes back to the start of the hour on a time's own clocks, which may be half an hour from UTC's.
func WholeHour(at time.Time) time.Time {
	return at.Truncate(time.Minute).Add(-time.Duration(at.Minute()) * time.Minute)
}

var units = map[string]time.Duration{"seconds": time.Second, "minutes": time.Minute, "hours": time.Hour}

func (b banner) unitOr(given string) (time.Duration, error) {
	printed := strings.ToLower(b.unit)
	name := cmp.Or(strings.ToLower(given), printed)
	switch {
	case name == "":
		return 0, refuse(InUnit, "the report does not say its unit; give seconds, minutes or hours, as sreport's -t had it (minutes without -t)")
	case units[name] == 0:
		return 0, refuse(InUnit, "the unit is seconds, minutes or hours, and not %s", job.Quote(name))
	case printed != "" && printed != name:
		return 0, refuse(InUnit, "the report says that it counts %s, and not %s; give no unit", printed, name)
	}
	return units[name], nil
}
