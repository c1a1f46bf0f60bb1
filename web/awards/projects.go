// Package awards holds the admins' pages about projects, their awards and their requests.
package awards

import (
	"net/http"
	"slices"
	"strings"

	"gpuportal/internal/access"
	"gpuportal/internal/allocation"
	"gpuportal/internal/usage"
	"gpuportal/web/form"
	"gpuportal/web/link"
	"gpuportal/web/ui"
)

// Pages serves the pages of this package.
type Pages struct {
	Projects *allocation.Store
	Ledger   *usage.Ledger
}

// ChooseSite guards routes that are about one site, which the query names and the person administers.
func ChooseSite(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if ui.ChooseSite(w, r, ui.VisitOf(r.Context()).Administered()) {
			next.ServeHTTP(w, r)
		}
	})
}

// ProjectAddress leads an admin to a project's awards, and anyone else to its first page.
func ProjectAddress(v access.Viewer, p allocation.Project) string {
	if p.Rights(v).Administer {
		return link.AdminProject(p.ID)
	}
	return link.Project(p.ID)
}

const (
	keySearch = "q"
	// mostListed keeps the page small. A search finds the rest.
	mostListed = 200
)

type listing struct {
	search    string
	matching  int
	standings []allocation.Standing
}

// List shows a site's projects, with today's balances.
func (p Pages) List(w http.ResponseWriter, r *http.Request) {
	projects, err := p.Projects.Projects(r.Context(), ui.Viewer(r.Context()), ui.VisitOf(r.Context()).Site.ID)
	if ui.Failed(w, r, err) {
		return
	}
	v := listing{search: strings.TrimSpace(r.URL.Query().Get(keySearch))}
	projects = slices.DeleteFunc(projects, func(p allocation.Project) bool {
		return !strings.Contains(strings.ToLower(p.String()+"\n"+p.CostCentre+"\n"+p.GrantReference), strings.ToLower(v.search))
	})
	v.matching = len(projects)
	if !ui.WantsFile(r) {
		projects = projects[:min(len(projects), mostListed)]
	}
	v.standings, err = p.Projects.Standings(r.Context(), ui.Viewer(r.Context()), projects)
	if !ui.Failed(w, r, err) {
		ui.RenderOrSend(w, r, listPage(v), balancesFile("Projects", v.standings))
	}
}

const formCreate = "create"

// New shows the form for one new project.
func New(w http.ResponseWriter, r *http.Request) { drawNew(w, r, form.New(formCreate, nil)) }

func drawNew(w http.ResponseWriter, r *http.Request, f *form.Form) {
	ui.Render(w, r, f.Status(), newPage(f))
}

// Create makes a project.
func (p Pages) Create(w http.ResponseWriter, r *http.Request) {
	f, ok := form.Read(w, r, formCreate)
	if !ok {
		return
	}
	visit := ui.VisitOf(r.Context())
	made := allocation.Project{
		Site: visit.Site.ID, Code: f.Text(allocation.FieldCode), Title: f.Text(allocation.FieldTitle),
		CostCentre: f.Text(allocation.FieldCostCentre), GrantReference: f.Text(allocation.FieldGrantReference),
	}
	create := func() (err error) {
		made, err = p.Projects.Create(r.Context(), visit.Person, made, f.Reason())
		return err
	}
	if f.Try(w, r, create, drawNew) {
		ui.Done(w, r, link.AdminProject(made.ID), "Created "+made.Code+". Give it a period here, and its PI under Members.")
	}
}
