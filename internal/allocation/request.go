package allocation

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"gpuportal/internal/access"
	"gpuportal/internal/errcode"
	"gpuportal/internal/postgres/db"
	"gpuportal/internal/usage"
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

// RequestFilter chooses requests.
type RequestFilter struct {
	// Site may be empty unless Project is given.
	Site string
	// Project left at zero chooses all of a site's requests for its admins, and for anyone else their own for new projects.
	Project     int64
	OnlyWaiting bool
	// Most is the longest list, if not MostRequests.
	Most int
}

// MostRequests is the longest list of requests.
const MostRequests = 500

// Requests lists those that wait, the oldest first, and then the decided, the latest first.
func (s *Store) Requests(ctx context.Context, v access.Viewer, f RequestFilter) ([]Request, error) {
	which := db.ListAwardRequestsParams{SiteID: f.Site, ProjectID: f.Project, OnlyWaiting: f.OnlyWaiting, Most: cmp.Or(f.Most, MostRequests)}
	switch {
	case f.Project != 0:
		if err := v.In(f.Site, f.Project).MustSeeAll(); err != nil {
			return nil, err
		}
	case f.Site == "" || !v.At(f.Site).SeeSite:
		if v.Person == nil || v.Person.ID == 0 {
			return nil, nil
		}
		which.MadeBy = v.Person.ID
	}
	all, err := s.requests(ctx, which)
	// A former PI no longer sees what they asked for a project.
	return slices.DeleteFunc(all, func(r Request) bool { return which.MadeBy != 0 && r.Kind != NewProject }), err
}

// Request returns a request to the admins of its site, its project's PI and managers and, if it was for a new
// project, whoever sent it. To anyone else it returns errcode.ErrNotFound.
func (s *Store) Request(ctx context.Context, v access.Viewer, id int64) (Request, error) {
	r, err := s.request(ctx, id)
	if err != nil {
		return Request{}, err
	}
	if r.Project.Rights(v).SeeAll || r.Kind == NewProject && r.sentBy(v) {
		return r, nil
	}
	return Request{}, errcode.ErrNotFound
}

func (r Request) sentBy(v access.Viewer) bool { return v.Person != nil && v.Person.ID == r.RequesterID }

func (s *Store) request(ctx context.Context, id int64) (Request, error) {
	found, err := s.requests(ctx, db.ListAwardRequestsParams{ID: id, Most: 1})
	return first(found, err, func(r Request) bool { return r.ID == id }, errcode.ErrNotFound)
}

func (s *Store) requests(ctx context.Context, which db.ListAwardRequestsParams) ([]Request, error) {
	rows, err := s.q.ListAwardRequests(ctx, which)
	requests := make([]Request, len(rows))
	for i, row := range rows {
		sent, r := row.AwardRequest, &requests[i]
		*r = Request{ID: sent.ID, RequesterID: sent.MadeBy, Requester: row.Requester, At: sent.MadeAt, Application: Application{
			Kind: RequestKind(sent.Kind), Project: Project{ID: row.ProjectID, Site: sent.SiteID, Code: row.Code, Title: row.Title},
			Terms: Terms{Span: Span{usage.DayOfSQL(sent.FirstDay), usage.DayOfSQL(sent.LastDay)}}, Justification: sent.Justification,
		}}
		err = errors.Join(err, json.Unmarshal(sent.Amounts, &r.Terms.Amounts), json.Unmarshal(sent.Worksheet, &r.Worksheet))
		if row.Outcome != nil {
			r.Decision = &Decision{
				Outcome: Outcome(*row.Outcome), Terms: Terms{Span: Span{usage.DayOfSQL(row.FirstDay), usage.DayOfSQL(row.LastDay)}},
				By: *row.MadeBy, Reason: *row.Reason, At: row.MadeAt.Time,
			}
			err = errors.Join(err, json.Unmarshal(row.Amounts, &r.Decision.Terms.Amounts))
		}
	}
	return requests, err
}
