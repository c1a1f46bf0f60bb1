package builder

import (
	"slices"
	"strconv"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler"
	"gpuportal/internal/scheduler/directive"
	"gpuportal/internal/site"
)

// Asking returns the form changed to ask for another request, such as a fix's. Fields that need no change keep their text.
func (j *Job) Asking(want job.Request) Form {
	before, wanted := j.describe(j.Request), j.describe(want)
	form := j.Form
	form.Rows = make([]Row, len(wanted.Rows))
	copy(form.Rows, j.Form.Rows)
	form.adopt(&before, &wanted)
	if j.OmitsBlanks() {
		return form
	}
	// A job with no price was promised none, so its blanks are free to follow the change if it then runs.
	if following := j.withBlanksOf(form, KeyCPUs, KeyMem, KeyTasks, KeyThreads); j.Estimate != nil && j.Estimate.Cost == nil && j.runs(following, want) {
		return following
	}
	// Otherwise a blank is written out wherever it would stray from the request.
	after := j.describe(read(j.Site, j.Choices, form).Request)
	form.adopt(&after, &wanted)
	if j.Asks(KeyThreads) {
		// A chunk's ranks and threads cost nothing, and are better off following the GPUs and the cores.
		return j.withBlanksOf(form, KeyTasks, KeyThreads)
	}
	return form
}

// withBlanksOf returns a form with those of some fields blank that are blank in the job's own.
func (j *Job) withBlanksOf(form Form, keys ...Key) Form {
	form.Rows = slices.Clone(form.Rows)
	for i := range min(len(form.Rows), len(j.Form.Rows)) {
		for column, own := range j.Form.Rows[i].fields() {
			if blank(*own.text) && slices.Contains(keys, own.key) {
				*form.Rows[i].fields()[column].text = *own.text
			}
		}
	}
	return form
}

// runs reports whether a form's job has no error, and no less of anything than a request asks for.
func (j *Job) runs(form Form, want job.Request) bool {
	built := Build(j.Site, form, j.Estimate.At)
	batch := scheduler.For(j.Site)
	return built.Estimate != nil && built.Estimate.OK() && batch.Extent(want).Within(batch.Extent(built.Request).Resources)
}

// adopt takes from wanted each field in which that differs from current.
func (f *Form) adopt(current, wanted *Form) {
	take := func(own, current, wanted field) {
		if *current.text != *wanted.text {
			*own.text = *wanted.text
		}
	}
	currentFields, wantedFields := current.fields(), wanted.fields()
	for i, own := range f.fields() {
		take(own, currentFields[i], wantedFields[i])
	}
	for i := range f.Rows {
		if i >= len(current.Rows) {
			f.Rows[i] = wanted.Rows[i]
			continue
		}
		for column, own := range f.Rows[i].fields() {
			take(own, current.Rows[i].fields()[column], wanted.Rows[i].fields()[column])
		}
	}
}

func (j *Job) describe(r job.Request) Form {
	h := hardwareOf(j.Site, r, append([]site.Hardware{j.Hardware}, j.Choices...))
	return describe(j.Site, h, r, j.Launch.Options)
}

// describe writes a request into the fields as it stands, with a blank for all that it leaves to the scheduler.
func describe(s *site.Site, h site.Hardware, r job.Request, others [][]string) Form {
	form := Form{
		Hardware: h.Name, Share: string(r.Sharing), Queue: r.Queue, QoS: r.QoS,
		Name: r.Name, Project: r.Project, Array: r.Array.String(), Mail: r.Mail.Address,
	}
	if r.Server != "" {
		form.Queue += "@" + r.Server
	}
	if r.Walltime.Set {
		form.Time = job.FormatDuration(r.Walltime.Value)
	}
	if r.Interactive {
		form.Tab = TabInteractive
	}
	for i, on := range [...]bool{r.Mail.Begin, r.Mail.End, r.Mail.Fail} {
		if on {
			form.MailOn = append(form.MailOn, [...]string{MailOnBegin, MailOnEnd, MailOnFail}[i])
		}
	}
	rest := resourceFieldsOf(s).write(&Job{Site: s, Hardware: h}, &form, r)
	form.Options = directive.Join(job.InCommand, slices.Concat(directive.Words(scheduler.For(s).Options(rest), others)...)...)
	return form
}

func countText(n int) string {
	if n == 0 {
		return ""
	}
	return strconv.Itoa(n)
}

func sizeText(size job.Size) string {
	if size == 0 {
		return ""
	}
	return size.String()
}
