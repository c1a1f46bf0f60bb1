package usage

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/jackc/pgx/v5"

	"gpuportal/internal/access"
	"gpuportal/internal/account"
	"gpuportal/internal/errcode"
	"gpuportal/internal/job"
	"gpuportal/internal/postgres"
	"gpuportal/internal/postgres/db"
)

// Voiding is what it does to take an import out of the ledger.
type Voiding struct {
	Effect
	// Removed runs leave the ledger, and Refunded counts those of them that had a refund.
	Removed, Refunded int
	// Kept runs stay, because the imports in KeptBy reported them too. Restored runs lose the facts that the import gave them.
	Kept, Restored int
	KeptBy         []int
	// Held runs had not been charged, and are dropped.
	Held int
}

// Outcome says in a sentence what voiding the import with that number has done.
func (v Voiding) Outcome(number int) string {
	return fmt.Sprintf("Voided import %d, which removed %s and %s.", number, job.Count(v.Removed, "run"), v.Words("gave back", "charged"))
}

// Remarks says, a line each, what else there is to know.
func (v Voiding) Remarks() (lines []string) {
	keptBy := job.List(job.Each(v.KeptBy, strconv.Itoa), "or")
	for _, remark := range [...]struct {
		runs  int
		words string
	}{
		{v.Kept, "Runs that stay, because import " + keptBy + " reported them too"},
		{v.Restored, "Runs of other imports that lose what this one said of them"},
		{v.Refunded, "Runs that had a refund, which a new import of them would not have"},
		{v.Held, "Runs that were held back, and are dropped"},
		{v.InClosedMonths, "Runs of closed months, which are corrected in the first open month"},
	} {
		if remark.runs > 0 {
			lines = append(lines, remark.words+": "+job.Number(remark.runs))
		}
	}
	return lines
}

// PreviewVoid says what Void would do.
func (l *Ledger) PreviewVoid(ctx context.Context, v access.Viewer, siteID string, number int) (done Voiding, err error) {
	if err := v.At(siteID).MustSeeSite(); err != nil {
		return done, err
	}
	err = l.database.InSnapshot(ctx, func(tx pgx.Tx) error {
		done, err = l.void(ctx, postgres.PlannedAfresh(tx), siteID, number, nil)
		return err
	})
	return done, err
}

// Void leaves the ledger as if an import had not been made, whole or not at all. Its record stays, with a trail of its runs.
func (l *Ledger) Void(ctx context.Context, by *account.Person, siteID string, number int, reason string) (done Voiding, err error) {
	if reason, err = mayCorrect(by, siteID, reason); err != nil {
		return done, err
	}
	err = l.database.InTx(ctx, func(tx pgx.Tx) error {
		c, err := l.Correct(ctx, tx, by, siteID, Void, reason)
		if err != nil {
			return err
		}
		q := c.book.q
		if done, err = l.void(ctx, q, siteID, number, c); err != nil {
			return err
		}
		if err := q.VoidImport(ctx, db.VoidImportParams{SiteID: siteID, Number: number, Correction: c.ID}); err != nil {
			return err
		}
		return c.record(ctx, tx, by, &done.Effect, fmt.Sprintf("Voided import %d, which changed %%s", number))
	})
	return done, err
}

func (l *Ledger) void(ctx context.Context, q *db.Queries, siteID string, number int, c *Correcting) (Voiding, error) {
	stored, err := q.GetImport(ctx, db.GetImportParams{SiteID: siteID, Number: storedNumber(number)})
	if err != nil {
		return Voiding{}, postgres.OrNotFound(err)
	}
	if stored.VoidedBy != nil {
		return Voiding{}, errcode.New(errcode.Conflict, "import %d has been voided already", number)
	}
	importing, err := l.Begin(Import{Site: siteID})
	if err != nil {
		return Voiding{}, err
	}
	v := voider{Importing: importing, number: number}
	held, err := q.CountHeldRunsOfImport(ctx, db.CountHeldRunsOfImportParams{SiteID: siteID, Import: number})
	if err != nil {
		return Voiding{}, err
	}
	v.done.Held = int(held)
	ids, err := q.ListRunsOfImport(ctx, db.ListRunsOfImportParams{SiteID: siteID, Import: number})
	if err != nil || len(ids) == 0 {
		return v.done, err
	}
	if v.heirs, err = heirs(ctx, q, stored, ids); err != nil {
		return Voiding{}, err
	}
	if v.former, err = formerCodes(ctx, q, siteID); err != nil {
		return Voiding{}, err
	}
	err = v.done.reckon(ctx, q, siteID, ids, func(runs []Run) ([]Change, error) { return v.changes(ctx, q, runs) }, c)
	if err == nil && c != nil {
		err = q.PassRunRecords(ctx, v.inherited)
	}
	slices.Sort(v.done.KeptBy)
	return v.done, err
}

// heirs returns, for those of some runs that another import reported too, the first such import. The ids are in order.
func heirs(ctx context.Context, q *db.Queries, voided db.Import, ids []int64) (map[int64]int, error) {
	reports, err := q.ListReportsOfOthers(ctx, db.ListReportsOfOthersParams{
		SiteID: voided.SiteID, Import: voided.Number, Digests: voided.Digests, FirstRun: ids[0], LastRun: ids[len(ids)-1],
	})
	found := map[int64]int{}
	for _, r := range reports {
		for at, _ := slices.BinarySearch(ids, r.FirstRun); at < len(ids) && ids[at] <= r.LastRun; at++ {
			found[ids[at]] = cmp.Or(found[ids[at]], r.Import)
		}
	}
	return found, err
}

type voider struct {
	*Importing
	number int
	heirs  map[int64]int
	former FormerCodes
	done   Voiding
	// inherited are the records that pass to another import.
	inherited db.PassRunRecordsParams
}

func (v *voider) changes(ctx context.Context, q *db.Queries, runs []Run) ([]Change, error) {
	ids := make([]int64, len(runs))
	for i := range runs {
		ids[i] = runs[i].ID
	}
	rows, err := q.ListRunRecords(ctx, ids)
	if err != nil {
		return nil, err
	}
	all := map[int64][]db.RunRecord{}
	for _, row := range rows {
		all[row.RunID] = append(all[row.RunID], row)
	}
	var changes []Change
	for i := range runs {
		old := &runs[i]
		switch records := v.remaining(all[old.ID]); {
		case len(records) > 0:
			rebuilt, err := v.rebuild(old, records)
			if err != nil {
				return nil, err
			}
			changes = append(changes, rebuilt...)
		case old.Import != v.number:
			// The import brought only events of its job.
			v.done.Restored++
			changes = append(changes, Change{old, new(*old)})
		case v.heirs[old.ID] != 0:
			kept := *old
			kept.Import = v.heirs[old.ID]
			v.keep(kept.Import)
			changes = append(changes, Change{old, &kept})
		default:
			v.done.Removed++
			if !old.Refunded.IsZero() {
				v.done.Refunded++
			}
			changes = append(changes, Change{Before: old})
		}
	}
	return v.withoutEvents(ctx, q, changes)
}

// remaining returns those of a run's records that outlast the void. An import that reported the run before any were
// kept said what the first says, and so inherits it.
func (v *voider) remaining(records []db.RunRecord) []db.RunRecord {
	if len(records) > 0 && records[0].Import == v.number {
		first := &records[0]
		heir := v.heirs[first.RunID]
		if heir != 0 && !slices.ContainsFunc(records, func(r db.RunRecord) bool { return r.Import == heir }) {
			first.Import = heir
			v.inherited.Ids = append(v.inherited.Ids, first.ID)
			v.inherited.Imports = append(v.inherited.Imports, heir)
		}
	}
	return slices.DeleteFunc(records, func(r db.RunRecord) bool { return r.Import == v.number })
}

func (v *voider) keep(by int) {
	v.done.Kept++
	if !slices.Contains(v.done.KeptBy, by) {
		v.done.KeptBy = append(v.done.KeptBy, by)
	}
}

// rebuild puts a run together from the records that remain. It keeps its id, its refund and a revision that was chosen for it.
func (v *voider) rebuild(old *Run, records []db.RunRecord) ([]Change, error) {
	b := &batch{Importing: v.Importing}
	for _, record := range records {
		facts, err := factsOf(record.Facts)
		if err != nil {
			return nil, err
		}
		run := Run{Facts: facts, Import: record.Import}
		if err := v.policy.admit(&run); err != nil {
			return nil, err
		}
		run.Project = v.policy.codeOf(&facts, v.former)
		b.runs, b.lines = append(b.runs, run), append(b.lines, 0)
	}
	added := b.plan(nil).added
	first, run := added[0].run, *old
	run.Facts, run.Day, run.Import = first.Facts, first.Day, first.Import
	if f, was := &run.Facts, &old.Facts; f.Account != was.Account || f.Group != was.Group || f.Project != was.Project {
		run.Project = first.Project
	}
	v.policy.price(&run)
	if old.Import == v.number {
		v.keep(run.Import)
	} else {
		v.done.Restored++
	}
	changes := []Change{{old, &run}}
	// A whole record may have joined runs that are now apart again.
	for _, apart := range added[1:] {
		changes = append(changes, Change{After: apart.run})
	}
	return changes, nil
}
