package allocation

import (
	"context"
	"time"

	"gpuportal/internal/access"
	"gpuportal/internal/job"
)

// EntryKind says why an award changed.
type EntryKind string

// The kinds. A Transfer moves an amount to another project, and a CarryOver to a later period of the same one.
// No Refund is made any more, since a job's refund changes what was spent.
const (
	Grant      EntryKind = "grant"
	Opening    EntryKind = "opening"
	Transfer   EntryKind = "transfer"
	Refund     EntryKind = "refund"
	Correction EntryKind = "correction"
	CarryOver  EntryKind = "carry_over"
	Prepaid    EntryKind = "prepaid"
)

var entryNames = map[EntryKind]string{
	Grant: "grant", Opening: "opening balance", Transfer: "transfer", Refund: "refund",
	Correction: "correction", CarryOver: "carry-over", Prepaid: "prepaid block",
}

// String is the kind's name in a sentence. It is empty for what is no kind.
func (k EntryKind) String() string { return entryNames[k] }

// Entry is one change to what a period was awarded. It is never changed or deleted.
type Entry struct {
	Period Period
	Kind   EntryKind
	Unit   string
	// Amount is negative for what leaves the period.
	Amount     job.Amount
	At         time.Time
	By, Reason string
	// Other is the code of the project at a transfer's far end, and is empty for those who do not see the whole site.
	Other string
}

// Entries returns a project's entries, the newest first. A carry-over appears in both of its periods.
func (s *Store) Entries(ctx context.Context, v access.Viewer, p Project) ([]Entry, error) {
	rights := p.Rights(v)
	if err := rights.MustSeeAll(); err != nil {
		return nil, err
	}
	rows, err := s.q.ListAwardEntries(ctx, p.ID)
	entries := make([]Entry, len(rows))
	for i, row := range rows {
		entries[i] = Entry{
			Period: periodFrom(row.AwardPeriod), Kind: EntryKind(row.Kind), Unit: row.Unit, Amount: row.Amount,
			At: row.MadeAt, By: row.MadeBy, Reason: row.Reason,
		}
		if rights.SeeSite {
			entries[i].Other = row.OtherCode
		}
	}
	return entries, err
}
