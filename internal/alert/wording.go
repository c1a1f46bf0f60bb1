package alert

import (
	"fmt"

	"gpuportal/internal/allocation"
	"gpuportal/internal/job"
)

// wording writes the alerts about a project's period.
type wording struct {
	allocation.Standing
	siteName string
}

func (w wording) name() string { return w.Project.Code + " at " + w.siteName }

func (w wording) threshold(b allocation.Balance, percent int) Alert {
	return Alert{
		Subject: fmt.Sprintf("%s has reached %d%% of its award in %s", w.name(), percent, b.Unit),
		Body: fmt.Sprintf("%s has spent %s of the %s awarded for %s, and has %s.",
			w.Project, b.Spent.Figure(b.Unit), b.Awarded.DisplayIn(b.Unit), w.Period, remainder(b)),
	}
}

func (w wording) shortfall(b allocation.Balance, pace allocation.Pace, f allocation.Forecast) Alert {
	return Alert{
		Subject: fmt.Sprintf("%s is on course to run out of %s on %s", w.name(), b.Unit, allocation.Date(f.RunsOut)),
		Body: fmt.Sprintf("%s spent %s in the last %s, and has %s. At that pace it would need about %s more to last until %s.",
			w.Project, pace.Spent.DisplayIn(b.Unit), job.Count(pace.Days, "day"), remainder(b),
			roughly(f.Shortfall).DisplayIn(b.Unit), allocation.Date(w.Period.Last)),
	}
}

func (w wording) expiry() Alert {
	return Alert{
		Subject: fmt.Sprintf("The award of %s ends on %s", w.name(), allocation.Date(w.Period.Last)),
		Body: fmt.Sprintf("%s has %s. Whatever is unused at the end expires, unless an admin carries it over.",
			w.Project, job.List(job.Each(w.Balances, remainder), "and")),
	}
}

func remainder(b allocation.Balance) string {
	if b.Left().Sign() < 0 {
		return "overspent by " + b.Spent.Sub(b.Awarded).DisplayIn(b.Unit)
	}
	return b.Left().DisplayIn(b.Unit) + " left"
}

// roughly drops the fraction of a forecast, unless that is all of it.
func roughly(amount job.Amount) job.Amount {
	if amount.Floor().IsZero() {
		return amount
	}
	return amount.Round(0)
}

func newRequestAlert(r allocation.Request, siteName string) Alert {
	return Alert{
		Kind: NewRequest, Request: r.ID,
		Subject: fmt.Sprintf("Request %d at %s is waiting for a decision", r.ID, siteName),
		Body:    fmt.Sprintf("%s asks for %s.", r.Requester, asked(r)),
	}
}

func decisionAlert(r allocation.Request, siteName string) Alert {
	d := r.Decision
	outcome, answer := "declined", d.By+" declined it"
	if d.Outcome != allocation.Declined {
		outcome, answer = "approved", fmt.Sprintf("%s awarded %s", d.By, d.Terms)
	}
	if d.Outcome == allocation.Altered {
		outcome += " with changes"
	}
	return Alert{
		Kind: Decision, Request: r.ID,
		Subject: fmt.Sprintf("Your request %d at %s was %s", r.ID, siteName, outcome),
		Body:    fmt.Sprintf("You asked for %s. %s.\nReason: %s", asked(r), answer, d.Reason),
	}
}

func asked(r allocation.Request) string {
	name := r.Project.String()
	if r.Project.Code == "" {
		name = r.Project.Title
	}
	return fmt.Sprintf("%s (%s): %s", r.Kind, name, r.Terms)
}
