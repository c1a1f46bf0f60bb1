package books

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"time"

	"gpuportal/internal/access"
	"gpuportal/internal/allocation"
	"gpuportal/internal/job"
	"gpuportal/internal/postgres/db"
	"gpuportal/internal/usage"
)

// Checklist is what to look at before a month is closed. Nothing on it prevents closing.
type Checklist struct {
	State State
	// Months are those that closing would close, the earliest first. A closed month has none.
	Months []Month
	Findings
}

// Findings are what was found in the days of those months. Each closing stores them as JSON, so the keys never change.
type Findings struct {
	Span  allocation.Span `json:"span"`
	Items []Item          `json:"items"`
}

// Item is something that is unmatched, flagged or missing.
type Item struct {
	Check Check `json:"check"`
	// Count is how many codes, runs, imports, days or projects it is about.
	Count int    `json:"count"`
	Text  string `json:"text"`
}

// Check names a kind of item.
type Check string

// The checks.
const (
	NoProject        Check = "no_project"
	NoPrice          Check = "no_price"
	Unfunded         Check = "unfunded"
	NoCostCentre     Check = "no_cost_centre"
	Flagged          Check = "flagged"
	Held             Check = "held"
	AssumedRate      Check = "assumed_rate"
	UnfinishedImport Check = "unfinished_import"
	EmptyDays        Check = "empty_days"
	LedgerEndsEarly  Check = "ledger_ends_early"
)

// AlsoCloses says in a sentence which earlier months would be closed too. It is empty if there are none.
func (c Checklist) AlsoCloses() string {
	switch len(c.Months) {
	case 0, 1:
		return ""
	case 2:
		return c.Months[0].Name() + " is still open, and is closed first, with statements of its own."
	}
	return fmt.Sprintf("%s to %s are still open, and are closed first, each with statements of its own.", c.Months[0].Name(), c.Months[len(c.Months)-2].Name())
}

func (c *Checklist) add(check Check, count int, text string) {
	if count > 0 {
		c.Items = append(c.Items, Item{check, count, text})
	}
}

// addNames lists the first few of some names after a heading.
func (c *Checklist) addNames(check Check, heading string, names []string) {
	c.add(check, len(names), heading+": "+job.SomeOf(names)+".")
}

func (c *Checklist) addCount(check Check, heading string, count int) {
	c.add(check, count, heading+": "+job.Number(count)+".")
}

// Checklist looks through the months that closing one would close. For a closed month, it gives what was found at closing.
func (s *Store) Checklist(ctx context.Context, v access.Viewer, siteID string, month Month) (c Checklist, err error) {
	fresh, err := s.ledger.Freshness(ctx, siteID)
	if err != nil {
		return c, err
	}
	err = s.read(ctx, v, siteID, func(b *siteBooks) error {
		c.State = b.state(month)
		if c.State == Closed {
			return b.recall(ctx, month, &c.Findings)
		}
		if c.Months, err = b.toClose(ctx, month); err != nil {
			return err
		}
		c.Span = allocation.Span{First: c.Months[0].Span().First, Last: month.Span().Last}
		if err := b.checkProjects(ctx, &c); err != nil {
			return err
		}
		return b.checkDays(ctx, &c, fresh)
	})
	if err != nil || c.State == Closed {
		return c, err
	}
	if err := s.checkRuns(ctx, v, siteID, &c); err != nil {
		return c, err
	}
	err = s.checkImports(ctx, v, siteID, &c)
	return c, err
}

// recall finds nothing for the empty months before a site's first closing.
func (b *siteBooks) recall(ctx context.Context, month Month, found *Findings) error {
	rows, err := b.q.ListClosings(ctx, b.site.ID)
	for _, row := range rows {
		c := closingFrom(row.Closing)
		if c.Month == month && c.Reopening == nil {
			return json.Unmarshal(row.Closing.Checklist, found)
		}
	}
	return err
}

func (b *siteBooks) checkProjects(ctx context.Context, c *Checklist) error {
	sum := lineSum{}
	if err := b.addLedger(ctx, sum, c.Span, ByProject); err != nil {
		return err
	}
	var unmatched, withoutCentre []string
	for _, l := range sum.lines() {
		switch {
		case l.Project.ID == 0 && l.Runs > 0:
			unmatched = append(unmatched, job.Quote(l.Project.Code))
		case l.Project.ID != 0 && l.Project.CostCentre == "":
			withoutCentre = append(withoutCentre, l.Project.Code)
		}
	}
	c.addNames(NoProject, "Codes that have runs and no project", slices.Compact(unmatched))
	if slices.ContainsFunc(b.projects, func(p allocation.Project) bool { return p.CostCentre != "" }) {
		c.addNames(NoCostCentre, "Projects that have charges and no cost centre", slices.Compact(withoutCentre))
	}
	return nil
}

func (b *siteBooks) checkDays(ctx context.Context, c *Checklist, fresh usage.Freshness) error {
	if fresh.LatestEnd.IsZero() {
		c.add(LedgerEndsEarly, c.Span.Days(), "No usage has been imported.")
		return nil
	}
	latest := usage.DayOf(b.site.Local(fresh.LatestEnd))
	if latest < c.Span.Last || latest == c.Span.Last && usage.DayOf(b.site.Local(fresh.ImportedAt)) == latest {
		c.add(LedgerEndsEarly, max(1, int(c.Span.Last-latest)), "The ledger does not reach the month's end: its latest run ended "+b.site.Moment(fresh.LatestEnd)+".")
	}
	began, err := b.q.GetFirstDayOfRuns(ctx, b.site.ID)
	if err != nil {
		return err
	}
	busy, err := b.q.ListDaysWithRuns(ctx, db.ListDaysWithRunsParams{SiteID: b.site.ID, FirstDay: c.Span.First.SQLDate(), LastDay: c.Span.Last.SQLDate()})
	covered := allocation.Span{First: max(c.Span.First, usage.DayOfSQL(began)), Last: min(c.Span.Last, latest)}
	empty := gaps(covered, job.Each(busy, usage.DayOfSQL))
	c.add(EmptyDays, job.Sum(empty, allocation.Span.Days), "Days on which no run ended: "+job.SomeOf(job.Each(empty, allocation.Span.Words))+".")
	return err
}

// gaps returns what is left of a span without some of its days, which are in order.
func gaps(span allocation.Span, days []usage.Day) (found []allocation.Span) {
	next := span.First
	for _, day := range append(days, span.Last+1) {
		if next < day {
			found = append(found, allocation.Span{First: next, Last: day - 1})
		}
		next = day + 1
	}
	return found
}

func (s *Store) checkRuns(ctx context.Context, v access.Viewer, siteID string, c *Checklist) error {
	unpriced, err := s.ledger.CountUnpriced(ctx, v, usage.Filter{Site: siteID, From: c.Span.First, To: c.Span.Last})
	if err != nil {
		return err
	}
	c.addCount(NoPrice, "Runs with no price", unpriced)
	unfunded, err := s.projects.UnfundedAt(ctx, v, siteID, c.Span)
	if err != nil {
		return err
	}
	codes := job.Each(unfunded, func(u allocation.UnfundedRuns) string { return u.Project.Code })
	c.addNames(Unfunded, "Projects with runs outside every award period", slices.Compact(codes))
	assumed, err := s.repricings.Assumed(ctx, v, siteID, c.Span.Last)
	if err != nil {
		return err
	}
	c.addCount(AssumedRate, "Runs that are charged at an assumed rate", assumed.Runs)
	flagged, err := db.New(s.database.Pool).CountFlaggedRunsOfDays(ctx, db.CountFlaggedRunsOfDaysParams{
		SiteID: siteID, FirstDay: c.Span.First.SQLDate(), LastDay: c.Span.Last.SQLDate(),
	})
	c.addCount(Flagged, "Runs that Slurm billed at another rate than the portal's", int(flagged))
	return err
}

func (s *Store) checkImports(ctx context.Context, v access.Viewer, siteID string, c *Checklist) error {
	at, _ := s.sites.Site(siteID, s.now())
	dayOf := func(t time.Time) usage.Day { return usage.DayOf(at.Local(t)) }
	held, err := s.ledger.Held(ctx, v, siteID)
	if err != nil {
		return err
	}
	// A run that ends in the future has a wrong time, so it may belong to any month.
	held = slices.DeleteFunc(held, func(h usage.HeldBack) bool {
		return h.Cause != usage.Future && (dayOf(h.FirstEnd) > c.Span.Last || dayOf(h.LastEnd) < c.Span.First)
	})
	c.addCount(Held, "Runs that are held back", job.Sum(held, func(h usage.HeldBack) int { return h.Runs }))
	imports, err := s.ledger.Imports(ctx, v, siteID)
	var unfinished []string
	for i, one := range imports {
		finishes := func(later usage.ImportRecord) bool {
			return !later.Unfinished && later.Voided == nil && slices.Equal(later.Files, one.Files)
		}
		if one.Unfinished && one.Voided == nil && dayOf(one.At) >= c.Span.First && !slices.ContainsFunc(imports[:i], finishes) {
			unfinished = append(unfinished, "import "+strconv.Itoa(one.Number))
		}
	}
	c.addNames(UnfinishedImport, "Imports that did not finish", unfinished)
	return err
}
