package usage

import (
	"bytes"
	"context"
	"encoding/json"
	"slices"

	"gpuportal/internal/job"
	"gpuportal/internal/postgres/db"
)

// repeat is a further record of a run that the ledger has.
type repeat struct {
	stored *Run
	facts  *job.Run
	// differs says that it added to the run, contradicted it or had other figures.
	differs bool
	// part is the run of the ledger that the facts are those of, if it has been joined to the stored one.
	part *Run
}

// repeated notes a further record, so that voiding one import leaves what the others said. Stored is nil for a run of the same batch.
func (p *plan) repeated(stored *Run, again *job.Run, differs bool) {
	if stored == nil {
		return
	}
	p.report.reach(stored.Day)
	p.repeats = append(p.repeats, repeat{stored: stored, facts: again, differs: differs})
}

// joined notes that a run of the ledger has become part of another.
func (p *plan) joined(stored, part *Run) {
	for i := range p.repeats {
		if p.repeats[i].stored == part {
			p.repeats[i].stored = stored
		}
	}
	p.repeats = append(p.repeats, repeat{stored, &part.Facts, true, part})
}

func (p *plan) writeRepeats(ctx context.Context, b book) error {
	if len(p.repeats) == 0 {
		return nil
	}
	var ids, all []int64
	for _, r := range p.repeats {
		all = append(all, r.stored.ID)
		if r.part != nil {
			all = append(all, r.part.ID)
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
	if _, err := b.q.CopyReportedRuns(ctx, ranges); err != nil {
		return err
	}
	return p.writeRecords(ctx, b, all)
}

// writeRecords keeps the records that differ, after the run's own if it had none kept. Once a run has some, it keeps
// those that add nothing too, since they may be the only witness left after a void.
func (p *plan) writeRecords(ctx context.Context, b book, runIDs []int64) error {
	had, err := b.q.ListRunRecords(ctx, runIDs)
	if err != nil {
		return err
	}
	kept, ofThisImport := map[int64]bool{}, map[int64][][]byte{}
	for _, row := range had {
		kept[row.RunID] = true
		if row.Import == p.number {
			ofThisImport[row.RunID] = append(ofThisImport[row.RunID], row.Facts)
		}
	}
	var rows []db.CopyRunRecordsParams
	for _, r := range p.repeats {
		id := r.stored.ID
		if !r.differs && !kept[id] {
			continue
		}
		facts := factsJSON(r.facts)
		// A collector reads each record several times.
		if r.part == nil && slices.ContainsFunc(ofThisImport[id], func(had []byte) bool { return bytes.Equal(had, facts) }) {
			continue
		}
		if !kept[id] {
			kept[id] = true
			rows = append(rows, db.CopyRunRecordsParams{SiteID: b.site, RunID: id, Import: r.stored.Import, Facts: factsJSON(&r.stored.Facts)})
		}
		switch {
		case r.part == nil:
			rows = append(rows, db.CopyRunRecordsParams{SiteID: b.site, RunID: id, Import: p.number, Facts: facts})
		case !kept[r.part.ID]:
			rows = append(rows, db.CopyRunRecordsParams{SiteID: b.site, RunID: id, Import: r.part.Import, Facts: facts})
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
