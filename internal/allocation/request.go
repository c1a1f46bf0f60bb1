package allocation

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"time"

	"gpuportal/internal/account"
	"gpuportal/internal/errcode"
	"gpuportal/internal/postgres/db"
)

// RequestKind says what a request is for.
type RequestKind string

// A Renewal is for a new period, and More for one that the project has.
const (
	NewProject RequestKind = "new"
	Renewal    RequestKind = "renewal"
	More       RequestKind = "more"
)

// String names the kind in a sentence.
func (k RequestKind) String() string {
	return map[RequestKind]string{NewProject: "a new project", Renewal: "a renewal", More: "more"}[k]
}

// Terms are an award: what is asked for, or what is given.
type Terms struct {
	Span    Span
	Amounts Amounts
}

// String reads "5,000 SBU for 1 Oct 2026 to 30 Sep 2027".
func (t Terms) String() string { return t.Amounts.String() + " for " + t.Span.String() }

// Application is what someone sends to ask for an award.
type Application struct {
	Kind RequestKind
	// Project has no id while it is only asked for, and then its code is a wish that may be empty.
	Project       Project
	Terms         Terms
	Justification string
	Worksheet     Worksheet
}

// Request is an application that was sent. It never changes.
type Request struct {
	ID int64
	Application
	RequesterID int64
	Requester   string
	At          time.Time
	// Decision is nil while it waits.
	Decision *Decision
}

// Outcome is how a request ended.
type Outcome string

// The outcomes. Altered is an approval of other amounts or dates than were asked for.
const (
	Approved  Outcome = "approved"
	Altered   Outcome = "altered"
	Declined  Outcome = "declined"
	Withdrawn Outcome = "withdrawn"
)

// Decision is the one answer that a request gets.
type Decision struct {
	Outcome Outcome
	// Terms is zero unless something was awarded.
	Terms      Terms
	By, Reason string
	At         time.Time
}

// RequestFilter chooses requests. A field left zero chooses all.
type RequestFilter struct {
	Site               string
	Project, Requester int64
	OnlyWaiting        bool
	// Most is the longest list, if not MostRequests.
	Most int
}

// MostRequests is the longest list of requests.
const MostRequests = 500

// Requests lists those that wait, the oldest first, and then the decided, the latest first.
func (s *Store) Requests(ctx context.Context, f RequestFilter) ([]Request, error) {
	return s.requests(ctx, db.ListAwardRequestsParams{
		SiteID: f.Site, ProjectID: f.Project, MadeBy: f.Requester, OnlyWaiting: f.OnlyWaiting, Most: cmp.Or(f.Most, MostRequests),
	})
}

// OpenRequest returns a request for the admins of its site, its project's PI and managers and, if it was for a new
// project, whoever sent it. For anyone else it returns errcode.ErrNotFound.
func (s *Store) OpenRequest(ctx context.Context, who *account.Person, id int64) (Request, Access, error) {
	r, err := s.request(ctx, id)
	if err != nil {
		return Request{}, Access{}, err
	}
	_, access, err := s.Open(ctx, who, r.Project.ID)
	if err != nil && !errors.Is(err, errcode.ErrNotFound) {
		return Request{}, Access{}, err
	}
	access.Admin = who.Administers(r.Project.Site)
	if access.SeesAll() || r.Kind == NewProject && who != nil && who.ID == r.RequesterID {
		return r, access, nil
	}
	return Request{}, Access{}, errcode.ErrNotFound
}

func (s *Store) request(ctx context.Context, id int64) (Request, error) {
	if id == 0 {
		return Request{}, errcode.ErrNotFound
	}
	found, err := s.requests(ctx, db.ListAwardRequestsParams{ID: id, Most: 1})
	if err != nil {
		return Request{}, err
	}
	if len(found) == 0 {
		return Request{}, errcode.ErrNotFound
	}
	return found[0], nil
}

func (s *Store) requests(ctx context.Context, which db.ListAwardRequestsParams) ([]Request, error) {
	rows, err := s.q.ListAwardRequests(ctx, which)
	requests := make([]Request, len(rows))
	for i, row := range rows {
		sent, r := row.AwardRequest, &requests[i]
		*r = Request{ID: sent.ID, RequesterID: sent.MadeBy, Requester: row.Requester, At: sent.MadeAt, Application: Application{
			Kind: RequestKind(sent.Kind), Project: Project{row.ProjectID, sent.SiteID, row.Code, row.Title},
			Terms: Terms{Span: Span{dayOf(sent.FirstDay), dayOf(sent.LastDay)}}, Justification: sent.Justification,
		}}
		err = errors.Join(err, json.Unmarshal(sent.Amounts, &r.Terms.Amounts), json.Unmarshal(sent.Worksheet, &r.Worksheet))
		if row.Outcome != nil {
			r.Decision = &Decision{
				Outcome: Outcome(*row.Outcome), Terms: Terms{Span: Span{dayOf(row.FirstDay), dayOf(row.LastDay)}},
				By: *row.MadeBy, Reason: *row.Reason, At: row.MadeAt.Time,
			}
			err = errors.Join(err, json.Unmarshal(row.Amounts, &r.Decision.Terms.Amounts))
		}
	}
	return requests, err
}
