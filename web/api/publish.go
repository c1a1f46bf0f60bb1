package api

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"gpuportal/internal/catalog"
	"gpuportal/internal/errcode"
	"gpuportal/internal/job"
	"gpuportal/internal/policy"
	"gpuportal/internal/site"
	"gpuportal/internal/site/sitefile"
)

type publication struct {
	SiteFile string `json:"site_file" doc:"The whole file, with its statuses."`
	BasedTerms
}

// BasedTerms are for a publication that has no draft, and so no ETag, to say what its admin has seen.
type BasedTerms struct {
	PublicationTerms
	Base int `json:"base,omitempty" minimum:"1" doc:"The revision that you know to be in force. What a later one changed is not undone."`
}

func (t BasedTerms) publication() policy.Publication {
	publication := t.PublicationTerms.publication()
	publication.Base = t.Base
	return publication
}

// PublicationTerms say why a revision is published, and from when.
type PublicationTerms struct {
	Reason string     `json:"reason" doc:"Users read it too, while the revision is scheduled."`
	From   *time.Time `json:"from,omitempty" doc:"When it comes into force. Left out, that is at once."`
}

func (t PublicationTerms) publication() policy.Publication {
	if t.From == nil {
		return policy.Publication{Reason: t.Reason}
	}
	// A program may send its unset time, which has passed like any other and must not mean now.
	return policy.Publication{Reason: t.Reason, From: cmp.Or(t.From.UTC(), time.Time{}.Add(time.Nanosecond))}
}

type draftPublication struct {
	ETag string `json:"mark" doc:"That of the draft as it was reviewed."`
	PublicationTerms
}

type publicationReply struct {
	Status int
	Body   Revision
}

// maxPublicationBody has room for the largest site file however JSON writes it.
const maxPublicationBody = 2 * job.MiB

func (a stored) addPublishing(write section) {
	serveWhole(write, write.posting(huma.Operation{
		OperationID:   "publish-site-file",
		Path:          revisionsPath,
		DefaultStatus: http.StatusCreated,
		Summary:       "Publish a site file",
		Description: "A file that says what is in force changes nothing, and gets 200 with that revision. " +
			"Without `base`, a file that puts back what another admin has changed is refused with 409. " +
			"A draft keeps its edits, on top of the new revision. An admin of the portal can add a site this way.",
		RequestBody: example(publication{SiteFile: "format: 1\nid: …", BasedTerms: BasedTerms{
			PublicationTerms: PublicationTerms{"New rates", new(time.Date(2027, time.April, 1, 0, 0, 0, 0, time.UTC))},
		}}),
	}, maxPublicationBody, ""), a.publish)
	serve(write, write.creating(huma.Operation{
		OperationID: "publish-draft",
		Path:        draftPath + "/publish",
		Summary:     "Publish the draft, now or later",
		Description: "A draft that has changed since its mark was read is refused with 409.",
		RequestBody: example(draftPublication{"1.7", PublicationTerms{Reason: "Shorter jobs"}}),
	}), opening(a.openDraft, a.publishDraft))
	replies := a.Description().Paths[revisionsPath].Post.Responses
	replies["200"] = &huma.Response{Description: "Unchanged", Content: replies["201"].Content}
}

func (a stored) publish(ctx context.Context, in *siteInput[publication]) (*publicationReply, error) {
	whole, err := readSiteFileOf(ctx, in.Site, sitefile.Parse, in.Body.SiteFile)
	if err != nil {
		return nil, err
	}
	published, err := a.Policy.Import(ctx, caller(ctx), whole, in.Body.publication())
	problems, contradicts := errors.AsType[site.FieldErrors](err)
	clash, clashed := errors.AsType[*catalog.ClashError](err)
	switch {
	case contradicts:
		return nil, fileProblem(sitefile.Locate([]byte(in.Body.SiteFile), problems))
	case errors.Is(err, policy.ErrUnchanged):
		return &publicationReply{http.StatusOK, a.revisionOf(a.Catalog.History(in.Site).Current(a.now()))}, nil
	case clashed:
		return nil, errcode.Refuse("site_file", "%s", clash)
	case err != nil:
		return nil, listOverwrites(err)
	}
	return &publicationReply{http.StatusCreated, a.withOffer(ctx, in.Site, a.revisionOf(published))}, nil
}

// readSiteFileOf reads a body's site_file, which must describe the site in the address. Only that site's admins are told of its faults.
func readSiteFileOf(ctx context.Context, siteID string, parse func([]byte) (*site.Site, error), file string) (*site.Site, error) {
	if err := policy.Authorize(caller(ctx), siteID); err != nil {
		return nil, err
	}
	whole, err := parse([]byte(file))
	if err == nil && whole.ID != siteID {
		return nil, errcode.Refuse("site_file", "the file describes %s, and the address is that of %s", whole.ID, siteID)
	}
	return whole, fileProblem(err)
}

// fileProblem lists the faults of a body's site_file, and returns any other error as it is.
func fileProblem(err error) error {
	faults, bad := errors.AsType[sitefile.Faults](err)
	if !bad {
		return err
	}
	return invalid("The site file has "+job.Count(len(faults), "fault")+".", each(faults, func(f sitefile.Fault) Fault {
		return Fault{"body.site_file", f.Line, f.Message}
	})...)
}

func (a stored) publishDraft(ctx context.Context, in *siteInput[draftPublication], _ policy.Draft) (Revision, error) {
	r, err := a.Policy.Publish(ctx, caller(ctx), in.Site, in.Body.ETag, in.Body.publication())
	return a.published(ctx, r, err)
}

// published answers with a new revision, or with why the catalog took none.
func (a stored) published(ctx context.Context, r catalog.Revision, err error) (Revision, error) {
	problems, contradicts := errors.AsType[site.FieldErrors](err)
	clash, clashed := errors.AsType[*catalog.ClashError](err)
	switch {
	case clashed:
		return Revision{}, errcode.Refuse("", "nothing was published, because %s", clash)
	case contradicts:
		return Revision{}, invalid("Nothing was published, because the site would have "+job.Count(len(problems), "problem")+".",
			each(problems[:min(len(problems), mostFaults)], func(p site.FieldError) Fault { return Fault{Message: p.String()} })...)
	case err != nil:
		return Revision{}, listOverwrites(err)
	}
	return a.withOffer(ctx, r.Site.ID, a.revisionOf(r)), nil
}
