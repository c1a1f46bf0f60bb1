package usage

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"gpuportal/internal/job"
	"gpuportal/internal/postgres/db"
)

// FormerCodes leads from the codes that a site's projects once had to those that they have now.
type FormerCodes map[string][]db.ListFormerCodesRow

func formerCodes(ctx context.Context, q *db.Queries, siteID string) (FormerCodes, error) {
	rows, err := q.ListFormerCodes(ctx, siteID)
	former := FormerCodes{}
	for _, row := range rows {
		former[row.Code] = append(former[row.Code], row)
	}
	return former, err
}

// FormerCodes returns those of a site.
func (l *Ledger) FormerCodes(ctx context.Context, siteID string) (FormerCodes, error) {
	return formerCodes(ctx, l.queries(), siteID)
}

// Follow returns the code that a job is charged to, given the one that it carries and when it started.
func (f FormerCodes) Follow(code string, start time.Time) string {
	for _, former := range f[code] {
		if !former.TakenAt.Valid || start.Before(former.TakenAt.Time) {
			return former.PresentCode
		}
	}
	return code
}

// followFormerCodes is done under the ledger's lock, which a change of code takes too. It reports whether any run's code changed.
func (b *batch) followFormerCodes(ctx context.Context, q *db.Queries) (recoded bool, _ error) {
	former, err := formerCodes(ctx, q, b.in.Site)
	if len(former) == 0 {
		return false, err
	}
	for i := range b.runs {
		run := &b.runs[i]
		code := b.policy.codeOf(&run.Facts, former)
		recoded = recoded || code != run.Project
		run.Project = code
	}
	return recoded, err
}

func (p policy) codeOf(f *job.Run, former FormerCodes) string {
	return former.Follow(p.current().Site.ProjectCode(f.Account, f.Group, f.Project), f.Start)
}

// Recoding is a change of a project's code. From is empty for a new project, and equals To where it only gives up a former code.
type Recoding struct {
	Site     string
	Project  int64
	From, To string
	// Disowned is a code that was never the project's own. The runs that carry it leave the project.
	Disowned string
}

// Recode brings runs into line with their project's codes, in the transaction that has just changed those.
func Recode(ctx context.Context, tx pgx.Tx, r Recoding, now time.Time) error {
	b, err := lock(ctx, tx, r.Site)
	if err != nil {
		return err
	}
	if err := r.noteCodes(ctx, b.q, now); err != nil {
		return err
	}
	// The runs that had the new code already stay as they are, and only closed months need to hear that they have a project.
	if r.From != r.To && b.closedThrough != 0 {
		claimed := Filter{Site: r.Site, Project: job.Some(r.To), To: b.closedThrough}
		if err := b.recode(ctx, tx, claimed, job.Some[int64](0), func(*Run) string { return r.To }); err != nil {
			return err
		}
	}
	if r.From == "" {
		return nil
	}
	err = b.recode(ctx, tx, Filter{Site: r.Site, Project: job.Some(r.From)}, job.Some(r.Project), func(run *Run) string {
		if r.Disowned != "" && carries(&run.Facts, r.Disowned) && !carries(&run.Facts, r.To) {
			return r.Disowned
		}
		return r.To
	})
	if err != nil {
		return err
	}
	return SettleBlocks(ctx, tx, r.Site, r.To, cmp.Or(r.Disowned, r.To))
}

func carries(f *job.Run, code string) bool {
	return f.Account == code || f.Group == code || f.Project == code
}

func (r Recoding) noteCodes(ctx context.Context, q *db.Queries, now time.Time) error {
	if err := q.TakeFormerCode(ctx, db.TakeFormerCodeParams{SiteID: r.Site, Code: r.To, At: now}); err != nil || r.From == "" {
		return err
	}
	err := q.DeleteFormerCode(ctx, db.DeleteFormerCodeParams{ProjectID: r.Project, Code: cmp.Or(r.Disowned, r.To)})
	if err != nil || r.From == r.To {
		return err
	}
	return q.AddFormerCode(ctx, db.AddFormerCodeParams{SiteID: r.Site, Code: r.From, ProjectID: r.Project})
}

// recode gives some runs the codes that a function chooses. Blocks are settled afterwards, once every run is with its project.
func (b book) recode(ctx context.Context, tx pgx.Tx, f Filter, ownerBefore job.Optional[int64], codeOf func(*Run) string) error {
	return WalkOn(ctx, tx, f, func(runs []Run) error {
		c := changes{why: why{lateCode, "The run has come to a project or left one since its month was closed"}}
		for i := range runs {
			old, run := &runs[i], runs[i]
			run.Project = codeOf(old)
			if run.Project != old.Project {
				c.replace(old, &run)
			} else {
				c.moves = append(c.moves, move{old: old, run: old, why: c.why})
			}
			c.moves[i].ownerBefore = ownerBefore
		}
		return c.writeUnsettled(ctx, b)
	})
}

// rematch reads the codes of the runs that have no project anew, once the site says that its codes are elsewhere in a record.
func (l *Ledger) rematch(ctx context.Context, p policy) error {
	s := p.current().Site
	option := string(s.Rules.ProjectOption)
	return l.database.InTx(ctx, func(tx pgx.Tx) error {
		b, err := lock(ctx, tx, s.ID)
		if err != nil || b.projectOption != nil && *b.projectOption == option {
			return err
		}
		if err := b.q.SetLedgerProjectOption(ctx, db.SetLedgerProjectOptionParams{SiteID: s.ID, ProjectOption: option}); err != nil || b.projectOption == nil {
			return err
		}
		former, err := formerCodes(ctx, b.q, s.ID)
		if err != nil {
			return err
		}
		projects, err := b.owners(ctx)
		if err != nil {
			return err
		}
		err = b.recode(ctx, tx, Filter{Site: s.ID}, job.Optional[int64]{}, func(run *Run) string {
			if code := p.codeOf(&run.Facts, former); projects[run.Project] == 0 && code != "" {
				return code
			}
			return run.Project
		})
		if err != nil {
			return err
		}
		return SettleBlocks(ctx, tx, s.ID, slices.Collect(maps.Keys(projects))...)
	})
}
