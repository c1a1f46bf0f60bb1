package api

import (
	"cmp"
	"context"

	"github.com/danielgtaylor/huma/v2"

	"gpuportal/internal/catalog"
	"gpuportal/internal/errcode"
	"gpuportal/internal/policy"
)

type restoreInput struct {
	OfRevision
	Body BasedTerms
}

type withdrawal struct {
	Reason string      `json:"reason,omitempty" doc:"For the record of changes."`
	Keep   policy.Side `json:"keep,omitempty" enum:"draft,revision" doc:"Whose values stay where the draft and the revision clash."`
	ETag   string      `json:"mark,omitempty" doc:"That of the draft whose clash was seen. It goes with keep."`
}

type withdrawalInput struct {
	OfRevision
	Body *withdrawal
}

func (a stored) addRollingBack(write section) {
	const path = revisionsPath + "/{revision}"
	serve(write, write.creating(huma.Operation{
		OperationID: "restore-revision",
		Path:        path + "/restore",
		Summary:     "Roll back to a revision",
		Description: "It is published anew, under the next number. A draft keeps its edits, on top of it. " +
			"It is refused with 409 if it would undo a revision after `base` or, without that, another admin's other than the very next.",
		RequestBody: example(BasedTerms{PublicationTerms{Reason: "The new rates were not agreed"}, 2}),
	}), a.restoreRevision)
	serve(write, write.changing(huma.Operation{
		OperationID: "reopen-revision",
		Path:        path + "/reopen",
		Summary:     "Make a revision the draft",
		Description: "Its impact can then be weighed before it is published anew. A draft that holds edits is not replaced.",
	}), a.reopenRevision)
	serve(write, write.changing(huma.Operation{
		OperationID: "withdraw-revision",
		Path:        path + "/withdraw",
		Summary:     "Withdraw the scheduled revision",
		Description: "It never comes into force. Its changes go back into the draft, which is the reply. " +
			"Where the draft sets the same field otherwise, it is refused with 409 until `keep` and `mark` choose.",
		RequestBody: &huma.RequestBody{Content: example(withdrawal{Reason: "The rise is put off"}).Content}, // It may be left out.
	}), a.withdrawRevision)
}

func (a stored) restoreRevision(ctx context.Context, in *restoreInput) (Revision, error) {
	r, err := a.numbered(ctx, in.OfRevision)
	if err != nil {
		return Revision{}, err
	}
	if a.revisionOf(r).State == stateScheduled {
		return Revision{}, errcode.Refuse("", "revision %d has not been in force; withdraw it, and publish the draft", r.Number)
	}
	r, err = a.Policy.RollBack(ctx, caller(ctx), in.Site, r.Number, in.Body.publication())
	return a.published(ctx, r, err)
}

func (a stored) reopenRevision(ctx context.Context, in *OfRevision) (draft, error) {
	return a.redraft(ctx, in, func(r catalog.Revision) error { return a.Policy.Load(ctx, caller(ctx), in.Site, r.Site) })
}

func (a stored) withdrawRevision(ctx context.Context, in *withdrawalInput) (draft, error) {
	return a.redraft(ctx, &in.OfRevision, func(r catalog.Revision) error {
		body := cmp.Or(in.Body, &withdrawal{})
		return listOverwrites(a.Policy.Withdraw(ctx, caller(ctx), in.Site, r.Number, body.Reason, policy.Choice{Keep: body.Keep, ETag: body.ETag}))
	})
}

// redraft answers with the draft once a revision has been put into it.
func (a stored) redraft(ctx context.Context, in *OfRevision, put func(catalog.Revision) error) (draft, error) {
	r, err := a.numbered(ctx, *in)
	if err != nil {
		return draft{}, err
	}
	if err := put(r); err != nil {
		return draft{}, err
	}
	return a.getDraft(ctx, &in.AtSite)
}
