package api

import (
	"context"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"gpuportal/internal/policy"
	"gpuportal/internal/site/sitefile"
)

type policyList struct {
	Policies []sitePolicy `json:"policies" doc:"In order of site."`
	Page
}

type sitePolicy struct {
	Site      string    `json:"site"`
	Hidden    bool      `json:"hidden"`
	InForce   *Revision `json:"in_force,omitempty" doc:"Left out for a site that has not been published."`
	Scheduled *Revision `json:"scheduled,omitempty"`
	DraftAt   time.Time `json:"draft_at,omitzero" doc:"When its draft was last edited. Left out while nothing is."`
	DraftBy   string    `json:"draft_by,omitempty"`
	UpgradeState
}

type newSite struct {
	SiteFile string `json:"site_file" doc:"The whole file. Its id is the new site's."`
}

type newSiteInput struct{ Body newSite }

type hiding struct {
	Hidden bool `json:"hidden"`
}

func (a stored) addPolicies(read, write section) {
	serve(read, huma.Operation{
		OperationID: "list-policies",
		Path:        "/api/v1/policies",
		Summary:     "List the sites that the token administers",
		Description: "Those that are hidden or not yet published are there too.",
	}, a.listPolicies)
	serve(write, write.posting(huma.Operation{
		OperationID:   "begin-site",
		Path:          "/api/v1/sites",
		Summary:       "Begin the draft of a new site",
		Description:   "For admins of the portal. Users see nothing of the site until its draft is published.",
		RequestBody:   example(newSite{"format: 1\nid: …"}),
		DefaultStatus: http.StatusCreated,
	}, maxPublicationBody, ""), a.beginSite)
	serveWhole(write, write.changing(huma.Operation{
		OperationID: "hide-site",
		Path:        "/api/v1/sites/{site}/hidden",
		Summary:     "Hide a site, or list it again",
		Description: "For admins of the portal. A hidden site is left out of every list, and its addresses still work.",
		RequestBody: example(hiding{true}),
	}), a.hideSite)
}

func (a stored) listPolicies(ctx context.Context, in *Paging) (policyList, error) {
	listing, err := a.Policy.List(ctx, caller(ctx))
	if err != nil {
		return policyList{}, err
	}
	listed, page, err := pageOf(listing.Sites, *in, func(s policy.Summary) string { return s.Site.ID })
	return policyList{each(listed, a.policyOf), page}, err
}

func (a stored) policyOf(s policy.Summary) sitePolicy {
	out := sitePolicy{Site: s.Site.ID, Hidden: s.Hidden, DraftAt: s.DraftAt.UTC(), DraftBy: s.DraftBy, UpgradeState: UpgradeState(s.Upgrade)}
	if s.InForce.Site != nil {
		out.InForce = new(a.revisionOf(s.InForce))
	}
	if s.Scheduled.Site != nil {
		out.Scheduled = new(a.revisionOf(s.Scheduled))
	}
	return out
}

func (a stored) beginSite(ctx context.Context, in *newSiteInput) (draft, error) {
	if err := policy.AuthorizeAdding(caller(ctx)); err != nil {
		return draft{}, err
	}
	first, err := sitefile.Parse([]byte(in.Body.SiteFile))
	if err != nil {
		return draft{}, fileProblem(err)
	}
	if err := a.Policy.Begin(ctx, caller(ctx), first); err != nil {
		return draft{}, about(err, "id", "site_file")
	}
	return a.getDraft(ctx, &AtSite{first.ID})
}

func (a stored) hideSite(ctx context.Context, in *siteInput[hiding]) (*struct{}, error) {
	return nil, a.Policy.SetHidden(ctx, caller(ctx), in.Site, in.Body.Hidden)
}
