package awards

import (
	"net/http"

	"gpuportal/internal/allocation"
	"gpuportal/internal/errcode"
	"gpuportal/web/form"
	"gpuportal/web/link"
	"gpuportal/web/project"
	"gpuportal/web/ui"
)

// The forms about one project.
const (
	formRename = "rename"
	formEntry  = "entry"
	formPeriod = "period"
	formRemove = "remove"
	formDisown = "disown"
)

// fieldDisown says, beside a new code, that the old one was never the project's own.
const fieldDisown = "disown"

type manageView struct {
	periods []allocation.Period
	// standings has one for each period, counting all of it.
	standings   []allocation.Standing
	entries     []allocation.Entry
	formerCodes []string

	rename, entry, period, disown *form.Form
}

// Manage shows a project's periods and entries, and the forms that change them. Like the rest of this file, it needs project.Load.
func (p Pages) Manage(w http.ResponseWriter, r *http.Request) { p.drawManage(w, r, nil) }

func (p Pages) drawManage(w http.ResponseWriter, r *http.Request, sent *form.Form) {
	ctx := r.Context()
	current := project.Of(r.Context())
	periods, err := p.Projects.Periods(ctx, ui.Viewer(ctx), current.Project)
	if ui.Failed(w, r, err) {
		return
	}
	v, entry := manageView{periods: periods}, form.Values{}
	for _, period := range periods {
		standing, err := p.Projects.Standing(ctx, ui.Viewer(ctx), current.Project, period.Last)
		if ui.Failed(w, r, err) {
			return
		}
		v.standings = append(v.standings, standing)
		if period.First <= current.Standing.Day {
			entry[allocation.FieldPeriod] = form.IDText(period.ID)
		}
	}
	if ui.WantsFile(r) {
		ui.SendList(w, r, balancesFile("Periods", v.standings))
		return
	}
	if v.entries, err = p.Projects.Entries(ctx, ui.Viewer(ctx), current.Project); ui.Failed(w, r, err) {
		return
	}
	if v.formerCodes, err = p.Projects.FormerCodes(ctx, ui.Viewer(ctx), current.Project); ui.Failed(w, r, err) {
		return
	}
	v.disown = sent.Or(formDisown, nil)
	v.rename = sent.OrEdit(formRename, nameValues(current.Project))
	v.entry = sent.Or(formEntry, entry)
	v.period = sent.Or(formPeriod, form.SpanValues(allocation.NextSpan(ui.VisitOf(ctx).Site, periods, current.Standing.Day)))
	ui.Render(w, r, sent.Status(), managePage(v))
}

// manage makes the change that read finds in a form, and returns to the project's awards.
func manage(w http.ResponseWriter, r *http.Request, name, done string, redraw form.Redraw, read func(*form.Form) func() error) {
	if f, ok := form.Read(w, r, name); ok && f.Try(w, r, read(f), redraw) {
		ui.Done(w, r, link.AdminProject(project.Of(r.Context()).ID), done)
	}
}

func nameValues(p allocation.Project) form.Values {
	return form.Values{
		allocation.FieldCode: p.Code, allocation.FieldTitle: p.Title,
		allocation.FieldCostCentre: p.CostCentre, allocation.FieldGrantReference: p.GrantReference,
	}
}

// Rename changes a project's code, title and references.
func (p Pages) Rename(w http.ResponseWriter, r *http.Request) {
	ctx := r.Context()
	by := ui.VisitOf(r.Context()).Person
	manage(w, r, formRename, "Saved the project's details.", p.drawManage, func(f *form.Form) func() error {
		return project.Edit(r, p.Projects, func(s *allocation.Store, now allocation.Project) error {
			f.Merge(nameValues(now))
			if err := f.Err(); err != nil {
				return err
			}
			if err := s.SetReferences(ctx, by, now, f.Text(allocation.FieldCostCentre), f.Text(allocation.FieldGrantReference), f.Reason()); err != nil {
				return err
			}
			err := s.Rename(ctx, by, now, f.Text(allocation.FieldCode), f.Text(allocation.FieldTitle), f.Reason())
			if err != nil || f.Text(fieldDisown) == "" {
				return err
			}
			if !f.Changed(allocation.FieldCode) {
				return errcode.Refuse(allocation.FieldCode, "give the right code, since you have ticked that %s was never this project's own", now.Code)
			}
			return s.Disown(ctx, by, now, now.Code, f.Reason())
		})
	})
}

// Disown gives up a former code, with its runs.
func (p Pages) Disown(w http.ResponseWriter, r *http.Request) {
	ctx := r.Context()
	manage(w, r, formDisown, "Gave up the code and its runs.", p.drawManage, func(f *form.Form) func() error {
		return func() error {
			return p.Projects.Disown(ctx, ui.VisitOf(ctx).Person, project.Of(ctx).Project, f.Text(allocation.FieldFormerCode), f.Reason())
		}
	})
}

// Post makes an entry.
func (p Pages) Post(w http.ResponseWriter, r *http.Request) {
	f, ok := form.Read(w, r, formEntry)
	if !ok {
		return
	}
	ctx := r.Context()
	current := project.Of(r.Context())
	posting := allocation.Posting{
		Kind: allocation.EntryKind(f.Text(allocation.FieldKind)), Period: f.ID(allocation.FieldPeriod), To: f.Text(allocation.FieldTo),
		Unit: f.Text(allocation.FieldUnit), Amount: f.Amount(allocation.FieldAmount).Value, Reason: f.Reason(), Token: f.Token(),
	}
	if f.Try(w, r, func() error { return p.Projects.Post(ctx, ui.VisitOf(ctx).Person, current.Project, posting) }, p.drawManage) {
		ui.Done(w, r, link.AdminProject(current.ID), "Made the "+posting.Words()+".")
	}
}

// AddPeriod gives a project another period.
func (p Pages) AddPeriod(w http.ResponseWriter, r *http.Request) {
	ctx := r.Context()
	manage(w, r, formPeriod, "Added the period.", p.drawManage, func(f *form.Form) func() error {
		span := f.Span()
		return func() error {
			_, err := p.Projects.AddPeriod(ctx, ui.VisitOf(ctx).Person, project.Of(ctx).Project, span, f.Reason())
			return err
		}
	})
}

// Period shows the forms that change one period.
func (p Pages) Period(w http.ResponseWriter, r *http.Request) { p.drawPeriod(w, r, nil) }

// periodOf finds the one in the address.
func periodOf(r *http.Request, s *allocation.Store) (allocation.Period, error) {
	return s.Period(r.Context(), ui.Viewer(r.Context()), project.Of(r.Context()).Project, form.PathID(r, "period"))
}

func (p Pages) drawPeriod(w http.ResponseWriter, r *http.Request, sent *form.Form) {
	period, err := periodOf(r, p.Projects)
	if !ui.Failed(w, r, err) {
		ui.Render(w, r, sent.Status(), periodPage(period, sent.OrEdit(formPeriod, form.SpanValues(period.Span)), sent.Or(formRemove, nil)))
	}
}

// MovePeriod gives a period other dates.
func (p Pages) MovePeriod(w http.ResponseWriter, r *http.Request) {
	ctx := r.Context()
	by := ui.VisitOf(r.Context()).Person
	manage(w, r, formPeriod, "Saved the period's dates.", p.drawPeriod, func(f *form.Form) func() error {
		return project.Edit(r, p.Projects, func(s *allocation.Store, now allocation.Project) error {
			period, err := periodOf(r, s)
			if err != nil {
				return err
			}
			f.Merge(form.SpanValues(period.Span))
			period.Span = f.Span()
			if err := f.Err(); err != nil {
				return err
			}
			return s.MovePeriod(ctx, by, now, period, f.Reason())
		})
	})
}

// RemovePeriod deletes a period that has no entries.
func (p Pages) RemovePeriod(w http.ResponseWriter, r *http.Request) {
	ctx := r.Context()
	manage(w, r, formRemove, "Removed the period.", p.drawPeriod, func(f *form.Form) func() error {
		return func() error {
			return p.Projects.RemovePeriod(ctx, ui.VisitOf(ctx).Person, project.Of(ctx).Project, form.PathID(r, "period"), f.Reason())
		}
	})
}
