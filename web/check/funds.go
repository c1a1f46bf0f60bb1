package check

import (
	"context"
	"time"

	"gpuportal/internal/allocation"
	"gpuportal/internal/estimate"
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

func (p Page) fundsFor(ctx context.Context, e *estimate.Estimate) funds {
	visit := ui.VisitOf(ctx)
	if visit.Person == nil || e.Request.Project == "" {
		return funds{gap: allocation.WhyUnweighed(e, visit.Person != nil, false)}
	}
	ctx, cancel := context.WithTimeout(ctx, fundsTimeout)
	defer cancel()
	allFunds, err := p.Projects.FundsOf(ctx, visit.Person, e.Site.ID)
	if err != nil {
		visit.Log.WarnContext(ctx, "the checker has no balances", "error", err)
		return funds{gap: "Your balances cannot be read just now."}
	}
	if own := allocation.FundsIn(allFunds, e.Site, e.Request.Project); own != nil {
		return funds{verdict: own.Judge(e)}
	}
	return funds{gap: allocation.WhyUnweighed(e, true, len(allFunds) > 0)}
}
