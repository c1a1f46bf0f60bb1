// Package statement draws up a project's account for any span of days: what it opened with, what changed, and what was left.
// It goes by booked days, which are the days on which runs ended, but for what reached a closed month late.
package statement

import (
	"slices"

	"gpuportal/internal/allocation"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
	"gpuportal/internal/usage"
)

// Statement is a project's account over a span. Each award period has balances of its own, so each has a section.
// A numbered one is stored as JSON, so the keys of these types never change.
type Statement struct {
	// Number is zero unless it is that of a closed month.
	Number   int             `json:"number"`
	Site     string          `json:"site"`
	Zone     site.Zone       `json:"zone"`
	Project  Heading         `json:"project"`
	Span     allocation.Span `json:"span"`
	Sections []Section       `json:"sections"`
	// Unpriced counts the runs that have no price.
	Unpriced int64 `json:"unpriced"`
	// Totals has one for each unit that was charged, as in the site's export.
	Totals []Total `json:"totals"`
}

// Total is what runs drew and blocks cost in one unit, after refunds.
type Total struct {
	Unit string `json:"unit"`
	// Late and Prepaid are the parts of Charged that belong to closed days, and that paid for blocks.
	Charged job.Amount `json:"charged"`
	Late    job.Amount `json:"late"`
	Prepaid job.Amount `json:"prepaid"`
	// Money is what Charged is worth. Currency is empty, and Money means nothing, unless all of it has a price in one currency.
	Money    job.Amount `json:"money"`
	Currency string     `json:"currency"`
}

// Worth returns Money, or nothing if it has no currency.
func (t Total) Worth() usage.Charged {
	if t.Currency == "" {
		return nil
	}
	return usage.Charged{{Unit: t.Currency, Amount: t.Money}}
}

// Heading names a project for a finance office.
type Heading struct {
	ID             int64  `json:"id"`
	Code           string `json:"code"`
	Title          string `json:"title"`
	CostCentre     string `json:"cost_centre"`
	GrantReference string `json:"grant_reference"`
}

// HeadingOf returns a project's heading as it is now.
func HeadingOf(p allocation.Project) Heading {
	return Heading{p.ID, p.Code, p.Title, p.CostCentre, p.GrantReference}
}

// Stretch is days that all lie in one award period, or all in none.
type Stretch struct {
	allocation.Span
	// Period is nil for days whose runs are unfunded.
	Period *allocation.Period `json:"period"`
}

// Stretches divides a span among periods, which are in order, and the gaps between them.
func Stretches(span allocation.Span, periods []allocation.Period) []Stretch {
	var stretches []Stretch
	next := span.First
	add := func(last usage.Day, period *allocation.Period) {
		last = min(last, span.Last)
		if next <= last {
			stretches, next = append(stretches, Stretch{allocation.Span{First: next, Last: last}, period}), last+1
		}
	}
	for i, period := range periods {
		add(period.First-1, nil)
		add(period.Last, &periods[i])
	}
	add(span.Last, nil)
	return stretches
}

// Section is the account of one period, or of one gap between periods. Its days pass the period's end if late lines came after that.
type Section struct {
	Stretch
	// Whole is all the days of the period or the gap. A line belongs to the section that has its run's own day.
	Whole allocation.Span `json:"whole"`
	// Accounts has one for each unit in use. Where there is no period, they have only runs.
	Accounts []Account `json:"accounts"`
	Entries  []Entry   `json:"entries"`
}

// account returns the section's account in a unit, which it opens if there is none.
func (s *Section) account(unit string) *Account {
	at := slices.IndexFunc(s.Accounts, func(a Account) bool { return a.Unit == unit })
	if at < 0 {
		at = len(s.Accounts)
		s.Accounts = append(s.Accounts, Account{Unit: unit})
	}
	return &s.Accounts[at]
}

// reach widens the section to hold a booked day.
func (s *Section) reach(day usage.Day) {
	if s.First == 0 || day < s.First {
		s.First = day
	}
	s.Last = max(s.Last, day)
}

// Account adds up a section in one unit.
type Account struct {
	Unit    string     `json:"unit"`
	Opening job.Amount `json:"opening"`
	Awarded job.Amount `json:"awarded"`
	// Prepaid is what blocks cost, and Charged what runs drew.
	Prepaid job.Amount `json:"prepaid"`
	Charged job.Amount `json:"charged"`
	Runs    int64      `json:"runs"`
	// Users and Late together make up Charged.
	Users []UserCharge `json:"users"`
	Late  []LateCharge `json:"late"`
}

func (a *Account) enter(e Entry) {
	if e.Kind == allocation.Prepaid {
		a.Prepaid = a.Prepaid.Sub(e.Amount)
	} else {
		a.Awarded = a.Awarded.Add(e.Amount)
	}
}

// Closing is the balance at the end of the section.
func (a Account) Closing() job.Amount { return a.Opening.Add(a.Awarded).Sub(a.Prepaid).Sub(a.Charged) }

// UserCharge adds up one user's runs that were booked on their own days.
type UserCharge struct {
	User       string     `json:"user"`
	Runs       int64      `json:"runs"`
	GPUSeconds job.Amount `json:"gpu_seconds"`
	Amount     job.Amount `json:"amount"`
}

// LateCharge adds up the late lines of one kind, about the runs of one closed month.
type LateCharge struct {
	Kind LineKind `json:"kind"`
	// Ended is the runs' own days.
	Ended  allocation.Span `json:"ended"`
	Lines  int64           `json:"lines"`
	Amount job.Amount      `json:"amount"`
}

// LineKind says why a run has a line.
type LineKind string

var lineNames = map[LineKind]string{
	"run": "run", "late_run": "late run", "refund": "refund of a run", "refund_undone": "refund undone", "repricing": "re-priced run",
	"void": "voided run", "record": "corrected record", "block": "change of prepaid block", "code": "change of project",
}

// String is the kind's name in a statement.
func (k LineKind) String() string { return lineNames[k] }
