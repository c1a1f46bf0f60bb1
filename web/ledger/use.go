package ledger

import (
	"cmp"
	"context"
	"net/http"
	"slices"

	"gpuportal/internal/allocation"
	"gpuportal/internal/books"
	"gpuportal/internal/job"
	"gpuportal/internal/report"
	"gpuportal/internal/usage"
	"gpuportal/web/jobs"
	"gpuportal/web/spend"
	"gpuportal/web/ui"
)

type useView struct {
	filter usage.Filter
	// by has the groupings that were chosen, and groups their totals. With none, each unit has its breakdowns instead.
	by     []usage.Grouping
	groups []usage.Valued
	fault  string
	fresh  usage.Freshness
	units  []unitUse
	// differences are those from the export of the same days.
	differences []books.Difference
}

func (v useView) span() allocation.Span {
	return allocation.Span{First: v.filter.From, Last: v.filter.To}
}

// booked gives the export's figure in a unit, and says why it is not the page's.
func (v useView) booked(d books.Difference) string {
	var why []string
	add := func(verb string, amount job.Amount, what string) {
		if !amount.IsZero() {
			why = append(why, verb+" "+amount.ExactIn(d.Unit)+" "+what)
		}
	}
	add("includes", d.FromEarlier, "that came late for earlier months")
	add("leaves out", d.BookedLater, "that came after closing and was booked later")
	add("includes", d.Prepaid, "for prepaid blocks")
	used, _ := job.First(v.units, func(u unitUse) bool { return u.Unit == d.Unit })
	return "The export of these days says " + used.Amount.Add(d.Amount()).ExactIn(d.Unit) + ", since it " + job.List(why, "and") + "."
}

// grouping returns the first or the second, which may be Overall.
func (v useView) grouping(i int) usage.Grouping {
	if i >= len(v.by) {
		return usage.Overall
	}
	return v.by[i]
}

func (v useView) showsMoney() bool {
	return slices.ContainsFunc(v.units, func(u unitUse) bool { return spend.Worth(u.Money, u.Unit) != "" })
}

// unitUse is all that was charged in one unit.
type unitUse struct {
	usage.Valued
	projects, queues, months []spend.Bar
}

// Use shows what a site charged, by project, queue and month or as is chosen. An address without days means the last twelve months.
func (p Pages) Use(w http.ResponseWriter, r *http.Request) {
	ctx := r.Context()
	visit := ui.VisitOf(ctx)
	span, daysErr := jobs.Days(r.URL.Query(), report.UsualSpan(visit.Site, visit.Now))
	by, byErr := readGroupings(r.URL.Query())
	v := useView{filter: usage.Filter{Site: visit.Site.ID, From: span.First, To: span.Last}, by: by}
	if err := cmp.Or(daysErr, byErr); err != nil {
		v.fault = ui.Sentence(err)
		ui.Render(w, r, http.StatusBadRequest, usePage(v))
		return
	}
	if len(by) > 0 || ui.WantsFile(r) {
		var err error
		v.groups, err = p.Ledger.TotalsByTwo(ctx, visit.Viewer, v.filter, v.grouping(0), v.grouping(1))
		if ui.Failed(w, r, err) {
			return
		}
	}
	if ui.WantsFile(r) {
		groups, err := p.groupsTable(ctx, v)
		if !ui.Failed(w, r, err) {
			ui.SendList(w, r, groups)
		}
		return
	}
	if !ui.Failed(w, r, p.readUse(ctx, &v)) {
		ui.Render(w, r, http.StatusOK, usePage(v))
	}
}

func (p Pages) readUse(ctx context.Context, v *useView) error {
	f := v.filter
	overall, err := p.Ledger.TotalsByTwo(ctx, ui.Viewer(ctx), f, usage.Overall, usage.Overall)
	if err != nil {
		return err
	}
	v.units = job.Each(overall, func(t usage.Valued) unitUse { return unitUse{Valued: t} })
	if v.differences, err = p.Books.Differences(ctx, ui.Viewer(ctx), f.Site, v.span()); err != nil {
		return err
	}
	if v.fresh, err = p.Ledger.Freshness(ctx, f.Site); err != nil || len(v.by) > 0 {
		return err
	}
	projects, err := p.Projects.Projects(ctx, ui.Viewer(ctx), f.Site)
	if err != nil {
		return err
	}
	totals := make(map[usage.Grouping][]usage.Total)
	for _, by := range [...]usage.Grouping{usage.ByProject, usage.ByQueue, usage.ByMonth} {
		if totals[by], err = p.Ledger.Totals(ctx, ui.Viewer(ctx), f, by); err != nil {
			return err
		}
	}
	for i := range v.units {
		u := &v.units[i]
		bars := func(by usage.Grouping) []spend.Bar {
			inUnit := slices.DeleteFunc(slices.Clone(totals[by]), func(t usage.Total) bool { return t.Unit != u.Unit })
			return spend.Bars(inUnit, by, f, runsAddress)
		}
		u.projects = titled(bars(usage.ByProject), projects)
		u.queues = bars(usage.ByQueue)
		u.months = bars(usage.ByMonth)
	}
	return nil
}

func titled(bars []spend.Bar, projects []allocation.Project) []spend.Bar {
	titles := make(map[string]string, len(projects))
	for _, p := range projects {
		titles[p.Code] = p.Title
	}
	for i := range bars {
		title, exists := titles[bars[i].Key]
		bars[i].Note = title
		if !exists {
			bars[i].Note, bars[i].Tone = "no project", ui.Warn
		}
	}
	return bars
}
