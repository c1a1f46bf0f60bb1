package usage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"sync/atomic"
	"time"

	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"golang.org/x/sync/errgroup"

	"gpuportal/internal/account"
	"gpuportal/internal/audit"
	"gpuportal/internal/job"
	"gpuportal/internal/postgres"
	"gpuportal/internal/scheduler/accounting"
	"gpuportal/internal/scheduler/record"
)

// Import says where runs go and who hears of it. Its functions may be nil, and are called from other goroutines.
type Import struct {
	Site string
	// IsProject reports whether a project has that code. It only counts unmatched runs, and must be safe for concurrent use.
	IsProject func(code string) bool
	// OtherServer is asked, for each run of a file that names a server which the site never had, whether to take it.
	OtherServer func(name string) bool
	// Diagnostic hears of each problem, in order of line. It and Progress are called one at a time.
	Diagnostic func(Diagnostic)
	// Progress hears, after each transaction, how many bytes of the file have been read and what has been done so far.
	Progress func(bytesRead int64, soFar Report)
}

// ImportFile reads a PBS accounting log or sacct's output into the ledger, a few thousand runs to a transaction.
// The report counts what went in even when there is an error, and importing the file again adds only the rest.
// A fault of the file as a whole is a record.FileError.
func (l *Ledger) ImportFile(ctx context.Context, in Import, r io.Reader) (Report, error) {
	p, err := l.policyOf(in.Site)
	if err != nil {
		return Report{}, err
	}
	source := &countingReader{Reader: r}
	file, err := accounting.OpenFor(p.current().Site, source)
	if err != nil {
		return Report{}, err
	}

	// One batch is written while the next is read and priced.
	var report Report
	lastWasNew := false
	writer, writing := errgroup.WithContext(ctx)
	writer.SetLimit(1)
	send := func(b *batch) {
		bytesRead := source.count.Load()
		b.ifAllNew = b.plan(nil)
		writer.Go(func() error {
			b.presumedNew = lastWasNew
			done, err := l.commit(writing, in, b)
			lastWasNew = done.Duplicates == 0
			report.Add(done)
			if err == nil && in.Progress != nil {
				in.Progress(bytesRead, report)
			}
			return err
		})
	}
	b := &batch{policy: p, isProject: in.IsProject}
	readErr := file.Read(p.current().Site.Zone.Location(), func(e *record.Entry) error {
		if e.Kind == record.Finished && in.OtherServer != nil && !p.knows(e.Run.Server) && !in.OtherServer(postgres.Storable(e.Run.Server)) {
			return nil
		}
		b.take(e)
		if !b.full() {
			return nil
		}
		send(b)
		b = &batch{policy: p, isProject: in.IsProject, runs: make([]Run, 0, len(b.runs))}
		return writing.Err()
	})
	if readErr == nil || len(b.runs)+len(b.problems) > 0 {
		send(b)
	}
	if err := cmp.Or(writer.Wait(), readErr); err != nil {
		return report, err
	}
	_, err = l.PriceUnpriced(ctx, in.Site)
	return report, err
}

func (b *batch) take(e *record.Entry) {
	switch e.Kind {
	case record.Finished:
		b.add(e.Line, &e.Run)
		b.text += job.Size(e.Length)
	case record.Rejected:
		b.problems = append(b.problems, Diagnostic{RejectedRow, e.Line, e.Message})
	case record.Notice:
		b.problems = append(b.problems, Diagnostic{Notice, e.Line, e.Message})
	case record.Unfinished, record.Midway:
	}
}

// ImportRuns puts finished runs into the ledger in one transaction. If alongside is not nil, it runs first in the same
// transaction, as a collector's cursor must, and an error from it undoes everything.
func (l *Ledger) ImportRuns(ctx context.Context, in Import, runs []job.Run, alongside func(pgx.Tx) error) (Report, error) {
	p, err := l.policyOf(in.Site)
	if err != nil {
		return Report{}, err
	}
	b := &batch{policy: p, isProject: in.IsProject, alongside: alongside}
	for i := range runs {
		b.add(i+1, &runs[i])
	}
	report, err := l.commit(ctx, in, b)
	if err == nil {
		_, err = l.PriceUnpriced(ctx, in.Site)
	}
	return report, err
}

func (l *Ledger) commit(ctx context.Context, in Import, b *batch) (Report, error) {
	var done *plan
	err := l.database.InTx(ctx, func(tx pgx.Tx) (err error) {
		done, err = b.write(ctx, tx)
		return err
	})
	if refusal, refused := errors.AsType[*pgconn.PgError](err); refused && refusal.Code == pgerrcode.UniqueViolation && b.presumedNew {
		b.presumedNew = false
		return l.commit(ctx, in, b)
	} else if err != nil {
		return Report{}, fmt.Errorf("write to the ledger: %w", err)
	}
	if in.Diagnostic != nil {
		for _, problem := range done.problems {
			in.Diagnostic(problem)
		}
	}
	return done.report, nil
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

// RecordImport notes in the record of changes that someone has imported runs into a site's ledger.
func (l *Ledger) RecordImport(ctx context.Context, by *account.Person, siteID, summary string, at time.Time) error {
	return l.database.InTx(ctx, func(tx pgx.Tx) error {
		return audit.Record(ctx, tx, audit.Event{At: at, Who: by.Actor(), Site: siteID, Kind: "usage.imported", Summary: summary})
	})
}
