package submit

import (
	"bytes"
	"net/http"
	"time"

	"gpuportal/internal/account"
	"gpuportal/web/session"
)

// answer is a handler's reply, held back until the form's turn has ended.
type answer struct {
	Status int
	Header http.Header
	Body   []byte
	At     time.Time
	// FormKeys are those of the forms in Body.
	FormKeys []string
	// PersonID is whom it was for, or zero for a visitor.
	PersonID int64
	// SignIn is nil unless it signed the browser in or out.
	SignIn *session.Change
}

func (a *answer) send(w http.ResponseWriter) {
	for name, values := range a.Header {
		if name == "Set-Cookie" {
			values = append(w.Header()[name], values...)
		}
		w.Header()[name] = values
	}
	w.WriteHeader(a.Status)
	_, _ = w.Write(a.Body) //nolint:gosec // A handler drew it.
}

// renewKeys makes the forms of a page that is sent again new ones.
func (a *answer) renewKeys() {
	for _, old := range a.FormKeys {
		a.Body = bytes.ReplaceAll(a.Body, []byte(old), []byte(newKey(key(old).typist())))
	}
}

func idOf(p *account.Person) int64 {
	if p == nil {
		return 0
	}
	return p.ID
}

// recorder writes to an answer in place of the connection.
type recorder struct {
	answer     *answer
	connection http.ResponseWriter
}

func (r recorder) Header() http.Header { return r.answer.Header }

func (r recorder) WriteHeader(status int) { r.answer.Status = status }

func (r recorder) Write(p []byte) (int, error) {
	r.answer.Body = append(r.answer.Body, p...)
	return len(p), nil
}

// Unwrap lets a handler reach the connection's deadlines.
func (r recorder) Unwrap() http.ResponseWriter { return r.connection }
