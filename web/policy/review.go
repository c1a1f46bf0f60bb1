package policy

import (
	"net/http"
	"slices"

	"github.com/a-h/templ"

	"gpuportal/internal/catalog"
	"gpuportal/internal/policy"
	"gpuportal/internal/site"
	"gpuportal/internal/site/revise"
	"gpuportal/internal/site/sitefile"
	"gpuportal/web/form"
	"gpuportal/web/link"
	"gpuportal/web/policy/frame"
	"gpuportal/web/policy/impact"
	"gpuportal/web/ui"
)

// review is a draft as its admin weighs it.
type review struct {
	policy.Draft
	changes  []revise.Change
	problems site.Problems
	// scheduled is zero if no revision is.
	scheduled catalog.Revision
	// clash is nil unless the scheduled revision stands in the way of publishing.
	clash      *catalog.ClashError
	terms      typedTerms
	fileFaults sitefile.Faults
	impact     impact.View
}

func (p Pages) reviewOf(r *http.Request) review {
	d := frame.DraftOf(r)
	v := review{Draft: d, changes: d.Changes(), problems: d.Problems(), terms: termsOf(r)}
	v.impact = impact.Load(r.Context(), p.Replays)
	if scheduled, found := p.Sites.History(d.Site.ID).Scheduled(ui.VisitOf(r.Context()).Now); found {
		v.scheduled = scheduled
		if len(v.problems) == 0 {
			_, v.clash = scheduled.OnTopOf(d.Base.Site, d.Site)
		}
	}
	return v
}

// droppedUnits are those that the revision in force counts in and the draft does not.
func (v review) droppedUnits() []string {
	if v.Base.Site == nil {
		return nil
	}
	return slices.DeleteFunc(v.Base.Site.Units(), func(unit string) bool { return slices.Contains(v.Site.Units(), unit) })
}

// Review shows what the draft changes, and what that would do.
func (p Pages) Review(w http.ResponseWriter, r *http.Request) {
	ui.Render(w, r, http.StatusOK, reviewPage(p.reviewOf(r)))
}

// Publish makes the draft a revision.
func (p Pages) Publish(w http.ResponseWriter, r *http.Request) {
	v := p.reviewOf(r)
	terms, err := v.terms.read(v.Site)
	var published catalog.Revision
	if err == nil {
		published, err = p.Drafts.Publish(r.Context(), adminOf(r), v.Site.ID, r.PostForm.Get("mark"), terms)
	}
	if err != nil {
		form.Refused(w, r, asRefusal(err), func(fault form.Fault) templ.Component {
			v.terms.fault = fault
			return reviewPage(v)
		})
		return
	}
	ui.Done(w, r, link.Revision(v.Site.ID, published.Number), publishedMessage(published))
}

// Discard drops the draft.
func (p Pages) Discard(w http.ResponseWriter, r *http.Request) {
	d := frame.DraftOf(r)
	switch err := p.Drafts.Discard(r.Context(), adminOf(r), d.Site.ID, r.PostForm.Get("mark")); {
	case err != nil:
		form.Fail(w, r, err)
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
