package collector

import (
	"context"
	"fmt"
	"strings"
	"sync"

	"gpuportal/internal/collector/wire"
	"gpuportal/internal/job"
)

// cursors are two places in a server's accounting, which the portal keeps as one text. Two duties move one each.
type cursors struct {
	sync.Mutex
	// text is as the portal last gave it.
	text string
}

// whichCursor is one of the two. That of the figures falls behind while Prometheus does not answer.
type whichCursor int

const (
	runsCursor whichCursor = iota
	figuresCursor
)

const cursorSeparator = "|"

func splitCursors(text string) [2]string {
	runs, figures, _ := strings.Cut(text, cursorSeparator)
	return [...]string{runs, figures}
}

func (w whichCursor) in(text string) string { return splitCursors(text)[w] }

func (w whichCursor) moved(text, to string) string {
	both := splitCursors(text)
	both[w] = to
	return strings.TrimSuffix(strings.Join(both[:], cursorSeparator), cursorSeparator)
}

// progress asks the portal how far the server's accounting has been read.
func (r *reporter) progress(ctx context.Context) (wire.Progress, error) {
	r.cursors.Lock()
	defer r.cursors.Unlock()
	briefing, err := r.Portal.briefing(ctx)
	if err != nil {
		return wire.Progress{}, err
	}
	progress, _ := job.First(briefing.Servers, func(p wire.Progress) bool { return p.Server == r.server })
	r.cursors.text = progress.Cursor
	return progress, nil
}

// post sends a batch that has one of the cursors, and leaves the other where it is.
func (r *reporter) post(ctx context.Context, which whichCursor, batch wire.Batch) (wire.BatchReceipt, error) {
	r.cursors.Lock()
	defer r.cursors.Unlock()
	batch.Cursor = which.moved(r.cursors.text, batch.Cursor)
	receipt, err := post[wire.BatchReceipt](ctx, r.Portal, r.server, "runs", batch)
	if err != nil {
		return receipt, err
	}
	if receipt.Cursor != batch.Cursor {
		return receipt, fmt.Errorf("%s did not commit the cursor", r.Portal.Address.Redacted())
	}
	r.cursors.text = receipt.Cursor
	return receipt, nil
}
