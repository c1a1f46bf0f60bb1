package site

import (
	"maps"
	"slices"

	"gpuportal/internal/job"
)

// statuses reports up to room entries that name no field or no status.
func (v *validator) statuses(room int) FieldErrors {
	children := make(map[Path][]string, len(v.site.Statuses))
	unknown := maps.Clone(v.site.Statuses)
	for _, f := range v.fields[1:] {
		delete(unknown, f.Path)
	}
	if len(unknown) > 0 {
		for _, f := range v.fields[1:] {
			children[f.Path.Parent()] = append(children[f.Path.Parent()], string(f.Path))
		}
	}
	var problems FieldErrors
	for _, path := range slices.Sorted(maps.Keys(v.site.Statuses)) {
		if len(problems) >= room {
			break
		}
		if _, dangling := unknown[path]; dangling {
			problems = append(problems, FieldError{StatusPath(path), "names nothing in this site" + pathHint(path, children)})
		} else if status := v.site.Statuses[path]; status != Documented && status != Reported && status != Assumed {
			problems = append(problems, FieldError{StatusPath(path), notOneOf(status, Documented, Reported, Assumed)})
		}
	}
	return problems
}

// StatusPath is where a problem with the status of a path is reported.
func StatusPath(path Path) Path {
	if !printable(string(path)) {
		path = Path(job.Quote(string(path)))
	}
	return "status." + path
}

// pathHint suggests a spelling for the first key of a path that names nothing.
func pathHint(path Path, children map[Path][]string) string {
	wrong := path
	for wrong != "" && children[wrong.Parent()] == nil {
		wrong = wrong.Parent()
	}
	parent := wrong.Parent()
	start := len(parent.Child(""))
	siblings := job.Each(children[parent], func(sibling string) string { return sibling[start:] })
	if key, found := Nearest(string(wrong[start:]), siblings); found && key != string(wrong[start:]) {
		return "; did you mean " + job.Quote(string(parent.Child(key)+path[len(wrong):])) + "?"
	}
	return ""
}
