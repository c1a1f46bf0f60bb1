package awards

import (
	"net/http"
	"slices"

	"gpuportal/internal/allocation"
	"gpuportal/internal/errcode"
	"gpuportal/web/form"
	"gpuportal/web/link"
	"gpuportal/web/project"
	"gpuportal/web/ui"
)

const (
	formApprove   = "approve"
	formDecline   = "decline"
	latestDecided = 50
)

// Requests lists the requests that wait at all of the person's sites, and the latest decisions.
func (p Pages) Requests(w http.ResponseWriter, r *http.Request) {
	var waiting, decided []allocation.Request
	for _, s := range ui.VisitOf(r.Context()).Administered() {
		requests, err := p.Projects.Requests(r.Context(), ui.Viewer(r.Context()), allocation.RequestFilter{Site: s.ID, Most: project.MostRequests(r)})
		if ui.Failed(w, r, err) {
			return
		}
		for _, request := range requests {
			if request.Decision == nil {
				waiting = append(waiting, request)
			} else {
				decided = append(decided, request)
			}
		}
	}
	slices.SortStableFunc(waiting, func(a, b allocation.Request) int { return a.At.Compare(b.At) })
	slices.SortStableFunc(decided, func(a, b allocation.Request) int { return b.Decision.At.Compare(a.Decision.At) })
	page := requestsPage(waiting, decided[:min(len(decided), latestDecided)])
	ui.RenderOrSend(w, r, page, project.RequestsFile(r.Context(), slices.Concat(waiting, decided)))
}

// request finds the one in the address if it is the person's to decide, or answers the HTTP request.
func (p Pages) request(w http.ResponseWriter, r *http.Request) (allocation.Request, bool) {
	visit := ui.VisitOf(r.Context())
	request, err := p.Projects.Request(r.Context(), visit.Viewer, form.PathID(r, "request"))
	if err == nil && !request.Project.Rights(visit.Viewer).Administer {
		err = errcode.ErrNotFound
	}
	if ui.Failed(w, r, err) {
		return request, false
	}
	visit.Site = visit.SiteByID(request.Project.Site)
	return request, true
}

// Request shows a request beside the project's balance, with the forms that decide it.
func (p Pages) Request(w http.ResponseWriter, r *http.Request) { p.drawRequest(w, r, nil) }

func (p Pages) drawRequest(w http.ResponseWriter, r *http.Request, sent *form.Form) {
	request, ok := p.request(w, r)
	if !ok {
		return
	}
	standing, err := p.Projects.Standing(r.Context(), ui.Viewer(r.Context()), request.Project, p.Projects.Today(request.Project))
	if ui.Failed(w, r, err) {
		return
	}
	warning, err := p.codeWarning(r.Context(), request)
	if ui.Failed(w, r, err) {
		return
	}
	asked := form.SpanValues(request.Terms.Span)
	asked[allocation.FieldCode] = request.Project.Code
	for unit, amount := range request.Terms.Amounts {
		asked[allocation.AmountField(unit)] = amount.Typed()
	}
	ui.Render(w, r, sent.Status(), requestPage(request, standing, warning, sent.Or(formApprove, asked), sent.Or(formDecline, nil)))
}

// Approve awards what the form says, whether or not that is what was asked for.
func (p Pages) Approve(w http.ResponseWriter, r *http.Request) {
	p.decide(w, r, formApprove, func(f *form.Form, request allocation.Request) (string, func() error) {
		visit := ui.VisitOf(r.Context())
		terms := allocation.Terms{Span: f.Span(), Amounts: f.Amounts(visit.Site.Units())}
		return "The award is made: " + terms.String() + ".", func() error {
			return p.Projects.Approve(r.Context(), visit.Person, request.ID, f.Text(allocation.FieldCode), terms, f.Reason())
		}
	})
}

// Decline refuses a request.
func (p Pages) Decline(w http.ResponseWriter, r *http.Request) {
	p.decide(w, r, formDecline, func(f *form.Form, request allocation.Request) (string, func() error) {
		return "The request for " + request.Terms.Amounts.String() + " is declined.", func() error {
			return p.Projects.Decline(r.Context(), ui.VisitOf(r.Context()).Person, request.ID, f.Reason())
		}
	})
}

// decide makes the decision that read finds in a form, and confirms it in read's words.
func (p Pages) decide(w http.ResponseWriter, r *http.Request, name string, read func(*form.Form, allocation.Request) (string, func() error)) {
	request, ok := p.request(w, r)
	if !ok {
		return
	}
	if f, ok := form.Read(w, r, name); ok {
		done, decision := read(f, request)
		project.Settle(w, r, f, link.AdminRequest(request.ID), done, decision, p.drawRequest)
	}
}
