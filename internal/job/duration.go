package job

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// Day is 24 hours of run time, whatever the clocks do.
const Day = 24 * time.Hour

var (
	clockTime     = regexp.MustCompile(`^(?:(\d+)-)?(\d+)(?::(\d+))?(?::(\d+))?$`)
	durationPart  = regexp.MustCompile(`^([\d.,]*\d) ?([a-z]*)(?:,? (?:and )?)?`)
	clockUnits    = [...]time.Duration{Day, time.Hour, time.Minute, time.Second}
	durationNames = [...]string{" h", " min", " s"}
)

type quantity struct {
	number string
	unit   time.Duration
}

// ParseDuration reads a length of time as people type it: 8h, 90 min, 1h30m, 2 days, 1-12 or 8:00:00.
// It refuses 8 and 8:00, which people and schedulers read differently.
func ParseDuration(text string) (time.Duration, error) {
	tidy := tidyTyped(text)
	if m := clockTime.FindStringSubmatch(tidy); typedDecimal.MatchString(tidy) || m != nil && m[1] == "" && m[4] == "" {
		return 0, fmt.Errorf("%s could be hours or minutes: write it like 8h, 8 min or 8:00:00", Quote(text))
	}
	return ParseHours(text)
}

// ParseHours is ParseDuration for a field that shows how it was read, where 8 and 8:00 are eight hours.
func ParseHours(text string) (time.Duration, error) {
	parts := durationParts(tidyTyped(text))
	if parts == nil {
		return 0, fmt.Errorf("%s is not a time such as 8h, 90 min, 1-12 or 8:00:00", Quote(text))
	}
	var total time.Duration
	for _, part := range parts {
		seconds, tooLarge, err := parseScaled(part.number, int64(part.unit/time.Second), int64(MaxWalltime/time.Second))
		if err != nil {
			return 0, err
		}
		total += time.Duration(seconds) * time.Second
		if tooLarge || total > MaxWalltime {
			return 0, fmt.Errorf("%s is over the portal's limit of %s", Quote(text), FormatDuration(MaxWalltime))
		}
	}
	return total, nil
}

func durationParts(text string) []quantity {
	var parts []quantity
	// Most times are one number and its unit, and need no pattern.
	if number, name, _ := strings.Cut(text, " "); IsDigits(number) && durationUnit(name, Day) != 0 {
		return []quantity{{number, durationUnit(name, Day)}}
	}
	if m := clockTime.FindStringSubmatch(text); m != nil {
		for i, unit := range clockUnits {
			parts = append(parts, quantity{cmp.Or(m[i+1], "0"), unit})
		}
		return parts
	}
	previous := Day
	for text != "" {
		m := durationPart.FindStringSubmatch(text)
		if m == nil {
			return nil
		}
		unit := durationUnit(m[2], previous)
		if unit == 0 {
			return nil
		}
		parts = append(parts, quantity{m[1], unit})
		previous = unit
		text = text[len(m[0]):]
	}
	return parts
}

// durationUnit gives a bare number the unit below the one before it, so 1h30 is 90 minutes.
func durationUnit(name string, previous time.Duration) time.Duration {
	switch name {
	case "w", "week", "weeks":
		return 7 * Day
	case "d", "day", "days":
		return Day
	case "h", "hr", "hrs", "hour", "hours":
		return time.Hour
	case "m", "min", "mins", "minute", "minutes":
		return time.Minute
	case "s", "sec", "secs", "second", "seconds":
		return time.Second
	case "":
		for _, unit := range clockUnits {
			if unit < previous {
				return unit
			}
		}
	}
	return 0
}

// FormatDuration writes whole seconds for people: "1 h 30 min", "72 h", "4 days". ParseDuration reads it back.
func FormatDuration(d time.Duration) string {
	const threshold = 3 * Day
	if d > threshold && d%Day == 0 {
		return strconv.Itoa(int(d/Day)) + " days"
	}
	parts := make([]string, 0, len(durationNames))
	for i, unit := range clockUnits[1:] {
		if n := d / unit; n > 0 {
			parts = append(parts, strconv.Itoa(int(n))+durationNames[i])
			d %= unit
		}
	}
	return cmp.Or(strings.Join(parts, " "), "0 s")
}

// FormatClock writes HH:MM:SS, which both schedulers read alike.
func FormatClock(d time.Duration) string {
	return fmt.Sprintf("%02d:%02d:%02d", int64(d/time.Hour), int64(d/time.Minute%60), int64(d/time.Second%60))
}
