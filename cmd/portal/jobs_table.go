package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"gpuportal/internal/job"
	"gpuportal/internal/usage"
	"gpuportal/web/api"
)

const noPrice = "no price"

// jobRow is a line of the table of jobs. Its note goes under the table.
type jobRow struct {
	server, id, name, project, state, ended, cost, atMost, unit, note string
}

func liveRow(j api.ListedJob) jobRow {
	row := jobRow{server: j.Server, id: j.ID, name: j.Name, project: j.Project, state: string(j.State), cost: noPrice, note: j.Caveat}
	if j.IsArray {
		row.id += "[]"
		row.note = strings.TrimSpace("An array, with " + runningAndWaiting(j.Running, j.Waiting) + ". " + j.Caveat)
	}
	switch {
	case j.CannotRun != nil && j.Running == 0:
		row.state, row.cost, row.note = "cannot run", "", j.CannotRun.Message
	case j.Cost != nil:
		row.unit = j.Cost.Unit
		row.cost = j.Cost.SoFar.Figure(row.unit)
		row.atMost = mostFigure(j.Cost.AtMost, row.unit)
	}
	return row
}

func (at siteJobs) runRow(r api.Run) jobRow {
	state := cmp.Or(strings.ReplaceAll(string(r.EndState), "_", " "), "ended")
	row := jobRow{server: r.Server, id: r.Job, name: r.Name, project: r.Project, state: state, ended: at.local(r.End).Format("Jan 02 15:04"), cost: noPrice}
	if at.From.Time().Year() != at.To.Time().Year() && at.To-at.From > 300 {
		row.ended = r.Day.String() // A day and a month could be of either year.
	}
	if r.Unpriced != nil {
		row.note = r.Unpriced.Reason
	}
	c := r.Charge
	if c == nil {
		return row
	}
	row.cost, row.unit = c.Drawn.Figure(c.Unit), c.Unit
	switch {
	case c.Prepaid:
		row.note = "A prepaid block covered its price of " + c.Amount.DisplayIn(c.Unit) + "."
	case !c.Refunded.IsZero():
		row.note = fmt.Sprintf("Its price was %s, of which %s was refunded.", c.Amount.DisplayIn(c.Unit), c.Refunded.Figure(c.Unit))
	}
	return row
}

// jobTable lists the live jobs and then the finished runs, with their notes below.
func (at siteJobs) jobTable() string {
	rows := append(job.Each(at.Jobs, liveRow), job.Each(at.Runs, at.runRow)...)
	// Each server numbers its own jobs.
	severalServers := slices.ContainsFunc(rows, func(r jobRow) bool { return r.server != rows[0].server })
	var cells [][]string
	var notes []string
	noted := map[string][]string{}
	for _, r := range rows {
		if severalServers {
			r.id += "." + r.server
		}
		if r.note != "" {
			if noted[r.note] == nil {
				notes = append(notes, r.note)
			}
			noted[r.note] = append(noted[r.note], r.id)
			r.id += " *"
		}
		cells = append(cells, []string{r.id, r.name, r.project, r.state, r.ended, r.cost, r.atMost, r.unit})
	}
	text := fitTable([]column{
		{heading: "JOB"}, {heading: "NAME", canBeCut: true}, {heading: "PROJECT", canBeCut: true}, {heading: "STATE"}, {heading: "ENDED"},
		{heading: "COST", figures: true}, {heading: "AT MOST", figures: true}, {heading: "UNIT", canBeCut: true},
	}, cells)
	below := job.Each(notes, func(note string) string { return paragraph("* " + job.SomeOf(noted[note]) + ": " + note) })
	return text + strings.Join(below, "")
}

// tallyRow holds the finished and the live jobs of one name and unit.
type tallyRow struct {
	usage.TallyKey
	finished api.RunTally
	live     api.LiveTally
}

func joinTallies(finished []api.RunTally, live []api.LiveTally) []tallyRow {
	rows := map[usage.TallyKey]tallyRow{}
	for _, t := range finished {
		key := usage.TallyKey{Name: t.Name, Unit: t.Unit}
		rows[key] = tallyRow{TallyKey: key, finished: t}
	}
	for _, t := range live {
		key := usage.TallyKey{Name: t.Name, Unit: t.Unit}
		rows[key] = tallyRow{key, rows[key].finished, t}
	}
	return slices.SortedFunc(maps.Values(rows), func(a, b tallyRow) int { return a.Compare(b.TallyKey) })
}

func (r tallyRow) liveJobs() int { return r.live.Running + r.live.Waiting }

// cost is what the finished runs drew, and the live jobs have cost so far.
func (r tallyRow) cost() job.Amount { return r.finished.Drawn.Add(r.live.SoFar) }

// atMost is the cost once the live jobs have used their time limits. It is nil if that is not known.
func (r tallyRow) atMost() *job.Amount {
	if r.live.AtMost == nil {
		return nil
	}
	return new(r.finished.Drawn.Add(*r.live.AtMost))
}

func nameTable(rows []tallyRow) string {
	return fitTable([]column{
		{heading: "NAME", canBeCut: true}, {heading: "FINISHED", figures: true}, {heading: "RUNNING", figures: true}, {heading: "WAITING", figures: true},
		{heading: "COST", figures: true}, {heading: "AT MOST", figures: true}, {heading: "UNIT", canBeCut: true},
	}, job.Each(rows, tallyRow.cells))
}

func (r tallyRow) cells() []string {
	cost, atMost := noPrice, ""
	if r.Unit != "" {
		cost = r.cost().Figure(r.Unit)
	}
	if r.Unit != "" && r.liveJobs() > 0 {
		atMost = mostFigure(r.atMost(), r.Unit)
	}
	return []string{cmp.Or(r.Name, "(no name)"), countCell(int(r.finished.Runs)), countCell(r.live.Running), countCell(r.live.Waiting), cost, atMost, r.Unit}
}

func countCell(n int) string {
	if n == 0 {
		return ""
	}
	return job.Number(n)
}

func mostFigure(amount *job.Amount, unit string) string {
	if amount == nil {
		return "no limit"
	}
	return amount.Figure(unit)
}

func runningAndWaiting(running, waiting int) string {
	return fmt.Sprintf("%s running and %s waiting", job.Number(running), job.Number(waiting))
}
