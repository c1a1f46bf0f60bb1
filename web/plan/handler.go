// Package plan is the reservation planner's page.
package plan

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"

	"gpuportal/internal/allocation"
	"gpuportal/internal/builder"
	"gpuportal/internal/job"
	"gpuportal/internal/reservation"
	"gpuportal/web/link"
	"gpuportal/web/ui"
)

// formID is the element that a live update replaces.
const formID = "planner"

// Page serves the planner.
type Page struct{ Projects *allocation.Store }

// Show draws the planner: all of the page, or only its form for a live update.
func (p Page) Show(w http.ResponseWriter, r *http.Request) {
	visit := ui.VisitOf(r.Context())
	if !visit.Site.SellsBlocks() {
		ui.Render(w, r, http.StatusOK, noOffers(visit))
		return
	}
	query, err := url.ParseQuery(r.URL.RawQuery)
	if err != nil || len(query[string(reservation.FieldSize)]) > reservation.MaxRows {
		ui.Refuse(w, r, http.StatusBadRequest, "The planner cannot read this address",
			fmt.Sprintf("It was damaged on the way, or has more than the portal's limit of %d kinds of job.", reservation.MaxRows))
		return
	}
	v := &view{site: visit.Site, form: parseForm(visit.Site, query)}
	if visit.Person != nil {
		v.saved, err = p.Projects.SavedJobs(r.Context(), visit.Person, visit.Site)
		if ui.Failed(w, r, err) {
			return
		}
	}
	changed := v.change(visit, query)
	v.address = Address(v.site, v.form)
	w.Header().Add("Vary", "HX-Target")
	live := r.Header.Get("HX-Target") == formID
	if changed && !live {
		ui.Redirect(w, r, v.address)
		return
	}
	v.makePlan(visit.Now, query.Get(keyShow))
	if live {
		w.Header().Set("HX-Replace-Url", link.To(r.Context(), v.address))
		ui.Render(w, r, http.StatusOK, plannerForm(v))
	} else {
		ui.Render(w, r, http.StatusOK, page(v))
	}
}

// change adds or removes a row, if the address asks for that and it can be done.
func (v *view) change(visit *ui.Visit, query url.Values) bool {
	if at, err := strconv.Atoi(query.Get(keyRemoveRow)); err == nil && at >= 0 && at < len(v.form.Rows) {
		v.form.Rows = slices.Delete(v.form.Rows, at, at+1)
		return true
	}
	row := reservation.Row{Size: "1", Hours: "8", Count: "1"}
	switch {
	case !query.Has(keyAddRow) && !query.Has(keyAddSaved):
		return false
	case v.full():
		v.refusal = errors.New("the list is full at " + job.Count(reservation.MaxRows, "row"))
	case query.Has(keyAddSaved):
		at := slices.IndexFunc(v.saved, func(s allocation.SavedJob) bool { return savedKey(s) == query.Get(keyAddSaved) })
		if at < 0 {
			v.refusal = errors.New("you have no such saved job")
		} else {
			row, v.refusal = reservation.RowFor(v.saved[at].Name, builder.Build(v.site, v.saved[at].Form, visit.Now).Estimate)
		}
	}
	if v.refusal == nil {
		v.form.Rows = append(v.form.Rows, row)
	}
	return v.refusal == nil
}

func savedKey(s allocation.SavedJob) string { return strconv.FormatInt(s.ID, 10) }
