package parts

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strings"

	"gpuportal/internal/site"
)

// AllStatuses names the control that gives every field of a part one status.
const AllStatuses = "status"

// StatusName names the control of a field's status.
func (f Field) StatusName() string { return "status:" + f.Name }

// Form is a part's form as an admin has it. It keeps what it was Opened on, which tells their edits from other people's.
type Form struct {
	Typed, Opened url.Values
	// Faults and Conflicts are keyed by field. A fault of the whole part has the key "".
	Faults, Conflicts map[string]string
}

// Refused reports whether the form must be looked at again before it is saved.
func (form Form) Refused() bool { return len(form.Faults)+len(form.Conflicts) > 0 }

// Open returns the part's form, untouched.
func (p Part) Open() Form {
	values := url.Values{}
	for _, f := range p.Fields() {
		if !p.IsNew() {
			values[f.Name] = f.Value()
		}
		if p.HasStatus(f) {
			values.Set(f.StatusName(), string(p.StatusOf(f)))
		}
	}
	return Form{Typed: maps.Clone(values), Opened: values, Faults: map[string]string{}, Conflicts: map[string]string{}}
}

// Outcome is what came of applying a form.
type Outcome struct {
	// Form is the one to show again: it has the admin's typing, and is opened on the part as it stood.
	Form Form
	// Part is as it now is, and Changed are its fields that got a new value.
	Part    Part
	Changed []Field
	// Problems are all of the site's, unless some typing could not be read.
	Problems site.FieldErrors
}

// Apply writes what an admin changed in a form to the part's site, and leaves every other field as it is.
// A Blank is added. If the outcome's form is refused, the site is half changed and must be thrown away.
func (p Part) Apply(sent Form) Outcome {
	form, edits := p.merge(sent)
	if len(form.Faults) > 0 {
		return Outcome{Form: form}
	}
	s, kind := p.site, p.Kind
	known := site.Validate(s)
	ownKnown := p.Faults(known)
	if p.IsNew() {
		p = kind.add(s)
	}
	p.renaming(func() {
		for _, name := range edits {
			f, _ := p.Field(name)
			_ = f.read(sent.Typed[name]) // merge has read it once already.
		}
	})
	p = kind.part(s, kind.keys(s)[p.index], p.index)
	out := Outcome{Form: form, Part: p}
	for _, name := range edits {
		f, _ := p.Field(name)
		out.Changed = append(out.Changed, f)
		s.SetStatus(p.statusPath(f), site.Documented)
	}
	p.restate(form, len(edits) > 0)
	out.Problems = site.Validate(s)
	p.refuseNew(form, out.Problems, known, ownKnown)
	return out
}

// refuseNew faults a form for what it makes wrong with its own part. What it makes wrong elsewhere can be fixed later.
func (p Part) refuseNew(form Form, problems, known site.FieldErrors, ownKnown map[string]string) {
	for name, message := range p.Faults(problems) {
		if ownKnown[name] != message {
			form.Faults[name] = message
		}
	}
	// Of two parts with one name the later is reported, and that may be the other.
	for _, problem := range problems {
		at := locate(p.site, problem.Path)
		twin := at.part.Kind == p.Kind && at.part.index > p.index && at.inside == ""
		if twin && !slices.ContainsFunc(known, func(k site.FieldError) bool { return k.Message == problem.Message }) {
			form.Faults[""] = problem.Message
		}
	}
}

// merge sets what was typed beside the part as it is now, and returns the names of the fields to write.
func (p Part) merge(sent Form) (form Form, edits []string) {
	form = p.Open()
	form.Typed.Set(AllStatuses, sent.Typed.Get(AllStatuses))
	scratch := p.Kind.Blank(p.site)
	for _, f := range p.Fields() {
		restated := p.HasStatus(f) && form.mergeStatus(f, sent)
		typed := f.Tidy(sent.Typed[f.Name])
		was := f.Tidy(sent.Opened[f.Name])
		now := f.Value()
		mine, _ := scratch.Field(f.Name)
		err := mine.read(typed)
		agreed := err == nil && slices.Equal(mine.Value(), now)
		edited := f.Control != Fixed && !slices.Equal(typed, was) && !agreed && (err != nil || !slices.Equal(mine.Value(), was))
		if p.IsNew() {
			edited = err != nil || len(typed) > 0
		} else if (edited || restated) && !agreed && !slices.Equal(now, was) {
			// A status vouches for the value that its admin saw.
			form.Conflicts[f.Name] = f.Reading()
		}
		if !edited {
			continue
		}
		form.Typed[f.Name] = typed
		edits = append(edits, f.Name)
		if err != nil {
			form.Faults[f.Name] = err.Error()
		}
	}
	return form, edits
}

// mergeStatus keeps a status that the admin chose for a field, and reports whether they chose one, alone or for all.
func (form Form) mergeStatus(f Field, sent Form) bool {
	name := f.StatusName()
	chosen := sent.Typed.Get(name)
	was := sent.Opened.Get(name)
	now := form.Opened.Get(name)
	if chosen == was || !slices.Contains(Statuses, site.Status(chosen)) {
		return sent.Typed.Get(AllStatuses) != ""
	}
	form.Typed.Set(name, chosen)
	if now != chosen && now != was {
		form.Conflicts[f.Name] = now
	}
	return true
}

// restate sets the statuses that the admin chose: first that of the whole part, and then each field's own.
func (p Part) restate(form Form, changed bool) {
	all := site.Status(form.Typed.Get(AllStatuses))
	for _, f := range p.Fields() {
		status := all
		if chosen := form.Typed.Get(f.StatusName()); chosen != form.Opened.Get(f.StatusName()) {
			status = site.Status(chosen)
		}
		if p.HasStatus(f) && slices.Contains(Statuses, status) {
			p.site.SetStatus(p.statusPath(f), status)
			changed = true
		}
	}
	if changed {
		p.gatherStatuses()
	}
}

// Faults returns those of a site's problems that are the part's, as a Form has them.
func (p Part) Faults(problems site.FieldErrors) map[string]string {
	faults := map[string]string{}
	for _, problem := range problems {
		at := locate(p.site, problem.Path)
		if at.part.Kind != p.Kind || at.part.index != p.index || p.IsNew() {
			continue
		}
		f, _ := at.field()
		message := problem.Message
		if entry := f.entry(at.inside); f.Control == Rows && len(entry) > 0 {
			message = strings.Join(entry, ", ") + ": " + message
		}
		faults[f.Name] = cmp.Or(faults[f.Name], message)
	}
	return faults
}
