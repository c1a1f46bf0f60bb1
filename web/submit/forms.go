// Package submit stands between every form and its handler. It gives each form a key as it is drawn, carries it out once however
// often it is sent, and keeps its typing through a sign-in. A template only has to draw it with ui.Post.
package submit

import (
	"crypto/rand"
	"net/http"
	"regexp"
	"strings"

	"github.com/a-h/templ"

	"gpuportal/internal/account"
	"gpuportal/internal/account/submission"
	"gpuportal/web/form"
	"gpuportal/web/ui"
)

// Forms holds the middleware, and the page of a kept form.
type Forms struct {
	Store    *submission.Store
	Accounts *account.Store
	// Closed says that the checker too is only for those signed in.
	Closed bool
	// AllowTime lifts a request's time limit, for an upload.
	AllowTime func(http.ResponseWriter, *http.Request)
}

// outlineField is the hidden field that carries a form's outline.
const outlineField = "form-outline"

// The builder and the checker post what is too long or private for an address. They change nothing, and must need no database.
var (
	builderPath = regexp.MustCompile(`^(/admin)?/sites/[^/]+/build$`)
	checkerPath = regexp.MustCompile(`^/sites/[^/]+/check$`)
)

// IsChange reports whether a request is a form that may change something. The API has its own Idempotency-Key.
func IsChange(r *http.Request) bool {
	path := r.URL.Path
	return r.Method == http.MethodPost && !strings.HasPrefix(path, "/api/") && !builderPath.MatchString(path) && !checkerPath.MatchString(path)
}

// HiddenFields gives a form a new key and, for someone signed in, its outline.
func (f Forms) HiddenFields(visit *ui.Visit, action string, controls []byte) templ.Component {
	path, _, _ := strings.Cut(action, "#")
	if checkerPath.MatchString(path) && !f.Closed {
		return templ.NopComponent
	}
	drawn := string(newKey(visit.Typist))
	visit.FormKeys = append(visit.FormKeys, drawn)
	fields := []templ.Component{ui.Hidden(form.KeyField, drawn)}
	if visit.Typist != "" {
		if described := outlineOf(visit.Title, controls); len(described.Controls) > 0 {
			fields = append(fields, ui.Hidden(outlineField, described.String()))
		}
	}
	return templ.Join(fields...)
}

// key names one drawing of a form, and whom it was drawn for. It is a secret of that page: the database has only its hash.
type key string

var keyPattern = regexp.MustCompile(`^[0-9a-f-]{0,36}\.[A-Z2-7]{26,}$`)

func newKey(typist string) key { return key(typist + "." + rand.Text()) }

// readKey returns nothing for text that newKey cannot have written.
func readKey(text string) key {
	if !keyPattern.MatchString(text) {
		return ""
	}
	return key(text)
}

// typist is empty for a form that was drawn for a visitor.
func (k key) typist() string {
	typist, _, _ := strings.Cut(string(k), ".")
	return typist
}
