package backtest

import (
	"hash/maphash"
	"io"
	"sync"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/accounting"
	"gpuportal/internal/scheduler/record"
	"gpuportal/internal/usage"
)

// A batch is full at this many runs, or bytes of their text.
const (
	batchRuns = 1000
	batchText = 8 << 20
)

// AddFile counts the runs of an accounting file, each once however many files hold it.
// problem hears of each row that is rejected, and of each notice.
func (t *Tally) AddFile(r io.Reader, problem func(*record.Entry)) error {
	file, err := accounting.OpenFor(t.site, r)
	if err != nil {
		return err
	}
	// One batch is judged while the next is read.
	var judging sync.WaitGroup
	var batch []usage.Run
	text := 0
	defer func() {
		judging.Wait()
		t.Add(batch)
	}()
	return file.Read(t.site.Zone.Location(), func(e *record.Entry) error {
		if e.Message != "" {
			problem(e)
		}
		if e.Kind != record.Finished {
			return nil
		}
		run, err := usage.RunAt(t.site, e.Run)
		if err != nil {
			problem(record.Reject(e.Line, err))
		} else if t.isNew(&run.Facts) {
			batch = append(batch, run)
			text += e.Length
		}
		if len(batch) == batchRuns || text >= batchText {
			full := batch
			batch, text = make([]usage.Run, 0, len(full)), 0
			judging.Wait()
			judging.Go(func() { t.Add(full) })
		}
		return nil
	})
}

func (t *Tally) isNew(f *job.Run) bool {
	type start struct {
		server, job string
		at          int64
		// A run of no length may share its second with others.
		count  int
		goesOn bool
	}
	before := len(t.seen)
	t.seen[maphash.Comparable(t.seed, start{f.Server, f.ID, f.Start.Unix(), f.Count, f.Outline().GoesOn})] = struct{}{}
	return len(t.seen) > before
}
