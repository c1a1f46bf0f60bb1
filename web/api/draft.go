package api

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"gpuportal/internal/policy"
	"gpuportal/internal/site"
	"gpuportal/internal/site/revise"
	"gpuportal/internal/site/sitefile"
	"gpuportal/web/policy/changes"
	"gpuportal/web/ui"
)

type draft struct {
	ETag       string           `json:"mark" doc:"It stands for this state of the draft. Saving, publishing and discarding need it." example:"1.7"`
	Base       int              `json:"base" doc:"The revision in force, or 0 for a site that has not been published."`
	At         time.Time        `json:"at,omitzero" doc:"When it was last edited. Left out while nothing is."`
	By         string           `json:"by,omitempty"`
	Changes    []change         `json:"changes"`
	Problems   []draftProblem   `json:"problems" doc:"What keeps it from being published."`
	Clash      string           `json:"clash,omitempty" doc:"Why the scheduled revision keeps it from being published."`
	Overridden []overriddenFact `json:"overridden,omitempty" doc:"What was published since the last edit, and that the draft sets otherwise."`
	Needed     []string         `json:"needed,omitempty" doc:"For a new site made from a scheduler's files, what they did not say."`
	Dropped    []string         `json:"dropped,omitempty" doc:"What those files said that the site cannot hold."`
	UpgradeState
}

// UpgradeState says where the changes stand that a release offers for a built-in site.
type UpgradeState struct {
	FromUpgrade  bool `json:"from_upgrade,omitempty" doc:"The draft began as the changes that an upgrade offers. To discard it is to decline them."`
	UpgradeWaits bool `json:"upgrade_waits,omitempty" doc:"An upgrade's changes become the draft once this one is published or discarded."`
}

type draftProblem struct {
	Path    site.Path `json:"path,omitempty"`
	Message string    `json:"message"`
}

type overriddenFact struct {
	Path      site.Path `json:"path"`
	Draft     string    `json:"draft"`
	Published string    `json:"published"`
}

type draftFile struct {
	SiteFile string `json:"site_file" doc:"The whole file, with its statuses."`
	ETag     string `json:"mark" doc:"That of the draft, read before the file that was edited."`
}

type discardInput struct {
	AtSite
	ETag string `query:"mark" required:"true" doc:"That of the draft as it was last read."`
}

const draftPath = "/api/v1/sites/{site}/draft"

func (a stored) addDraft(read, write section) {
	serve(read, huma.Operation{OperationID: "get-draft", Path: draftPath, Summary: "Read what the draft would change"}, a.getDraft)
	serveWhole(read, huma.Operation{
		OperationID: "get-draft-file",
		Path:        draftPath + "/site.yaml",
		Summary:     "Read the draft as a site file",
		Description: "While nothing is edited, it is the revision in force.",
		Responses:   siteFileResponses(),
	}, opening(a.openDraft, a.getDraftFile))
	serve(write, write.posting(huma.Operation{
		OperationID: "save-draft",
		Path:        draftPath,
		Summary:     "Save a site file as the draft",
		Description: "A site has one draft, so a file is refused with 409 if anyone has edited or published since its mark was read. " +
			"One that contradicts itself is saved, and the reply lists its problems.",
		RequestBody: example(draftFile{"format: 1\nid: …", "1.0"}),
	}, maxPublicationBody, ""), a.saveDraft)
	serveWhole(write, huma.Operation{
		OperationID: "discard-draft",
		Method:      http.MethodDelete,
		Path:        draftPath,
		Summary:     "Discard the draft",
		Description: "For a site that was never published, that is all of it.",
	}, opening(a.openDraft, a.discardDraft))
}

// openDraft returns a site's draft to its admins.
func (a stored) openDraft(ctx context.Context, siteID string) (policy.Draft, error) {
	return a.Policy.Draft(ctx, caller(ctx), siteID)
}

// listOverwrites refuses an action that would undo another's work with each change that clashes, and returns any other error as it is.
func listOverwrites(err error) error {
	e, stopped := errors.AsType[*policy.OverwriteError](err)
	if !stopped {
		return err
	}
	wayOn := fmt.Sprintf("To go ahead, send `base` with %d, the revision in force.", e.Draft.Base.Number)
	if len(e.Revisions) == 0 {
		wayOn = "To go ahead, send `mark` with the draft's, " + e.Draft.ETag() + ", and for a withdrawal also `keep`."
	}
	rows := changes.Distinct(changes.Rows(e.Comparison))
	faults := each(rows[:min(len(rows), mostFaults)], func(r changes.Row) Fault { return Fault{Message: r.Sentence()} })
	return problemOf(http.StatusConflict, "Nothing was changed, because "+e.Error()+". "+wayOn, faults...)
}

func draftOf(d policy.Draft) draft {
	out := draft{
		ETag: d.ETag(), Base: d.Base.Number, At: d.EditedAt.UTC(), By: d.EditedBy, Changes: changesBetween(d.Base.Site, d.Site), Needed: d.Needed, Dropped: d.Dropped,
		UpgradeState: UpgradeState(d.Upgrade),
		Problems:     each(d.Problems(), func(p site.FieldError) draftProblem { return draftProblem(p) }),
		Overridden:   each(d.Overridden, func(c revise.Conflict) overriddenFact { return overriddenFact{c.Path, c.Ours, c.Theirs} }),
	}
	if clash := d.Clash(); clash != nil {
		out.Clash = ui.Sentence(clash)
	}
	return out
}

func (a stored) getDraft(ctx context.Context, in *AtSite) (draft, error) {
	d, err := a.openDraft(ctx, in.Site)
	if err != nil {
		return draft{}, err
	}
	return draftOf(d), nil
}

func (a stored) getDraftFile(_ context.Context, _ *AtSite, d policy.Draft) (*fileReply, error) {
	return siteFileOf(d.Site)
}

func (a stored) saveDraft(ctx context.Context, in *siteInput[draftFile]) (draft, error) {
	whole, err := readSiteFileOf(ctx, in.Site, sitefile.ParseDraft, in.Body.SiteFile)
	if err != nil {
		return draft{}, err
	}
	saved, err := a.Policy.Replace(ctx, caller(ctx), in.Site, in.Body.ETag, whole)
	if err != nil {
		return draft{}, err
	}
	return draftOf(saved), nil
}

func (a stored) discardDraft(ctx context.Context, in *discardInput, _ policy.Draft) (*struct{}, error) {
	return nil, a.Policy.Discard(ctx, caller(ctx), in.Site, in.ETag)
}
