package impact

import (
	"cmp"
	"net/http"
	"net/url"
	"strconv"

	"github.com/a-h/templ"

	"gpuportal/internal/allocation"
	"gpuportal/internal/catalog"
	"gpuportal/internal/errcode"
	"gpuportal/internal/policy/reprice"
	"gpuportal/web/form"
	"gpuportal/web/jobs"
	"gpuportal/web/link"
	"gpuportal/web/policy/frame"
	"gpuportal/web/ui"
)

type repricing struct {
	typed     url.Values
	revisions []catalog.Revision
	past      []reprice.Repricing
	terms     reprice.Selection
	// preview is nil until days and a revision have been chosen.
	preview *reprice.Preview
	fault   form.Faults
}

func (v repricing) revisionOptions() []ui.Option {
	options := make([]ui.Option, len(v.revisions))
	for i, r := range v.revisions {
		number := strconv.Itoa(r.Number)
		options[i] = ui.Option{Value: number, Label: number + " · " + r.Reason}
	}
	return options
}

func termsOf(r *http.Request) (reprice.Selection, error) {
	terms := reprice.Selection{Site: frame.DraftOf(r).Site.ID, Revision: int(form.ID(r.Form.Get("revision")))}
	var err error
	switch terms.Span, err = jobs.Days(r.Form, allocation.Span{}); {
	case err != nil:
		return terms, errcode.Refuse("", "%s", err)
	case terms.First == 0 || terms.Last == 0:
		return terms, errcode.Refuse("", "give the first day and the last")
	}
	return terms, nil
}

// Preview offers to re-price a period and, once one is chosen, shows what that would post.
func (p Pages) Preview(w http.ResponseWriter, r *http.Request) { p.drawRepricing(w, r, nil) }

// Reprice posts the corrections that were previewed.
func (p Pages) Reprice(w http.ResponseWriter, r *http.Request) {
	terms, err := termsOf(r)
	if err == nil {
		err = p.Repricings.Post(r.Context(), ui.VisitOf(r.Context()).Person, terms, r.PostForm.Get("mark"), r.PostForm.Get("reason"))
	}
	if err != nil {
		p.drawRepricing(w, r, err)
		return
	}
	ui.Done(w, r, link.Reprice(terms.Site), "The corrections are posted. They stand on each project's statement.")
}

// drawRepricing shows a fresh preview, under the reason why the last could not be posted if there is one.
func (p Pages) drawRepricing(w http.ResponseWriter, r *http.Request, refusal error) {
	siteID := frame.DraftOf(r).Site.ID
	v := repricing{typed: r.Form, revisions: p.Repricings.Revisions(siteID)}
	if len(v.revisions) == 0 {
		ui.NotFound(w, r)
		return
	}
	var err error
	if v.past, err = p.Repricings.Past(r.Context(), siteID); err == nil && r.Form.Has("revision") {
		err = p.preview(r, &v)
	}
	if err = cmp.Or(refusal, err); err == nil {
		ui.Render(w, r, http.StatusOK, repricePage(v))
		return
	}
	form.Refused(w, r, err, func(fault form.Faults) templ.Component {
		v.fault = fault
		return repricePage(v)
	})
}

func (p Pages) preview(r *http.Request, v *repricing) (err error) {
	if v.terms, err = termsOf(r); err != nil {
		return err
	}
	preview, err := p.Repricings.Preview(r.Context(), v.terms)
	if err == nil {
		v.preview = &preview
	}
	return err
}
