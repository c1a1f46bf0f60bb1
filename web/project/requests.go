package project

import (
	"errors"
	"net/http"

	"gpuportal/internal/allocation"
	"gpuportal/web/form"
	"gpuportal/web/link"
	"gpuportal/web/ui"
)

// Requests lists what the project has asked for.
func (p Pages) Requests(w http.ResponseWriter, r *http.Request) {
	filter := allocation.RequestFilter{Site: Of(r.Context()).Site, Project: Of(r.Context()).ID, Most: MostRequests(r)}
	requests, err := p.Projects.Requests(r.Context(), ui.Viewer(r.Context()), filter)
	if !ui.Failed(w, r, err) {
		ui.RenderOrSend(w, r, requestsPage(requests), RequestsFile(r.Context(), requests))
	}
}

// Request shows a request and its decision.
func (p Pages) Request(w http.ResponseWriter, r *http.Request) {
	p.drawRequest(w, r, form.New("withdraw", nil))
}

func (p Pages) drawRequest(w http.ResponseWriter, r *http.Request, f *form.Form) {
	visit := ui.VisitOf(r.Context())
	request, err := p.Projects.Request(r.Context(), visit.Viewer, form.PathID(r, "request"))
	if !ui.Failed(w, r, err) {
		visit.Site = visit.SiteByID(request.Project.Site)
		ui.Render(w, r, f.Status(), requestPage(request, request.Project.Rights(visit.Viewer), f))
	}
}

// Withdraw takes a request back.
func (p Pages) Withdraw(w http.ResponseWriter, r *http.Request) {
	if f, ok := form.Read(w, r, "withdraw"); ok {
		id := form.PathID(r, "request")
		Settle(w, r, f, link.Request(id), "The request is withdrawn.", func() error {
			return p.Projects.Withdraw(r.Context(), ui.VisitOf(r.Context()).Person, id, f.Reason())
		}, p.drawRequest)
	}
}

// Settle tries a decision, and goes to the request's address. If another came first, it says so there.
func Settle(w http.ResponseWriter, r *http.Request, f *form.Form, address, done string, decide func() error, redraw form.Redraw) {
	once := func() error {
		err := decide()
		if errors.Is(err, allocation.ErrDecided) {
			done, err = "This request had already been decided, as shown here. Nothing more was changed.", nil
		}
		return err
	}
	if f.Try(w, r, once, redraw) {
		ui.Done(w, r, address, done)
	}
}
