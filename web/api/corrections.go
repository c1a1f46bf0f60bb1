package api

import (
	"context"
	"strconv"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"gpuportal/internal/site"
	"gpuportal/internal/usage"
)

type correctionList struct {
	Corrections []correctionTotal `json:"corrections" doc:"The newest first."`
	Page
}

// CorrectionRecord is one act that changed what runs are charged.
type CorrectionRecord struct {
	ID     int64                `json:"id"`
	Kind   usage.CorrectionKind `json:"kind" enum:"refund,refund_undone,repricing,void"`
	At     time.Time            `json:"at"`
	By     string               `json:"by"`
	Reason string               `json:"reason"`
}

func correctionRecordOf(c usage.Correction) CorrectionRecord {
	return CorrectionRecord{c.ID, c.Kind, c.At.UTC(), c.By, c.Reason}
}

type correctionTotal struct {
	CorrectionRecord
	Runs   int          `json:"runs"`
	Change []unitAmount `json:"change" doc:"In their charges. It is below zero where they are charged less."`
}

type correctedRunList struct {
	Runs []correctedRun `json:"runs" doc:"In order of id."`
	Page
}

type correctedRun struct {
	Run     int64      `json:"run" doc:"The id in the list of runs, unless the run has been voided."`
	Job     string     `json:"job" example:"4711"`
	Project string     `json:"project,omitempty" example:"ab123"`
	User    string     `json:"user,omitempty" example:"user01"`
	Day     usage.Day  `json:"day"`
	Old     unitAmount `json:"old" doc:"Its charge before, less any refund."`
	New     unitAmount `json:"new"`
	Prepaid bool       `json:"prepaid,omitempty" doc:"It ran inside a block and draws nothing, so it adds nothing to the correction's change."`
}

// Effect is what a correction gives back to projects.
type Effect struct {
	Runs           int             `json:"runs" doc:"Those whose charge changes."`
	InClosedMonths int             `json:"in_closed_months" doc:"Those of them whose change is booked in the first open month."`
	GivenBack      []unitAmount    `json:"given_back" doc:"It is below zero for a higher charge."`
	Projects       []projectEffect `json:"projects" doc:"In order of code."`
}

type projectEffect struct {
	Project   string       `json:"project" doc:"A code, which no project need have." example:"ab123"`
	Runs      int          `json:"runs"`
	GivenBack []unitAmount `json:"given_back"`
}

func effectOf(e usage.Effect) Effect {
	return Effect{e.Runs, e.InClosedMonths, each(e.GivenBack, unitAmountOf), each(e.Projects, func(p usage.ProjectEffect) projectEffect {
		return projectEffect{p.Code, p.Runs, each(p.GivenBack, unitAmountOf)}
	})}
}

type reasonGiven struct {
	Reason string `json:"reason"`
}

// OfCorrection is the input of a route about one correction.
type OfCorrection struct {
	AtSite
	Correction int64 `path:"correction" doc:"The id in the list of corrections."`
}

type correctedRunsInput struct {
	OfCorrection
	Paging
}

type undoInput struct {
	OfCorrection
	Body reasonGiven
}

func (a stored) addCorrections(read, write section) {
	const path = "/api/v1/sites/{site}/corrections"
	serve(read, huma.Operation{
		OperationID: "list-corrections", Path: path, Summary: "List the refunds, voids and re-pricings", Description: forReaders,
	}, opening(a.inForce, a.listCorrections))
	serve(read, huma.Operation{
		OperationID: "list-corrected-runs", Path: path + "/{correction}/runs", Summary: "List the runs that a correction changed", Description: forReaders,
	}, opening(a.inForce, a.listCorrectedRuns))
	serve(write, a.overLedger(write.changing(huma.Operation{
		OperationID: "undo-refund",
		Path:        path + "/{correction}/undo",
		Summary:     "Take a refund back",
		Description: "For admins. Its runs are charged again, and can be refunded anew. Anything but a refund that still stands is refused with 409.",
		RequestBody: example(reasonGiven{"The wrong day was chosen"}),
	})), opening(a.administered, a.undoRefund))
	a.addImports(read, write)
	a.addHeld(read, write)
	a.addRefunds(read, write)
}

func (a stored) listCorrections(ctx context.Context, in *siteListInput, s *site.Site) (correctionList, error) {
	all, err := a.Ledger.Corrections(ctx, viewer(ctx), s.ID)
	if err != nil {
		return correctionList{}, err
	}
	listed, page, err := pageOf(all, in.Paging, func(c usage.Correction) string { return newestFirst(c.ID) })
	if err != nil {
		return correctionList{}, err
	}
	totals, err := a.Ledger.TotalsOf(ctx, viewer(ctx), s.ID, listed...)
	return correctionList{each(totals, func(c usage.CorrectionTotal) correctionTotal {
		return correctionTotal{correctionRecordOf(c.Correction), c.Runs, each(c.Change, unitAmountOf)}
	}), page}, err
}

func (a stored) listCorrectedRuns(ctx context.Context, in *correctedRunsInput, s *site.Site) (list correctedRunList, _ error) {
	if _, err := a.Ledger.Correction(ctx, viewer(ctx), s.ID, in.Correction); err != nil {
		return list, err
	}
	after, err := in.number()
	if err != nil {
		return list, err
	}
	runs, err := a.Ledger.CorrectedRuns(ctx, viewer(ctx), s.ID, in.Correction, after, in.Limit+1)
	if len(runs) > in.Limit {
		runs = runs[:in.Limit]
		list.Page = pageBefore(strconv.FormatInt(runs[in.Limit-1].Run, 10))
	}
	list.Runs = each(runs, func(c usage.Corrected) correctedRun {
		return correctedRun{c.Run, c.JobID, c.Project, c.User, c.Day, unitAmountOf(c.From), unitAmountOf(c.To), c.Prepaid}
	})
	return list, err
}

func (a stored) undoRefund(ctx context.Context, in *undoInput, s *site.Site) (Effect, error) {
	if _, err := a.Ledger.Correction(ctx, viewer(ctx), s.ID, in.Correction); err != nil {
		return Effect{}, err
	}
	done, err := a.Ledger.UndoRefund(ctx, caller(ctx), s.ID, in.Correction, in.Body.Reason)
	return effectOf(done), err
}
