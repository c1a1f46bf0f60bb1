// Package project holds the pages of a project's own people, and the frame and guards that other pages about a project share.
package project

import (
	"cmp"
	"context"
	"net/http"

	"gpuportal/internal/access"
	"gpuportal/internal/allocation"
	"gpuportal/internal/usage"
	"gpuportal/web/form"
	"gpuportal/web/ui"
)

// Pages serves the pages of this package.
type Pages struct {
	Projects *allocation.Store
	Ledger   *usage.Ledger
}

// Current is the project in the address, as its viewer may see it.
type Current struct {
	allocation.Project
	Rights access.Rights
	// Standing is today's.
	Standing allocation.Standing
}

type currentKey struct{}

// Of returns the project that Load found.
func Of(ctx context.Context) *Current { return ctx.Value(currentKey{}).(*Current) }

// Load finds the project whose id is in the address, and makes its site the visit's.
// Whoever is neither in it nor sees its whole site gets the same answer as for an id that no project has.
func (p Pages) Load(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		visit := ui.VisitOf(r.Context())
		found, err := p.Projects.ByID(r.Context(), visit.Viewer, form.PathID(r, "id"))
		if ui.Failed(w, r, err) {
			return
		}
		standing, err := p.Projects.Standing(r.Context(), ui.Viewer(r.Context()), found, p.Projects.Today(found))
		if ui.Failed(w, r, err) {
			return
		}
		visit.Site = visit.SiteByID(found.Site)
		next.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), currentKey{}, &Current{found, found.Rights(visit.Viewer), standing})))
	})
}

// SeesAll guards routes, after Load, for the project's PI, managers and admins.
func SeesAll(next http.Handler) http.Handler {
	return only(func(r access.Rights) bool { return r.SeeAll }, "the project's PI and managers", next)
}

// Leads guards routes, after Load, for the project's PI and admins.
func Leads(next http.Handler) http.Handler {
	return only(func(r access.Rights) bool { return r.Lead }, "the project's PI", next)
}

// Administers guards routes, after Load, for the admins of the project's site.
func Administers(next http.Handler) http.Handler {
	return only(func(a access.Rights) bool { return a.Administer }, "the admins of the project's site", next)
}

func only(allowed func(access.Rights) bool, whom string, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if rights := Of(r.Context()).Rights; !allowed(rights) {
			role := cmp.Or(rights.Role.String(), "finance reader")
			ui.Refuse(w, r, http.StatusForbidden, "Not for your role", "This page is for "+whom+", and you are a "+role+".")
			return
		}
		next.ServeHTTP(w, r)
	})
}

// Edit returns a change to the request's project, in which what fn reads stays true until it has written.
func Edit(r *http.Request, projects *allocation.Store, fn func(*allocation.Store, allocation.Project) error) func() error {
	ctx := r.Context()
	return func() error { return projects.Edit(ctx, ui.VisitOf(ctx).Person, Of(ctx).Project, fn) }
}
