package policy

import (
	"errors"
	"net/http"
	"strconv"

	"github.com/a-h/templ"

	"gpuportal/internal/catalog"
	"gpuportal/internal/policy"
	"gpuportal/internal/policy/reprice"
	"gpuportal/internal/site"
	"gpuportal/web/form"
	"gpuportal/web/link"
	"gpuportal/web/policy/frame"
	"gpuportal/web/ui"
)

// History lists a site's revisions.
func (p Pages) History(w http.ResponseWriter, r *http.Request) {
	history, err := p.Drafts.History(frame.Person(r), frame.DraftOf(r).Site.ID)
	if ui.Failed(w, r, err) {
		return
	}
	assumed, err := p.assumed(r)
	if !ui.Failed(w, r, err) {
		ui.RenderOrSend(w, r, historyPage(history, assumed), historyFile(history))
	}
}

func (p Pages) assumed(r *http.Request) (reprice.Assumed, error) {
	return p.Repricings.Assumed(r.Context(), ui.Viewer(r.Context()), frame.DraftOf(r).Site.ID, 0)
}

// comparison is one revision beside another.
type comparison struct {
	catalog.Revision
	history catalog.History
	// against is zero for a first revision that is compared with no other.
	against     catalog.Revision
	publication publicationForm
	// start is where the scheduler's commands lead from. For a past revision, they lead back to it.
	start *site.Site
	// clash is set when rolling back or withdrawing was stopped.
	clash *policy.OverwriteError
	// assumed is read only for the revision in force, whose page is the result of publishing it.
	assumed reprice.Assumed
}

// compare answers the request, and reports false, if there is no such revision.
func (p Pages) compare(w http.ResponseWriter, r *http.Request) (comparison, bool) {
	history, err := p.Drafts.History(frame.Person(r), frame.DraftOf(r).Site.ID)
	if ui.Failed(w, r, err) {
		return comparison{}, false
	}
	c := comparison{history: history, publication: publicationFormOf(r)}
	var found bool
	c.Revision, found = c.history.Numbered(int(form.PathID(r, "revision")))
	c.against = policy.Before(history, c.Number)
	if other := r.URL.Query().Get("against"); found && other != "" {
		c.against, found = c.history.Numbered(int(form.ID(other)))
	}
	if !found {
		ui.Render(w, r, http.StatusNotFound, noRevisionPage())
		return c, false
	}
	from, inForce := c.against, frame.DraftOf(r).Base
	if c.Number < inForce.Number {
		from = inForce
	}
	c.start, err = p.Limits.StartingPoint(r.Context(), frame.Person(r), from.Site, c.Site)
	return c, !ui.Failed(w, r, err)
}

// refuse draws the revision again, with why an action on it was stopped.
func (c comparison) refuse(w http.ResponseWriter, r *http.Request, err error) {
	if errors.As(err, &c.clash) {
		ui.Render(w, r, http.StatusConflict, revisionPage(c))
		return
	}
	form.Refused(w, r, formRefusal(c.Site, err), func(fault form.Faults) templ.Component {
		c.publication.fault = fault
		return revisionPage(c)
	})
}

// Revision shows what a revision changed, or how it differs from any other.
func (p Pages) Revision(w http.ResponseWriter, r *http.Request) {
	c, found := p.compare(w, r)
	if !found {
		return
	}
	var err error
	if c.Number == frame.DraftOf(r).Base.Number {
		c.assumed, err = p.assumed(r)
	}
	if !ui.Failed(w, r, err) {
		ui.Render(w, r, http.StatusOK, revisionPage(c))
	}
}

// RevisionFile downloads a revision as a site file.
func (p Pages) RevisionFile(w http.ResponseWriter, r *http.Request) {
	if c, found := p.compare(w, r); found {
		sendSiteFile(w, r, c.Site, strconv.Itoa(c.Number))
	}
}

// RollBack publishes an old revision anew.
func (p Pages) RollBack(w http.ResponseWriter, r *http.Request) {
	c, found := p.compare(w, r)
	if !found {
		return
	}
	publication, err := c.publication.read(c.Site)
	var published catalog.Revision
	if err == nil {
		published, err = p.Drafts.RollBack(r.Context(), frame.Person(r), c.Site.ID, c.Number, publication)
	}
	if err != nil {
		c.refuse(w, r, err)
		return
	}
	ui.Done(w, r, link.Revision(c.Site.ID, published.Number), publishedMessage(published))
}

// Reopen makes an old revision the draft, so that its impact can be weighed before it is published anew.
func (p Pages) Reopen(w http.ResponseWriter, r *http.Request) {
	c, found := p.compare(w, r)
	if !found {
		return
	}
	if err := p.Drafts.Load(r.Context(), frame.Person(r), c.Site.ID, c.Site); err != nil {
		c.refuse(w, r, err)
		return
	}
	ui.Done(w, r, link.Review(c.Site.ID), "The draft now says what revision "+strconv.Itoa(c.Number)+" did.")
}

// Withdraw takes a scheduled revision back into the draft.
func (p Pages) Withdraw(w http.ResponseWriter, r *http.Request) {
	c, found := p.compare(w, r)
	if !found {
		return
	}
	choice := policy.Choice{Keep: policy.Side(r.PostForm.Get("keep")), ETag: r.PostForm.Get("mark")}
	if err := p.Drafts.Withdraw(r.Context(), frame.Person(r), c.Site.ID, c.Number, "", choice); err != nil {
		c.refuse(w, r, err)
		return
	}
	message := "Revision " + strconv.Itoa(c.Number) + " is withdrawn"
	switch choice.Keep {
	case policy.KeepDraft:
		message += ". Where it clashed, the draft keeps its own values, and the revision's are dropped."
	case policy.KeepRevision:
		message += ". Where it clashed, its values have replaced the draft's."
	default:
		message += ", and its changes are back in the draft."
	}
	ui.Done(w, r, link.Review(c.Site.ID), message)
}
