package ui

import (
	"encoding/json"
	"net/http"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/a-h/templ"
	"github.com/danielgtaylor/huma/v2"
)

// LastSiteCookie holds the id of the site that a page was last about.
const LastSiteCookie Cookie = "site"

// Render sends a page or a fragment. Nothing is sent until all of it has been drawn.
func Render(w http.ResponseWriter, r *http.Request, status int, c templ.Component) {
	visit := VisitOf(r.Context())
	visit.flash = takeFlash(w, r)
	if visit.Site != nil && visit.Site != visit.LastSite {
		LastSiteCookie.Set(w, r, visit.Site.ID, 365*24*time.Hour)
	}
	templ.Handler(c, templ.WithStatus(status), templ.WithErrorHandler(func(r *http.Request, err error) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			logFailure(r.Context(), err)
			http.Error(w, "The page could not be drawn.", http.StatusInternalServerError)
		})
	})).ServeHTTP(w, r)
}

// Refuse says why a request cannot be answered: on a page or, under /api, as every error of the API does.
func Refuse(w http.ResponseWriter, r *http.Request, status int, title, message string) {
	if inAPI(r.Context()) {
		w.Header().Set("Content-Type", "application/problem+json")
		w.WriteHeader(status)
		_ = json.NewEncoder(w).Encode(huma.NewError(status, message))
		return
	}
	Render(w, r, status, problem(title, message, r.URL.Path))
}

// Sentence words an error for a page.
func Sentence(err error) string {
	message := err.Error()
	first, size := utf8.DecodeRuneInString(message)
	return string(unicode.ToUpper(first)) + message[size:] + "."
}
