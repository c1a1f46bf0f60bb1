// Package blocks shows a project's prepaid blocks and their use, and lets an admin record and undo them.
package blocks

import (
	"net/http"
	"time"

	"gpuportal/internal/allocation"
	"gpuportal/internal/job"
	"gpuportal/internal/reservation"
	"gpuportal/internal/site"
	"gpuportal/web/form"
	"gpuportal/web/link"
	"gpuportal/web/project"
	"gpuportal/web/ui"
)

const (
	formRecord = "record"
	formUndo   = "undo"
)

// Pages serves the pages of this package, after project.Load.
type Pages struct{ Projects *allocation.Store }

// Show lists the blocks.
func (p Pages) Show(w http.ResponseWriter, r *http.Request) { p.draw(w, r, nil) }

func (p Pages) draw(w http.ResponseWriter, r *http.Request, sent *form.Form) {
	uses, err := p.Projects.BlockUses(r.Context(), ui.Viewer(r.Context()), project.Of(r.Context()).Project)
	switch {
	case err != nil:
		ui.Fail(w, r, err)
	case ui.WantsFile(r):
		ui.SendList(w, r, blocksFile(r.Context(), uses))
	default:
		ui.Render(w, r, sent.Status(), page(uses, sent.Or(formRecord, form.Values{allocation.FieldCount: "1"}), sent.Or(formUndo, nil)))
	}
}

// Record adds blocks that have been bought.
func (p Pages) Record(w http.ResponseWriter, r *http.Request) {
	f, ok := form.Read(w, r, formRecord)
	if !ok {
		return
	}
	visit := ui.VisitOf(r.Context())
	current := project.Of(r.Context())
	count, err := job.ParseCount(f.Text(allocation.FieldCount), 1)
	if err != nil {
		f.Fault(allocation.FieldCount, err)
	}
	bought := allocation.Purchase{
		Offer: f.Text(allocation.FieldOffer), Count: count, Reason: f.Reason(), Token: f.Token(),
		Price: f.AmountIn(allocation.FieldAmount, visit.Site.Unit).Value,
		Start: readMoment(f, allocation.FieldStart, visit.Site), End: readMoment(f, allocation.FieldEnd, visit.Site),
	}
	if f.Try(w, r, func() error { return p.Projects.RecordBlock(r.Context(), visit.Person, current.Project, bought) }, p.draw) {
		ui.Done(w, r, link.Blocks(current.ID), "Recorded the block. Its price of "+bought.Price.ExactIn(visit.Site.Unit)+" is spent, and jobs inside it draw nothing.")
	}
}

// readMoment takes a date alone to mean that day's changeover.
func readMoment(f *form.Form, field allocation.Field, s *site.Site) time.Time {
	at, err := s.ParseMoment(f.Text(field))
	if err != nil {
		f.Fault(field, err)
	} else if len(f.Text(field)) == len(time.DateOnly) {
		return reservation.Changeover(s.Reservations, at)
	}
	return at
}

// Undo takes back a block that was recorded by mistake.
func (p Pages) Undo(w http.ResponseWriter, r *http.Request) {
	f, ok := form.Read(w, r, formUndo)
	ctx := r.Context()
	current := project.Of(r.Context())
	var undone allocation.Block
	undo := func() (err error) {
		undone, err = p.Projects.UndoBlock(ctx, ui.VisitOf(ctx).Person, current.Project, f.ID(allocation.FieldBlock), f.Reason())
		return err
	}
	if ok && f.Try(w, r, undo, p.draw) {
		ui.Done(w, r, link.Blocks(current.ID), "Undid the block. Its price of "+undone.Price.ExactIn(undone.Unit)+" is given back, and its jobs are charged.")
	}
}

func offerOptions(s *site.Site) []ui.Option {
	return job.Each(s.Reservations.Offers, func(o site.Offer) ui.Option {
		return ui.Option{Value: o.Name, Label: o.Name + " (" + job.Count(o.Nodes, "node") + ")"}
	})
}

func blockOptions(s *site.Site, uses []allocation.BlockUse) []ui.Option {
	options := []ui.Option{{Label: "Choose one"}}
	for _, u := range uses {
		options = append(options, ui.Option{Value: form.IDText(u.ID), Label: u.String() + " from " + s.Moment(u.Start) + ", " + u.Price.DisplayIn(u.Unit)})
	}
	return options
}
