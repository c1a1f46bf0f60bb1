package build

import (
	"net/http"

	"gpuportal/internal/estimate"
	"gpuportal/internal/site"
	"gpuportal/internal/site/revise"
	"gpuportal/web/policy/frame"
	"gpuportal/web/ui"
)

// TryDraft is the builder on the draft that frame.LoadDraft found. It leaves out balances, saved jobs and the live queues,
// which belong to the site as it is.
func TryDraft(w http.ResponseWriter, r *http.Request) {
	draft := frame.DraftOf(r)
	visit := ui.VisitOf(r.Context())
	if problems := site.Validate(draft.Site); len(problems) > 0 {
		if isLive(r) {
			w.Header().Set("HX-Refresh", "true")
		}
		ui.Render(w, r, http.StatusConflict, invalidDraftPage(draft.Site, problems))
		return
	}
	sent, err := read(w, r, draft.Site)
	if err != nil {
		refuse(w, r, err)
		return
	}
	v := &view{pressed: sent.press(draft.Site, visit.Now, queues{}), now: visit.Now, draft: &draft}
	respond(w, r, v, draftPage(v))
}

// inForce says what becomes of the same job under the revision in force, if there is one.
func (v *view) inForce() string {
	if v.draft == nil || v.draft.Base.Site == nil || v.Estimate == nil {
		return ""
	}
	today := v.draft.Base.Site
	switch e := estimate.Request(today, revise.FindRenames(v.Site, today).Request(today, v.Estimate.Request), v.now); {
	case !e.OK():
		return "Today this job would not run. " + e.Findings[0].Message
	case e.Cost == nil:
		return "Today this job would run, and has no price."
	default:
		return "Today this job would run, for " + e.Cost.Total.DisplayIn(e.Cost.Unit) + "."
	}
}
