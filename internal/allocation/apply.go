package allocation

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"gpuportal/internal/access"
	"gpuportal/internal/account"
	"gpuportal/internal/audit"
	"gpuportal/internal/errcode"
	"gpuportal/internal/postgres/db"
)

// mostWaiting keeps one person from filling the admins' list.
const mostWaiting = 20

// Apply sends a request, and returns its id. Anyone may ask for a new project, and a PI or an admin for the rest.
// With a token, the same application counts once however often it is sent.
func (s *Store) Apply(ctx context.Context, by *account.Person, a Application, token string) (id int64, err error) {
	send := func(s *Store) (err error) {
		once := onceKey(token, by.ID, a)
		if id, err = s.q.FindAwardRequestSent(ctx, once); !errors.Is(err, pgx.ErrNoRows) {
			return err
		}
		if a, err = s.cleanApplication(ctx, a); err != nil {
			return err
		}
		waiting, err := s.requests(ctx, db.ListAwardRequestsParams{SiteID: a.Project.Site, MadeBy: by.ID, OnlyWaiting: true, Most: MostRequests})
		if err != nil {
			return err
		}
		if len(waiting) >= mostWaiting {
			return errcode.Refuse("", "you have %d requests waiting at this site, which is the most; withdraw one first", mostWaiting)
		}
		if id, err = s.insertRequest(ctx, by, a, once); err != nil {
			return err
		}
		return s.record(ctx, by, a.Project, audit.Event{
			Kind: "request.sent", Summary: fmt.Sprintf("Asked for %s: %s", a.Kind, a.Terms), Reason: fmt.Sprintf("Request %d", id),
		})
	}
	if a.Kind == NewProject {
		a.Project.ID = 0
		err = s.change(ctx, a.Project.Site, send)
	} else {
		err = s.Edit(ctx, by, a.Project, func(s *Store, _ Project) error { return send(s) })
	}
	return id, err
}

func (s *Store) insertRequest(ctx context.Context, by *account.Person, a Application, once []byte) (int64, error) {
	amounts, err := json.Marshal(a.Terms.Amounts)
	if err != nil {
		return 0, err
	}
	worksheet, err := json.Marshal(append(Worksheet{}, a.Worksheet...))
	if err != nil {
		return 0, err
	}
	return s.q.InsertAwardRequest(ctx, db.InsertAwardRequestParams{
		SiteID: a.Project.Site, Kind: string(a.Kind), ProjectID: a.Project.ID, Code: a.Project.Code, Title: a.Project.Title,
		FirstDay: a.Terms.Span.First.SQLDate(), LastDay: a.Terms.Span.Last.SQLDate(), Amounts: amounts, Worksheet: worksheet,
		Justification: a.Justification, MadeBy: by.ID, MadeAt: s.now(), Once: once,
	})
}

func (s *Store) cleanApplication(ctx context.Context, a Application) (_ Application, err error) {
	if a.Kind == NewProject {
		if a.Project, err = cleanWish(a.Project); err != nil {
			return a, err
		}
	}
	if err := s.checkAskedSpan(ctx, a); err != nil {
		return a, err
	}
	if a.Terms.Amounts, err = a.Terms.Amounts.toAward(s.site(a.Project.Site)); err != nil {
		return a, err
	}
	a.Justification = strings.TrimSpace(strings.ReplaceAll(a.Justification, "\r\n", "\n"))
	if a.Justification == "" {
		return a, errcode.Refuse(FieldJustification, "say what the award is for")
	}
	return a, checkText(FieldJustification, "justification", a.Justification, longestJustification)
}

// cleanWish does not say whether the code is taken, which would tell anyone that such a project exists.
func cleanWish(p Project) (_ Project, err error) {
	if p.Title, err = cleanLine(FieldTitle, "title", p.Title, longestTitle); err != nil {
		return p, err
	}
	if p.Title == "" {
		return p, errcode.Refuse(FieldTitle, "give the project a title")
	}
	p.Code = strings.TrimSpace(p.Code)
	if IsPlaceholder(p.Code) {
		p.Code = ""
	}
	if p.Code != "" {
		p.Code, err = cleanName(FieldCode, "project code", p.Code)
	}
	return p, err
}

func (s *Store) checkAskedSpan(ctx context.Context, a Application) error {
	periods, err := s.Periods(ctx, access.Operator(), a.Project)
	if err != nil {
		return err
	}
	switch span := a.Terms.Span; a.Kind {
	case More:
		if !slices.ContainsFunc(periods, func(p Period) bool { return p.Span == span }) {
			return errcode.Refuse(FieldPeriod, "choose one of the project's periods")
		}
		return nil
	case NewProject, Renewal:
		if err := (Period{Span: span}).checkAmong(periods); err != nil {
			return err
		}
		if span.Last < s.Today(a.Project) {
			return errcode.Refuse(FieldLast, "%s has passed", Date(span.Last))
		}
		return nil
	}
	return errcode.Refuse(FieldKind, "ask for a new project, a renewal or more")
}
