package policy

import (
	"cmp"
	"errors"
	"mime/multipart"
	"net/http"
	"strings"

	"github.com/a-h/templ"

	"gpuportal/internal/errcode"
	"gpuportal/internal/policy"
	"gpuportal/internal/scheduler/setting"
	"gpuportal/internal/site"
	"gpuportal/internal/site/sitefile"
	"gpuportal/web/form"
	"gpuportal/web/link"
	"gpuportal/web/policy/frame"
	"gpuportal/web/ui"
)

// source is what a new site starts from.
type source string

const (
	fromScheduler source = "scheduler"
	fromSite      source = "site"
	fromFile      source = "file"
)

// newSiteForm is the form for a new site.
type newSiteForm struct {
	id, name, copied string
	source           source
	factors          setting.FactorChoice
	fault            form.Faults
	fileFaults       sitefile.Faults
}

// MayAddSites guards the routes that add or hide a site, so that no upload is read for one who may not.
func MayAddSites(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if policy.AuthorizeAdding(frame.Person(r)) != nil {
			ui.Refuse(w, r, http.StatusForbidden, "For the portal's admins only", "Only an admin of the whole portal adds or hides sites.")
			return
		}
		next.ServeHTTP(w, r)
	})
}

// NewSite offers the ways to start a site.
func NewSite(w http.ResponseWriter, r *http.Request) {
	ui.Render(w, r, http.StatusOK, beginPage(newSiteForm{source: fromScheduler}))
}

// Begin starts the draft of a new site.
func (p Pages) Begin(w http.ResponseWriter, r *http.Request) {
	files, err := uploaded(w, r)
	typed := r.PostForm
	b := newSiteForm{
		id: strings.TrimSpace(typed.Get("id")), name: strings.TrimSpace(typed.Get("name")), copied: typed.Get("copied"), source: source(typed.Get("source")),
		factors: setting.FactorChoice(typed.Get("usage_factor")),
	}
	var first setting.Import
	if err == nil {
		first, err = b.start(ui.VisitOf(r.Context()), files)
	}
	if err == nil {
		first.Site.ID = cmp.Or(b.id, first.Site.ID)
		first.Site.Name = cmp.Or(b.name, first.Site.Name)
		err = p.Drafts.BeginImported(r.Context(), frame.Person(r), first)
	}
	switch {
	case errors.As(err, &b.fileFaults):
		ui.Render(w, r, http.StatusUnprocessableEntity, beginPage(b))
	case err != nil:
		form.Refused(w, r, err, func(fault form.Faults) templ.Component {
			b.fault = fault
			return beginPage(b)
		})
	case b.source == fromScheduler:
		ui.Done(w, r, link.Review(first.Site.ID), first.Site.Name+" is a draft. Under Edit, supply what it still needs, and then publish it here.")
	default:
		ui.Done(w, r, link.Policy(first.Site.ID), first.Site.Name+" is a draft. Check its figures, then review and publish it.")
	}
}

func (b newSiteForm) start(visit *ui.Visit, files []*multipart.FileHeader) (first setting.Import, err error) {
	switch {
	case b.source == fromScheduler:
		return readConfiguration(files, b.factors)
	case b.source == fromFile:
		first.Site, err = readSiteFile(files)
	case b.id == "":
		err = errcode.Refuse("id", "give the site an id")
	default:
		first.Site, err = startingPoint(visit.SiteByID(b.copied), cmp.Or(b.name, b.id))
	}
	return first, err
}

// startingPoint copies a site. Its figures are another centre's, so here they are assumed until an admin sets them.
func startingPoint(original *site.Site, name string) (*site.Site, error) {
	if original == nil {
		return nil, errcode.Refuse("copied", "choose a site to copy")
	}
	s, err := sitefile.Copy(original)
	if err != nil {
		return nil, err
	}
	s.Name = name
	s.Centre, s.Description = "", ""
	s.Statuses = site.Statuses{}
	for f := range s.Fields() {
		if part := f.Path.Parent(); part == "models" || part == "queues" || part == "qos" || part == "rates" {
			s.Statuses[f.Path] = site.Assumed
		}
	}
	return s, nil
}
