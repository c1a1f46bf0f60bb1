// Package alerts holds a person's inbox, and the page on which a PI says when to be told.
package alerts

import (
	"net/http"

	"gpuportal/internal/account"
	"gpuportal/internal/alert"
	"gpuportal/internal/allocation"
	"gpuportal/internal/cluster"
	"gpuportal/internal/usage"
	"gpuportal/web/form"
	"gpuportal/web/link"
	"gpuportal/web/ui"
)

// Pages serves the pages of this package.
type Pages struct {
	Alerts   *alert.Store
	Projects *allocation.Store
	Accounts *account.Store
	// Mails says that the portal has a mail server.
	Mails bool
}

// Address is the page that an alert is about.
func Address(a alert.Alert) string {
	switch a.Kind {
	case alert.NewRequest:
		return link.AdminRequest(a.Request)
	case alert.Decision:
		return link.Request(a.Request)
	case alert.Accuracy:
		return link.Accuracy(a.Site)
	case alert.IdleJob:
		return link.LiveJobs(a.Site, cluster.Filter{Server: a.Server, Search: a.Job})
	case alert.IdleWeek:
		week := alert.Week(a.Week)
		return link.Runs(link.MyJobs, usage.RunFilter{Filter: usage.Filter{Site: a.Site, From: week.First, To: week.Last}, Avoidable: a.Avoidable}, "")
	default:
		return link.Project(a.Project)
	}
}

// OfferCount lets the top bar count unread alerts. Only a page that shows the count pays for the query.
func (p Pages) OfferCount(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		visit := ui.VisitOf(r.Context())
		visit.CountUnread = func() (int, error) { return p.Alerts.Unread(r.Context(), visit.Person) }
		next.ServeHTTP(w, r)
	})
}

const (
	fieldBefore allocation.Field = "before"
	fieldFirst  allocation.Field = "first"
	fieldLast   allocation.Field = "last"
)

// Inbox lists the person's alerts.
func (p Pages) Inbox(w http.ResponseWriter, r *http.Request) {
	before := form.Of("", r.URL.Query()).ID(fieldBefore)
	page, err := p.Alerts.Inbox(r.Context(), ui.VisitOf(r.Context()).Person, before)
	if !ui.Failed(w, r, err) {
		ui.Render(w, r, http.StatusOK, inboxPage(page, before))
	}
}

// MarkRead marks one alert, or all up to one, and returns to the page that the form was on.
func (p Pages) MarkRead(w http.ResponseWriter, r *http.Request) {
	f, ok := form.Read(w, r, "")
	if ok && !ui.Failed(w, r, p.Alerts.MarkRead(r.Context(), ui.VisitOf(r.Context()).Person, f.ID(fieldFirst), f.ID(fieldLast))) {
		ui.Done(w, r, pageAddress(f.ID(fieldBefore)), "")
	}
}

func pageAddress(before int64) string {
	if before == 0 {
		return link.Alerts
	}
	return link.Alerts + "?" + string(fieldBefore) + "=" + form.IDText(before)
}
