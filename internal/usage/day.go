package usage

import (
	"fmt"
	"time"

	"github.com/jackc/pgx/v5/pgtype"

	"gpuportal/internal/job"
)

// Day is a date on a site's calendar, counted from 1 January 1970, so days compare and add as numbers.
type Day int

const secondsPerDay = int64(job.Day / time.Second)

// DayOf returns the date that t has in its own zone. For a site's day, pass site.Local(t).
func DayOf(t time.Time) Day {
	year, month, day := t.Date()
	return Day(time.Date(year, month, day, 0, 0, 0, 0, time.UTC).Unix() / secondsPerDay)
}

// ParseDay reads the form 2026-10-01.
func ParseDay(text string) (Day, error) {
	t, err := time.Parse(time.DateOnly, text)
	if err != nil {
		return 0, fmt.Errorf("%s is not a date such as 2026-10-01", job.Quote(text))
	}
	return DayOf(t), nil
}

// Time returns the day's midnight in UTC, for formatting and for calendar arithmetic.
func (d Day) Time() time.Time { return time.Unix(int64(d)*secondsPerDay, 0).UTC() }

// String writes the form that ParseDay reads.
func (d Day) String() string { return d.Time().Format(time.DateOnly) }

// MarshalText writes the form that ParseDay reads.
func (d Day) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText is ParseDay.
func (d *Day) UnmarshalText(text []byte) (err error) {
	*d, err = ParseDay(string(text))
	return err
}

// SQLDate returns the day as a query's argument. The zero day is null.
func (d Day) SQLDate() pgtype.Date { return pgtype.Date{Time: d.Time(), Valid: d != 0} }

// DayOfSQL reads what SQLDate gives.
func DayOfSQL(date pgtype.Date) Day {
	if !date.Valid {
		return 0
	}
	return DayOf(date.Time)
}
