package signin

import (
	"crypto/subtle"
	"net/http"
	"strings"
	"time"

	"github.com/a-h/templ"

	"gpuportal/internal/account/sso"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
	"gpuportal/web/form"
	"gpuportal/web/link"
	"gpuportal/web/ui"
)

const (
	attemptCookie ui.Cookie = "sign_on"
	attemptLife             = 15 * time.Minute

	signOnFailed = "Single sign-on did not finish"
)

// ToProvider is reached by a link and not by a form, whose redirect to another host the content security policy would block.
func (h Pages) ToProvider(w http.ResponseWriter, r *http.Request) {
	if h.Provider == nil {
		ui.NotFound(w, r)
		return
	}
	next := nextOf(r)
	address, a, err := h.Provider.Begin(r.Context(), ui.VisitOf(r.Context()).PortalURL+link.SignOnCallback)
	if err != nil {
		providerFailed(w, r, next, err)
		return
	}
	attemptCookie.Set(w, r, strings.Join([]string{a.State, a.Nonce, a.Verifier}, "\n"), attemptLife)
	keepNext(w, r, next)
	ui.Redirect(w, r, address)
}

// FromProvider finishes the sign-in that this browser began.
func (h Pages) FromProvider(w http.ResponseWriter, r *http.Request) {
	if h.Provider == nil {
		ui.NotFound(w, r)
		return
	}
	visit := ui.VisitOf(r.Context())
	query := r.URL.Query()
	kept := strings.Split(attemptCookie.Get(r), "\n")
	if len(kept) != 3 || subtle.ConstantTimeCompare([]byte(kept[0]), []byte(query.Get("state"))) != 1 {
		ui.Render(w, r, http.StatusBadRequest, errorPage(signOnFailed,
			"It took too long, or was begun in another browser or tab, or at another address than "+visit.PortalURL+".", ""))
		return
	}
	attemptCookie.Clear(w, r)
	attempt := sso.Attempt{State: kept[0], Nonce: kept[1], Verifier: kept[2]}
	next := takeNext(w, r)
	if reason := query.Get("error"); reason != "" {
		ui.Render(w, r, http.StatusForbidden, errorPage(signOnFailed, "The identity provider answered "+job.Quote(reason)+".", next))
		return
	}
	sites := job.Each(visit.AllSites, func(s *site.Site) string { return s.ID })
	identity, err := h.Provider.Finish(r.Context(), visit.PortalURL+link.SignOnCallback, attempt, query.Get("code"), sites)
	if err != nil {
		providerFailed(w, r, next, err)
		return
	}
	result, err := h.Accounts.SignOn(r.Context(), identity, h.Provider.InvitedOnly)
	if err != nil {
		form.Refused(w, r, err, func(fault form.Faults) templ.Component { return h.page(next, "", fault) })
		return
	}
	var message string
	for _, reason := range result.Ignored {
		visit.Log.WarnContext(r.Context(), "ignored a claim", "login", result.Person.Login, "reason", reason)
		message = "You are signed in, but " + reason.Error() + ". An admin can sort that out."
	}
	h.signIn(w, r, result.Person, next, message)
}

func providerFailed(w http.ResponseWriter, r *http.Request, next string, err error) {
	ui.VisitOf(r.Context()).Log.ErrorContext(r.Context(), "single sign-on failed", "error", err)
	ui.Render(w, r, http.StatusBadGateway, errorPage(signOnFailed,
		"The identity provider could not be reached, or gave an answer that the portal cannot trust. The portal has logged why.", next))
}
