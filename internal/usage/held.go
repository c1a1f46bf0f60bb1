package usage

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"gpuportal/internal/access"
	"gpuportal/internal/job"
	"gpuportal/internal/postgres/db"
)

// HoldCause is why a run is kept and not charged.
type HoldCause string

// The causes. A run goes into the ledger once a revision has its server, or once its end has passed.
const (
	OtherCluster HoldCause = "other_cluster"
	Future       HoldCause = "future"
)

// Held is the runs of one server that are held back for one cause.
type Held struct {
	Cause  HoldCause
	Server string
	Runs   int
	// Example is the id of one of the jobs.
	Example           string
	FirstEnd, LastEnd time.Time
}

// Why says in a sentence why the runs are held back.
func (h Held) Why() string {
	if h.Cause == Future {
		return "A run that ends in the future waits until then. If its time is wrong, check the scheduler's clock and the site's time zone, and void the import."
	}
	return fmt.Sprintf("The site has no server or cluster %s.", job.Quote(h.Server))
}

// mostHeld is how many groups a report names. The last takes any more.
const mostHeld = 20

func (r *Report) hold(h Held) {
	at := slices.IndexFunc(r.Held, func(had Held) bool { return had.Cause == h.Cause && had.Server == h.Server })
	if at < 0 && len(r.Held) < mostHeld {
		r.Held = append(r.Held, h)
		return
	}
	if at < 0 {
		at = len(r.Held) - 1
	}
	had := &r.Held[at]
	had.Runs += h.Runs
	had.FirstEnd = slices.MinFunc([]time.Time{had.FirstEnd, h.FirstEnd}, time.Time.Compare)
	had.LastEnd = slices.MaxFunc([]time.Time{had.LastEnd, h.LastEnd}, time.Time.Compare)
}

func (r *Report) countHeld(runs []heldRun) {
	for i := range runs {
		f := &runs[i].facts
		r.hold(Held{runs[i].cause, heldUnder(f.Server), 1, f.ID, f.End, f.End})
	}
}

// HeldRuns adds up Held.
func (r *Report) HeldRuns() int { return job.Sum(r.Held, func(h Held) int { return h.Runs }) }

// clockLead is how far a scheduler's clock may be ahead of the portal's, within one day.
const clockLead = time.Minute

// holdBack keeps a run out of the ledger if there is a cause to.
func (b *batch) holdBack(f *job.Run) bool {
	s, now := b.policy.current().Site, b.ledger.now()
	var cause HoldCause
	switch {
	case !b.policy.knows(f.Server) && !slices.ContainsFunc(b.in.OwnServers, func(own string) bool { return sameServer(own, f.Server) }):
		cause = OtherCluster
	case f.End.After(now) && (f.End.Sub(now) > clockLead || DayOf(s.Local(f.End)) > DayOf(s.Local(now))):
		cause = Future
	default:
		return false
	}
	b.held = append(b.held, heldRun{cause, *f})
	return true
}

type heldRun struct {
	cause HoldCause
	facts job.Run
}

func heldUnder(server string) string { return strings.ToLower(withoutDomain(server)) }

func (b *batch) writeHeld(ctx context.Context, ledger book, number int) error {
	if b.held == nil {
		return nil
	}
	p := db.AddHeldRunsParams{SiteID: ledger.site, Import: number}
	for i := range b.held {
		f := &b.held[i].facts
		p.Causes = append(p.Causes, string(b.held[i].cause))
		p.Servers = append(p.Servers, heldUnder(f.Server))
		p.JobIds = append(p.JobIds, f.ID)
		p.Starts = append(p.Starts, f.Start)
		p.Ends = append(p.Ends, f.End)
		p.Facts = append(p.Facts, factsJSON(f))
	}
	return ledger.q.AddHeldRuns(ctx, p)
}

// HeldBack is Held with the imports that brought the runs.
type HeldBack struct {
	Held
	Imports []int
}

// Held returns what a site holds back now.
func (l *Ledger) Held(ctx context.Context, v access.Viewer, siteID string) ([]HeldBack, error) {
	if err := v.At(siteID).MustSeeSite(); err != nil {
		return nil, err
	}
	rows, err := l.queries().SumHeldRuns(ctx, siteID)
	return job.Each(rows, func(row db.SumHeldRunsRow) HeldBack {
		return HeldBack{Held{HoldCause(row.Cause), row.Server, int(row.Runs), row.Example, row.FirstEnd, row.LastEnd}, row.Imports}
	}), err
}
