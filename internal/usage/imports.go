package usage

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"gpuportal/internal/access"
	"gpuportal/internal/errcode"
	"gpuportal/internal/job"
	"gpuportal/internal/postgres/db"
)

// ImportRecord is one command or upload, or all that one server's collector sent in a day.
type ImportRecord struct {
	Number int
	At     time.Time
	By     string
	// Collector is the server whose collector sent the runs. It is empty for files.
	Collector string
	Files     []string
	// Unfinished says that a file was not read to its end.
	Unfinished bool
	Report
	// Voided is nil for an import that stands.
	Voided *Correction
}

// Source says where its runs came from.
func (i ImportRecord) Source() string {
	switch {
	case i.Collector != "":
		return "the collector of " + i.Collector
	case len(i.Files) <= 1:
		return cmp.Or(strings.Join(i.Files, ""), "no file")
	}
	return i.Files[0] + " and " + job.Count(len(i.Files)-1, "more file")
}

// State is voided, unfinished or done.
func (i ImportRecord) State() string {
	switch {
	case i.Voided != nil:
		return "voided"
	case i.Unfinished:
		return "unfinished"
	}
	return "done"
}

// Imports returns a site's imports, the latest first.
func (l *Ledger) Imports(ctx context.Context, v access.Viewer, siteID string) ([]ImportRecord, error) {
	return l.listImports(ctx, v, db.ListImportsParams{SiteID: siteID})
}

// ImportNumbered returns one of Imports.
func (l *Ledger) ImportNumbered(ctx context.Context, v access.Viewer, siteID string, number int) (ImportRecord, error) {
	found, err := l.listImports(ctx, v, db.ListImportsParams{SiteID: siteID, Number: storedNumber(number)})
	return only(found, err, storedNumber(number) != 0)
}

// storedNumber turns a number that no import could have into zero.
func storedNumber(number int) int {
	if number < 0 || number > 1<<31-1 {
		return 0
	}
	return number
}

func (l *Ledger) listImports(ctx context.Context, v access.Viewer, p db.ListImportsParams) ([]ImportRecord, error) {
	if err := v.At(p.SiteID).MustSeeSite(); err != nil {
		return nil, err
	}
	rows, err := l.queries().ListImports(ctx, p)
	records := make([]ImportRecord, len(rows))
	for i, row := range rows {
		stored := row.Import
		records[i] = ImportRecord{
			Number: stored.Number, At: stored.BeganAt, By: stored.MadeBy, Collector: stored.Server, Files: stored.Files,
			Unfinished: len(stored.Digests) < len(stored.Files),
		}
		if stored.VoidedBy != nil {
			records[i].Voided = &Correction{ID: *stored.VoidedBy, Kind: Void, At: row.VoidedAt.Time, By: *row.VoidedBy, Reason: *row.Reason}
		}
		err = errors.Join(err, json.Unmarshal(stored.Report, &records[i].Report))
	}
	return records, err
}

// record writes a batch's plan under the number of its import, and counts it there.
func (b *batch) record(ctx context.Context, ledger book, p *plan) error {
	if b.in.Collector != "" && b.empty() {
		return nil
	}
	stored, err := b.open(ctx, ledger.q)
	if err != nil {
		return err
	}
	p.number = stored.Number
	for _, a := range p.added {
		a.run.Import, p.written[a.at].Import = p.number, p.number
	}
	if err := b.writeHeld(ctx, ledger, p.number); err != nil {
		return err
	}
	if err := b.writeEvents(ctx, ledger, p.number); err != nil {
		return err
	}
	if err := p.write(ctx, ledger); err != nil {
		return err
	}
	if err := p.writeRepeats(ctx, ledger); err != nil {
		return err
	}
	var report Report
	if err := json.Unmarshal(stored.Report, &report); err != nil {
		return err
	}
	report.Add(p.report)
	if stored.Report, err = json.Marshal(report); err != nil {
		return err
	}
	if b.files != nil {
		stored.Files, stored.Digests = b.files, append([]string{}, b.digests...)
	}
	return ledger.q.UpdateImport(ctx, db.UpdateImportParams{SiteID: ledger.site, Number: p.number, Files: stored.Files, Digests: stored.Digests, Report: stored.Report})
}

// open returns the import's record, which it makes if there is none. A collector goes on with that of the same day.
func (i *Importing) open(ctx context.Context, q *db.Queries) (db.Import, error) {
	if i.Number != 0 {
		stored, err := q.GetImport(ctx, db.GetImportParams{SiteID: i.in.Site, Number: i.Number})
		if err == nil && stored.VoidedBy != nil {
			err = errcode.New(errcode.Conflict, "import %d was voided while it ran", i.Number)
		}
		return stored, err
	}
	now, by := i.policy.current().Site.Local(i.ledger.now()), i.in.By.Actor().Name
	if i.in.Collector != "" {
		year, month, day := now.Date()
		midnight := time.Date(year, month, day, 0, 0, 0, 0, now.Location())
		stored, err := q.FindCollectorImport(ctx, db.FindCollectorImportParams{SiteID: i.in.Site, Server: i.in.Collector, Since: midnight})
		if !errors.Is(err, pgx.ErrNoRows) {
			return stored, err
		}
		by = "collector"
	}
	return q.InsertImport(ctx, db.InsertImportParams{SiteID: i.in.Site, BeganAt: now, MadeBy: by, Server: i.in.Collector})
}
