package jobs

import (
	"net/http"
	"strconv"

	"gpuportal/internal/usage"
	"gpuportal/web/form"
	"gpuportal/web/link"
	"gpuportal/web/ui"
)

const formRefund = "refund"

// Refund gives one run its charge back, or a part of it.
func (p Pages) Refund(w http.ResponseWriter, r *http.Request) {
	ctx, visit := r.Context(), ui.VisitOf(r.Context())
	run, err := p.Ledger.Run(ctx, visit.Viewer, form.PathID(r, "run"))
	if ui.Failed(w, r, err) {
		return
	}
	f, ok := form.Read(w, r, formRefund)
	if !ok {
		return
	}
	claim := usage.Claim{Run: run.ID, Amount: f.AmountIn(usage.FieldAmount, run.Unit)}
	claim.Site = run.Site
	var done usage.Refunding
	refund := func() (err error) {
		done, err = p.Ledger.Refund(ctx, visit.Person, claim, "", f.Reason())
		return err
	}
	if f.Try(w, r, refund, p.drawRun) {
		ui.Done(w, r, link.Run(run.ID), "Refunded "+done.GivenBack.Exact()+".")
	}
}

// refundWords marks a run in a list. It is empty for one that has had no refund.
func refundWords(run *usage.Run) string {
	switch {
	case run.RefundedWhole:
		return "refunded"
	case !run.Refunded.IsZero():
		return "partly refunded"
	}
	return ""
}

func correctionWords(c usage.RunCorrection) string {
	change := "from " + c.From.Amount.ExactIn(c.From.Unit) + " to " + c.To.Amount.ExactIn(c.To.Unit)
	switch c.Kind {
	case usage.Refund:
		return "Refunded " + c.From.Amount.Sub(c.To.Amount).ExactIn(c.To.Unit)
	case usage.RefundUndone:
		return "The refund of " + c.To.Amount.Sub(c.From.Amount).ExactIn(c.To.Unit) + " was taken back"
	case usage.Repricing:
		return "Re-priced " + change + " by revision " + strconv.Itoa(c.Revision)
	default:
		return "Changed " + change + " when an import was voided"
	}
}
