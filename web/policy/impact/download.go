package impact

import (
	"net/http"
	"slices"
	"strings"
	"time"

	"gpuportal/internal/job"
	"gpuportal/internal/policy/impact"
	"gpuportal/internal/policy/reprice"
	"gpuportal/internal/site"
	"gpuportal/internal/table"
	"gpuportal/web/policy/frame"
	"gpuportal/web/ui"
)

var jobColumns = []string{
	"job", "name", "ended", "user", "project", "seconds", "unit", "at_todays_rates", "draft_unit", "would_be", "refused", "finished_within", "why",
}

func (p Pages) jobsFile(r *http.Request, f impact.Filter) table.Table {
	d := frame.DraftOf(r)
	read := func(before int64) ([]impact.Job, int64, error) {
		f.Before, f.Most = before, 1000
		page, err := p.Replays.Jobs(r.Context(), frame.Person(r), d, f)
		return page.Jobs, page.Next, err
	}
	return table.Table{Name: "Replayed jobs", Columns: jobColumns, Rows: table.Paged(read, func(j impact.Job) table.Row {
		v := &j.Verdict
		return table.Row{
			table.Text(j.Facts.ID), table.Text(j.Facts.Name), table.Time(d.Site.Local(j.Facts.End)), table.Text(j.Facts.User), table.Text(j.Project),
			table.Count(j.Facts.Duration() / time.Second), table.Text(v.Now.Unit), table.AmountIf(v.Now.Amount, v.Now.Priced()),
			table.Text(v.Draft.Unit), table.AmountIf(v.Draft.Amount, v.Draft.Priced()), table.YesNo(v.Refusals != nil), table.YesNo(v.Within),
			table.Text(whyAffected(v)),
		}
	})}
}

var projectColumns = []string{"project", "jobs_refused", "over_award", "unit", "at_todays_rates", "would_be"}

// sendProjects has a row for each unit of an affected project. What is not about a unit stands in the first.
func sendProjects(w http.ResponseWriter, r *http.Request, v View) {
	if v.replay.Result == nil {
		ui.Refuse(w, r, http.StatusConflict, "No result yet", "The draft has no finished replay. Open its review, and download the list from there.")
		return
	}
	ui.SendList(w, r, table.Table{Name: "Impact", Columns: projectColumns, Rows: table.Several(v.replay.Result.Affected, func(p impact.Project) []table.Row {
		overruns := job.Each(p.Overruns, func(o impact.Overrun) string { return "by " + o.By.ExactIn(o.Unit) + " in " + o.Period.String() })
		first := table.Row{table.Text(p.Code), table.Count(p.Refused), table.Text(strings.Join(overruns, "; "))}
		rows := job.Each(p.Charges, func(c impact.Charges) table.Row {
			return table.Row{table.Text(p.Code), {}, {}, table.Text(c.Unit), table.Amount(c.Now), table.Amount(c.Draft)}
		})
		if len(rows) == 0 {
			return []table.Row{first}
		}
		copy(rows[0], first)
		return rows
	})})
}

// file has the lines of the preview if there is one, and otherwise the re-pricings that were posted.
func (v repricing) file(s *site.Site) table.Table {
	if v.preview != nil {
		columns := []string{"project", "first_day", "last_day", "unit", "jobs", "charged", "would_be"}
		lines := slices.Concat(v.preview.Lines, v.preview.UnfundedLines)
		return table.Table{Name: "Re-pricing preview", Columns: columns, Rows: table.Each(lines, func(l reprice.Line) table.Row {
			return table.Row{
				table.Text(l.Project.Code), table.Day(l.Period.First), table.Day(l.Period.Last), table.Text(l.Unit), table.Count(l.Runs),
				table.Amount(l.Charged), table.Amount(l.Repriced),
			}
		})}
	}
	columns := []string{"first_day", "last_day", "revision", "reason", "by", "at"}
	return table.Table{Name: "Re-pricings", Columns: columns, Rows: table.Each(v.past, func(r reprice.Repricing) table.Row {
		return table.Row{table.Day(r.First), table.Day(r.Last), table.Count(r.Revision), table.Text(r.Reason), table.Text(r.By), table.Time(s.Local(r.At))}
	})}
}
