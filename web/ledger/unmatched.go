package ledger

import (
	"context"
	"net/http"
	"slices"

	"gpuportal/internal/allocation"
	"gpuportal/internal/usage"
	"gpuportal/web/form"
	"gpuportal/web/ui"
)

type unmatchedView struct {
	held []usage.HeldBack
	// codes are those that no project has.
	codes    []usage.Code
	unfunded []allocation.UnfundedRuns
	// causes holds the reasons of each cause, the commonest first.
	causes  [][]usage.Unpriced
	flagged int64
}

// Unmatched lists by cause the runs that are held back or have no project, no period or no price, and counts the flagged ones.
func (p Pages) Unmatched(w http.ResponseWriter, r *http.Request) { p.drawUnmatched(w, r, nil) }

func (p Pages) drawUnmatched(w http.ResponseWriter, r *http.Request, sent *form.Form) {
	v, err := p.readUnmatched(r.Context(), ui.VisitOf(r.Context()).Site.ID)
	if ui.Failed(w, r, err) {
		return
	}
	if ui.WantsFile(r) {
		ui.SendList(w, r, v.file(ui.VisitOf(r.Context()).Site))
	} else {
		ui.Render(w, r, sent.Status(), unmatchedPage(v, sent))
	}
}

func (p Pages) readUnmatched(ctx context.Context, siteID string) (v unmatchedView, err error) {
	if v.held, err = p.Ledger.Held(ctx, ui.Viewer(ctx), siteID); err != nil {
		return v, err
	}
	if v.codes, err = p.Projects.UnmatchedCodes(ctx, ui.Viewer(ctx), siteID); err != nil {
		return v, err
	}
	if v.unfunded, err = p.Projects.UnfundedAt(ctx, ui.Viewer(ctx), siteID, allocation.Span{}); err != nil {
		return v, err
	}
	reasons, err := p.Ledger.Unpriced(ctx, ui.Viewer(ctx), usage.Filter{Site: siteID})
	if err != nil {
		return v, err
	}
	for _, reason := range reasons {
		at := slices.IndexFunc(v.causes, func(same []usage.Unpriced) bool { return same[0].Cause == reason.Cause })
		if at < 0 {
			at = len(v.causes)
			v.causes = append(v.causes, nil)
		}
		v.causes[at] = append(v.causes[at], reason)
	}
	v.flagged, err = p.Ledger.Flagged(ctx, ui.Viewer(ctx), siteID)
	return v, err
}

// remedy says what gives the runs of a cause their price.
func remedy(cause usage.Cause) string {
	switch cause {
	case usage.NoModel:
		return "Give the site a node model whose host patterns and size match these jobs' nodes."
	case usage.NoRate:
		return "Give the site the queue, QoS or rate that is missing."
	case usage.GPUsUnknown:
		return "Import records that count the GPUs, or give these nodes a rate that does not depend on them."
	default:
		return "Import a fuller record of the same jobs. It fills in what is missing, and nothing is charged twice."
	}
}
