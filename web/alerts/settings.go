package alerts

import (
	"context"
	"errors"
	"net/http"
	"strconv"
	"strings"

	"gpuportal/internal/alert"
	"gpuportal/internal/allocation"
	"gpuportal/internal/errcode"
	"gpuportal/web/form"
	"gpuportal/web/link"
	"gpuportal/web/project"
	"gpuportal/web/ui"
)

const (
	settingsForm = "alerts"

	fieldThresholds allocation.Field = "thresholds"
	fieldShortfall  allocation.Field = "shortfall"
	fieldExpiry     allocation.Field = "expiry"
)

// recipient is a PI or manager, and how an alert would reach them.
type recipient struct {
	allocation.Member
	reached string
}

// Settings shows when a project's people are told, and who they are.
func (p Pages) Settings(w http.ResponseWriter, r *http.Request) { p.drawSettings(w, r, nil) }

func (p Pages) drawSettings(w http.ResponseWriter, r *http.Request, f *form.Form) {
	current := project.Of(r.Context()).Project
	settings, err := p.Alerts.Settings(r.Context(), ui.Viewer(r.Context()), current)
	if ui.Failed(w, r, err) {
		return
	}
	recipients, err := p.recipients(r.Context(), current)
	if !ui.Failed(w, r, err) {
		ui.Render(w, r, f.Status(), settingsPage(settings, f.OrEdit(settingsForm, valuesOf(settings)), recipients, p.whyNoMail(r.Context())))
	}
}

func valuesOf(s alert.Settings) form.Values {
	values := form.Values{fieldThresholds: strings.Join(s.Percentages(), ", ")}
	if s.Shortfall {
		values[fieldShortfall] = "on"
	}
	if s.ExpiryDays > 0 {
		values[fieldExpiry] = strconv.Itoa(s.ExpiryDays)
	}
	return values
}

func (p Pages) whyNoMail(ctx context.Context) string {
	switch {
	case ui.VisitOf(ctx).Demo:
		return "The demo sends no mail."
	case !p.Mails:
		return "This portal has no mail server, so alerts are not mailed."
	}
	return ""
}

func (p Pages) recipients(ctx context.Context, of allocation.Project) ([]recipient, error) {
	members, err := p.Projects.Members(ctx, ui.Viewer(ctx), of)
	if err != nil {
		return nil, err
	}
	var all []recipient
	for _, m := range alert.Recipients(members) {
		reached := "in the portal and by mail"
		switch person, err := p.Accounts.Person(ctx, m.PersonID); {
		case errors.Is(err, errcode.ErrNotFound):
			reached = "not until they have an account"
		case err != nil:
			return nil, err
		case person.Disabled:
			reached = "not while their account is disabled"
		case p.whyNoMail(ctx) != "":
			reached = "in the portal"
		case person.Email == "":
			reached = "in the portal, as their account has no e-mail address"
		}
		all = append(all, recipient{m, reached})
	}
	return all, nil
}

// SaveSettings changes when a project's people are told.
func (p Pages) SaveSettings(w http.ResponseWriter, r *http.Request) {
	f, ok := form.Read(w, r, settingsForm)
	if !ok {
		return
	}
	var settings alert.Settings
	current := project.Of(r.Context()).Project
	save := func() error {
		return p.Alerts.EditSettings(r.Context(), ui.VisitOf(r.Context()).Person, current, f.Reason(), func(now alert.Settings) (alert.Settings, error) {
			f.Merge(valuesOf(now))
			settings = settingsIn(f)
			return settings, f.Err()
		})
	}
	if f.Try(w, r, save, p.drawSettings) {
		ui.Done(w, r, link.ProjectAlerts(current.ID), "Saved. "+summary(settings))
	}
}

func settingsIn(f *form.Form) alert.Settings {
	settings := alert.Settings{Shortfall: f.Text(fieldShortfall) != ""}
	var err error
	if settings.Thresholds, err = alert.ParseThresholds(f.Text(fieldThresholds)); err != nil {
		f.Fault(fieldThresholds, err)
	}
	if settings.ExpiryDays, err = alert.ParseExpiryDays(f.Text(fieldExpiry)); err != nil {
		f.Fault(fieldExpiry, err)
	}
	return settings
}

func summary(s alert.Settings) string {
	if s.Off() {
		return "This project's alerts are off."
	}
	return "Alerts go out " + s.String() + "."
}
