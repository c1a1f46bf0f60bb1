package api

import (
	"context"
	"slices"

	"github.com/danielgtaylor/huma/v2"

	"gpuportal/internal/allocation"
	"gpuportal/internal/errcode"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
	"gpuportal/internal/usage"
)

// RenewalTerms is the body of a renewal's preview, and part of that of its confirmation.
type RenewalTerms struct {
	EndsBy       usage.Day   `json:"ends_by,omitempty" doc:"Renews the projects whose old period ends by this day. That is their last to start before the new one."`
	Projects     []string    `json:"projects,omitempty" doc:"Codes, in place of ends_by."`
	FirstDay     usage.Day   `json:"first_day" doc:"Of the new period."`
	LastDay      usage.Day   `json:"last_day" example:"2027-09-30"`
	GrantPercent job.Amount  `json:"grant_percent" doc:"Of the old period's grants: 100 for the same again, and 0 for none."`
	CarryOver    bool        `json:"carry_over,omitempty" doc:"Moves what is left of the old period."`
	CarryPercent *job.Amount `json:"carry_percent,omitempty" doc:"Limits the carry-over to a percentage of the old award."`
	CarryEarly   bool        `json:"carry_early,omitempty" doc:"Also takes from a period that has not ended, all but what is committed."`
	Overspent    bool        `json:"overspent,omitempty" doc:"Renews projects that have overspent, too."`
}

func (t RenewalTerms) at(s *site.Site) allocation.RenewalTerms {
	terms := allocation.RenewalTerms{
		Site: s.ID, Codes: t.Projects, EndsBy: t.EndsBy, Span: allocation.Span{First: t.FirstDay, Last: t.LastDay},
		GrantPercent: t.GrantPercent, Carry: t.CarryOver, CarryEarly: t.CarryEarly, Overspent: t.Overspent,
	}
	if t.CarryPercent != nil {
		terms.Carry, terms.CarryPercent = true, job.Some(*t.CarryPercent)
	}
	return terms
}

type newRenewal struct {
	RenewalTerms
	LeaveOut []string `json:"leave_out,omitempty" doc:"The codes of projects in the preview that are not to be renewed."`
	Digest   string   `json:"mark" doc:"That of the preview for the same terms."`
	Reason   string   `json:"reason"`
}

type renewalPreview struct {
	Digest string        `json:"mark" doc:"It stands for all the lines. Renewing needs it."`
	Lines  []renewalLine `json:"lines" doc:"In order of code."`
}

type renewalReceipt struct {
	Lines []renewalLine `json:"lines" doc:"Those that were carried out. There are none if the same renewal was made before."`
}

type renewalLine struct {
	Project     string          `json:"project" example:"ab123"`
	Left        []unitAmount    `json:"left" doc:"In the old period, before the renewal."`
	Grant       []unitAmount    `json:"grant"`
	CarriedOver []unitAmount    `json:"carried_over"`
	Skipped     allocation.Skip `json:"skipped,omitempty" enum:"already_renewed,overlapping,overspent,request_waiting,lapsed,no_period"`
	Note        string          `json:"note,omitempty" doc:"Why it is skipped, or why less is carried over than is left."`
}

func renewalLineOf(l allocation.RenewalLine) renewalLine {
	listed := func(amounts allocation.Amounts) []unitAmount {
		return each(amounts.Units(), func(unit string) unitAmount { return unitAmount{Unit: unit, Amount: amounts[unit]} })
	}
	return renewalLine{l.Project.Code, listed(l.Left), listed(l.Grant), listed(l.Carried), l.Skip, l.Note}
}

func (a stored) addRenewals(read, write section) {
	const path = "/api/v1/sites/{site}/renewals"
	terms := RenewalTerms{EndsBy: exampleYear.First - 1, FirstDay: exampleYear.First, LastDay: exampleYear.Last, GrantPercent: job.Whole(100), CarryOver: true}
	serve(read, read.posting(huma.Operation{
		OperationID: "preview-renewal",
		Path:        path + "/preview",
		Summary:     "Preview the renewal of many projects",
		Description: "For admins. It changes nothing.",
		RequestBody: example(terms),
	}, job.MiB, ""), opening(a.administered, a.previewRenewal))
	serve(write, write.posting(huma.Operation{
		OperationID: "renew-projects",
		Path:        path,
		Summary:     "Renew the projects of a preview",
		Description: "For admins. It renews all of them or none, does nothing twice, and is refused with 409 if the preview would now differ.",
		RequestBody: example(newRenewal{RenewalTerms: terms, Digest: "9f86d081…", Reason: "The new award year"}),
	}, job.MiB, ""), opening(a.administered, a.renew))
}

func (a stored) previewRenewal(ctx context.Context, in *siteInput[RenewalTerms], s *site.Site) (renewalPreview, error) {
	terms := in.Body.at(s)
	plan, err := a.Projects.PreviewRenewal(ctx, viewer(ctx), terms)
	return renewalPreview{plan.Digest(terms.Span), each(plan, renewalLineOf)}, err
}

func (a stored) renew(ctx context.Context, in *siteInput[newRenewal], s *site.Site) (renewalReceipt, error) {
	isProject, err := a.Projects.IsProject(ctx, viewer(ctx), s.ID)
	if err != nil {
		return renewalReceipt{}, err
	}
	for _, code := range in.Body.LeaveOut {
		if !isProject(code) {
			return renewalReceipt{}, errcode.Refuse("leave_out", "%s has no project %s", s.Name, job.Quote(code))
		}
	}
	chosen := func(p allocation.Project) bool { return !slices.Contains(in.Body.LeaveOut, p.Code) }
	done, err := a.Projects.Renew(ctx, caller(ctx), in.Body.at(s), chosen, in.Body.Digest, in.Body.Reason)
	return renewalReceipt{each(done, renewalLineOf)}, err
}
