package api

import (
	"context"
	"slices"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"gpuportal/internal/policy"
	"gpuportal/internal/policy/drift"
	"gpuportal/internal/site"
)

type driftList struct {
	ETag        string          `json:"mark" doc:"It stands for all the differences that are not only_in_scheduler."`
	Servers     []limitsReading `json:"servers" doc:"The queues of one that has not been read are not compared."`
	Differences []difference    `json:"differences" doc:"In order of server and path."`
	Page
}

type limitsReading struct {
	Server  string    `json:"server"`
	Taken   time.Time `json:"taken,omitzero" doc:"When its limits were read. Left out if they never were."`
	Fresh   bool      `json:"fresh" doc:"False when that is so long ago that they may well have changed, or never."`
	Failure string    `json:"failure,omitempty" doc:"Why the latest try did not read them."`
}

type difference struct {
	ID      string          `json:"id" doc:"It changes with either value."`
	Kind    string          `json:"kind" enum:"figure,wording,only_in_portal,only_in_scheduler" doc:"A queue or QoS that only the scheduler has may be meant."`
	Server  string          `json:"server"`
	Path    site.Path       `json:"path" example:"queues.gpu.limits.max_nodes"`
	Figures *driftedFigures `json:"figures,omitempty" doc:"Present for a figure."`
	Words   *driftedWords   `json:"words,omitempty" doc:"Present for a wording, which is a setting that is no figure, such as a queue's destinations."`
	InDraft bool            `json:"in_draft" doc:"True when the draft already says what the scheduler does."`
}

type driftedFigures struct {
	Portal    int64 `json:"portal" doc:"In seconds, bytes or a count. 0 is no limit, or no; 1 is yes. Of a choice it is the place among those that the site file allows."`
	Scheduler int64 `json:"scheduler"`
}

type driftedWords struct {
	Portal    string `json:"portal" example:"OverPartQOS"`
	Scheduler string `json:"scheduler"`
}

var differenceKinds = map[drift.Kind]string{
	drift.Figure: "figure", drift.Wording: "wording", drift.OnlyInPortal: "only_in_portal", drift.OnlyInScheduler: "only_in_scheduler",
}

type driftChoice struct {
	Take string `json:"take" doc:"The id of one difference, or the mark of all."`
	ETag string `json:"mark,omitempty" doc:"That of the draft, to replace values that it has of its own."`
}

func (a stored) addDrift(read, write section) {
	const path = "/api/v1/sites/{site}/drift"
	serve(read, huma.Operation{
		OperationID: "list-drift", Path: path, Summary: "List where the revision in force and the scheduler disagree",
	}, opening(a.publishedDraft, a.listDrift))
	serve(read, huma.Operation{
		OperationID: "get-drift-commands", Path: path + "/commands", Summary: "Read the commands that would make the scheduler agree",
	}, opening(a.publishedDraft, a.getDriftCommands))
	serve(write, write.changing(huma.Operation{
		OperationID: "take-drift",
		Path:        path + "/take",
		Summary:     "Take the scheduler's values into the draft",
		Description: "The reply is the draft. A difference that no longer stands is refused with 409, and so is one that would replace an edit.",
		RequestBody: example(driftChoice{Take: "9f86d081884c7d65"}),
	}), opening(a.inForce, a.takeDrift))
	a.addAccountDrift(read, write)
}

// publishedDraft returns the draft of a published site to its admins. Its Base is the revision in force, which is the one to compare.
func (a stored) publishedDraft(ctx context.Context, siteID string) (policy.Draft, error) {
	if _, err := a.site(siteID); err != nil {
		return policy.Draft{}, err
	}
	return a.openDraft(ctx, siteID)
}

func (a stored) listDrift(ctx context.Context, in *siteListInput, d policy.Draft) (driftList, error) {
	c, err := a.Drift.Compare(ctx, caller(ctx), d.Base.Site)
	if err != nil {
		return driftList{}, err
	}
	found, page, err := pageOf(slices.Concat(c.Differences, c.Unlisted), in.Paging, func(f drift.Difference) string { return byNames(f.Server, string(f.Path)) })
	servers := each(c.Readings, func(r drift.Reading) limitsReading {
		return limitsReading{r.Server, r.Taken.UTC(), !r.Taken.IsZero() && !r.Stale(), r.Failure}
	})
	return driftList{c.ETag(), servers, each(found, func(f drift.Difference) difference {
		out := difference{ID: f.ID(), Kind: differenceKinds[f.Kind], Server: f.Server, Path: f.Path, InDraft: f.TakenIn(d.Site)}
		if f.Kind == drift.Figure {
			out.Figures = &driftedFigures{f.Portal, f.Scheduler}
		}
		if f.Kind == drift.Wording {
			out.Words = &driftedWords{f.PortalWords, f.SchedulerWords}
		}
		return out
	}), page}, err
}

func (a stored) getDriftCommands(ctx context.Context, _ *AtSite, d policy.Draft) (schedulerCommands, error) {
	c, err := a.Drift.Compare(ctx, caller(ctx), d.Base.Site)
	if err != nil {
		return schedulerCommands{}, err
	}
	asScheduler, err := c.AsScheduler(d.Base.Site)
	if err != nil {
		return schedulerCommands{}, err
	}
	return commandsBetween(asScheduler, d.Base.Site)
}

func (a stored) takeDrift(ctx context.Context, in *siteInput[driftChoice], s *site.Site) (draft, error) {
	edited, _, err := a.Drift.Take(ctx, a.Policy, caller(ctx), s, in.Body.Take, in.Body.ETag)
	if err != nil {
		return draft{}, listOverwrites(err)
	}
	return draftOf(edited), nil
}
