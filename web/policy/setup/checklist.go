// Package setup is the admins' first page: what is left to do before a portal serves a centre.
package setup

import (
	"context"
	"errors"
	"net/http"
	"slices"

	"gpuportal/internal/account"
	"gpuportal/internal/allocation"
	"gpuportal/internal/cluster"
	"gpuportal/internal/job"
	"gpuportal/internal/policy"
	"gpuportal/internal/policy/drift"
	"gpuportal/internal/site"
	"gpuportal/internal/usage"
	"gpuportal/web/link"
	"gpuportal/web/policy/changes"
	"gpuportal/web/policy/frame"
	"gpuportal/web/ui"
)

// Page knows how the portal is set up.
type Page struct {
	Accounts           *account.Store
	Projects           *allocation.Store
	Ledger             *usage.Ledger
	Cluster            *cluster.Store
	Drafts             *policy.Store
	Drift              *drift.Store
	SingleSignOn, Mail bool
}

// task is a line of the checklist. Its action, if it has one, is a link to address.
type task struct {
	done            bool
	title, state    string
	action, address string
}

// checklist is for one site, and the portal around it.
type checklist struct {
	site                *site.Site
	assumed             []site.Path
	first, ofSite, rest []task
	canAddSites         bool
}

// Show draws the checklist of the visit's site.
func (p Page) Show(w http.ResponseWriter, r *http.Request) {
	visit := ui.VisitOf(r.Context())
	c := checklist{site: visit.Site, assumed: changes.Assumed(visit.Site), rest: []task{p.signIn(), p.mail()}}
	projects, projectsErr := p.projects(r.Context(), c.site)
	runs, runsErr := p.usage(r.Context(), c.site)
	limits, limitsErr := p.drift(r.Context(), c.site)
	collector, collectorErr := p.collector(r.Context(), c.site)
	held, heldErr := p.held(r.Context(), c.site)
	hook, hookErr := p.hook(r.Context(), c.site)
	listing, listingErr := p.Drafts.List(r.Context(), visit.Person)
	if ui.Failed(w, r, errors.Join(projectsErr, runsErr, limitsErr, collectorErr, heldErr, hookErr, listingErr)) {
		return
	}
	c.canAddSites = listing.CanAddSites
	c.first = append(upgrades(listing), ownSite(visit, listing, projects.done)...)
	c.ofSite = slices.Concat(missingRates(c.site), unmodelled(c.site), []task{collector, limits, projects, runs}, held, hook)
	ui.Render(w, r, http.StatusOK, page(c))
}

// missingRates is a task only while some queue's jobs would have no price.
func missingRates(s *site.Site) []task {
	var queues []string
	for _, q := range s.Queues {
		if slices.ContainsFunc(s.Models, func(m site.Model) bool { return s.Serves(&q, &m) && s.Rate(q.Name, m.Name) == nil }) {
			queues = append(queues, q.Name)
		}
	}
	if queues == nil {
		return nil
	}
	return []task{{title: "Rates", state: "Jobs in " + job.List(queues, "and") + " may have no price.", action: "Add a rate", address: link.EditPart(s.ID, "rates", "")}}
}

// unmodelled is a task while some setting of the scheduler makes estimates uncertain.
func unmodelled(s *site.Site) []task {
	doubts := s.Doubts()
	if doubts == nil {
		return nil
	}
	return []task{{
		title: "Not modelled", state: "Estimates are uncertain because of " + job.Count(len(doubts), "setting") + " of the scheduler.",
		action: "Review and dismiss them", address: link.Policy(s.ID) + "#unmodelled",
	}}
}

// upgrades tells of each of the admin's sites for which a release offers changes.
func upgrades(listing policy.Listing) []task {
	var tasks []task
	for _, s := range listing.Sites {
		if s.Upgrade != (policy.Upgrade{}) {
			tasks = append(tasks, task{state: frame.UpgradeNews(s.Site.Name, s.Upgrade), action: "Review the draft", address: link.Review(s.Site.ID)})
		}
	}
	return tasks
}

// ownSite is the portal admin's first task: a site of the centre's own, begun and then published.
func ownSite(visit *ui.Visit, listing policy.Listing, inUse bool) []task {
	if !listing.CanAddSites {
		return nil
	}
	var tasks []task
	for _, s := range listing.Sites {
		if s.InForce.Site == nil {
			tasks = append(tasks, task{state: "The new site " + s.Site.ID + " is a draft, which users do not see.", action: "Review and publish it", address: link.Review(s.Site.ID)})
		}
	}
	edited := func(s *site.Site) bool { return visit.History(s.ID).Edited() }
	if tasks == nil && !inUse && !slices.ContainsFunc(visit.AllSites, edited) {
		tasks = []task{{state: "These sites came with the portal. If none is yours, add your own first.", action: "Add your cluster", address: link.NewSite}}
	}
	return tasks
}

func (p Page) projects(ctx context.Context, s *site.Site) (task, error) {
	projects, err := p.Projects.Projects(ctx, ui.Viewer(ctx), s.ID)
	if len(projects) == 0 {
		return task{title: "Projects", state: "There are none.", action: "Load them from a file", address: link.ForSite(link.LoadProjects, s.ID)}, err
	}
	return task{done: true, title: "Projects", state: "It has " + job.Count(len(projects), "project") + "."}, err
}

func (p Page) usage(ctx context.Context, s *site.Site) (task, error) {
	fresh, err := p.Ledger.Freshness(ctx, s.ID)
	if fresh.LatestEnd.IsZero() {
		return task{title: "Usage", state: "The ledger has no runs.", action: "Import accounting files", address: link.ForSite(link.UsageImport, s.ID)}, err
	}
	return task{done: true, title: "Usage", state: "The latest run ended " + s.Moment(fresh.LatestEnd) + "."}, err
}

// held is a task only while runs are held back.
func (p Page) held(ctx context.Context, s *site.Site) ([]task, error) {
	held, err := p.Ledger.Held(ctx, ui.Viewer(ctx), s.ID)
	if len(held) == 0 {
		return nil, err
	}
	runs := job.Sum(held, func(h usage.HeldBack) int { return h.Runs })
	return []task{{
		title: "Held back", state: "The ledger has not charged " + job.Count(runs, "run") + ".", action: "See why", address: link.ForSite(link.UnmatchedRuns, s.ID),
	}}, err
}

func (p Page) signIn() task {
	if p.SingleSignOn {
		return task{done: true, title: "Sign-in", state: "Single sign-on is set up."}
	}
	return task{
		title: "Sign-in", state: "There are local accounts only. For single sign-on, set PORTAL_OIDC_ISSUER and the settings beside it in “portal serve --help”.",
		action: "Invite people", address: link.NewPerson,
	}
}

func (p Page) mail() task {
	if p.Mail {
		return task{done: true, title: "Mail", state: "Invitations and alerts are mailed."}
	}
	return task{title: "Mail", state: "None is sent, so alerts show only in the portal. Set PORTAL_SMTP_URL and the settings beside it in “portal serve --help”."}
}
