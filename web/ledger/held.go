package ledger

import (
	"net/http"
	"net/url"

	"gpuportal/internal/errcode"
	"gpuportal/internal/job"
	"gpuportal/web/form"
	"gpuportal/web/link"
	"gpuportal/web/ui"
)

const (
	fieldServer   = "server"
	fieldDecision = "decision"

	admit   = "admit"
	discard = "discard"
)

var decisions = []ui.Option{{Label: "Choose"}, {Value: admit, Label: "Admit: charge them to this site"}, {Value: discard, Label: "Discard them"}}

func heldForm(server string) string { return "held-" + url.QueryEscape(server) }

// DecideOnHeld admits or discards the runs that were held back as another cluster's.
func (p Pages) DecideOnHeld(w http.ResponseWriter, r *http.Request) {
	if !form.Parse(w, r, form.LargestText) {
		return
	}
	ctx, visit := r.Context(), ui.VisitOf(r.Context())
	server := r.PostForm.Get(fieldServer)
	f := form.Of(heldForm(server), r.PostForm)
	done := "Discarded the runs."
	decide := func() error {
		switch f.Text(fieldDecision) {
		case admit:
			report, err := p.Ledger.Admit(ctx, visit.Person, visit.Site.ID, server, f.Reason())
			done = imported("Admitted", report)
			return err
		case discard:
			return p.Ledger.Discard(ctx, visit.Person, visit.Site.ID, server, f.Reason())
		}
		return errcode.Refuse(fieldDecision, "choose whether to admit or discard the runs of %s", job.Quote(server))
	}
	if f.Try(w, r, decide, p.drawUnmatched) {
		ui.Done(w, r, link.ForSite(link.UnmatchedRuns, visit.Site.ID), done)
	}
}
