package form

import (
	"errors"
	"net/http"
	"slices"

	"gpuportal/internal/allocation"
	"gpuportal/internal/errcode"
	"gpuportal/internal/site"
	"gpuportal/web/form"
	"gpuportal/web/ui"
)

// Redraw answers with the page that a form is on.
type Redraw func(http.ResponseWriter, *http.Request, *Form)

// Try makes a change unless a field is already at fault, and reports whether it was made.
// If it was not, the request has been answered: by redraw, where the fault lies in what was typed.
func (f *Form) Try(w http.ResponseWriter, r *http.Request, change func() error, redraw Redraw) bool {
	err := f.Err()
	if err == nil {
		err = change()
	}
	refusal, refused := errors.AsType[*errcode.Error](err)
	if refused && refusal.Code == errcode.Invalid {
		f.Fault(allocation.Field(refusal.Field), refusal)
	} else if !errors.Is(err, errFaulty) {
		return !Failed(w, r, err)
	}
	redraw(w, r, f)
	return false
}

var errFaulty = errors.New("the form has a fault")

// Err is nil if the form is OK. A change that reads its fields inside a transaction returns it to Try.
func (f *Form) Err() error {
	if f.OK() {
		return nil
	}
	return errFaulty
}

// Failed answers the request if err is not nil, and reports whether it did.
func Failed(w http.ResponseWriter, r *http.Request, err error) bool {
	if err != nil {
		form.Fail(w, r, err)
	}
	return err != nil
}

// ChooseSite makes the one of some sites that the query names the visit's own, or answers the request.
// Where the query names none, it is the one in the top bar, or else the first.
func ChooseSite(w http.ResponseWriter, r *http.Request, among []*site.Site) bool {
	visit := ui.VisitOf(r.Context())
	chosen := visit.PickedSite()
	if query := r.URL.Query(); query.Has("site") {
		chosen = visit.SiteByID(query.Get("site"))
	} else if len(among) > 0 && !slices.Contains(among, chosen) {
		chosen = among[0]
	}
	if !slices.Contains(among, chosen) {
		ui.NotFound(w, r)
		return false
	}
	visit.Site = chosen
	return true
}
