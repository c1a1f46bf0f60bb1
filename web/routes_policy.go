package web

import (
	"github.com/go-chi/chi/v5"

	"gpuportal/internal/allocation"
	"gpuportal/internal/policy"
	"gpuportal/internal/usage"
	"gpuportal/web/awards"
	"gpuportal/web/build"
	"gpuportal/web/form"
	"gpuportal/web/link"
	policypages "gpuportal/web/policy"
	"gpuportal/web/policy/edit"
	"gpuportal/web/policy/frame"
	"gpuportal/web/policy/setup"
)

func (c Config) mountPolicy(r chi.Router) {
	drafts := policy.New(c.DB, c.Catalog, c.Now)
	r = r.With(c.admins)
	checklist := setup.Page{
		Projects: allocation.New(c.DB, c.Catalog, c.Now), Ledger: usage.New(c.DB, c.Catalog), Cluster: c.Cluster, Drift: c.Drift(), Drafts: drafts,
		SingleSignOn: c.Provider != nil, Mail: c.Mail != nil,
	}
	r.With(awards.ChooseSite).Get(link.Admin, checklist.Show)

	pages := policypages.Pages{Drafts: drafts, Sites: c.Catalog, Replays: c.Replays(), Limits: c.Drift()}
	r.Get(link.Sites, pages.List)
	r.With(policypages.PortalAdmins).Get(link.NewSite, policypages.NewSite)
	r.With(policypages.PortalAdmins).Post(link.NewSite, pages.Begin)
	r.Route(link.Sites+"/{site}", func(r chi.Router) {
		r.Use(frame.LoadDraft(drafts))
		r.Get("/build", build.TryDraft)
		r.Post("/build", build.TryDraft)
		edit.Pages{Drafts: drafts}.Mount(r)
		mountPublishing(r, pages)
		c.mountImpact(r)
		c.mountDrift(r, drafts)
	})
}

func mountPublishing(r chi.Router, pages policypages.Pages) {
	r.Post("/load", pages.Load)
	r = r.With(form.Small)
	r.Get("/review", pages.Review)
	r.Get("/draft.yaml", policypages.DraftFile)
	r.Post("/publish", pages.Publish)
	r.Post("/discard", pages.Discard)
	r.With(policypages.PortalAdmins).Post("/hidden", pages.SetHidden)
	r.Get("/revisions", pages.History)
	r.Get("/revisions/{revision}", pages.Revision)
	r.Get("/revisions/{revision}/site.yaml", pages.RevisionFile)
	r.Post("/revisions/{revision}/restore", pages.RollBack)
	r.Post("/revisions/{revision}/reopen", pages.Reopen)
	r.Post("/revisions/{revision}/withdraw", pages.Withdraw)
}
