package sheet

import (
	"regexp"
	"strings"
	"time"

	"gpuportal/internal/usage"
)

var (
	timeOfDay = regexp.MustCompile(`(?i)[T ]\s*(00?:00(:00(\.0+)?)?|12:00(:00)? ?AM|23:59(:59)?)(Z|\+00:?00)?$`)
	ordinal   = regexp.MustCompile(`(\d)(st|nd|rd|th)\b`)
	dateMarks = regexp.MustCompile(`[\s\p{Zs}/.,-]+`)

	// plainLayouts mean the same under every convention.
	plainLayouts = []string{"2006 1 2", "20060102", "2 Jan 2006", "2 January 2006", "Jan 2 2006", "January 2 2006", "2 Jan 06", "2 January 06", "Jan 2 06"}
	ownLayouts   = map[Convention][]string{DayFirst: {"2 1 2006", "2 1 06"}, MonthFirst: {"1 2 2006", "1 2 06"}, YearFirst: {"06 1 2"}}
)

// firstShortYear keeps 01/10/26 from passing for a day in 2001, which would leave nearly every such date in doubt.
const firstShortYear = 2015

func dateDialect() dialect {
	return dialect{
		all: []Convention{DayFirst, MonthFirst, YearFirst}, read: readDate,
		noun: "date", example: "a date such as 2026-10-01",
		advice:   func(readings) string { return "say which comes first in this file's dates" },
		unlikely: func(cell, Convention) bool { return false },
	}
}

func readDate(c cell) readings {
	text := c.text
	if c.asDate != "" && len(c.number) != len("20261001") {
		text = c.asDate
	}
	text = ordinal.ReplaceAllString(timeOfDay.ReplaceAllString(text, ""), "$1")
	dotted := strings.Contains(text, ".")
	text = strings.Replace(strings.TrimSpace(dateMarks.ReplaceAllString(text, " ")), "Sept ", "Sep ", 1)
	plain, isPlain := parseDate(text, plainLayouts)
	found := readings{}
	for convention, layouts := range ownLayouts {
		day, fits := plain, isPlain
		if !isPlain {
			day, fits = parseDate(text, layouts)
			// Where dots divide a date, a year of two digits comes last.
			fits = fits && (convention != YearFirst || !dotted && day.Year() >= firstShortYear)
		}
		if fits {
			found[convention] = usage.DayOf(day).String()
		}
	}
	return found
}

func parseDate(text string, layouts []string) (time.Time, bool) {
	for _, layout := range layouts {
		if day, err := time.Parse(layout, text); err == nil {
			return day, true
		}
	}
	return time.Time{}, false
}
