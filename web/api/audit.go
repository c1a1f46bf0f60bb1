package api

import (
	"cmp"
	"context"
	"strconv"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"gpuportal/internal/account"
	"gpuportal/internal/audit"
)

type auditEventList struct {
	Events []auditEvent `json:"events" doc:"The newest first."`
	Page
}

type auditEvent struct {
	ID        int64      `json:"id"`
	At        time.Time  `json:"at"`
	By        string     `json:"by" doc:"A login, a service's token or the command line."`
	Kind      audit.Kind `json:"kind" doc:"A name that never changes." example:"project.member_added"`
	Site      string     `json:"site,omitempty"`
	ProjectID int64      `json:"project_id,omitempty"`
	Project   string     `json:"project,omitempty" doc:"Its code today."`
	Summary   string     `json:"summary" example:"Added user01 as a member"`
	Reason    string     `json:"reason,omitempty"`
}

type auditInput struct {
	Site string `query:"site" doc:"Only this site's."`
	Paging
}

func (a stored) addAudit() {
	routes := a.scoped(tagAudit, account.ReadAudit)
	serve(routes, huma.Operation{
		OperationID: "list-audit-events",
		Path:        "/api/v1/audit",
		Summary:     "Read the record of changes",
		Description: "An admin of sites gets those sites' changes, and an admin of the portal all.",
	}, a.listEvents)
	serve(routes, huma.Operation{
		OperationID: "list-project-audit-events",
		Path:        projectPath + "/audit",
		Summary:     "Read a project's changes",
		Description: "For its PI, managers and admins.",
	}, a.listProjectEvents)
}

func (a stored) listEvents(ctx context.Context, in *auditInput) (auditEventList, error) {
	filter := audit.Filter{Most: in.Limit}
	if in.Site != "" {
		if _, err := a.site(in.Site); err != nil {
			return auditEventList{}, err
		}
		filter.Sites = []string{in.Site}
	}
	before, err := in.number()
	if err != nil {
		return auditEventList{}, err
	}
	filter.Before = before
	page, err := a.Accounts.Changes(ctx, caller(ctx), filter)
	return auditEventListOf(page), err
}

func (a stored) listProjectEvents(ctx context.Context, in *projectListInput) (auditEventList, error) {
	p, err := a.open(ctx, in.OfProject)
	if err != nil {
		return auditEventList{}, err
	}
	before, badCursor := in.number()
	page, err := a.Projects.Changes(ctx, viewer(ctx), p, before, in.Limit)
	return auditEventListOf(page), cmp.Or(err, badCursor)
}

func auditEventListOf(page audit.Page) (list auditEventList) {
	list.Events = each(page.Events, func(e audit.Event) auditEvent {
		return auditEvent{
			ID: e.ID, At: e.At.UTC(), By: e.Who.Name, Kind: e.Kind, Site: e.Site,
			ProjectID: e.Project, Project: e.ProjectCode, Summary: e.Summary, Reason: e.Reason,
		}
	})
	if page.Next != 0 {
		list.Page = pageBefore(strconv.FormatInt(page.Next, 10))
	}
	return list
}
