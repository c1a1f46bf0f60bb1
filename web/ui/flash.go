package ui

import (
	"net/http"
	"time"

	"gpuportal/web/link"
)

const flashCookie Cookie = "flash"

// Done answers a form that worked: it redirects to a page, which shows any message once.
func Done(w http.ResponseWriter, r *http.Request, address, message string) {
	// Browsers drop a cookie of over 4 kB.
	const longest = 600
	if letters := []rune(message); len(letters) > longest {
		message = string(letters[:longest]) + "…"
	}
	if message != "" {
		flashCookie.Set(w, r, message, time.Minute)
	}
	Redirect(w, r, address)
}

// Redirect sends the browser on to a page.
func Redirect(w http.ResponseWriter, r *http.Request, address string) {
	http.Redirect(w, r, link.To(r.Context(), address), http.StatusSeeOther)
}

// takeFlash leaves the message for a whole page, so that a fragment does not use it up.
func takeFlash(w http.ResponseWriter, r *http.Request) string {
	message := flashCookie.Get(r)
	if message == "" || r.Header.Get("HX-Request") != "" {
		return ""
	}
	flashCookie.Clear(w, r)
	return message
}
