package session

import (
	"errors"
	"net/http"

	"gpuportal/internal/account"
	"gpuportal/internal/errcode"
)

// Change is what a reply does to a browser's sign-in. Each side is a session's secret, or empty for none.
type Change struct{ From, To string }

// ChangeBy returns nil for a reply that leaves the sign-in as it is.
func ChangeBy(r *http.Request, reply http.Header) *Change {
	to, set := cookie.SetBy(r, reply)
	if !set {
		return nil
	}
	return &Change{From: cookie.Get(r), To: to}
}

// Stands reports whether the browser is on one side of the change, and any session that the change began goes on.
func (c Change) Stands(r *http.Request, accounts *account.Store) (bool, error) {
	secret := cookie.Get(r)
	if secret != c.From && secret != c.To {
		return false, nil
	}
	if c.To == "" {
		return true, nil
	}
	_, err := accounts.Session(r.Context(), c.To, account.Checked)
	if errors.Is(err, errcode.ErrNotFound) {
		return false, nil
	}
	return err == nil, err
}
