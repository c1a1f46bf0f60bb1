package check

import (
	"context"
	"time"

	"gpuportal/internal/allocation"
	"gpuportal/internal/estimate"
	"gpuportal/internal/job"
	"gpuportal/web/ui"
)

// fundsTimeout keeps a database that is down or slow from holding up the check.
const fundsTimeout = 2 * time.Second

// funds is what there is to say of the project that a script is charged to.
type funds struct {
	verdict allocation.Verdict
	// gap says why its balance was not checked.
	gap string
}

// fundsFor is empty for a visitor, and for a script that names no project.
func (p Page) fundsFor(ctx context.Context, e *estimate.Estimate) funds {
	visit, code := ui.VisitOf(ctx), e.Request.Project
	if visit.Person == nil || code == "" {
		return funds{}
	}
	ctx, cancel := context.WithTimeout(ctx, fundsTimeout)
	defer cancel()
	allFunds, err := p.Projects.FundsOf(ctx, visit.Person, e.Site.ID)
	if err != nil {
		visit.Log.WarnContext(ctx, "the checker has no balances", "error", err)
		return funds{gap: "Your balances cannot be read just now."}
	}
	if own := allocation.FundsIn(allFunds, e); own != nil {
		return funds{verdict: own.Judge(e)}
	}
	if len(allFunds) > 0 {
		return funds{gap: job.Quote(code) + " is not one of your projects in the portal, so no balance was checked."}
	}
	return funds{}
}
