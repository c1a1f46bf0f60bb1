package project

import (
	"errors"
	"maps"
	"net/http"
	"slices"

	"gpuportal/internal/allocation"
	"gpuportal/internal/job"
	"gpuportal/internal/usage"
	"gpuportal/web/form"
	"gpuportal/web/link"
	"gpuportal/web/ui"
)

const (
	formApply = "apply"
	// keyTotal is the button that works out the worksheet and sends nothing.
	keyTotal = "total"
)

var errNoPrice = errors.New("a job with no price cannot be counted; fix it in the builder")

// draft is a request that is being written.
type draft struct {
	kind    allocation.RequestKind
	project allocation.Project
	today   usage.Day
	periods []allocation.Period
	// lines has one for each saved job, with a count of zero until it is read from the form.
	lines  allocation.Worksheet
	counts []allocation.Field
}

// openPeriods are those that more can be asked for in.
func (d *draft) openPeriods() []allocation.Period {
	return slices.DeleteFunc(slices.Clone(d.periods), func(p allocation.Period) bool { return p.Last < d.today })
}

// worksheet returns the lines that count.
func (d *draft) worksheet() allocation.Worksheet {
	return slices.DeleteFunc(slices.Clone(d.lines), func(l allocation.Line) bool { return l.Count == 0 })
}

// startDraft answers the request if it fails. For any kind but a new project, it needs Load.
func (p Pages) startDraft(w http.ResponseWriter, r *http.Request, kind allocation.RequestKind) (*draft, bool) {
	ctx := r.Context()
	visit := ui.VisitOf(r.Context())
	d := &draft{kind: kind}
	switch {
	case kind != allocation.NewProject:
		d.project = Of(ctx).Project
	case ui.ChooseSite(w, r, visit.Sites):
		d.project.Site = visit.Site.ID
	default:
		return nil, false
	}
	d.today = p.Projects.Today(d.project)
	saved, err := p.Projects.SavedJobs(ctx, visit.Person, visit.Site)
	if err == nil && kind != allocation.NewProject {
		d.periods, err = p.Projects.Periods(ctx, ui.Viewer(ctx), d.project)
	}
	for _, s := range saved {
		d.lines = append(d.lines, allocation.PriceLine(visit.Site, s, 0, visit.Now))
		d.counts = append(d.counts, allocation.Field("count-"+form.IDText(s.ID)))
	}
	return d, !ui.Failed(w, r, err)
}

func (d *draft) draw(w http.ResponseWriter, r *http.Request, f *form.Form) {
	ui.Render(w, r, f.Status(), applyPage(d, f))
}

// Draft returns the handler of the form that asks for an award of one kind.
func (p Pages) Draft(kind allocation.RequestKind) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if d, ok := p.startDraft(w, r, kind); ok {
			d.draw(w, r, form.New(formApply, form.SpanValues(allocation.NextSpan(ui.VisitOf(r.Context()).Site, d.periods, d.today))))
		}
	}
}

// Apply returns the handler that takes that form.
func (p Pages) Apply(kind allocation.RequestKind) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		d, ok := p.startDraft(w, r, kind)
		if !ok {
			return
		}
		f, ok := form.Read(w, r, formApply)
		if !ok {
			return
		}
		d.readCounts(f)
		if f.Text(keyTotal) != "" {
			ui.VisitOf(r.Context()).Unchanged = true
			d.draw(w, r, f)
			return
		}
		visit := ui.VisitOf(r.Context())
		application := d.read(f, visit.Site.Units())
		var id int64
		send := func() (err error) {
			id, err = p.Projects.Apply(r.Context(), visit.Person, application, f.Token())
			return err
		}
		if f.Try(w, r, send, d.draw) {
			ui.Done(w, r, link.Request(id), "Your request for "+application.Terms.Amounts.String()+" is with the admins of "+visit.Site.Name+".")
		}
	}
}

func (d *draft) readCounts(f *form.Form) {
	for i, field := range d.counts {
		if f.Text(field) == "" {
			continue
		}
		count, err := job.ParseCount(f.Text(field), 0)
		switch {
		case err != nil:
			f.Fault(field, err)
		case count > 0 && d.lines[i].Unit == "":
			f.Fault(field, errNoPrice)
		default:
			d.lines[i].Count = count
		}
	}
}

// read takes the worksheet's total for an amount that is left blank.
func (d *draft) read(f *form.Form, units []string) allocation.Application {
	a := allocation.Application{Kind: d.kind, Project: d.project, Justification: f.Text(allocation.FieldJustification), Worksheet: d.worksheet()}
	a.Terms.Amounts = a.Worksheet.Total()
	maps.Copy(a.Terms.Amounts, f.Amounts(units))
	if d.kind == allocation.NewProject {
		a.Project.Code = f.Text(allocation.FieldCode)
		a.Project.Title = f.Text(allocation.FieldTitle)
	}
	if d.kind != allocation.More {
		a.Terms.Span = f.Span()
	} else if at := slices.IndexFunc(d.periods, func(p allocation.Period) bool { return p.ID == f.ID(allocation.FieldPeriod) }); at >= 0 {
		a.Terms.Span = d.periods[at].Span
	}
	return a
}
