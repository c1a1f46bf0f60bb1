package reprice

import (
	"context"
	"fmt"
	"hash"

	"gpuportal/internal/allocation"
	"gpuportal/internal/job"
	"gpuportal/internal/postgres/db"
	"gpuportal/internal/site"
	"gpuportal/internal/site/revise"
	"gpuportal/internal/usage"
)

// previewBuilder adds up a preview, run by run.
type previewBuilder struct {
	Preview
	site *site.Site
	// renames lead to the site from the names in older runs.
	renames  revise.Renames
	calendar allocation.Calendar
	lines    map[lineKey]*Line
	digest   hash.Hash
}

type lineKey struct {
	period int64
	unit   string
}

// correction is the charge that a run was corrected to, and the period whose award made up the difference.
type correction struct {
	usage.Charge
	period int64
}

// latestCorrections returns each run's last, by its id.
func latestCorrections(ctx context.Context, q *db.Queries, runs []usage.Run) (map[int64]correction, error) {
	rows, err := q.ListLatestRunCorrections(ctx, job.Each(runs, func(run usage.Run) int64 { return run.ID }))
	if err != nil {
		return nil, err
	}
	corrected := make(map[int64]correction, len(rows))
	for _, row := range rows {
		corrected[row.RunID] = correction{usage.Charge{Unit: row.Unit, Amount: row.Amount}, row.PeriodID}
	}
	return corrected, nil
}

func (s *previewBuilder) correct(runs []usage.Run, corrected map[int64]correction) []db.CopyRunCorrectionsParams {
	var corrections []db.CopyRunCorrectionsParams
	s.Runs += len(runs)
	for i := range runs {
		run := &runs[i]
		if !run.Priced() {
			continue
		}
		last, found := corrected[run.ID]
		if !found {
			last.Charge = run.Charge
		}
		if next, changed := s.next(run, last); changed {
			s.Changed++
			c := db.CopyRunCorrectionsParams{
				RunID: run.ID, PeriodID: next.period, OldUnit: last.Unit, OldAmount: last.Amount, Unit: next.Unit, Amount: next.Amount,
			}
			fmt.Fprintln(s.digest, c)
			corrections = append(corrections, c)
		}
	}
	return corrections
}

// next counts what a run's new price changes, and returns the correction that follows its last.
func (s *previewBuilder) next(run *usage.Run, last correction) (next correction, changed bool) {
	award, old := s.calendar.Funding(run), last.Charge
	if award == nil || award.Period.ID != last.period {
		// Its award bears only its first charge, and one that it has left gives its correction back.
		old = run.Charge
		if !sameCharge(last.Charge, old) {
			if left := s.calendar.Award(last.period); left != nil {
				s.count(left, last.Charge, old)
				next, changed = correction{old, last.period}, true
			}
		}
	}
	// A run in a block draws nothing at any rate, so it can only lose a correction from before the block was recorded.
	repriced := run.Charge
	if !run.Prepaid {
		repriced, _ = usage.Price(s.site, new(s.renames.Run(s.site, run.Facts)))
	}
	switch {
	case !repriced.Priced():
		s.Unpriceable++
	case sameCharge(repriced, old):
	case award == nil:
		s.Unfunded++
	default:
		s.count(award, old, repriced)
		return correction{repriced, award.Period.ID}, true
	}
	return next, changed
}

func sameCharge(a, b usage.Charge) bool {
	return a.Amount.Equal(b.Amount) && (a.Unit == b.Unit || a.Amount.IsZero())
}

func (s *previewBuilder) count(award *allocation.Award, old, repriced usage.Charge) {
	from := s.line(award, old.Unit)
	to := s.line(award, repriced.Unit)
	from.Charged = from.Charged.Add(old.Amount)
	to.Repriced = to.Repriced.Add(repriced.Amount)
	from.Runs++
	if to != from {
		to.Runs++
	}
}

func (s *previewBuilder) line(award *allocation.Award, unit string) *Line {
	key := lineKey{award.Period.ID, unit}
	if s.lines[key] == nil {
		s.lines[key] = &Line{Award: *award, Unit: unit}
	}
	return s.lines[key]
}
