// Package edit holds the pages on which an admin changes a site's draft: its overview, and a form for each part.
package edit

import (
	"errors"
	"net/http"

	"github.com/go-chi/chi/v5"

	"gpuportal/internal/cluster"
	"gpuportal/internal/job"
	"gpuportal/internal/policy"
	"gpuportal/internal/site"
	"gpuportal/web/form"
	"gpuportal/web/link"
	"gpuportal/web/policy/edit/parts"
	"gpuportal/web/policy/frame"
	"gpuportal/web/ui"
)

// Pages edit the drafts in a store.
type Pages struct {
	Drafts  *policy.Store
	Cluster *cluster.Store
}

// Mount adds the routes under a site's address, behind frame.LoadDraft.
func (p Pages) Mount(r chi.Router) {
	r = r.With(form.Small)
	r.Get("/", p.showOverview)
	r.Get("/edit/{kind}", about(p.showForm))
	r.Post("/edit/{kind}", about(p.takeForm))
	r.Get("/edit/{kind}/retire", about(showRetirement))
	r.Post("/edit/{kind}/retire", about(p.retire))
	r.Post("/edit/{kind}/raise", about(p.raise))
}

// subject is the part that an address names.
type subject struct {
	kind *parts.Kind
	key  string
}

func about(handle func(http.ResponseWriter, *http.Request, subject)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		kind := parts.KindOf(chi.URLParam(r, "kind"))
		if kind == nil || !kind.AppliesTo(frame.DraftOf(r).Site) {
			ui.NotFound(w, r)
			return
		}
		handle(w, r, subject{kind, r.URL.Query().Get("part")})
	}
}

// in returns the part in a site, or a blank one for the address of a new part.
func (sub subject) in(s *site.Site) (parts.Part, bool) {
	if sub.kind.Many() && sub.key == "" {
		return sub.kind.Blank(s), true
	}
	return sub.kind.Find(s, sub.key)
}

// listedIn is for what only a part in a list can undergo.
func (sub subject) listedIn(s *site.Site) (parts.Part, bool) {
	part, found := sub.kind.Find(s, sub.key)
	return part, found && sub.kind.Many()
}

func (sub subject) gone() string {
	return "The draft has no " + job.Quote(sub.key) + " any more: someone has renamed or retired it."
}

// These leave a draft as it was.
var (
	errGone    = errors.New("the part is not in the draft")
	errRefused = errors.New("the form needs another look")
)

func (p Pages) change(r *http.Request, change func(*site.Site) error) error {
	_, err := p.Drafts.Edit(r.Context(), ui.VisitOf(r.Context()).Person, frame.DraftOf(r).Site.ID, change)
	return err
}

// backToOverview opens it at the top, where a message is shown.
func backToOverview(w http.ResponseWriter, r *http.Request, message string) {
	ui.Done(w, r, link.Policy(frame.DraftOf(r).Site.ID), message)
}

func (p Pages) raise(w http.ResponseWriter, r *http.Request, sub subject) {
	err := p.change(r, func(s *site.Site) error {
		if part, found := sub.listedIn(s); found && sub.kind.Ordered {
			part.Raise()
		}
		return nil
	})
	if ui.Failed(w, r, err) {
		return
	}
	ui.Done(w, r, link.PolicyKind(frame.DraftOf(r).Site.ID, sub.kind.Slug), "")
}
