package web

import (
	"github.com/go-chi/chi/v5"

	"gpuportal/web/awards"
	"gpuportal/web/build"
	"gpuportal/web/form"
	"gpuportal/web/link"
	policypages "gpuportal/web/policy"
	"gpuportal/web/policy/accuracy"
	driftpages "gpuportal/web/policy/drift"
	"gpuportal/web/policy/edit"
	"gpuportal/web/policy/frame"
	impactpages "gpuportal/web/policy/impact"
	"gpuportal/web/policy/setup"
)

func (c Config) mountPolicy(r chi.Router) {
	r = r.With(c.admins)
	checklist := setup.Page{
		Accounts: c.Accounts,
		Projects: c.Projects, Ledger: c.Ledger, Cluster: c.Cluster, Drift: c.Drift, Drafts: c.Policy,
		SingleSignOn: c.Provider != nil, Mail: c.Mail != nil,
	}
	r.With(awards.ChooseSite).Get(link.Admin, checklist.Show)

	pages := policypages.Pages{Drafts: c.Policy, Projects: c.Projects, Replays: c.Replays, Limits: c.Drift, Repricings: c.Repricings}
	r.Get(link.Sites, pages.List)
	r.With(policypages.MayAddSites).Get(link.NewSite, policypages.NewSite)
	r.With(policypages.MayAddSites).Post(link.NewSite, pages.Begin)
	r.Route(link.Sites+"/{site}", func(r chi.Router) {
		r.Use(frame.LoadDraft(c.Policy))
		r.Get("/build", build.TryDraft)
		r.Post("/build", build.TryDraft)
		edit.Pages{Drafts: c.Policy, Cluster: c.Cluster}.Mount(r)
		mountPublishing(r, pages)
		c.mountImpact(r)
		c.mountDrift(r)
		r.Get("/accuracy", accuracy.Page{Accuracy: c.Accuracy}.Show)
	})
}

func mountPublishing(r chi.Router, pages policypages.Pages) {
	r.Post("/load", pages.Load)
	r = r.With(form.Small)
	r.Get("/review", pages.Review)
	r.Get("/draft.yaml", policypages.DraftFile)
	r.Post("/publish", pages.Publish)
	r.Post("/discard", pages.Discard)
	r.With(policypages.MayAddSites).Post("/hidden", pages.SetHidden)
	r.Get("/revisions", pages.History)
	r.Get("/revisions/{revision}", pages.Revision)
	r.Get("/revisions/{revision}/site.yaml", pages.RevisionFile)
	r.Post("/revisions/{revision}/restore", pages.RollBack)
	r.Post("/revisions/{revision}/reopen", pages.Reopen)
	r.Post("/revisions/{revision}/withdraw", pages.Withdraw)
}

func (c Config) mountImpact(r chi.Router) {
	pages := impactpages.Pages{Replays: c.Replays, Repricings: c.Repricings}
	r = r.With(form.Small)
	r.Get("/impact", pages.Show)
	r.Post("/impact", pages.Start)
	r.Get("/impact/jobs", pages.Jobs)
	r.With(longRunning).Get("/reprice", pages.Preview)
	r.With(longRunning).Post("/reprice", pages.Reprice)
}

func (c Config) mountDrift(r chi.Router) {
	pages := driftpages.Pages{Drafts: c.Policy, Limits: c.Drift}
	r.Get("/drift", pages.Show)
	r.With(form.Small).Post("/drift", pages.Take)
	r.Post("/drift/accounts", pages.HandIn)
}
