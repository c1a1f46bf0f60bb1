package allocation

import (
	"context"
	"fmt"
	"time"

	"gpuportal/internal/access"
	"gpuportal/internal/job"
	"gpuportal/internal/postgres/db"
	"gpuportal/internal/usage"
)

// Block is nodes that a project has paid for up front: one or more of an offer, which start and end together.
type Block struct {
	ID, Period   int64
	Offer, Model string
	// GPUs are those of all Count blocks.
	Count, GPUs             int
	Start, UsableUntil, End time.Time
	Price                   job.Amount
	Unit                    string
	RecordedAt              time.Time
}

// String reads "2 × name".
func (b Block) String() string { return fmt.Sprintf("%d × %s", b.Count, b.Offer) }

// Blocks returns a project's blocks, the latest first. Those that were undone are left out.
func (s *Store) Blocks(ctx context.Context, v access.Viewer, p Project) ([]Block, error) {
	if err := p.Rights(v).MustSeeProject(); err != nil {
		return nil, err
	}
	rows, err := s.q.ListBlocks(ctx, p.ID)
	return job.Each(rows, func(row db.Block) Block {
		return Block{
			ID: row.ID, Period: row.PeriodID, Offer: row.Offer, Model: row.Model, Count: row.Count, GPUs: row.Gpus,
			Start: row.StartsAt, UsableUntil: row.UsableUntil, End: row.EndsAt, Price: row.Price, Unit: row.Unit, RecordedAt: row.MadeAt,
		}
	}), err
}

// BlockUse is how much of a block the runs in the ledger have held.
type BlockUse struct {
	Block
	// Used and Paid are the GPU-seconds of the block's time. The ledger cannot tell apart blocks that are held at once,
	// so both count all of those.
	Used, Paid int64
}

// gpuSecondsDuring returns how much of the block falls in the time of another.
func (b Block) gpuSecondsDuring(other Block) int64 {
	overlap := min(b.End.Unix(), other.End.Unix()) - max(b.Start.Unix(), other.Start.Unix())
	return int64(b.GPUs) * max(0, overlap)
}

// GPUHours returns how many the block's price buys.
func (b Block) GPUHours() job.Amount { return job.Whole(b.gpuSecondsDuring(b)).Div(job.Whole(3600)) }

// ShareOf returns as much of an amount as was used of the block.
func (u BlockUse) ShareOf(amount job.Amount) job.Amount {
	return amount.Mul(job.Whole(u.Used)).Div(job.Whole(u.Paid)).Round(job.ChargePlaces)
}

// BlockUses is Blocks, with the use of each.
func (s *Store) BlockUses(ctx context.Context, v access.Viewer, p Project) ([]BlockUse, error) {
	blocks, err := s.Blocks(ctx, v, p)
	if err != nil {
		return nil, err
	}
	uses := make([]BlockUse, len(blocks))
	for i, b := range blocks {
		// No zone is more than a day from UTC.
		used, err := s.q.SumPrepaidGPUSeconds(ctx, db.SumPrepaidGPUSecondsParams{
			SiteID: p.Site, ProjectCode: p.Code, Model: b.Model, Since: b.Start, Until: b.End, FirstDay: (usage.DayOf(b.Start.UTC()) - 1).SQLDate(),
		})
		if err != nil {
			return nil, fmt.Errorf("add up the use of a block: %w", err)
		}
		uses[i] = BlockUse{Block: b, Used: used}
		for _, other := range blocks {
			if other.Model == b.Model {
				uses[i].Paid += other.gpuSecondsDuring(b)
			}
		}
	}
	return uses, nil
}
