package api

import (
	"context"
	"fmt"
	"math"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"gpuportal/internal/allocation"
	"gpuportal/internal/errcode"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
	"gpuportal/internal/usage"
)

type awardRequestList struct {
	Requests []awardRequest `json:"requests" doc:"The newest first."`
	Page
}

type awardRequest struct {
	ID            int64                  `json:"id"`
	Kind          allocation.RequestKind `json:"kind" enum:"new,renewal,more"`
	Site          string                 `json:"site"`
	Project       string                 `json:"project,omitempty" doc:"Its code. Until a new project is approved, this is only a wish."`
	Title         string                 `json:"title"`
	Asked         awardTerms             `json:"asked"`
	Justification string                 `json:"justification"`
	Worksheet     []worksheetLine        `json:"worksheet,omitempty" doc:"The saved jobs from which the amounts were worked out, if any."`
	At            time.Time              `json:"at"`
	By            string                 `json:"by"`
	Decision      *decision              `json:"decision,omitempty" doc:"Left out while it waits."`
}

type worksheetLine struct {
	Name  string     `json:"name"`
	Count int        `json:"count"`
	Unit  string     `json:"unit"`
	Each  job.Amount `json:"each" doc:"The price of one submission that runs to its time limit."`
	Doubt string     `json:"doubt,omitempty" doc:"Why that price cannot be vouched for."`
}

type awardTerms struct {
	FirstDay usage.Day    `json:"first_day"`
	LastDay  usage.Day    `json:"last_day" example:"2027-09-30"`
	Amounts  []unitAmount `json:"amounts"`
}

type decision struct {
	Outcome allocation.Outcome `json:"outcome" enum:"approved,altered,declined,withdrawn" doc:"Altered is an approval of other amounts or dates."`
	Awarded *awardTerms        `json:"awarded,omitempty"`
	At      time.Time          `json:"at"`
	By      string             `json:"by"`
	Reason  string             `json:"reason"`
}

type requestsInput struct {
	AtSite
	Project string `query:"project" doc:"Only the requests of the project with this code, for its PI, managers and admins."`
	Waiting bool   `query:"waiting" doc:"Only those with no decision."`
	Paging
}

type newRequest struct {
	Kind          allocation.RequestKind `json:"kind" enum:"renewal,more" doc:"A renewal is for a new period, and more is for one that the project has."`
	Asked         awardTerms             `json:"asked"`
	Justification string                 `json:"justification"`
}

type newRequestInput struct {
	OfProject
	Key  string `header:"Idempotency-Key" maxLength:"255" doc:"With it, the same request counts once however often it is sent."`
	Body newRequest
}

// OfRequest is the input of a route about one request for an award.
type OfRequest struct {
	AtSite
	Request int64 `path:"request" doc:"The id in the list of requests."`
}

const (
	requestsPath = "/api/v1/sites/{site}/requests"
	requestPath  = requestsPath + "/{request}"
)

func (a stored) addRequests(read, write section) {
	serve(read, huma.Operation{
		OperationID: "list-requests",
		Path:        requestsPath,
		Summary:     "List requests for awards",
		Description: "Without `project`, an admin gets all of the site's, and anyone else their own for new projects.",
	}, opening(a.inForce, a.listRequests))
	serve(read, huma.Operation{
		OperationID: "get-request",
		Path:        requestPath,
		Summary:     "Read a request, and its decision",
		Description: "For admins, its project's PI and managers, and whoever asked for a new project.",
	}, a.getRequest)
	serve(write, write.creating(huma.Operation{
		OperationID: "send-request",
		Path:        projectPath + "/requests",
		Summary:     "Ask for more, or for a renewal",
		Description: "For its PI and admins, with a personal token.",
		RequestBody: example(newRequest{allocation.More, awardTerms{exampleYear.First, exampleYear.Last, []unitAmount{{"SBU", job.Whole(2000)}}}, "A second data set"}),
	}), inProject(a, a.sendRequest))
}

func (a stored) listRequests(ctx context.Context, in *requestsInput, s *site.Site) (awardRequestList, error) {
	filter := allocation.RequestFilter{Site: s.ID, OnlyWaiting: in.Waiting, Most: math.MaxInt32}
	if in.Project != "" {
		p, err := a.open(ctx, OfProject{in.AtSite, in.Project})
		if err != nil {
			return awardRequestList{}, err
		}
		filter.Project = p.ID
	}
	all, err := a.Projects.Requests(ctx, viewer(ctx), filter)
	if err != nil {
		return awardRequestList{}, err
	}
	requests, page, err := pageOf(all, in.Paging, func(r allocation.Request) string { return newestFirst(r.ID) })
	return awardRequestList{each(requests, requestOf), page}, err
}

func (a stored) sendRequest(ctx context.Context, in *newRequestInput, p allocation.Project) (awardRequest, error) {
	return a.apply(ctx, allocation.Application{Kind: in.Body.Kind, Project: p, Justification: in.Body.Justification}, in.Body.Asked, in.Key)
}

// apply sends an application for the terms that a body has under asked.
func (a stored) apply(ctx context.Context, application allocation.Application, asked awardTerms, key string) (_ awardRequest, err error) {
	if tokenOf(ctx).Owner == nil {
		return awardRequest{}, errcode.Forbid("a request comes from a person, so it needs a personal token")
	}
	if application.Terms, err = asked.read("body.asked"); err != nil {
		return awardRequest{}, err
	}
	id, err := a.Projects.Apply(ctx, caller(ctx), application, key)
	if err != nil {
		return awardRequest{}, asked.locate(err, "asked")
	}
	return a.getRequest(ctx, &OfRequest{AtSite{application.Project.Site}, id})
}

// openRequest finds a request only under its own site, which is the one that the gate has checked.
func (a stored) openRequest(ctx context.Context, in OfRequest) (allocation.Request, error) {
	r, err := a.Projects.Request(ctx, viewer(ctx), in.Request)
	if err == nil && r.Project.Site != in.Site {
		return allocation.Request{}, errcode.ErrNotFound
	}
	return r, err
}

func (a stored) getRequest(ctx context.Context, in *OfRequest) (awardRequest, error) {
	r, err := a.openRequest(ctx, *in)
	return requestOf(r), err
}

func requestOf(r allocation.Request) awardRequest {
	request := awardRequest{
		ID: r.ID, Kind: r.Kind, Site: r.Project.Site, Project: r.Project.Code, Title: r.Project.Title,
		Asked: termsOf(r.Terms), Justification: r.Justification, At: r.At.UTC(), By: r.Requester,
		Worksheet: each(r.Worksheet, func(l allocation.Line) worksheetLine { return worksheetLine{l.Name, l.Count, l.Unit, l.Each, l.Doubt} }),
	}
	if d := r.Decision; d != nil {
		request.Decision = &decision{Outcome: d.Outcome, At: d.At.UTC(), By: d.By, Reason: d.Reason}
		if len(d.Terms.Amounts) > 0 {
			request.Decision.Awarded = new(termsOf(d.Terms))
		}
	}
	return request
}

func termsOf(t allocation.Terms) awardTerms {
	return awardTerms{t.Span.First, t.Span.Last, each(t.Amounts.Units(), func(unit string) unitAmount { return unitAmount{unit, t.Amounts[unit]} })}
}

// read takes terms that were sent at a location in the body.
func (t awardTerms) read(location string) (allocation.Terms, error) {
	terms := allocation.Terms{Span: allocation.Span{First: t.FirstDay, Last: t.LastDay}, Amounts: allocation.Amounts{}}
	for _, part := range t.Amounts {
		if _, twice := terms.Amounts[part.Unit]; twice {
			return terms, invalid("Give each unit once.", Fault{Location: location + ".amounts", Message: job.Quote(part.Unit) + " is there twice"})
		}
		terms.Amounts[part.Unit] = part.Amount
	}
	return terms, nil
}

// locate moves a refusal of the terms to where they stand in the body, under a key.
func (t awardTerms) locate(err error, key allocation.Field) error {
	for i, part := range t.Amounts {
		err = about(err, allocation.AmountField(part.Unit), allocation.Field(fmt.Sprintf("%s.amounts[%d].amount", key, i)))
	}
	for field, input := range map[allocation.Field]allocation.Field{
		allocation.FieldFirst: "." + allocation.FieldFirst, allocation.FieldLast: "." + allocation.FieldLast, allocation.FieldPeriod: "",
		allocation.FieldUnit: ".amounts", allocation.FieldAmount: ".amounts",
	} {
		err = about(err, field, key+input)
	}
	return err
}
