package usage

import (
	"bytes"
	"context"
	"encoding/json"
	"slices"

	"gpuportal/internal/job"
	"gpuportal/internal/postgres/db"
)

// repeat is a further record of a run that the ledger has. Its facts are set only if they added to the run or contradicted it.
type repeat struct {
	stored *Run
	facts  *job.Run
	// part is the run of the ledger that the facts are those of, if it has been joined to the stored one.
	part *Run
}

// repeated notes a further record, so that voiding one import leaves what the others said. Stored is nil for a run of the same batch.
func (p *plan) repeated(stored *Run, again job.Run, differs bool) {
	if stored == nil {
		return
	}
	p.report.reach(stored.Day)
	r := repeat{stored: stored}
	if differs {
		r.facts = new(again)
	}
	p.repeats = append(p.repeats, r)
}

// joined notes that a run of the ledger has become part of another.
func (p *plan) joined(stored, part *Run) {
	for i := range p.repeats {
		if p.repeats[i].stored == part {
			p.repeats[i].stored = stored
		}
	}
	p.repeats = append(p.repeats, repeat{stored, &part.Facts, part})
}

func (p *plan) writeRepeats(ctx context.Context, b book) error {
	if len(p.repeats) == 0 {
		return nil
	}
	var ids, differing []int64
	for _, r := range p.repeats {
		if r.facts != nil {
			differing = append(differing, r.stored.ID)
		}
		if r.part != nil {
			differing = append(differing, r.part.ID)
		}
		if r.stored.Import != p.number {
			ids = append(ids, r.stored.ID)
		}
	}
	slices.Sort(ids)
	var ranges []db.CopyReportedRunsParams
	for _, id := range ids {
		if last := len(ranges) - 1; last >= 0 && id <= ranges[last].LastRun+1 {
			ranges[last].LastRun = id
		} else {
			ranges = append(ranges, db.CopyReportedRunsParams{SiteID: b.site, Import: p.number, FirstRun: id, LastRun: id})
		}
	}
	if _, err := b.q.CopyReportedRuns(ctx, ranges); err != nil || differing == nil {
		return err
	}
	return p.writeRecords(ctx, b, differing)
}

// writeRecords keeps the records that differ, after the run's own if it had none kept.
func (p *plan) writeRecords(ctx context.Context, b book, runIDs []int64) error {
	had, err := b.q.ListRunRecords(ctx, runIDs)
	if err != nil {
		return err
	}
	kept := map[int64]bool{}
	for _, row := range had {
		kept[row.RunID] = true
	}
	var rows []db.CopyRunRecordsParams
	for _, r := range p.repeats {
		if r.facts == nil {
			continue
		}
		id := r.stored.ID
		if !kept[id] {
			kept[id] = true
			rows = append(rows, db.CopyRunRecordsParams{SiteID: b.site, RunID: id, Import: r.stored.Import, Facts: factsJSON(&r.stored.Facts)})
		}
		switch {
		case r.part == nil:
			rows = append(rows, db.CopyRunRecordsParams{SiteID: b.site, RunID: id, Import: p.number, Facts: factsJSON(r.facts)})
		case !kept[r.part.ID]:
			rows = append(rows, db.CopyRunRecordsParams{SiteID: b.site, RunID: id, Import: r.part.Import, Facts: factsJSON(r.facts)})
		default:
			for _, row := range job.Where(had, func(row *db.RunRecord) bool { return row.RunID == r.part.ID }) {
				rows = append(rows, db.CopyRunRecordsParams{SiteID: b.site, RunID: id, Import: row.Import, Facts: row.Facts})
			}
		}
	}
	_, err = b.q.CopyRunRecords(ctx, rows)
	return err
}

// factsJSON stores a record under the names of job.Run's fields, so renaming one needs a migration.
func factsJSON(f *job.Run) []byte {
	text, _ := json.Marshal(f) //nolint:errchkjson // Only a time outside the years that Check allows could fail.
	return text
}

func factsOf(text []byte) (f job.Run, err error) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	err = decoder.Decode(&f)
	return f, err
}
