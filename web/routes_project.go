package web

import (
	"github.com/go-chi/chi/v5"

	"gpuportal/internal/allocation"
	"gpuportal/web/awards"
	"gpuportal/web/blocks"
	"gpuportal/web/link"
	"gpuportal/web/project"
)

func (c Config) mountProjects(r chi.Router) {
	pages := project.Pages{Projects: c.Projects, Ledger: c.Ledger}
	awardPages := awards.Pages{Projects: c.Projects, Ledger: pages.Ledger}
	mountAwards(r.With(c.admins), awardPages, pages)
	r.With(c.siteReaders).Get(link.AdminProjects, awardPages.List)

	r = r.With(c.signedIn)
	r.Get(link.Projects, pages.List)
	r.With(applicants).Get(link.RequestProject, pages.Draft(allocation.NewProject))
	r.With(applicants).Post(link.RequestProject, pages.Apply(allocation.NewProject))
	r.Get("/requests/{request}", pages.Request)
	r.Post("/requests/{request}/withdraw", pages.Withdraw)
	r.Route("/projects/{id}", func(r chi.Router) {
		r.Use(pages.Load)
		c.mountSpend(r)

		booked := blocks.Pages{Projects: c.Projects}
		r.Get("/blocks", booked.Show)
		r.With(project.Administers).Post("/blocks", booked.Record)
		r.With(project.Administers).Post("/blocks/undo", booked.Undo)

		managers := r.With(project.SeesAll)
		managers.Get("/members", pages.Members)
		managers.Get("/history", pages.History)
		managers.Get("/requests", pages.Requests)

		pi := r.With(project.Leads)
		pi.Post("/members", pages.AddMember)
		pi.Get("/members/{member}", pages.Member)
		pi.Post("/members/{member}", pages.ChangeMember)
		pi.Post("/members/{member}/cap", pages.SetCap)
		pi.Post("/members/{member}/remove", pages.RemoveMember)
		pi.Get("/requests/more", pages.Draft(allocation.More))
		pi.Post("/requests/more", pages.Apply(allocation.More))
		pi.Get("/requests/renewal", pages.Draft(allocation.Renewal))
		pi.Post("/requests/renewal", pages.Apply(allocation.Renewal))
	})
}

func mountAwards(r chi.Router, pages awards.Pages, projects project.Pages) {
	r.Get(link.AdminRequests, pages.Requests)
	r.Get(link.AdminRequests+"/{request}", pages.Request)
	r.Post(link.AdminRequests+"/{request}/approve", pages.Approve)
	r.Post(link.AdminRequests+"/{request}/decline", pages.Decline)
	r.Get(link.ProjectsTemplate, awards.Template)

	site := r.With(awards.ChooseSite)
	site.Get(link.AdminNewProject, awards.New)
	site.Post(link.AdminNewProject, pages.Create)
	site.Get(link.LoadProjects, awards.Upload)
	site.With(longRunning).Post(link.LoadProjects, pages.Load)
	site.Get(link.ProjectsFromRuns, pages.FromRuns)
	site.Post(link.ProjectsFromRuns, pages.CreateFromRuns)
	site.Get(link.RenewProjects, pages.Renewal)
	site.Post(link.RenewProjects, pages.Renew)

	r.Route(link.AdminProjects+"/{id}", func(r chi.Router) {
		r.Use(projects.Load, project.Administers)
		r.Get("/", pages.Manage)
		// A change of code rewrites the project's runs.
		r.With(longRunning).Post("/", pages.Rename)
		r.With(longRunning).Post("/disown", pages.Disown)
		r.Post("/entries", pages.Post)
		r.Post("/periods", pages.AddPeriod)
		r.Get("/periods/{period}", pages.Period)
		r.Post("/periods/{period}", pages.MovePeriod)
		r.Post("/periods/{period}/remove", pages.RemovePeriod)
	})
}
