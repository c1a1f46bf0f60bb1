package edit

import (
	"errors"
	"net/http"

	"gpuportal/internal/site"
	"gpuportal/web/form"
	"gpuportal/web/policy/edit/parts"
	"gpuportal/web/policy/frame"
	"gpuportal/web/ui"
)

func showRetirement(w http.ResponseWriter, r *http.Request, sub subject) {
	drawRetirement(w, r, sub, http.StatusOK, "")
}

func drawRetirement(w http.ResponseWriter, r *http.Request, sub subject, status int, alert string) {
	part, found := sub.listedIn(frame.DraftOf(r).Site)
	if !found {
		backToOverview(w, r, sub.gone())
		return
	}
	ui.Render(w, r, status, retirementPage(part, alert))
}

// retire leaves a part that others refer to: dropping it from their lists could turn "only these" into "all".
func (p Pages) retire(w http.ResponseWriter, r *http.Request, sub subject) {
	var title string
	err := p.change(r, func(s *site.Site) error {
		part, found := sub.listedIn(s)
		switch {
		case !found:
			return errGone
		case len(part.Referrers()) > 0, part.Open().Opened.Encode() != form.Sent(r.PostForm).Opened.Encode():
			return errRefused
		}
		title = part.Title()
		part.Retire()
		return nil
	})
	switch {
	case errors.Is(err, errGone):
		backToOverview(w, r, sub.gone())
	case errors.Is(err, errRefused):
		drawRetirement(w, r, sub, http.StatusConflict, "Nothing was retired: someone has changed this, or referred to it, since you looked.")
	case err != nil:
		ui.Fail(w, r, err)
	default:
		backToOverview(w, r, parts.Capital(title)+" is retired in the draft.")
	}
}
