package allocation

import (
	"fmt"
	"slices"
	"time"

	"gpuportal/internal/builder"
	"gpuportal/internal/estimate"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// Worksheet shows where the amount of a request comes from.
type Worksheet []Line

// Line is a saved job and how many times it would run, as it was priced then. Requests keep it as JSON.
type Line struct {
	Name  string `json:"name"`
	Query string `json:"query"`
	Count int    `json:"count"`
	// Unit is empty for a job with no price, which adds nothing.
	Unit string `json:"unit"`
	// Each is the price of one submission that runs to its time limit: all of it, if it is an array.
	Each job.Amount `json:"each"`
	// Doubt says why there is no price, or why it cannot be vouched for.
	Doubt string `json:"doubt"`
}

// PriceLine estimates a saved job as the builder would.
func PriceLine(s *site.Site, saved SavedJob, count int, at time.Time) Line {
	line := Line{Name: saved.Name, Query: saved.Form.Query(), Count: count}
	e := builder.Build(s, saved.Form, at).Estimate
	switch {
	case e == nil:
		line.Doubt = "The builder cannot read one of its fields."
	case !e.OK() || e.Cost == nil:
		line.Doubt = "It has no price."
		if len(e.Findings) > 0 {
			line.Doubt = e.Findings[0].Message
		}
	default:
		line.Unit, line.Each, line.Doubt = e.Cost.Unit, e.Cost.Total, doubtAbout(e)
	}
	return line
}

func doubtAbout(e *estimate.Estimate) string {
	doubts := []job.Code{job.CodeUncertain, estimate.CodeOpenChargingRule, estimate.CodeUnconfirmedRate, estimate.CodeAssumedHardware}
	if at := slices.IndexFunc(e.Findings, func(f estimate.Finding) bool { return slices.Contains(doubts, f.Code) }); at >= 0 {
		return e.Findings[at].Message
	}
	if e.Cost.Varies() {
		return fmt.Sprintf("On a busy cluster each may cost from %s to %s %s.", e.Cost.Min.Figure(e.Cost.Unit), e.Cost.Max.Figure(e.Cost.Unit), e.Cost.Unit)
	}
	return ""
}

// Total is the price of all the line's jobs.
func (l Line) Total() job.Amount { return l.Each.Mul(job.Whole(int64(l.Count))) }

// Form returns the job for the builder.
func (l Line) Form(s *site.Site) (builder.Form, error) { return parseForm(s, l.Query) }

// Total adds up the lines, unit by unit.
func (w Worksheet) Total() Amounts {
	total := Amounts{}
	for _, line := range w {
		if line.Unit != "" {
			total[line.Unit] = total[line.Unit].Add(line.Total())
		}
	}
	return total
}
