// Package spend draws where a project's allocation goes: its first page, and its statements.
package spend

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strconv"

	"gpuportal/internal/allocation"
	"gpuportal/internal/site"
	"gpuportal/internal/usage"
	"gpuportal/web/jobs"
	"gpuportal/web/link"
	"gpuportal/web/project"
	"gpuportal/web/ui"
)

// Pages serves the pages of this package, after project.Load.
type Pages struct {
	Ledger   *usage.Ledger
	Projects *allocation.Store
}

// dashboard is one project in one period and one unit, as one viewer may see it.
type dashboard struct {
	*project.Current
	site  *site.Site
	today usage.Day
	fresh usage.Freshness

	periods []allocation.Period
	// shown has no period if the project has never had one, and the page is then about all of its runs.
	shown    allocation.Standing
	balance  allocation.Balance
	forecast allocation.Forecast
	pace     allocation.Pace
	// buys puts what is available into hours of a node.
	buys  string
	chart *chart
	// money is what the spend is worth, or empty.
	money string

	// visible chooses the period's runs that the viewer may see, and means nothing unless hasRuns.
	visible   usage.Filter
	hasRuns   bool
	sums      usage.Sums
	unpriced  int
	by        usage.Grouping
	breakdown []Bar
	wastes    []waste
	idleness  idleness
	ownCaps   []allocation.Cap
	history   []historyRow
	blocks    []allocation.BlockUse
}

var errNoSuchView = errors.New("the project has no such period, unit or grouping")

// Dashboard shows the balance, where it is heading and what it went on.
func (p Pages) Dashboard(w http.ResponseWriter, r *http.Request) {
	ctx := r.Context()
	current := project.Of(r.Context())
	d := &dashboard{Current: current, site: ui.VisitOf(ctx).Site, today: current.Standing.Day}
	err := p.choose(ctx, d, r.URL.Query())
	for _, read := range [...]func(context.Context, *dashboard) error{p.readBlocks, p.readOutlook, p.readRuns, p.readHistory} {
		if err == nil {
			err = read(ctx, d)
		}
	}
	switch {
	case errors.Is(err, errNoSuchView):
		ui.Refuse(w, r, http.StatusNotFound, "No such page", ui.Sentence(err))
	case err != nil:
		ui.Fail(w, r, err)
	default:
		ui.Render(w, r, http.StatusOK, dashboardPage(d))
	}
}

// choose settles the period, the unit and the grouping.
func (p Pages) choose(ctx context.Context, d *dashboard, query url.Values) (err error) {
	if d.periods, err = p.Projects.Periods(ctx, ui.Viewer(ctx), d.Project); err != nil {
		return err
	}
	period := nearestPeriod(d.periods, d.today)
	if id := query.Get("period"); id != "" {
		at := slices.IndexFunc(d.periods, func(period allocation.Period) bool { return strconv.FormatInt(period.ID, 10) == id })
		if at < 0 {
			return errNoSuchView
		}
		period = &d.periods[at]
	}
	if d.shown, err = p.standingIn(ctx, d, period); err != nil {
		return err
	}
	d.balance = d.shown.In(cmp.Or(query.Get("unit"), d.site.Unit))
	d.by = cmp.Or(usage.Grouping(query.Get("by")), d.groupings()[0])
	known := func(b allocation.Balance) bool { return b.Unit == d.balance.Unit }
	if !slices.ContainsFunc(d.shown.Balances, known) || groupingTitles[d.by] == "" {
		return errNoSuchView
	}
	if !slices.Contains(d.groupings(), d.by) {
		// A member has followed their PI's link.
		d.by = d.groupings()[0]
	}
	d.visible, d.hasRuns = jobs.Visible(ctx, d.Current)
	if period != nil {
		span := soFar(*period, d.today)
		d.visible.From, d.visible.To = span.First, span.Last
	}
	d.fresh, err = p.Ledger.Freshness(ctx, d.Site)
	return err
}

// standingIn keeps the standing that project.Load gave where that applies.
func (p Pages) standingIn(ctx context.Context, d *dashboard, period *allocation.Period) (allocation.Standing, error) {
	if period == nil || period.Contains(d.today) {
		return d.Standing, nil
	}
	return p.Projects.Standing(ctx, ui.Viewer(ctx), d.Project, soFar(*period, d.today).Last)
}

// nearestPeriod is the latest period that has begun, or else the first, or nil.
func nearestPeriod(periods []allocation.Period, today usage.Day) *allocation.Period {
	for i, period := range slices.Backward(periods) {
		if period.First <= today || i == 0 {
			return &periods[i]
		}
	}
	return nil
}

// soFar is a period up to today, and at least its first day.
func soFar(period allocation.Period, today usage.Day) allocation.Span {
	return allocation.Span{First: period.First, Last: min(max(today, period.First), period.Last)}
}

func (d *dashboard) current() bool { return d.shown.Period != nil && d.shown.Period.Contains(d.today) }

func (d *dashboard) over() bool { return d.shown.Period != nil && d.shown.Period.Last < d.today }

// address is this page in another unit or grouping.
func (d *dashboard) address(unit string, by usage.Grouping) string {
	var period int64
	if d.shown.Period != nil && !d.current() {
		period = d.shown.Period.ID
	}
	if unit == d.site.Unit {
		unit = ""
	}
	return link.Spend(d.ID, period, unit, by)
}

// jobsAddress lists those of the visible runs that are left after a change to the filter.
func (d *dashboard) jobsAddress(narrow func(*usage.RunFilter)) string {
	f := usage.RunFilter{Filter: usage.Filter{From: d.visible.From, To: d.visible.To}}
	narrow(&f)
	return link.ProjectRuns(d.ID, f)
}

func (p Pages) readOutlook(ctx context.Context, d *dashboard) error {
	if d.shown.Period == nil {
		return nil
	}
	days, err := p.Ledger.SpendByDay(ctx, ui.Viewer(ctx), d.visible, d.balance.Unit)
	if err != nil {
		return err
	}
	if d.current() {
		if d.pace, err = p.Projects.Pace(ctx, ui.Viewer(ctx), d.Project, d.balance.Unit, d.today); err != nil {
			return err
		}
		d.forecast = d.balance.Forecast(d.shown.Period.Span, d.today, d.pace)
	}
	prices, err := p.Ledger.Prices(ctx, d.Site)
	if err != nil {
		return err
	}
	days = d.withBlocks(days)
	d.money = Worth(prices.DaysInMoney(days), d.balance.Unit)
	d.chart = newChart(d, days)
	return nil
}

func (p Pages) readRuns(ctx context.Context, d *dashboard) error {
	if !d.hasRuns {
		return nil
	}
	unpriced, err := p.Ledger.CountUnpriced(ctx, ui.Viewer(ctx), d.visible)
	if err != nil {
		return err
	}
	d.unpriced = unpriced
	return cmp.Or(p.readBreakdown(ctx, d), p.readWastes(ctx, d), p.readIdleness(ctx, d), p.readBuys(ctx, d), p.readOwnCaps(ctx, d))
}

func (p Pages) readOwnCaps(ctx context.Context, d *dashboard) error {
	if !d.current() || d.Rights.User == "" {
		return nil
	}
	caps, err := p.Projects.Caps(ctx, ui.Viewer(ctx), d.Project, d.today)
	d.ownCaps = slices.DeleteFunc(caps, func(c allocation.Cap) bool { return c.User != d.Rights.User })
	return err
}
