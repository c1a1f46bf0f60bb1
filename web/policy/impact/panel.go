// Package impact shows what a draft would do to real jobs, and re-prices a past period.
package impact

import (
	"context"
	"net/http"

	"gpuportal/internal/policy"
	"gpuportal/internal/policy/impact"
	"gpuportal/internal/policy/reprice"
	"gpuportal/web/jobs"
	"gpuportal/web/link"
	"gpuportal/web/policy/frame"
	"gpuportal/web/ui"
)

// Pages are the handlers. They need frame.LoadDraft.
type Pages struct {
	Replays    *impact.Store
	Repricings *reprice.Store
}

// View is what Panel draws.
type View struct {
	draft      policy.Draft
	replayable bool
	replay     impact.Replay
	// fault is why the days that were typed will not do.
	fault string
	// outdated says that the page around the panel shows an earlier state of the draft.
	outdated bool
}

// Load reads the replay of the request's draft, which it starts if there is none.
// A failure is logged and shown in the panel, so that it keeps nobody from publishing.
func Load(ctx context.Context, replays *impact.Store) View {
	d := frame.DraftIn(ctx)
	v := View{draft: d, replayable: impact.Replayable(d) == nil}
	if !v.replayable {
		return v
	}
	var err error
	if v.replay, err = replays.Of(ctx, ui.VisitOf(ctx).Person, d); err != nil {
		ui.VisitOf(ctx).Log.ErrorContext(ctx, "could not read a replay", "site", d.Site.ID, "error", err)
		v.replay.Failed = true
	}
	return v
}

func isFragment(r *http.Request) bool { return r.Header.Get("HX-Request") != "" }

// load is Load for a request that may come from a panel drawn earlier.
func (p Pages) load(r *http.Request) View {
	if d := frame.DraftOf(r); isFragment(r) && r.Form.Get("mark") != d.ETag() {
		return View{draft: d, outdated: true}
	}
	return Load(r.Context(), p.Replays)
}

// Show draws the panel on a page of its own, or answers its polling.
func (p Pages) Show(w http.ResponseWriter, r *http.Request) {
	if ui.WantsFile(r) {
		sendProjects(w, r, p.load(r))
		return
	}
	draw := page
	if isFragment(r) {
		draw = outcome
	}
	ui.Render(w, r, http.StatusOK, draw(p.load(r)))
}

// Start replays the days that were chosen.
func (p Pages) Start(w http.ResponseWriter, r *http.Request) {
	v := p.load(r)
	span, err := jobs.Days(r.PostForm, v.replay.Span)
	if err != nil {
		v.fault = ui.Sentence(err)
	} else if v.replayable {
		v.replay, err = p.Replays.Start(r.Context(), frame.Person(r), v.draft, span)
		if ui.Failed(w, r, err) {
			return
		}
	}
	switch {
	case isFragment(r):
		ui.Render(w, r, http.StatusOK, Panel(v))
	case v.fault != "":
		ui.Render(w, r, http.StatusUnprocessableEntity, page(v))
	default:
		ui.Done(w, r, link.Review(v.draft.Site.ID), "")
	}
}
