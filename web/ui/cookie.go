package ui

import (
	"encoding/base64"
	"net/http"
	"strings"
	"time"
)

// Cookie names something that the portal keeps in the browser.
type Cookie string

// Name is the cookie's name on the wire. Under HTTPS, its prefix stops a neighbouring host from setting it.
func (c Cookie) Name(r *http.Request) string {
	if overHTTPS(r) {
		return "__Host-gpuportal_" + string(c)
	}
	return "gpuportal_" + string(c)
}

func overHTTPS(r *http.Request) bool {
	return strings.HasPrefix(VisitOf(r.Context()).PortalURL, "https:")
}

// Get returns the cookie's text, which the browser's owner may have changed, or nothing.
func (c Cookie) Get(r *http.Request) string {
	cookie, err := r.Cookie(c.Name(r))
	if err != nil {
		return ""
	}
	return textOf(cookie)
}

// SetBy returns the text that a reply to r leaves in the cookie, if it sets or clears it.
func (c Cookie) SetBy(r *http.Request, reply http.Header) (text string, set bool) {
	for _, cookie := range (&http.Response{Header: reply}).Cookies() {
		if cookie.Name == c.Name(r) {
			text, set = textOf(cookie), true
		}
	}
	return text, set
}

func textOf(cookie *http.Cookie) string {
	text, err := base64.RawURLEncoding.DecodeString(cookie.Value)
	if err != nil {
		return ""
	}
	return string(text)
}

// Set keeps any text out of the reach of scripts and of other sites' forms.
func (c Cookie) Set(w http.ResponseWriter, r *http.Request, text string, life time.Duration) {
	http.SetCookie(w, &http.Cookie{ //nolint:gosec // It is Secure wherever the portal is served over HTTPS.
		Name: c.Name(r), Value: base64.RawURLEncoding.EncodeToString([]byte(text)), Path: "/", MaxAge: int(life.Seconds()),
		HttpOnly: true, Secure: overHTTPS(r), SameSite: http.SameSiteLaxMode,
	})
}

// Clear removes the cookie.
func (c Cookie) Clear(w http.ResponseWriter, r *http.Request) { c.Set(w, r, "", -time.Second) }
