package awards

import (
	"net/http"

	"gpuportal/internal/allocation"
	"gpuportal/internal/job"
	"gpuportal/web/form"
	"gpuportal/web/link"
	"gpuportal/web/ui"
)

// fieldConfirm is the button that loads rows. Its value is the digest of the plan that it stands under.
const fieldConfirm allocation.Field = "confirm"

// previewOrLoad loads rows if the form confirms their plan. Unless it has answered the request, it returns the plan to show.
func (p Pages) previewOrLoad(w http.ResponseWriter, r *http.Request, f *form.Form, rows []allocation.Row) (plan allocation.Plan, pending bool) {
	ctx := r.Context()
	visit := ui.VisitOf(ctx)
	pending = f.Text(fieldConfirm) == ""
	if !pending {
		load := func() (err error) {
			plan, err = p.Projects.Load(ctx, visit.Person, visit.Site.ID, rows, f.Text(fieldConfirm), f.Reason())
			return err
		}
		if f.Try(w, r, load, func(http.ResponseWriter, *http.Request, *form.Form) { pending = true }) {
			ui.Done(w, r, link.ForSite(link.AdminProjects, visit.Site.ID), loaded(plan))
		}
		if !pending {
			return nil, false
		}
	}
	visit.Unchanged = true
	plan, err := p.Projects.Preview(ctx, visit.Person, visit.Site.ID, rows)
	return plan, !ui.Failed(w, r, err)
}

func loaded(plan allocation.Plan) string {
	rows := "Loaded " + job.Count(plan.Changing(), "row")
	switch {
	case plan.Changing() == 0:
		return "All of it has been loaded, and only once."
	case len(plan.Awarded()) == 0:
		return rows + "."
	}
	return rows + ", which awarded " + plan.Awarded().String() + "."
}
