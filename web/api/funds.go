package api

import (
	"context"
	"errors"
	"time"

	"gpuportal/internal/allocation"
	"gpuportal/internal/errcode"
	"gpuportal/internal/estimate"
	"gpuportal/internal/job"
)

// fundsTimeout keeps a database that is down or slow from holding up an estimate.
const fundsTimeout = 2 * time.Second

// Funds is whether a job's project can pay for it.
type Funds struct {
	Project   string     `json:"project" example:"ab123"`
	Unit      string     `json:"unit" example:"GPU-hours"`
	Available job.Amount `json:"available" doc:"Before this job, as the balances route gives it." example:"59.9"`
	Covered   *bool      `json:"covered" doc:"Whether that, and the caller's cap, hold the most that the job can cost. An overdraft plays no part. Null when the price is in doubt."`
	Refused   bool       `json:"refused" doc:"True when the site is set to refuse this job for want of funds. One of the findings is then an error."`
}

// addFunds adds the verdict on a job whose project the caller may know of.
func (g Gate) addFunds(ctx context.Context, report *Report, e *estimate.Estimate) {
	ctx, cancel := context.WithTimeout(ctx, fundsTimeout)
	defer cancel()
	var funds allocation.Funds
	v, err := g.Projects.Viewer(ctx, caller(ctx))
	if err == nil {
		funds, err = g.Projects.FundsFor(ctx, v, e)
	}
	switch {
	case errors.Is(err, errcode.ErrNotFound):
		// A service has no projects of its own, and its callers may ask about any job.
		if why := allocation.WhyUnweighed(e, true, len(v.Codes(e.Site.ID)) > 0); why != "" && tokenOf(ctx).Owner != nil {
			report.Add(job.Notef(allocation.CodeFundsUnknown, job.FieldProject, "%s", why))
		}
		return
	case err != nil:
		g.Log.WarnContext(ctx, "an estimate has no balance", "error", err)
		report.Add(job.Notef(allocation.CodeFundsUnknown, job.FieldProject, "The balance cannot be read just now, so the job was not weighed against it."))
		return
	}
	verdict := funds.Judge(e)
	report.Funds = &Funds{funds.Project.Code, verdict.Balance.Unit, verdict.Balance.Available(), verdict.Covered.Pointer(), verdict.Refused()}
	report.Add(verdict.Findings...)
}
