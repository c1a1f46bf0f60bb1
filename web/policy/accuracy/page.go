// Package accuracy shows a site's admins how right its estimates are, and what would explain the misses.
package accuracy

import (
	"net/http"

	"gpuportal/internal/accuracy"
	"gpuportal/internal/usage/backtest"
	"gpuportal/web/policy/frame"
	"gpuportal/web/ui"
)

// Page is the handler.
type Page struct{ Accuracy *accuracy.Store }

// Show draws the backtest of the latest runs under the revision in force.
func (p Page) Show(w http.ResponseWriter, r *http.Request) {
	reading, err := p.Accuracy.Read(r.Context(), ui.Viewer(r.Context()), frame.DraftOf(r).Site.ID)
	if !ui.Failed(w, r, err) {
		ui.RenderOrSend(w, r, page(reading), file(reading))
	}
}

func toneOf(v backtest.Verdict) ui.Tone {
	switch v {
	case backtest.Wrong:
		return ui.Bad
	case backtest.InRange, backtest.UnknownRequest:
		return ui.Info
	default:
		return ui.Warn
	}
}
