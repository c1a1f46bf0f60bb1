package project

import (
	"cmp"
	"context"
	"maps"
	"math"
	"net/http"
	"slices"

	"gpuportal/internal/allocation"
	"gpuportal/internal/job"
	"gpuportal/internal/table"
	"gpuportal/web/ui"
)

const listEntries = "entries"

func entriesFile(ctx context.Context, entries []allocation.Entry) table.Table {
	p, at := Of(ctx), ui.VisitOf(ctx).Site
	columns := []string{"project", "entry", "unit", "amount", "first_day", "last_day", "reason", "by", "at"}
	return table.Table{Name: "Entries", Columns: columns, Rows: table.Each(entries, func(e allocation.Entry) table.Row {
		return table.Row{
			table.Text(p.Code), table.Text(entryName(e, p.Rights)), table.Text(e.Unit), table.Amount(e.Amount),
			table.Day(e.Period.First), table.Day(e.Period.Last), table.Text(e.Reason), table.Text(e.By), table.Time(at.Local(e.At)),
		}
	})}
}

// membersFile has a row for each stay. That of a current member has one for each unit in which they have spent or have a cap.
func membersFile(ctx context.Context, members allocation.Members, v spending) table.Table {
	columns := []string{"project", "user", "name", "role", "joined", "left_on", "unit", "spent", "cap"}
	return table.Table{Name: "Members", Columns: columns, Rows: table.Several(members, func(m allocation.Member) (rows []table.Row) {
		stay := table.Row{table.Text(Of(ctx).Code), table.Text(m.User), table.Text(m.Name), table.Text(m.Role.String()), table.Day(m.Joined), table.Day(m.Left)}
		for _, c := range v.capsOf(m) {
			rows = append(rows, slices.Concat(stay, table.Row{table.Text(c.Unit), table.Amount(c.Spent), table.Amount(c.Limit)}))
		}
		for _, t := range v.uncapped(m) {
			rows = append(rows, slices.Concat(stay, table.Row{table.Text(t.Unit), table.Amount(t.Amount)}))
		}
		if len(rows) == 0 || !m.Current() {
			return []table.Row{stay}
		}
		return rows
	})}
}

// MostRequests is how many a request is to list: all for a file, and otherwise the usual number.
func MostRequests(r *http.Request) int {
	if ui.WantsFile(r) {
		return math.MaxInt32
	}
	return allocation.MostRequests
}

var requestColumns = []string{
	"request", "site", "project", "title", "kind", "sent_by", "sent_at", "first_day", "last_day", "justification",
	"state", "decided_by", "decided_at", "reason", "awarded_first_day", "awarded_last_day", "unit", "asked", "awarded",
}

// RequestsFile has a row for each unit that a request asks for or was given.
func RequestsFile(ctx context.Context, requests []allocation.Request) table.Table {
	return table.Table{Name: "Requests", Columns: requestColumns, Rows: table.Several(requests, func(r allocation.Request) []table.Row {
		at, d := siteOf(ctx, r), cmp.Or(r.Decision, &allocation.Decision{Outcome: "waiting"})
		units := allocation.Amounts{}
		maps.Copy(units, r.Terms.Amounts)
		maps.Copy(units, d.Terms.Amounts)
		return job.Each(units.Units(), func(unit string) table.Row {
			return table.Row{
				table.Count(r.ID), table.Text(at.ID), table.Text(r.Project.Code), table.Text(r.Project.Title), table.Text(string(r.Kind)),
				table.Text(r.Requester), table.Time(at.Local(r.At)), table.Day(r.Terms.Span.First), table.Day(r.Terms.Span.Last), table.Text(r.Justification),
				table.Text(d.Outcome), table.Text(d.By), table.Time(at.Local(d.At)), table.Text(d.Reason), table.Day(d.Terms.Span.First), table.Day(d.Terms.Span.Last),
				table.Text(unit), table.Amount(r.Terms.Amounts[unit]), table.AmountIf(d.Terms.Amounts[unit], len(d.Terms.Amounts) > 0),
			}
		})
	})}
}
