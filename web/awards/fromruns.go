package awards

import (
	"errors"
	"net/http"
	"slices"

	"gpuportal/internal/allocation"
	"gpuportal/internal/usage"
	"gpuportal/web/form"
	"gpuportal/web/ui"
)

const (
	formFromRuns                    = "runs"
	fieldWithUsers allocation.Field = "users"
	ticked                          = "on"
)

func codeTick(code usage.Code) allocation.Field { return allocation.Field("code " + code.Code) }

// unmatched answers the request if it fails.
func (p Pages) unmatched(w http.ResponseWriter, r *http.Request) ([]usage.Code, bool) {
	visit := ui.VisitOf(r.Context())
	codes, err := p.Projects.UnmatchedCodes(r.Context(), visit.Viewer, visit.Site.ID)
	codes = slices.DeleteFunc(codes, func(c usage.Code) bool { return c.Code == "" })
	return codes, !ui.Failed(w, r, err)
}

// FromRuns lists the codes that runs carry and no project has.
func (p Pages) FromRuns(w http.ResponseWriter, r *http.Request) {
	if codes, ok := p.unmatched(w, r); ok {
		all := form.Values{fieldWithUsers: ticked}
		for _, code := range codes {
			all[codeTick(code)] = ticked
		}
		ui.Render(w, r, http.StatusOK, fromRunsPage(codes, form.New(formFromRuns, all), nil))
	}
}

// CreateFromRuns previews projects for the codes that are ticked or, once that is confirmed, creates them.
func (p Pages) CreateFromRuns(w http.ResponseWriter, r *http.Request) {
	f, ok := form.Read(w, r, formFromRuns)
	if !ok {
		return
	}
	codes, ok := p.unmatched(w, r)
	if !ok {
		return
	}
	var rows []allocation.Row
	for _, code := range codes {
		if f.Text(codeTick(code)) != "" {
			rows = append(rows, allocation.RowOf(code, f.Text(fieldWithUsers) != ""))
		}
	}
	if len(rows) == 0 && f.Text(fieldConfirm) == "" {
		f.Fault("", errors.New("tick at least one code"))
		ui.Render(w, r, f.Status(), fromRunsPage(codes, f, nil))
	} else if plan, pending := p.previewOrLoad(w, r, f, rows); pending {
		ui.Render(w, r, f.Status(), fromRunsPage(codes, f, plan))
	}
}
