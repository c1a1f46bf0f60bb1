package api

import (
	"context"
	"fmt"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"gpuportal/internal/catalog"
	"gpuportal/internal/policy"
	"gpuportal/internal/site"
	"gpuportal/internal/site/revise"
	"gpuportal/internal/site/sitefile"
	"gpuportal/web/policy/changes"
)

// RevisionList is a page of revisions.
type RevisionList struct {
	Revisions []Revision `json:"revisions" doc:"The newest first."`
	Page
}

// Revision says when a site was published, by whom and why.
type Revision struct {
	Number int       `json:"number" doc:"From 1. A withdrawn revision leaves a gap."`
	State  string    `json:"state" enum:"scheduled,in_force,past"`
	From   time.Time `json:"from" doc:"When it comes into force. The first also covers all earlier time."`
	At     time.Time `json:"at" doc:"When it was published."`
	By     string    `json:"by"`
	Reason string    `json:"reason"`

	Offer *RepricingOffer `json:"repricing_offer,omitempty" doc:"Only in the reply to a publication, if runs stand at an assumed rate that is now confirmed."`
}

type diff struct {
	Base     int      `json:"base" doc:"It is 0 when the first revision is compared with nothing."`
	Revision int      `json:"revision"`
	Changes  []change `json:"changes"`
}

type change struct {
	Path site.Path   `json:"path" doc:"The site file's keys, with each list item called by its name." example:"queues.gpu.limits.max_nodes"`
	Kind revise.Kind `json:"kind" enum:"changed,added,removed,reordered,restated,renamed" doc:"A restated fact differs only in its status. A renamed part has its names as old and new."`
	Old  string      `json:"old,omitempty" doc:"In the site file's words." example:"8"`
	New  string      `json:"new,omitempty" example:"16"`
	Text string      `json:"text,omitempty" doc:"The change for people, as the pages word it." example:"gpu · most nodes: from 8 to 16"`
}

func changeOf(c revise.Change) change {
	return change{Path: c.Path, Kind: c.Kind, Old: c.Old, New: c.New}
}

func wordedChange(r changes.Row) change {
	worded := changeOf(r.Change)
	worded.Text = r.Sentence()
	return worded
}

func changesBetween(old, next *site.Site) []change {
	return each(changes.Rows(revise.Compare(old, next)), wordedChange)
}

type siteListInput struct {
	AtSite
	Paging
}

// OfRevision is the input of a route about one revision.
type OfRevision struct {
	AtSite
	Revision int `path:"revision" doc:"Its number."`
}

type diffInput struct {
	OfRevision
	Base int `query:"base" minimum:"1" doc:"The revision to compare it with. The default is the one before."`
}

type fileReply struct {
	ContentType string `header:"Content-Type" hidden:"true"`
	Body        []byte
}

const (
	revisionsPath  = "/api/v1/sites/{site}/revisions"
	yamlType       = "application/yaml"
	stateScheduled = "scheduled"
)

func (a stored) addRevisions(read section) {
	serve(read, huma.Operation{OperationID: "list-revisions", Path: revisionsPath, Summary: "List a site's revisions"}, opening(a.history, a.listRevisions))
	serveWhole(read, huma.Operation{
		OperationID: "get-site-file",
		Path:        revisionsPath + "/{revision}/site.yaml",
		Summary:     "Read a revision as a site file",
		Responses:   siteFileResponses(),
	}, a.getSiteFile)
	serve(read, huma.Operation{OperationID: "get-diff", Path: revisionsPath + "/{revision}/diff", Summary: "Compare two revisions"}, a.getDiff)
}

func (a stored) revisionOf(r catalog.Revision) Revision {
	state := "past"
	current := a.Catalog.History(r.Site.ID).Current(a.now())
	switch {
	case r.Number == current.Number:
		state = "in_force"
	case r.Number > current.Number:
		state = stateScheduled
	}
	return Revision{Number: r.Number, State: state, From: r.From.UTC(), At: r.PublishedAt.UTC(), By: r.By, Reason: r.Reason}
}

// history returns the revisions of a published site to its admins.
func (a stored) history(ctx context.Context, siteID string) (catalog.History, error) {
	if _, err := a.site(siteID); err != nil {
		return nil, err
	}
	return a.Policy.History(caller(ctx), siteID)
}

func (a stored) listRevisions(_ context.Context, in *siteListInput, history catalog.History) (RevisionList, error) {
	revisions, page, err := pageOf(history, in.Paging, func(r catalog.Revision) string { return newestFirst(int64(r.Number)) })
	return RevisionList{each(revisions, a.revisionOf), page}, err
}

func (a stored) numbered(ctx context.Context, in OfRevision) (catalog.Revision, error) {
	history, err := a.history(ctx, in.Site)
	if err != nil {
		return catalog.Revision{}, err
	}
	r, found := history.Numbered(in.Revision)
	if !found {
		return r, huma.Error404NotFound(fmt.Sprintf("%s has no revision %d.", history.Current(a.now()).Site.Name, in.Revision))
	}
	return r, nil
}

func (a stored) getSiteFile(ctx context.Context, in *OfRevision) (*fileReply, error) {
	r, err := a.numbered(ctx, *in)
	if err != nil {
		return nil, err
	}
	return siteFileOf(r.Site)
}

// siteFileResponses describes what siteFileOf gives.
func siteFileResponses() map[string]*huma.Response {
	return map[string]*huma.Response{"200": {Content: map[string]*huma.MediaType{yamlType: {Schema: &huma.Schema{Type: huma.TypeString}}}}}
}

func siteFileOf(s *site.Site) (*fileReply, error) {
	file, err := sitefile.Marshal(s)
	return &fileReply{yamlType, file}, err
}

// compared returns the two revisions that a comparison is of. Base is zero where there is none before.
func (a stored) compared(ctx context.Context, in *diffInput) (base, next catalog.Revision, err error) {
	if next, err = a.numbered(ctx, in.OfRevision); err != nil {
		return base, next, err
	}
	if in.Base == 0 {
		return policy.Before(a.Catalog.History(in.Site), next.Number), next, nil
	}
	base, err = a.numbered(ctx, OfRevision{in.AtSite, in.Base})
	return base, next, err
}

func (a stored) getDiff(ctx context.Context, in *diffInput) (diff, error) {
	base, next, err := a.compared(ctx, in)
	if err != nil {
		return diff{}, err
	}
	return diff{base.Number, next.Number, changesBetween(base.Site, next.Site)}, nil
}
