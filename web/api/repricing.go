package api

import (
	"context"
	"errors"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"gpuportal/internal/allocation"
	"gpuportal/internal/catalog"
	"gpuportal/internal/job"
	"gpuportal/internal/policy/reprice"
	"gpuportal/internal/site"
	"gpuportal/internal/usage"
)

type repricingList struct {
	Repricings []repricing     `json:"repricings" doc:"The newest first."`
	Offer      *RepricingOffer `json:"offer,omitempty" doc:"Present while runs stand at an assumed rate that has been confirmed since."`
	Page
}

type repricing struct {
	ID          int64     `json:"id"`
	FirstDay    usage.Day `json:"first_day"`
	LastDay     usage.Day `json:"last_day" example:"2026-12-31"`
	Revision    int       `json:"revision"`
	OnlyAssumed bool      `json:"only_assumed"`
	At          time.Time `json:"at"`
	By          string    `json:"by"`
	Reason      string    `json:"reason"`
}

func repricingOf(r reprice.Repricing) repricing {
	return repricing{ID: r.ID, FirstDay: r.First, LastDay: r.Last, Revision: r.Revision, OnlyAssumed: r.OnlyAssumed, At: r.At.UTC(), By: r.By, Reason: r.Reason}
}

type repricingPreview struct {
	ETag           string          `json:"mark" doc:"It stands for all the lines, on every page. Posting needs it."`
	Runs           int             `json:"runs" doc:"All that ended in those days."`
	Changed        int             `json:"changed" doc:"Those whose charge changes, which the correction will list."`
	Unfunded       int             `json:"unfunded" doc:"Those of changed that count in no award, and so in no line."`
	Unpriceable    int             `json:"unpriceable" doc:"Those that the revision has no price for, which are left as they are."`
	Restated       int             `json:"restated" doc:"Those that move to the revision and keep their charge, since it confirms their rate or they are refunded whole."`
	Change         []unitAmount    `json:"change" doc:"In all their charges, as the correction will give it. It is below zero where they are charged less."`
	UnfundedChange []unitAmount    `json:"unfunded_change" doc:"The part of change that is in no line."`
	Lines          []repricingLine `json:"lines" doc:"In order of project, period and unit."`
	Page
}

type repricingLine struct {
	Project    string     `json:"project" example:"ab123"`
	FirstDay   usage.Day  `json:"first_day" doc:"Of the award period."`
	LastDay    usage.Day  `json:"last_day" example:"2027-09-30"`
	Unit       string     `json:"unit"`
	Runs       int        `json:"runs"`
	Charged    job.Amount `json:"charged" doc:"What they draw now, after refunds and earlier re-pricings."`
	Repriced   job.Amount `json:"repriced"`
	Correction job.Amount `json:"correction" doc:"What the spend falls by. It is below zero for a higher charge."`
}

type repricingPreviewInput struct {
	AtSite
	Days
	Revision    int  `query:"revision" required:"true" doc:"The one to price by, which is or has been in force."`
	OnlyAssumed bool `query:"only_assumed" doc:"Only runs that were charged at an assumed rate, each at the first rate that confirms it."`
	Paging
}

type newRepricing struct {
	FirstDay    usage.Day `json:"first_day"`
	LastDay     usage.Day `json:"last_day" example:"2026-12-31"`
	Revision    int       `json:"revision"`
	OnlyAssumed bool      `json:"only_assumed,omitempty" doc:"As in the preview."`
	ETag        string    `json:"mark" doc:"That of the preview for the same days and revision."`
	Reason      string    `json:"reason"`
}

func (a stored) addRepricing(read, write section) {
	const path = "/api/v1/sites/{site}/repricings"
	serve(read, huma.Operation{OperationID: "list-repricings", Path: path, Summary: "List the re-pricings that were posted"}, opening(a.inForce, a.listRepricings))
	serve(read, a.overLedger(huma.Operation{
		OperationID: "list-repricing-lines",
		Path:        path + "/preview",
		Summary:     "Preview the re-pricing of past runs by another revision",
		Description: "It changes nothing. Each page prices the runs again, so ask for large ones.",
	}), opening(a.history, a.previewRepricing))
	post := write.creating(huma.Operation{
		OperationID: "post-repricing",
		Path:        path,
		Summary:     "Post the corrections of a preview",
		Description: "It changes what the runs spent, for all of them or none, and leaves the awards as they are. " +
			"A mark counts once however often it is sent, and is refused with 409 if the preview would now differ.",
		RequestBody: example(newRepricing{exampleYear.First, exampleYear.Last, 2, false, "9f86d081…", "The agreed rate"}),
	})
	serve(write, a.overLedger(post), opening(a.history, a.postRepricing))
}

func (a stored) listRepricings(ctx context.Context, in *siteListInput, s *site.Site) (repricingList, error) {
	all, err := a.Repricings.Past(ctx, caller(ctx), s.ID)
	if err != nil {
		return repricingList{}, err
	}
	past, page, err := pageOf(all, in.Paging, func(r reprice.Repricing) string { return newestFirst(r.ID) })
	if err != nil {
		return repricingList{}, err
	}
	offer, err := a.repricingOffer(ctx, s.ID)
	return repricingList{each(past, repricingOf), offer, page}, err
}

func (a stored) previewRepricing(ctx context.Context, in *repricingPreviewInput, _ catalog.History) (repricingPreview, error) {
	span, err := in.span()
	if err != nil {
		return repricingPreview{}, err
	}
	p, err := a.Repricings.Preview(ctx, caller(ctx), reprice.Selection{Site: in.Site, Span: span, Revision: in.Revision, OnlyAssumed: in.OnlyAssumed})
	if err != nil {
		return repricingPreview{}, err
	}
	lines, page, err := pageOf(p.Lines, in.Paging, func(l reprice.Line) string { return byNames(l.Project.Code, l.Period.First.String()+l.Unit) })
	return repricingPreview{
		ETag: p.ETag, Runs: p.Runs, Changed: p.Changed, Unfunded: p.Unfunded, Unpriceable: p.Unpriceable, Lines: each(lines, repricingLineOf), Page: page,
		Restated: p.Restated, Change: each(p.Change(), unitAmountOf), UnfundedChange: each(reprice.ChangeOf(p.UnfundedLines), unitAmountOf),
	}, err
}

func repricingLineOf(l reprice.Line) repricingLine {
	return repricingLine{
		Project: l.Project.Code, FirstDay: l.Period.First, LastDay: l.Period.Last, Unit: l.Unit,
		Runs: l.Runs, Charged: l.Charged, Repriced: l.Repriced, Correction: l.Correction(),
	}
}

func (a stored) postRepricing(ctx context.Context, in *siteInput[newRepricing], _ catalog.History) (repricing, error) {
	span, err := readDays(in.Body.FirstDay.String(), in.Body.LastDay.String(), allocation.Span{})
	if err != nil {
		return repricing{}, err
	}
	selection := reprice.Selection{Site: in.Site, Span: span, Revision: in.Body.Revision, OnlyAssumed: in.Body.OnlyAssumed}
	errStale := huma.Error409Conflict("Nothing was posted, because the mark is not that of this preview as it is now. Preview it again.")
	if err := a.Repricings.Post(ctx, caller(ctx), selection, in.Body.ETag, in.Body.Reason); errors.Is(err, reprice.ErrOutdated) {
		return repricing{}, errStale
	} else if err != nil {
		return repricing{}, err
	}
	all, err := a.Repricings.Past(ctx, caller(ctx), in.Site)
	if err != nil {
		return repricing{}, err
	}
	// The store does nothing for an ETag that has been posted, even under other terms.
	posted, err := find(all, func(r reprice.Repricing) bool { return r.ETag == in.Body.ETag && r.Selection == selection })
	if err != nil {
		return repricing{}, errStale
	}
	return repricingOf(posted), nil
}
