// Package drift shows where a site and its scheduler disagree, and the commands that would make the scheduler follow.
package drift

import (
	"cmp"
	"errors"
	"net/http"
	"slices"
	"time"

	"gpuportal/internal/catalog"
	"gpuportal/internal/job"
	"gpuportal/internal/policy"
	"gpuportal/internal/policy/drift"
	"gpuportal/internal/site"
	"gpuportal/web/form"
	"gpuportal/web/link"
	"gpuportal/web/policy/edit/parts"
	"gpuportal/web/policy/frame"
	"gpuportal/web/ui"
)

// Pages are the handlers.
type Pages struct {
	Drafts *policy.Store
	Limits *drift.Store
}

// view compares the revision in force, which is what users are told.
type view struct {
	drift.Comparison
	site, draft *site.Site
	// asScheduler is the site with the scheduler's figures, from which the commands lead back.
	asScheduler *site.Site
	// clash is set when taking the differences that chosen stands for was stopped.
	clash  *policy.OverwriteError
	chosen string
	// base is the revision in force.
	base catalog.Revision
	// outdated is set when the difference to take was gone. seen is the revision that the page before showed.
	outdated bool
	seen     catalog.Revision
	accounts drift.Accounts
	// listingFault is why a listing was refused.
	listingFault string
}

// Show draws the drift of the revision in force.
func (p Pages) Show(w http.ResponseWriter, r *http.Request) { p.show(w, r, http.StatusOK, view{}) }

func (p Pages) show(w http.ResponseWriter, r *http.Request, status int, v view) {
	d := frame.DraftOf(r)
	if d.Base.Site == nil {
		ui.NotFound(w, r)
		return
	}
	v.site = d.Base.Site
	v.draft = d.Site
	v.base = d.Base
	var err error
	v.Comparison, err = p.Limits.Compare(r.Context(), frame.Person(r), v.site)
	if err == nil {
		v.asScheduler, err = v.AsScheduler(v.site)
	}
	if err == nil {
		v.accounts, err = p.Limits.CompareAccounts(r.Context(), frame.Person(r), v.site)
	}
	switch {
	case err != nil:
		ui.Fail(w, r, err)
	case ui.WantsList(r, listAccounts):
		ui.SendList(w, r, v.accountsFile())
	case ui.WantsFile(r):
		ui.SendList(w, r, v.file())
	default:
		ui.Render(w, r, status, page(v))
	}
}

// Take puts the scheduler's value of one difference, or of all, into the draft.
func (p Pages) Take(w http.ResponseWriter, r *http.Request) {
	inForce := frame.DraftOf(r).Base.Site
	if inForce == nil {
		ui.NotFound(w, r)
		return
	}
	stopped := view{chosen: r.PostForm.Get("take")}
	stopped.seen, _ = ui.VisitOf(r.Context()).History(inForce.ID).Numbered(int(form.ID(r.PostForm.Get("base"))))
	_, taken, err := p.Limits.Take(r.Context(), p.Drafts, frame.Person(r), inForce, stopped.chosen, r.PostForm.Get("mark"))
	stopped.outdated = errors.Is(err, drift.ErrOutdated)
	if stopped.outdated || errors.As(err, &stopped.clash) {
		p.show(w, r, http.StatusConflict, stopped)
		return
	}
	if !ui.Failed(w, r, err) {
		ui.Done(w, r, link.Drift(inForce.ID), "The draft has "+job.Count(taken, "value")+" from the scheduler. Nothing changes for users until you publish.")
	}
}

func (v view) allTaken() bool {
	return !slices.ContainsFunc(v.Differences, func(d drift.Difference) bool { return !d.TakenIn(v.draft) })
}

func (v view) what(d drift.Difference) string {
	if d.Kind == drift.Figure || d.Kind == drift.Wording {
		return parts.Label(v.site, d.Path)
	}
	noun := "Queue "
	if d.OfQoS {
		noun = "QoS "
	}
	if len(v.site.Servers) > 1 {
		return noun + d.Name + " on " + d.Server
	}
	return noun + d.Name
}

// sides words what the portal says, what the scheduler says, and what taking that does.
func (v view) sides(d drift.Difference) (portal, scheduler, action string) {
	switch {
	case d.Kind == drift.OnlyInPortal && d.OfQoS:
		return "offered", "does not exist", "Retire it"
	case d.Kind == drift.OnlyInPortal:
		return "open", "does not exist", "Close it"
	case d.Kind == drift.Wording:
		return cmp.Or(d.PortalWords, "none"), cmp.Or(d.SchedulerWords, "none"), "Take the scheduler's value"
	case d.Portal == 0 && v.site.Statuses.At(d.Path) == site.Assumed:
		portal = "not known"
	}
	return cmp.Or(portal, d.Key.Describe(d.Portal)), d.Key.Describe(d.Scheduler), "Take the scheduler's value"
}

func ago(age time.Duration) string {
	switch {
	case age < time.Minute:
		return "just now"
	case age > 3*job.Day:
		age = age.Truncate(job.Day)
	case age > 3*time.Hour:
		age = age.Truncate(time.Hour)
	}
	return job.FormatDuration(age.Truncate(time.Minute)) + " ago"
}
