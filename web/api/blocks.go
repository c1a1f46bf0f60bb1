package api

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"gpuportal/internal/allocation"
	"gpuportal/internal/job"
)

type blockList struct {
	Blocks []prepaidBlock `json:"blocks" doc:"The one recorded last comes first. Those that were undone are left out."`
	Page
}

type prepaidBlock struct {
	ID           int64      `json:"id"`
	Offer        string     `json:"offer"`
	Model        string     `json:"model"`
	Count        int        `json:"count" doc:"How many of the offer were bought together."`
	GPUs         int        `json:"gpus" doc:"Of all of them."`
	Start        time.Time  `json:"start"`
	UsableUntil  time.Time  `json:"usable_until" doc:"The rest is paid for, and runs no job."`
	End          time.Time  `json:"end"`
	Unit         string     `json:"unit"`
	Amount       job.Amount `json:"amount" doc:"The price that was paid."`
	GPUHours     job.Amount `json:"gpu_hours" doc:"What that bought."`
	UsedGPUHours job.Amount `json:"used_gpu_hours" doc:"What finished runs have held of it. Blocks that are held at once share their runs."`
	RecordedAt   time.Time  `json:"recorded_at"`
}

func blockOf(u allocation.BlockUse) prepaidBlock {
	return prepaidBlock{
		ID: u.ID, Offer: u.Offer, Model: u.Model, Count: u.Count, GPUs: u.GPUs, Start: u.Start.UTC(), UsableUntil: u.UsableUntil.UTC(), End: u.End.UTC(),
		Unit: u.Unit, Amount: u.Price, GPUHours: u.GPUHours().Round(job.ChargePlaces), UsedGPUHours: u.ShareOf(u.GPUHours()), RecordedAt: u.RecordedAt.UTC(),
	}
}

type newBlock struct {
	Offer  string     `json:"offer" doc:"One of the site's offers."`
	Count  int        `json:"count,omitempty" minimum:"1" doc:"The default is 1."`
	Start  time.Time  `json:"start"`
	End    time.Time  `json:"end"`
	Amount job.Amount `json:"amount" doc:"The price of all of them, in the site's unit."`
	Reason string     `json:"reason"`
}

type newBlockInput struct {
	OfProject
	Key  string `header:"Idempotency-Key" maxLength:"255" doc:"With it, the same purchase counts once however often it is sent."`
	Body newBlock
}

type blockUndoInput struct {
	OfProject
	Block  int64  `path:"block" doc:"The id in the list of blocks."`
	Reason string `query:"reason" required:"true"`
}

func (a stored) addBlocks(read, write section) {
	start := time.Date(2027, time.April, 5, 11, 30, 0, 0, time.UTC)
	serve(read, huma.Operation{
		OperationID: "list-blocks",
		Path:        projectPath + "/blocks",
		Summary:     "List a project's prepaid blocks, and their use",
		Description: "For its members and admins.",
	}, inProject(a, a.listBlocks))
	serve(write, write.creating(huma.Operation{
		OperationID: "record-block",
		Path:        projectPath + "/blocks",
		Summary:     "Record a block that has been bought",
		Description: "For admins. Its price is spent in the period in which it starts, and the project's runs inside it draw nothing.",
		RequestBody: example(newBlock{Offer: "u-p6e-gb200x72", Start: start, End: start.Add(job.Day), Amount: job.Whole(18000), Reason: "Order 0123"}),
	}), asAdmin(a, a.recordBlock))
	serveWhole(write, huma.Operation{
		OperationID: "undo-block",
		Method:      http.MethodDelete,
		Path:        projectPath + "/blocks/{block}",
		Summary:     "Undo a block that was recorded by mistake",
		Description: "For admins. Its price is given back, and its runs are charged.",
	}, asAdmin(a, a.undoBlock))
}

func (a stored) listBlocks(ctx context.Context, in *projectListInput, p allocation.Project) (blockList, error) {
	all, err := a.Projects.BlockUses(ctx, viewer(ctx), p)
	if err != nil {
		return blockList{}, err
	}
	blocks, page, err := pageOf(all, in.Paging, func(u allocation.BlockUse) string { return newestFirst(u.ID) })
	return blockList{each(blocks, blockOf), page}, err
}

func (a stored) recordBlock(ctx context.Context, in *newBlockInput, p allocation.Project) (prepaidBlock, error) {
	// In UTC, a purchase that is sent again is the same whichever zone its times are written in.
	bought := allocation.Purchase{
		Offer: in.Body.Offer, Count: cmp.Or(in.Body.Count, 1), Start: in.Body.Start.UTC(), End: in.Body.End.UTC(),
		Price: in.Body.Amount, Reason: in.Body.Reason, Token: in.Key,
	}
	if err := a.Projects.RecordBlock(ctx, caller(ctx), p, bought); err != nil {
		return prepaidBlock{}, err
	}
	all, err := a.Projects.BlockUses(ctx, viewer(ctx), p)
	if err != nil {
		return prepaidBlock{}, err
	}
	all = slices.DeleteFunc(all, func(u allocation.BlockUse) bool { return !bought.Matches(u.Block) })
	if len(all) == 0 {
		return prepaidBlock{}, huma.Error409Conflict("The block was recorded, and has been undone since. To record it anew, send another Idempotency-Key.")
	}
	return blockOf(slices.MaxFunc(all, func(a, b allocation.BlockUse) int { return cmp.Compare(a.ID, b.ID) })), nil
}

func (a stored) undoBlock(ctx context.Context, in *blockUndoInput, p allocation.Project) (*struct{}, error) {
	all, err := a.Projects.Blocks(ctx, viewer(ctx), p)
	if err != nil {
		return nil, err
	}
	if _, err := find(all, func(b allocation.Block) bool { return b.ID == in.Block }); err != nil {
		return nil, err
	}
	_, err = a.Projects.UndoBlock(ctx, caller(ctx), p, in.Block, in.Reason)
	return nil, err
}
