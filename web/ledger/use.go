package ledger

import (
	"context"
	"net/http"
	"slices"

	"gpuportal/internal/allocation"
	"gpuportal/internal/usage"
	"gpuportal/web/jobs"
	"gpuportal/web/spend"
	"gpuportal/web/ui"
)

type useView struct {
	span  allocation.Span
	fault string
	fresh usage.Freshness
	units []unitUse
}

// unitUse is all that was charged in one unit.
type unitUse struct {
	usage.Total
	projects, queues, months []spend.Bar
}

// Use shows what a site charged, by project, queue and month. An address without days means the last twelve months.
func (p Pages) Use(w http.ResponseWriter, r *http.Request) {
	visit := ui.VisitOf(r.Context())
	today := visit.Site.Local(visit.Now)
	usual := allocation.Span{First: usage.DayOf(today.AddDate(0, -11, 1-today.Day())), Last: usage.DayOf(today)}
	span, err := jobs.Days(r.URL.Query(), usual)
	v := useView{span: span}
	if err != nil {
		v.fault = ui.Sentence(err)
		ui.Render(w, r, http.StatusBadRequest, usePage(v))
	} else if err := p.readUse(r.Context(), &v, usage.Filter{Site: visit.Site.ID, From: span.First, To: span.Last}); err != nil {
		ui.Fail(w, r, err)
	} else {
		ui.Render(w, r, http.StatusOK, usePage(v))
	}
}

func (p Pages) readUse(ctx context.Context, v *useView, f usage.Filter) error {
	projects, err := p.Projects.Projects(ctx, ui.Viewer(ctx), f.Site)
	if err != nil {
		return err
	}
	totals := make(map[usage.Grouping][]usage.Total)
	for _, by := range [...]usage.Grouping{usage.Overall, usage.ByProject, usage.ByQueue, usage.ByMonth} {
		if totals[by], err = p.Ledger.Totals(ctx, ui.Viewer(ctx), f, by); err != nil {
			return err
		}
	}
	for _, overall := range totals[usage.Overall] {
		bars := func(by usage.Grouping) []spend.Bar {
			inUnit := slices.DeleteFunc(slices.Clone(totals[by]), func(t usage.Total) bool { return t.Unit != overall.Unit })
			return spend.Bars(inUnit, by, f, runsAddress)
		}
		v.units = append(v.units, unitUse{overall, titled(bars(usage.ByProject), projects), bars(usage.ByQueue), bars(usage.ByMonth)})
	}
	v.fresh, err = p.Ledger.Freshness(ctx, f.Site)
	return err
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
