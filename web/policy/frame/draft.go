// Package frame holds what the pages about one site's policy share: its draft, their heading and their tabs.
package frame

import (
	"context"
	"net/http"

	"github.com/go-chi/chi/v5"

	"gpuportal/internal/account"
	"gpuportal/internal/policy"
	"gpuportal/web/ui"
)

type draftKey struct{}

// LoadDraft admits the admins of the site in the address. The visit's Site stays nil for one that is not yet published.
func LoadDraft(drafts *policy.Store) func(http.Handler) http.Handler {
	return func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			visit := ui.VisitOf(r.Context())
			draft, err := drafts.Draft(r.Context(), visit.Person, chi.URLParam(r, "site"))
			if ui.Failed(w, r, err) {
				return
			}
			visit.Site = visit.SiteByID(draft.Site.ID)
			next.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), draftKey{}, draft)))
		})
	}
}

// Person returns the admin who made the request, to hand to a store.
func Person(r *http.Request) *account.Person { return ui.VisitOf(r.Context()).Person }

// DraftOf returns the draft as it was when the request began.
func DraftOf(r *http.Request) policy.Draft { return DraftIn(r.Context()) }

// DraftIn is DraftOf for a template.
func DraftIn(ctx context.Context) policy.Draft { return ctx.Value(draftKey{}).(policy.Draft) }
