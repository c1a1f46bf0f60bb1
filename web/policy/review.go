package policy

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/a-h/templ"

	"gpuportal/internal/catalog"
	"gpuportal/internal/estimate/trial"
	"gpuportal/internal/policy"
	"gpuportal/internal/site"
	"gpuportal/internal/site/revise"
	"gpuportal/internal/site/sitefile"
	"gpuportal/web/form"
	"gpuportal/web/link"
	"gpuportal/web/policy/edit/parts"
	"gpuportal/web/policy/frame"
	"gpuportal/web/policy/impact"
	"gpuportal/web/ui"
)

// review is a draft as its admin sees it before publishing.
type review struct {
	policy.Draft
	// problems keep it from being published. The inherited ones do not, since the revision in force has them too.
	problems, inherited site.FieldErrors
	// clash is nil unless the scheduled revision stands in the way of publishing.
	clash *catalog.ClashError
	// start is where the scheduler's commands lead from.
	start       *site.Site
	publication publicationForm
	fileFaults  sitefile.Faults
	impact      impact.View
	stops       string
}

// showReview draws the draft, with why an action on it was refused if one was.
func (p Pages) showReview(w http.ResponseWriter, r *http.Request, refusal error) {
	d := frame.DraftOf(r)
	v := review{Draft: d, problems: d.Problems(), clash: d.Clash(), publication: publicationFormOf(r), impact: impact.Load(r.Context(), p.Replays)}
	v.inherited = slices.DeleteFunc(trial.Problems(d.Site), func(flaw site.FieldError) bool { return slices.Contains(v.problems, flaw) })
	var err error
	v.start, err = p.Limits.StartingPoint(r.Context(), frame.Person(r), d.Base.Site, d.Site)
	if err == nil {
		v.stops, err = p.stopsWords(r.Context(), d)
	}
	switch {
	case err != nil:
		ui.Fail(w, r, err)
	case errors.As(refusal, &v.fileFaults):
		ui.Render(w, r, http.StatusUnprocessableEntity, reviewPage(v))
	default:
		form.Show(w, r, formRefusal(d.Site, refusal), func(fault form.Faults) templ.Component {
			v.publication.fault = fault
			return reviewPage(v)
		})
	}
}

// droppedUnits are those that the revision in force counts in and the draft does not.
func (v review) droppedUnits() []string {
	if v.Base.Site == nil {
		return nil
	}
	return slices.DeleteFunc(v.Base.Site.Units(), func(unit string) bool { return slices.Contains(v.Site.Units(), unit) })
}

// overriddenWords says that the draft sets a fact otherwise than a revision that came after it.
func (v review) overriddenWords(c revise.Conflict) string {
	published := parts.Words(revise.Compare(v.Base.Site, v.Site).Old, c.Path)
	drafted := parts.Words(v.Site, c.Path)
	if published == drafted { // The two differ in a name, which the comparison has made the same.
		published = c.Theirs
	}
	return fmt.Sprintf("Since this draft was last edited, revision %d changed %s to %s. The draft would make it %s.",
		v.Base.Number, parts.Label(v.Site, c.Path), cmp.Or(published, "nothing"), cmp.Or(drafted, "nothing"))
}

// Review shows what the draft changes, and what that would do.
func (p Pages) Review(w http.ResponseWriter, r *http.Request) { p.showReview(w, r, nil) }

// Publish makes the draft a revision.
func (p Pages) Publish(w http.ResponseWriter, r *http.Request) {
	s := frame.DraftOf(r).Site
	publication, err := publicationFormOf(r).read(s)
	var published catalog.Revision
	if err == nil {
		published, err = p.Drafts.Publish(r.Context(), frame.Person(r), s.ID, r.PostForm.Get("mark"), publication)
	}
	if err != nil {
		p.showReview(w, r, err)
		return
	}
	ui.Done(w, r, link.Revision(s.ID, published.Number), publishedMessage(published))
}

// Discard drops the draft.
func (p Pages) Discard(w http.ResponseWriter, r *http.Request) {
	d := frame.DraftOf(r)
	switch err := p.Drafts.Discard(r.Context(), frame.Person(r), d.Site.ID, r.PostForm.Get("mark")); {
	case err != nil:
		p.showReview(w, r, err)
	case d.Base.Site == nil:
		ui.Done(w, r, link.Sites, "The draft of "+d.Site.Name+" is discarded.")
	default:
		ui.Done(w, r, link.Policy(d.Site.ID), "The draft is discarded.")
	}
}

// DraftFile downloads the draft as a site file.
func DraftFile(w http.ResponseWriter, r *http.Request) {
	sendSiteFile(w, r, frame.DraftOf(r).Site, "draft")
}
