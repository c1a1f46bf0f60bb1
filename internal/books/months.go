package books

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"time"

	"gpuportal/internal/access"
	"gpuportal/internal/job"
	"gpuportal/internal/postgres/db"
	"gpuportal/internal/site"
	"gpuportal/internal/usage"
)

// Closing is one time that a month was closed.
type Closing struct {
	id    int64
	Month Month
	At    time.Time
	By    string
	// Statements counts its statements, whose numbers run on from FirstStatement.
	FirstStatement, Statements int
	// Reopening is nil while the closing stands. After that, its statements are withdrawn.
	Reopening *Reopening
}

// Reopening says when, by whom and why a closing was undone.
type Reopening struct {
	At         time.Time
	By, Reason string
}

func closingFrom(row db.Closing) Closing {
	c := Closing{id: row.ID, Month: MonthOf(usage.DayOfSQL(row.Month)), At: row.ClosedAt, By: row.ClosedBy}
	if row.ReopenedAt.Valid {
		c.Reopening = &Reopening{row.ReopenedAt.Time, row.ReopenedBy, row.ReopenReason}
	}
	return c
}

// String says what was last done to it: "Closed November 2026, with statements 4 to 9".
func (c Closing) String() string {
	if c.Reopening != nil {
		return "Reopened " + c.Month.Name() + ", which withdrew " + c.StatementNumbers()
	}
	return "Closed " + c.Month.Name() + ", with " + c.StatementNumbers()
}

// StatementNumbers reads "statements 4 to 9", "statement 4" or "no statements".
func (c Closing) StatementNumbers() string {
	switch c.Statements {
	case 0:
		return "no statements"
	case 1:
		return "statement " + strconv.Itoa(c.FirstStatement)
	}
	return "statements " + strconv.Itoa(c.FirstStatement) + " to " + strconv.Itoa(c.FirstStatement+c.Statements-1)
}

// closings returns the site's closings by month and then by age, with those that were undone.
func (b *siteBooks) closings(ctx context.Context) ([]Closing, error) {
	rows, err := b.q.ListClosings(ctx, b.site.ID)
	return job.Each(rows, func(row db.ListClosingsRow) Closing {
		c := closingFrom(row.Closing)
		c.FirstStatement, c.Statements = row.FirstNumber, row.Statements
		return c
	}), err
}

// standing returns the closing of each closed month, the earliest first.
func (b *siteBooks) standing(ctx context.Context) ([]Closing, error) {
	all, err := b.closings(ctx)
	return slices.DeleteFunc(all, func(c Closing) bool { return c.Reopening != nil }), err
}

// State is how far a month has come.
type State string

// The states. A month is Running until its last day has ended, and then Open until it is closed.
const (
	Running State = "running"
	Open    State = "open"
	Closed  State = "closed"
)

// MonthStatus is a month with its history.
type MonthStatus struct {
	Month Month
	State State
	// CanReopen is true of the latest closed month.
	CanReopen bool
	// Closings are in order of age. All but the last of a closed month have been undone.
	Closings []Closing
}

// Months lists a site's months, from this one back to the first that has anything.
func (s *Store) Months(ctx context.Context, v access.Viewer, siteID string) (months []MonthStatus, err error) {
	err = s.read(ctx, v, siteID, func(b *siteBooks) error {
		first, err := b.firstOpen(ctx)
		if err != nil {
			return err
		}
		closings, err := b.closings(ctx)
		if len(closings) > 0 {
			first = min(first, closings[0].Month)
		}
		for month := b.thisMonth(); month >= first; month-- {
			months = append(months, b.status(month, closings))
		}
		return err
	})
	return months, err
}

// Month returns the status of any month, whether or not Months lists it.
func (s *Store) Month(ctx context.Context, v access.Viewer, siteID string, month Month) (status MonthStatus, err error) {
	err = s.read(ctx, v, siteID, func(b *siteBooks) error {
		closings, err := b.closings(ctx)
		status = b.status(month, closings)
		return err
	})
	return status, err
}

func (b *siteBooks) status(month Month, closings []Closing) MonthStatus {
	return MonthStatus{
		Month: month, State: b.state(month), CanReopen: month.Span().Last == b.closedThrough,
		Closings: slices.DeleteFunc(slices.Clone(closings), func(c Closing) bool { return c.Month != month }),
	}
}

func (b *siteBooks) state(month Month) State {
	switch {
	case month.Span().Last <= b.closedThrough:
		return Closed
	case month < b.thisMonth():
		return Open
	}
	return Running
}

// History words each closing and reopening in a sentence, the earliest first.
func (m MonthStatus) History(at *site.Site) (sentences []string) {
	for _, c := range m.Closings {
		sentences = append(sentences, fmt.Sprintf("Closed %s by %s, with %s.", at.Moment(c.At), c.By, c.StatementNumbers()))
		if c.Reopening != nil {
			sentences = append(sentences, fmt.Sprintf("Reopened %s by %s (%s).", at.Moment(c.Reopening.At), c.Reopening.By, c.Reopening.Reason))
		}
	}
	return sentences
}
