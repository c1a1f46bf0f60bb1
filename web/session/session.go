// Package session ties a browser to its sign-in. The cookie holds only a random secret, so there is no key to keep.
package session

import (
	"errors"
	"net/http"

	"github.com/go-chi/chi/v5/middleware"
	"github.com/gorilla/sessions"

	"gpuportal/internal/account"
	"gpuportal/internal/errcode"
	"gpuportal/web/ui"
)

const cookie ui.Cookie = "session"

// store is a sessions.Store in PostgreSQL. A session's ID is its secret, and its one value is an account.Session.
type store struct {
	accounts  *account.Store
	freshness account.Freshness
}

type signInKey struct{}

func signInOf(s *sessions.Session) account.Session {
	signIn, _ := s.Values[signInKey{}].(account.Session)
	return signIn
}

// Get implements sessions.Store.
func (st store) Get(r *http.Request, name string) (*sessions.Session, error) {
	return sessions.GetRegistry(r).Get(st, name)
}

// New implements sessions.Store. A cookie that names no live session gives a new one.
func (st store) New(r *http.Request, name string) (*sessions.Session, error) {
	s := sessions.NewSession(st, name)
	s.ID, s.IsNew = ui.Cookie(name).Get(r), true
	if s.ID == "" {
		return s, nil
	}
	signIn, err := st.accounts.Session(r.Context(), s.ID, st.freshness)
	if err == nil {
		s.Values[signInKey{}], s.IsNew = signIn, false
	} else if !errors.Is(err, errcode.ErrNotFound) {
		return s, err
	}
	return s, nil
}

// Save implements sessions.Store. It always replaces the secret, so none known before a sign-in is good after it.
func (st store) Save(r *http.Request, w http.ResponseWriter, s *sessions.Session) (err error) {
	ctx := r.Context()
	person := signInOf(s).Person
	if !s.IsNew {
		if err := st.accounts.EndSession(ctx, s.ID); err != nil {
			return err
		}
	}
	if person == nil {
		ui.Cookie(s.Name()).Clear(w, r)
		return nil
	}
	if s.ID, err = st.accounts.StartSession(ctx, person, middleware.GetClientIPAddr(ctx), r.UserAgent()); err != nil {
		return err
	}
	ui.Cookie(s.Name()).Set(w, r, s.ID, account.SessionLife)
	return nil
}

// Find returns the browser's sign-in, which has no Person for a visitor. It drops a cookie that is no longer good.
func Find(w http.ResponseWriter, r *http.Request, accounts *account.Store, freshness account.Freshness) (account.Session, error) {
	s, err := store{accounts, freshness}.New(r, string(cookie))
	if err == nil && s.IsNew && s.ID != "" {
		err = s.Save(r, w)
	}
	return signInOf(s), err
}

// Start signs the browser in as p, ending any sign-in that it had.
func Start(w http.ResponseWriter, r *http.Request, accounts *account.Store, p *account.Person) error {
	s, err := store{accounts, account.Checked}.Get(r, string(cookie))
	if err != nil {
		return err
	}
	s.Values[signInKey{}] = account.Session{Person: p}
	return s.Save(r, w)
}

// End signs the browser out.
func End(w http.ResponseWriter, r *http.Request, accounts *account.Store) error {
	return Start(w, r, accounts, nil)
}
