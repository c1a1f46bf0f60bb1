package web

import (
	"github.com/go-chi/chi/v5"

	"gpuportal/web/alerts"
	"gpuportal/web/link"
	"gpuportal/web/project"
)

func (c Config) alertPages() alerts.Pages {
	return alerts.Pages{Alerts: c.Alerts, Projects: c.Projects, Accounts: c.Accounts, Mails: c.Mail != nil}
}

func (c Config) mountAlerts(r chi.Router) {
	pages := c.alertPages()
	r = r.With(c.signedIn)
	r.Get(link.Alerts, pages.Inbox)
	r.Post(link.ReadAlerts, pages.MarkRead)

	const settings = link.Projects + "/{id}/alerts"
	r = r.With(project.Pages{Projects: pages.Projects}.Load)
	r.With(project.SeesAll).Get(settings, pages.Settings)
	r.With(project.Leads).Post(settings, pages.SaveSettings)
}
