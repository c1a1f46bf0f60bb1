package web

import (
	"cmp"
	"net/http"
	"net/url"
	"path"
	"strings"

	"github.com/go-chi/chi/v5"

	"gpuportal/internal/access"
	"gpuportal/internal/account"
	"gpuportal/web/link"
	"gpuportal/web/session"
	"gpuportal/web/submit"
	"gpuportal/web/ui"
)

// recognise names the visit's person from what this server remembers, which is enough for a public page.
// If the database is down, those whom it does not remember are visitors.
func (c Config) recognise(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch area, _, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/"); area {
		case "static", "api", "healthz", "readyz":
		default:
			if signIn, err := session.Find(w, r, c.Accounts, account.Remembered); err == nil {
				visit := ui.VisitOf(r.Context())
				visit.Person, visit.Typist = signIn.Person, signIn.Typist
			}
			w.Header().Set("Cache-Control", "private")
		}
		next.ServeHTTP(w, r)
	})
}

// signedIn guards routes for those signed in, whose session and roles it checks in the database.
func (c Config) signedIn(next http.Handler) http.Handler {
	return neverStored(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		signIn, err := session.Find(w, r, c.Accounts, account.Checked)
		visit := ui.VisitOf(r.Context())
		visit.SessionID, visit.Typist = signIn.ID, signIn.Typist
		visit.Person = signIn.Person
		if err == nil {
			visit.Viewer, err = c.Projects.Viewer(r.Context(), signIn.Person)
		}
		switch {
		case err != nil:
			ui.Fail(w, r, err)
		case signIn.Person == nil, submit.TypedByAnother(r):
			c.sendToSignIn(w, r)
		default:
			next.ServeHTTP(w, r)
		}
	}))
}

// admins guards routes for an admin of any site or of the portal. The stores still check the site.
func (c Config) admins(next http.Handler) http.Handler {
	return c.signedIn(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !ui.VisitOf(r.Context()).OpensAdminPages() {
			ui.Refuse(w, r, http.StatusForbidden, "For admins only", "This page is for the admins of a site or of the portal, and you are neither.")
			return
		}
		next.ServeHTTP(w, r)
	}))
}

// siteReaders guards routes that show all of one site's spend, for its admins and its finance role. It chooses the site that the query names.
func (c Config) siteReaders(next http.Handler) http.Handler {
	return c.signedIn(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		visit := ui.VisitOf(r.Context())
		if !visit.SeesSomeSite() {
			ui.Refuse(w, r, http.StatusForbidden, "For admins only", "This page is for a site's admins and its finance office, and you have neither role.")
		} else if ui.ChooseSite(w, r, visit.Overseen()) {
			next.ServeHTTP(w, r)
		}
	}))
}

// applicants guards, after signedIn, the routes that ask for a new project.
func applicants(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if ui.VisitOf(r.Context()).OnlyReads() {
			ui.Fail(w, r, access.ErrOnlyReads)
			return
		}
		next.ServeHTTP(w, r)
	})
}

// openToVisitors guards the routes that are public unless the portal is closed.
func (c Config) openToVisitors(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if c.Closed && ui.VisitOf(r.Context()).Person == nil {
			c.sendToSignIn(w, r)
			return
		}
		next.ServeHTTP(w, r)
	})
}

func neverStored(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		next.ServeHTTP(w, r)
	})
}

func (c Config) sendToSignIn(w http.ResponseWriter, r *http.Request) {
	// A program would save the sign-in page as its script.
	if strings.HasSuffix(r.URL.Path, "/build/script") && !strings.Contains(r.Header.Get("Accept"), "text/html") {
		http.Error(w, "This portal is closed to visitors. Sign in with a browser, and download the script there.", http.StatusUnauthorized)
		return
	}
	kept, err := c.forms().Keep(w, r)
	if ui.Failed(w, r, err) {
		return
	}
	address := link.ThenTo(link.SignIn, cmp.Or(kept, ui.VisitOf(r.Context()).Address))
	if r.Header.Get("HX-Request") != "" {
		// htmx would follow a redirect, and put the sign-in page inside this one.
		w.Header().Set("HX-Redirect", link.To(r.Context(), address))
		w.WriteHeader(http.StatusUnauthorized)
		return
	}
	ui.Redirect(w, r, address)
}

// returnAddress is the page asked for or, for a form, the page that it was on.
func returnAddress(r *http.Request) string {
	page := r.URL
	if r.Method != http.MethodGet && r.Method != http.MethodHead {
		var err error
		if page, err = url.Parse(r.Referer()); err != nil || page.Host == "" {
			return ""
		}
		page = nearestPage(r, page)
	}
	if strings.HasPrefix(page.Path, link.SignIn) {
		return link.Local(page.Query().Get("next"))
	}
	if page.Path == link.Home {
		return ""
	}
	return link.Local(page.RequestURI())
}

// nearestPage is the address itself unless it takes only forms, as does that of a page which shows a refused one.
func nearestPage(r *http.Request, address *url.URL) *url.URL {
	routes := chi.RouteContext(r.Context()).Routes
	const deepest = 2 // No form's address is further below its page.
	for range deepest {
		if routes.Match(chi.NewRouteContext(), http.MethodGet, address.Path) {
			break
		}
		address = &url.URL{Path: path.Dir(address.Path)}
	}
	return address
}
