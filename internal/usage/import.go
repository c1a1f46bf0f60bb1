package usage

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"sync/atomic"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"

	"gpuportal/internal/access"
	"gpuportal/internal/account"
	"gpuportal/internal/audit"
	"gpuportal/internal/job"
	"gpuportal/internal/postgres"
	"gpuportal/internal/postgres/db"
	"gpuportal/internal/scheduler/accounting"
	"gpuportal/internal/scheduler/record"
)

// Import says where runs go and who hears of it. Its functions may be nil, and are called from other goroutines.
type Import struct {
	Site string
	// By is who imports them. It is nil for the command line and for a collector.
	By *account.Person
	// Collector is the server whose collector sends the runs, and is empty for files.
	Collector string
	// Preview reports what the import would do, and changes nothing.
	Preview bool
	// OwnServers are the site's in this import, though no revision has them. The runs of any other are held back.
	OwnServers []string
	// IsProject reports whether a project has that code. It only counts unmatched runs, and must be safe for concurrent use.
	IsProject func(code string) bool
	// Diagnostic hears of each problem, in order of line. It and Progress are called one at a time.
	Diagnostic func(Diagnostic)
	// Progress hears, after each transaction, how many bytes of the file have been read and what has been done so far.
	Progress func(bytesRead int64, soFar Report)
}

// Importing is an import under way. Its report counts what has gone in, even after an error.
type Importing struct {
	Report
	// Number is zero until it has written something.
	Number int

	ledger *Ledger
	policy policy
	in     Import
	files  []string
	// digests are those of the files that were read to their end.
	digests []string
	// previewed are the new runs that a preview has counted, and previewedEvents the events that it has seen.
	previewed       map[jobKey][]job.Outline
	previewedEvents []job.Run
}

// Begin starts an import, which is recorded when it first writes.
func (l *Ledger) Begin(in Import) (*Importing, error) {
	p, err := l.policyOf(in.Site)
	if err != nil {
		return nil, err
	}
	in.By = cmp.Or(in.By, account.Operator())
	i := &Importing{ledger: l, policy: p, in: in, previewed: map[jobKey][]job.Outline{}}
	return i, access.Viewer{Person: in.By}.At(in.Site).MustAdminister()
}

// ImportFile is an import of one file.
func (l *Ledger) ImportFile(ctx context.Context, in Import, name string, r io.Reader) (Report, error) {
	i, err := l.Begin(in)
	if err != nil {
		return Report{}, err
	}
	report, err := i.File(ctx, name, r)
	return report, cmp.Or(i.Finish(ctx), err)
}

// File reads a PBS accounting log or sacct's output into the ledger, a few thousand runs to a transaction.
// The report counts what went in even when there is an error, and importing the file again adds only the rest.
// A fault of the file as a whole is a record.FileError.
func (i *Importing) File(ctx context.Context, name string, r io.Reader) (Report, error) {
	p, in, digest := i.policy, i.in, sha256.New()
	source := &countingReader{Reader: io.TeeReader(r, digest)}
	file, err := accounting.OpenFor(p.current().Site, source)
	if err != nil {
		return Report{}, err
	}

	i.files = append(i.files, postgres.Storable(name))

	// One batch is written while the next is read and priced.
	var report Report
	// While a file repeats what the ledger has, a plan for new runs would be wasted.
	var repeating atomic.Bool
	writer, writing := errgroup.WithContext(ctx)
	writer.SetLimit(1)
	send := func(b *batch) {
		bytesRead := source.count.Load()
		if !repeating.Load() {
			b.ifAllNew = b.plan(nil)
		}
		writer.Go(func() error {
			if b.digest != "" {
				i.digests = append(i.digests, b.digest)
			}
			done, err := b.commit(writing)
			repeating.Store(done.Imported == 0)
			report.Add(done)
			if err == nil && in.Progress != nil {
				in.Progress(bytesRead, report)
			}
			return err
		})
	}
	b := &batch{Importing: i}
	readErr := file.Read(p.current().Site.Zone.Location(), func(e *record.Entry) error {
		b.take(e)
		if !b.full() {
			return nil
		}
		send(b)
		b = &batch{Importing: i, runs: make([]Run, 0, len(b.runs))}
		return writing.Err()
	})
	if readErr == nil {
		b.digest = hex.EncodeToString(digest.Sum(nil))
	}
	if readErr == nil || !b.empty() {
		send(b)
	}
	err = cmp.Or(writer.Wait(), readErr)
	return report, err
}

// Finish notes the import in the record of changes. What went in stays in, so it does that even if ctx has ended.
func (i *Importing) Finish(ctx context.Context) error {
	if i.Number == 0 {
		return nil
	}
	ctx = context.WithoutCancel(ctx)
	err := i.ledger.database.InTx(ctx, func(tx pgx.Tx) error {
		own := db.DeleteHeldRunsThatWentInParams{SiteID: i.in.Site, Servers: job.Each(i.in.OwnServers, heldUnder)}
		if err := db.New(tx).DeleteHeldRunsThatWentIn(ctx, own); err != nil || i.Imported+i.Filled == 0 {
			return err
		}
		from := job.Count(len(i.files), "file")
		if len(i.files) == 1 {
			from = job.Quote(i.files[0])
		}
		return audit.Record(ctx, tx, audit.Event{
			At: i.ledger.now(), Who: i.in.By.Actor(), Site: i.in.Site, Kind: "usage.imported",
			Summary: fmt.Sprintf("Imported %s from %s, as import %d", job.Count(i.Imported, "run"), from, i.Number),
		})
	})
	if err == nil {
		_, err = i.ledger.CatchUp(ctx, i.in.Site)
	}
	return err
}

func (b *batch) take(e *record.Entry) {
	switch e.Kind {
	case record.Finished, record.Midway:
		b.add(e.Line, &e.Run)
		b.text += job.Size(e.Length)
	case record.Rejected:
		b.problems = append(b.problems, Diagnostic{RejectedRow, e.Line, e.Message})
	case record.Notice:
		b.problems = append(b.problems, Diagnostic{Notice, e.Line, e.Message})
	case record.Unfinished:
	}
}

// ImportRuns puts finished runs into the ledger in one transaction. If alongside is not nil, it runs first in the same
// transaction, as a collector's cursor must, and an error from it undoes everything.
func (l *Ledger) ImportRuns(ctx context.Context, in Import, runs []job.Run, alongside func(pgx.Tx) error) (Report, error) {
	importing, err := l.Begin(in)
	if err != nil {
		return Report{}, err
	}
	b := &batch{Importing: importing, alongside: alongside}
	for i := range runs {
		b.add(i+1, &runs[i])
	}
	report, err := b.commit(ctx)
	if err == nil {
		_, err = l.CatchUp(ctx, in.Site)
	}
	return report, err
}

type countingReader struct {
	io.Reader
	count atomic.Int64
}

func (c *countingReader) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	c.count.Add(int64(n))
	return n, err
}
