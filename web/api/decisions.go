package api

import (
	"cmp"
	"context"

	"github.com/danielgtaylor/huma/v2"

	"gpuportal/internal/allocation"
)

type approval struct {
	Awarded *awardTerms `json:"awarded,omitempty" doc:"Left out, the request gets what it asked for."`
	Code    string      `json:"code,omitempty" doc:"For a new project. The default is the code that was wished for."`
	Reason  string      `json:"reason"`
}

type rejection struct {
	Reason string `json:"reason"`
}

type decisionInput[Body approval | rejection] struct {
	OfRequest
	Body Body
}

func (a stored) addDecisions(write section) {
	const description = "For admins. A request gets one answer, and a second is refused with 409."
	serve(write, write.changing(huma.Operation{
		OperationID: "approve-request",
		Path:        requestPath + "/approve",
		Summary:     "Approve a request, as it is or altered",
		Description: description,
		RequestBody: example(approval{Reason: "Autumn call"}),
	}), a.approve)
	serve(write, write.changing(huma.Operation{
		OperationID: "decline-request",
		Path:        requestPath + "/decline",
		Summary:     "Decline a request",
		Description: description,
		RequestBody: example(rejection{"The call has closed"}),
	}), a.decline)
	serve(write, write.changing(huma.Operation{
		OperationID: "withdraw-request",
		Path:        requestPath + "/withdraw",
		Summary:     "Take a request back",
		Description: "For whoever sent it, and its project's PI. One that has been decided is refused with 409.",
		RequestBody: example(rejection{"The data set is smaller than we thought"}),
	}), a.withdrawRequest)
}

func (a stored) approve(ctx context.Context, in *decisionInput[approval]) (awardRequest, error) {
	return a.decide(ctx, in.OfRequest, func(r allocation.Request) (err error) {
		if in.Body.Awarded != nil {
			if r.Terms, err = in.Body.Awarded.read("body.awarded"); err != nil {
				return err
			}
		}
		err = a.Projects.Approve(ctx, caller(ctx), r.ID, cmp.Or(in.Body.Code, r.Project.Code), r.Terms, in.Body.Reason)
		return cmp.Or(in.Body.Awarded, new(termsOf(r.Terms))).locate(err, "awarded")
	})
}

func (a stored) decline(ctx context.Context, in *decisionInput[rejection]) (awardRequest, error) {
	return a.decide(ctx, in.OfRequest, func(r allocation.Request) error {
		return a.Projects.Decline(ctx, caller(ctx), r.ID, in.Body.Reason)
	})
}

func (a stored) withdrawRequest(ctx context.Context, in *decisionInput[rejection]) (awardRequest, error) {
	return a.settle(ctx, in.OfRequest, func(r allocation.Request) error {
		return a.Projects.Withdraw(ctx, caller(ctx), r.ID, in.Body.Reason)
	})
}

// decide is settle for an admin's answer.
func (a stored) decide(ctx context.Context, in OfRequest, answer func(allocation.Request) error) (awardRequest, error) {
	if _, err := a.administered(ctx, in.Site); err != nil {
		return awardRequest{}, err
	}
	return a.settle(ctx, in, answer)
}

func (a stored) settle(ctx context.Context, in OfRequest, answer func(allocation.Request) error) (awardRequest, error) {
	r, err := a.openRequest(ctx, in)
	if err != nil {
		return awardRequest{}, err
	}
	if err := answer(r); err != nil {
		return awardRequest{}, err
	}
	return a.getRequest(ctx, &in)
}
