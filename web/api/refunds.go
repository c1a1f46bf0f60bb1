package api

import (
	"context"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"gpuportal/internal/job"
	"gpuportal/internal/site"
	"gpuportal/internal/usage"
)

// Claim chooses the runs to refund, in the query of a preview and in the body of a refund alike.
type Claim struct {
	Run       int64        `json:"run,omitempty" query:"run" doc:"One run, by its id in the list of runs. It takes the place of all other choices."`
	Jobs      []string     `json:"jobs,omitempty" query:"jobs" doc:"Ids as the scheduler prints them. That of an array stands for all of its tasks."`
	EndedFrom time.Time    `json:"ended_from,omitzero" query:"ended_from" doc:"The earliest end. Give this and ended_to, or jobs, or both."`
	EndedTo   time.Time    `json:"ended_to,omitzero" query:"ended_to" doc:"The latest end, which is included."`
	EndState  job.EndState `json:"ending,omitempty" query:"ending" enum:"completed,failed,out_of_memory,timed_out,cancelled,requeued,preempted,node_failure,resized"`
	Queue     string       `json:"queue,omitempty" query:"queue"`
	Model     string       `json:"model,omitempty" query:"model"`
	Project   string       `json:"project,omitempty" query:"project" doc:"A project's code."`
	User      string       `json:"user,omitempty" query:"user" doc:"A scheduler user name."`
}

func (c Claim) at(siteID string) usage.Claim {
	filter := usage.Filter{Site: siteID, Project: given(c.Project), User: given(c.User), Queue: given(c.Queue), Model: given(c.Model)}
	return usage.Claim{
		RunFilter: usage.RunFilter{Filter: filter, EndState: c.EndState}, Run: c.Run, Jobs: c.Jobs, EndedFrom: c.EndedFrom, EndedTo: c.EndedTo,
	}
}

type refundPreviewInput struct {
	AtSite
	Claim
}

type newRefund struct {
	Claim
	Amount *job.Amount `json:"amount,omitempty" doc:"A part of one run's charge. Without it, each run gets back the whole."`
	Mark   string      `json:"mark,omitempty" doc:"That of the preview. With it, nothing is refunded if the preview would now differ."`
	Reason string      `json:"reason" doc:"Everyone who sees one of the runs sees it."`
}

type refunding struct {
	Correction int64  `json:"correction,omitempty" doc:"The id in the list of corrections. A preview has none."`
	Mark       string `json:"mark"`
	Effect
	RefundedBefore int   `json:"refunded_before" doc:"Chosen runs that are left out, because they have had a refund."`
	Free           int   `json:"free" doc:"Those that are left out, because they draw nothing."`
	Examples       []Run `json:"examples" doc:"The first of the runs, as they were before."`
}

func refundingOf(r usage.Refunding) refunding {
	return refunding{r.Correction, r.Mark(), effectOf(r.Effect), r.RefundedBefore, r.Free, each(r.Examples, runOf)}
}

func (a stored) addRefunds(read, write section) {
	const path = "/api/v1/sites/{site}/refunds"
	outage := time.Date(2027, time.February, 3, 9, 0, 0, 0, time.UTC)
	serve(read, a.overLedger(huma.Operation{
		OperationID: "preview-refund", Path: path + "/preview", Summary: "Preview a refund of whole charges", Description: forReaders + " It changes nothing.",
	}), opening(a.inForce, a.previewRefund))
	serve(write, a.overLedger(write.creating(huma.Operation{
		OperationID: "refund-runs",
		Path:        path,
		Summary:     "Refund a run, some jobs, or those that ended between two times",
		Description: "For admins. It lowers what the runs spent, and leaves the awards as they are. A run is refunded once, so a repeat is refused with 409.",
		RequestBody: example(newRefund{Claim: Claim{EndedFrom: outage, EndedTo: outage.Add(time.Hour), EndState: job.Failed}, Reason: "The file system was down"}),
	})), opening(a.inForce, a.refund))
}

func (a stored) previewRefund(ctx context.Context, in *refundPreviewInput, s *site.Site) (refunding, error) {
	preview, err := a.Ledger.PreviewRefund(ctx, viewer(ctx), in.at(s.ID))
	return refundingOf(preview), err
}

func (a stored) refund(ctx context.Context, in *siteInput[newRefund], s *site.Site) (refunding, error) {
	claim := in.Body.at(s.ID)
	if in.Body.Amount != nil {
		claim.Amount = job.Some(*in.Body.Amount)
	}
	done, err := a.Ledger.Refund(ctx, caller(ctx), claim, in.Body.Mark, in.Body.Reason)
	return refundingOf(done), err
}
