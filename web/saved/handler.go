// Package saved is the page of a person's named jobs at a site.
package saved

import (
	"net/http"
	"net/url"

	"gpuportal/internal/allocation"
	"gpuportal/internal/builder"
	"gpuportal/internal/job"
	"gpuportal/web/form"
	"gpuportal/web/link"
	"gpuportal/web/ui"
)

// Pages serves the saved jobs.
type Pages struct{ Projects *allocation.Store }

const (
	formName = "save"
	// nobody is the choice that stops sharing a job.
	nobody = "nobody"
	// fieldJob holds the builder's address.
	fieldJob allocation.Field = link.JobKey
)

// view is the page. Its form is nil unless there is a job to save.
type view struct {
	form     *form.Form
	job      *builder.Job
	projects []allocation.Project
	saved    []allocation.SavedJob
}

// Show lists the saved jobs and, if the address holds a job, offers to save it.
func (p Pages) Show(w http.ResponseWriter, r *http.Request) {
	var f *form.Form
	if query := r.URL.Query(); query.Has(string(fieldJob)) {
		f = form.Of(formName, query)
	}
	p.draw(w, r, f)
}

// Save keeps a job under a name.
func (p Pages) Save(w http.ResponseWriter, r *http.Request) {
	visit := ui.VisitOf(r.Context())
	f, ok := form.Read(w, r, formName)
	if !ok {
		return
	}
	j, ok := jobOf(w, r, f)
	name := f.Text(allocation.FieldName)
	project := f.ID(allocation.FieldProject)
	if f.Text(allocation.FieldProject) == nobody {
		project = allocation.Unshared
	}
	var id int64
	if ok && f.Try(w, r, func() (err error) {
		id, err = p.Projects.SaveJob(r.Context(), visit.Person, visit.Site.ID, name, j.Form, project)
		return err
	}, p.draw) {
		ui.Done(w, r, link.Job(visit.Site.ID, j.Form), "Saved as "+job.Quote(name)+p.audience(r, id)+". It is in the menu beside Resources.")
	}
}

// audience says whom a job that was just saved is shared with, since that may be left from an earlier save.
func (p Pages) audience(r *http.Request, id int64) string {
	visit := ui.VisitOf(r.Context())
	// The job is saved whether or not this can be read.
	all, _ := p.Projects.SavedJobs(r.Context(), visit.Person, visit.Site)
	for _, saved := range all {
		if saved.ID == id && saved.Project != 0 {
			return ", and shared with " + saved.ProjectCode
		}
	}
	return ""
}

// Delete deletes one of the person's own jobs.
func (p Pages) Delete(w http.ResponseWriter, r *http.Request) {
	visit := ui.VisitOf(r.Context())
	if !ui.Failed(w, r, p.Projects.DeleteSavedJob(r.Context(), visit.Person, form.PathID(r, "saved"))) {
		ui.Done(w, r, link.SavedJobs(visit.Site.ID), "The job was deleted.")
	}
}

func (p Pages) draw(w http.ResponseWriter, r *http.Request, f *form.Form) {
	visit, v, ok := ui.VisitOf(r.Context()), view{form: f}, true
	if f != nil {
		v.job, ok = jobOf(w, r, f)
	}
	if !ok {
		return
	}
	var err error
	if v.projects, err = p.Projects.ProjectsOf(r.Context(), visit.Person, visit.Site.ID); err == nil {
		v.saved, err = p.Projects.SavedJobs(r.Context(), visit.Person, visit.Site)
	}
	if !ui.Failed(w, r, err) {
		ui.Render(w, r, f.Status(), page(v))
	}
}

// jobOf returns the job that a form holds, or answers the request.
func jobOf(w http.ResponseWriter, r *http.Request, f *form.Form) (*builder.Job, bool) {
	visit := ui.VisitOf(r.Context())
	var typed builder.Form
	query, err := url.ParseQuery(f.Text(fieldJob))
	if err == nil {
		typed, err = builder.Parse(visit.Site, query)
	}
	if err != nil {
		ui.Refuse(w, r, http.StatusBadRequest, "The job cannot be read", ui.Sentence(err))
		return nil, false
	}
	return builder.Build(visit.Site, typed, visit.Now), true
}
