package impact

import (
	"cmp"
	"net/http"
	"net/url"
	"slices"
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
	revisions []ui.Option
	past      []reprice.Repricing
	selection reprice.Selection
	// preview is nil until days and a revision have been chosen.
	preview *reprice.Preview
	fault   form.Faults
}

func selectionOf(r *http.Request) (reprice.Selection, error) {
	selection := reprice.Selection{Site: frame.DraftOf(r).Site.ID, Revision: int(form.ID(r.Form.Get("revision"))), OnlyAssumed: r.Form.Get("only_assumed") != ""}
	var err error
	selection.Span, err = jobs.Days(r.Form, allocation.Span{})
	switch {
	case err != nil:
		return selection, errcode.Refuse("", "%s", err)
	case selection.First == 0 || selection.Last == 0:
		return selection, errcode.Refuse("", "give the first day and the last")
	}
	return selection, nil
}

// Preview offers to re-price a period and, once one is chosen, shows what that would post.
func (p Pages) Preview(w http.ResponseWriter, r *http.Request) { p.drawRepricing(w, r, nil) }

// Reprice posts the corrections that were previewed.
func (p Pages) Reprice(w http.ResponseWriter, r *http.Request) {
	selection, err := selectionOf(r)
	if err == nil {
		err = p.Repricings.Post(r.Context(), frame.Person(r), selection, r.PostForm.Get("mark"), r.PostForm.Get("reason"))
	}
	if err != nil {
		p.drawRepricing(w, r, err)
		return
	}
	ui.Done(w, r, link.Reprice(selection.Site), "The jobs are re-priced, and each project's spend has changed with them.")
}

// drawRepricing shows a fresh preview, under the reason why the last could not be posted if there is one.
func (p Pages) drawRepricing(w http.ResponseWriter, r *http.Request, refusal error) {
	inForce := frame.DraftOf(r).Base
	if inForce.Site == nil {
		ui.NotFound(w, r)
		return
	}
	v := repricing{typed: r.Form}
	err := p.loadRepricing(r, inForce, &v)
	if err == nil && ui.WantsFile(r) {
		ui.SendList(w, r, v.file(inForce.Site))
		return
	}
	form.Show(w, r, cmp.Or(refusal, err), func(fault form.Faults) templ.Component {
		v.fault = fault
		return repricePage(v)
	})
}

// loadRepricing offers the revisions that have been in force, the latest first, and previews by one if it has been chosen.
func (p Pages) loadRepricing(r *http.Request, inForce catalog.Revision, v *repricing) (err error) {
	for _, revision := range slices.Backward(ui.VisitOf(r.Context()).History(inForce.Site.ID)) {
		if revision.Number <= inForce.Number {
			number := strconv.Itoa(revision.Number)
			v.revisions = append(v.revisions, ui.Option{Value: number, Label: number + " · " + revision.Reason})
		}
	}
	v.past, err = p.Repricings.Past(r.Context(), frame.Person(r), inForce.Site.ID)
	if err != nil || !r.Form.Has("revision") {
		return err
	}
	if v.selection, err = selectionOf(r); err != nil {
		return err
	}
	preview, err := p.Repricings.Preview(r.Context(), frame.Person(r), v.selection)
	if err == nil {
		v.preview = &preview
	}
	return err
}
