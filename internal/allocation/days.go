package allocation

import (
	"time"

	"gpuportal/internal/errcode"
	"gpuportal/internal/site"
	"gpuportal/internal/usage"
)

// A date outside these years is a slip of the hand.
const firstYear, lastYear = 2000, 2099

// Span is whole days on a site's calendar, the first and the last included.
type Span struct{ First, Last usage.Day }

// Contains reports whether a day is one of the span's.
func (s Span) Contains(day usage.Day) bool { return s.First <= day && day <= s.Last }

// Days counts its days.
func (s Span) Days() int { return int(s.Last-s.First) + 1 }

// String reads "1 Oct 2026 to 30 Sep 2027".
func (s Span) String() string { return Date(s.First) + " to " + Date(s.Last) }

// Words is String, but gives a single day only once.
func (s Span) Words() string {
	if s.First == s.Last {
		return Date(s.First)
	}
	return s.String()
}

// Date writes a day for people: "1 Oct 2026".
func Date(day usage.Day) string { return day.Time().Format("2 Jan 2006") }

// AwardYear returns the site's usual award year that holds a day or, if it has none, the year that starts on that day.
func AwardYear(s *site.Site, day usage.Day) Span {
	first := day.Time()
	if month := time.Month(s.Awards.FirstMonth); month != 0 {
		first = time.Date(first.Year(), month, 1, 0, 0, 0, 0, time.UTC)
		if first.After(day.Time()) {
			first = first.AddDate(-1, 0, 0)
		}
	}
	return Span{usage.DayOf(first), usage.DayOf(first.AddDate(1, 0, -1))}
}

// NextSpan returns the dates to offer for a project's next period: from the end of its last, unless that year is over too.
func NextSpan(s *site.Site, periods []Period, today usage.Day) Span {
	next := AwardYear(s, today)
	if len(periods) > 0 {
		after := periods[len(periods)-1].Last + 1
		if following := AwardYear(s, after); following.Last >= today {
			next = Span{after, following.Last}
		}
	}
	return next
}

func (s Span) check() error {
	if err := checkDay(FieldFirst, s.First); err != nil {
		return err
	}
	if err := checkDay(FieldLast, s.Last); err != nil {
		return err
	}
	if s.Last < s.First {
		return errcode.Refuse(FieldLast, "the last day, %s, is before the first, %s", Date(s.Last), Date(s.First))
	}
	return nil
}

func checkDay(field Field, day usage.Day) error {
	if year := day.Time().Year(); year < firstYear || year > lastYear {
		return errcode.Refuse(field, "the date must lie in the years %d to %d", firstYear, lastYear)
	}
	return nil
}
