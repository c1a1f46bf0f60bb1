package edit

import (
	"cmp"
	"errors"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"gpuportal/internal/errcode"
	"gpuportal/internal/site"
	"gpuportal/internal/site/sitefile"
	"gpuportal/web/form"
	"gpuportal/web/policy/edit/parts"
	"gpuportal/web/policy/frame"
	"gpuportal/web/ui"
)

// The controls of a form that are no field of its part. Each button but Save draws the form again, and saves nothing.
const (
	checkButton   = "check"
	addRowButton  = "add-row"
	dropRowButton = "drop-row"
)

// formView is a part's form, ready to draw.
type formView struct {
	parts.Form
	part parts.Part
	// inForce is the same part as users now see it, if they do.
	inForce *parts.Part
	prices  []string
	// alert says why the form has come back.
	alert string
	// unmet says what the part needs of the cluster and does not get.
	unmet string
}

func viewOf(r *http.Request, part parts.Part, filled parts.Form) formView {
	v := formView{Form: filled, part: part}
	if base := frame.DraftOf(r).Base.Site; base != nil && !part.IsNew() {
		if inForce, found := part.Kind.Find(base, part.Key); found {
			v.inForce = &inForce
		}
	}
	return v
}

func (p Pages) showForm(w http.ResponseWriter, r *http.Request, sub subject) {
	s := frame.DraftOf(r).Site
	part, found := sub.in(s)
	if !found {
		backToOverview(w, r, sub.gone())
		return
	}
	v := viewOf(r, part, part.Open())
	problems := frame.DraftOf(r).Problems()
	v.Faults = part.Faults(problems)
	v.prices = part.NodePrices(problems)
	v.unmet = p.lacking(sub.kind, s)
	ui.Render(w, r, http.StatusOK, formPage(v))
}

func (p Pages) takeForm(w http.ResponseWriter, r *http.Request, sub subject) {
	sent := parts.Form{Typed: r.PostForm, Opened: form.Sent(r.PostForm).Opened}
	part, found := sub.in(frame.DraftOf(r).Site)
	switch {
	case !found:
		offerAsNew(w, r, sub, sent)
	case r.PostForm.Has(checkButton), r.PostForm.Has(addRowButton), r.PostForm.Has(dropRowButton):
		redraw(w, r, sub, part, sent)
	default:
		p.save(w, r, sub, part, sent)
	}
}

// offerAsNew keeps the typing for a part that has gone.
func offerAsNew(w http.ResponseWriter, r *http.Request, sub subject, sent parts.Form) {
	if !sub.kind.Many() {
		ui.NotFound(w, r)
		return
	}
	blank := sub.kind.Blank(frame.DraftOf(r).Site)
	v := viewOf(r, blank, parts.Form{Typed: sent.Typed, Opened: blank.Open().Opened})
	v.alert = sub.gone() + " Your typing is kept below, and saving it adds a new one."
	ui.Render(w, r, http.StatusConflict, formPage(v))
}

func redraw(w http.ResponseWriter, r *http.Request, sub subject, part parts.Part, sent parts.Form) {
	ui.VisitOf(r.Context()).Unchanged = true
	number, name, _ := strings.Cut(r.PostForm.Get(dropRowButton), " ")
	if f, found := part.Field(name); found {
		rows := f.Cells(sent.Typed[f.Name])
		if at, err := strconv.Atoi(number); err == nil && at >= 0 && at < len(rows) {
			sent.Typed[f.Name] = slices.Concat(slices.Delete(rows, at, at+1)...)
		}
	}
	trial, err := sitefile.Copy(frame.DraftOf(r).Site)
	if ui.Failed(w, r, err) {
		return
	}
	tried, _ := sub.in(trial)
	out := tried.Apply(sent)
	v := viewOf(r, part, sent)
	if r.PostForm.Has(checkButton) {
		v.Form = out.Form
	}
	if len(out.Form.Faults) == 0 {
		v.prices = out.Part.NodePrices(out.Problems)
	}
	ui.Render(w, r, http.StatusOK, formPage(v))
}

func (p Pages) save(w http.ResponseWriter, r *http.Request, sub subject, part parts.Part, sent parts.Form) {
	var out parts.Outcome
	var unmet string
	err := p.change(r, func(s *site.Site) error {
		current, found := sub.in(s)
		if !found {
			return errGone
		}
		out = current.Apply(sent)
		if out.Form.Refused() {
			return errRefused
		}
		unmet = p.unmet(sub.kind, s)
		return nil
	})
	refusal, refused := errors.AsType[*errcode.Error](err)
	switch {
	case errors.Is(err, errGone):
		offerAsNew(w, r, sub, sent)
	case errors.Is(err, errRefused):
		refuse(w, r, viewOf(r, part, out.Form))
	case refused:
		v := viewOf(r, part, out.Form)
		v.alert = ui.Sentence(refusal)
		ui.Render(w, r, http.StatusUnprocessableEntity, formPage(v))
	case err != nil:
		ui.Fail(w, r, err)
	default:
		backToOverview(w, r, strings.TrimSpace(saved(part, out)+" "+unmet))
	}
}

func refuse(w http.ResponseWriter, r *http.Request, v formView) {
	status := http.StatusUnprocessableEntity
	v.alert = "Nothing was saved, and your typing is kept."
	if len(v.Conflicts) > 0 {
		status = http.StatusConflict
	}
	ui.Render(w, r, status, formPage(v))
}

// saved says how the typing was read.
func saved(was parts.Part, out parts.Outcome) string {
	sentences := []string{parts.Capital(out.Part.Title()) + " is saved in the draft."}
	if was.IsNew() {
		sentences = []string{"Added " + out.Part.Title() + " to the draft."}
	}
	for _, f := range out.Changed {
		sentences = append(sentences, parts.Capital(f.Label)+": "+strings.TrimSuffix(f.Reading(), ".")+".")
	}
	return strings.Join(sentences, " ")
}

func (v formView) title() string {
	if v.part.IsNew() {
		return "New " + v.part.Kind.Noun
	}
	return parts.Capital(v.part.Title())
}

func (v formView) control(f parts.Field) ui.Field {
	control := ui.Field{ID: f.ID(), Name: f.Name, Label: parts.Capital(f.Label), Value: v.Typed.Get(f.Name), Hint: f.Help, Fault: v.Faults[f.Name]}
	control.Required = f.Required && f.Control != parts.Fixed
	if f.Control == parts.Line {
		control.Placeholder = v.part.BlankWords(f)
	}
	return control
}

// neverFolded is how many of a form's first sections are always shown.
const neverFolded = 2

// isIdle reports whether a section has a title to fold under, and nothing that is set, needed, changed or at fault.
func (v formView) isIdle(section parts.Section) bool {
	return section.Title != "" && !slices.ContainsFunc(section.Fields, func(f parts.Field) bool {
		return f.Required || len(f.Tidy(v.Typed[f.Name])) > 0 || v.Faults[f.Name] != "" || v.Conflicts[f.Name] != "" || v.wasInForce(f) != ""
	})
}

// wasInForce words the published value of a field, if the draft's is another.
func (v formView) wasInForce(f parts.Field) string {
	if v.inForce == nil {
		return ""
	}
	if published, _ := v.inForce.Field(f.Name); !slices.Equal(published.Value(), f.Value()) {
		return published.Reading()
	}
	return ""
}

// choices starts with what leaving a field empty means.
func choices(f parts.Field, value string) []ui.Option {
	return append([]ui.Option{{Label: cmp.Or(f.Blank, "choose…")}}, f.Offered(parts.Value{value})...)
}

// rowsOf ends with an empty row to fill in.
func (v formView) rowsOf(f parts.Field) []parts.Value {
	return append(f.Cells(f.Tidy(v.Typed[f.Name])), make(parts.Value, len(f.Columns)))
}

func cell(f, column parts.Field, row, at int, value string) ui.Field {
	control := ui.Field{ID: f.ID() + "-" + strconv.Itoa(row+1) + "-" + strconv.Itoa(at+1), Name: f.Name, Label: parts.Capital(column.Label), Value: value}
	if column.Control == parts.Line {
		control.Placeholder = column.Blank
	}
	return control
}
