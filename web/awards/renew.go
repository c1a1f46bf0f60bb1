package awards

import (
	"cmp"
	"errors"
	"net/http"
	"strings"

	"gpuportal/internal/allocation"
	"gpuportal/internal/job"
	"gpuportal/web/form"
	"gpuportal/web/link"
	"gpuportal/web/ui"
)

const (
	formRenew = "renew"

	fieldCarry      allocation.Field = "carry"
	fieldCarryEarly allocation.Field = "carry_early"
	fieldOverspent  allocation.Field = "overspent"
	// fieldTicked is sent once for each project that is to be renewed.
	fieldTicked = "ticked"

	carryAll  = "all"
	carryUpTo = "up_to"
)

// renewalFields are what a preview carries on to its confirmation.
var renewalFields = []allocation.Field{
	allocation.FieldEndsBy, allocation.FieldCodes, allocation.FieldFirst, allocation.FieldLast, allocation.FieldGrantPercent,
	fieldCarry, allocation.FieldCarryPercent, fieldCarryEarly, fieldOverspent,
}

type renewalPreview struct {
	plan   allocation.RenewalPlan
	span   allocation.Span
	ticked func(allocation.Project) bool
}

// Renewal shows the terms of a renewal of many projects.
func (p Pages) Renewal(w http.ResponseWriter, r *http.Request) {
	usual, err := p.Projects.UsualRenewal(r.Context(), ui.Viewer(r.Context()), ui.VisitOf(r.Context()).Site.ID)
	if ui.Failed(w, r, err) {
		return
	}
	values := form.SpanValues(usual.Span)
	values[allocation.FieldEndsBy] = usual.EndsBy.String()
	values[allocation.FieldGrantPercent] = usual.GrantPercent.String()
	drawRenewal(w, r, form.New(formRenew, values))
}

func drawRenewal(w http.ResponseWriter, r *http.Request, f *form.Form) {
	ui.Render(w, r, f.Status(), renewalPage(f, nil))
}

// Renew previews a renewal or, once its preview is confirmed, makes it.
func (p Pages) Renew(w http.ResponseWriter, r *http.Request) {
	f, ok := form.Read(w, r, formRenew)
	if !ok {
		return
	}
	visit := ui.VisitOf(r.Context())
	terms := readRenewalTerms(f, visit.Site.ID)
	ticks := map[string]bool{}
	for _, code := range r.PostForm[fieldTicked] {
		ticks[code] = true
	}
	digest := f.Text(fieldConfirm)
	v := renewalPreview{span: terms.Span, ticked: func(p allocation.Project) bool { return digest == "" || ticks[p.Code] }}
	preview := func() (err error) {
		v.plan, err = p.Projects.PreviewRenewal(r.Context(), ui.Viewer(r.Context()), terms)
		return err
	}
	if digest == "" || !f.OK() {
		visit.Unchanged = true
		if f.Try(w, r, preview, drawRenewal) {
			ui.Render(w, r, http.StatusOK, renewalPage(f, &v))
		}
		return
	}
	var done allocation.RenewalPlan
	renew := func() (err error) {
		done, err = p.Projects.Renew(r.Context(), visit.Person, terms, v.ticked, digest, f.Reason())
		return err
	}
	previewAgain := func(w http.ResponseWriter, r *http.Request, f *form.Form) {
		if preview() != nil {
			drawRenewal(w, r, f)
			return
		}
		ui.Render(w, r, f.Status(), renewalPage(f, &v))
	}
	if f.Try(w, r, renew, previewAgain) {
		ui.Done(w, r, link.ForSite(link.AdminProjects, visit.Site.ID), renewed(done))
	}
}

func readRenewalTerms(f *form.Form, siteID string) allocation.RenewalTerms {
	t := allocation.RenewalTerms{
		Site: siteID, Codes: strings.Fields(strings.NewReplacer(",", " ", ";", " ").Replace(f.Text(allocation.FieldCodes))),
		EndsBy: f.OptionalDay(allocation.FieldEndsBy), Span: f.Span(), GrantPercent: readPercent(f, allocation.FieldGrantPercent),
		Carry: f.Text(fieldCarry) != "", CarryEarly: f.Text(fieldCarryEarly) != "", Overspent: f.Text(fieldOverspent) != "",
	}
	if f.Text(fieldCarry) == carryUpTo {
		t.CarryPercent = job.Some(readPercent(f, allocation.FieldCarryPercent))
	} else if f.Text(allocation.FieldCarryPercent) != "" {
		f.Fault(allocation.FieldCarryPercent, errors.New("choose a carry-over up to a percentage, or leave the percentage empty"))
	}
	return t
}

func readPercent(f *form.Form, field allocation.Field) job.Amount {
	percent, err := job.ParseAmount(strings.TrimRight(f.Text(field), " %"))
	if err != nil {
		f.Fault(field, errors.New("give a percentage, such as 50 or 12.5"))
	}
	return percent
}

func renewed(done allocation.RenewalPlan) string {
	if len(done) == 0 {
		return "These projects have been renewed, and only once."
	}
	return "Renewed " + job.Count(len(done), "project") + ", with " + renewalTotals(done) + "."
}

func renewalTotals(plan allocation.RenewalPlan) string {
	granted, carried := plan.Totals()
	return cmp.Or(granted.String(), "nothing") + " granted and " + cmp.Or(carried.String(), "nothing") + " carried over"
}
