package ledger

import (
	"slices"
	"strings"

	"gpuportal/internal/allocation/statement"
	"gpuportal/internal/books"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
	"gpuportal/internal/table"
)

func monthsTable(at *site.Site, months []books.MonthStatus) table.Table {
	return table.Table{Name: "Months", Columns: []string{"month", "state", "history"}, Rows: table.Each(months, func(m books.MonthStatus) table.Row {
		return table.Row{table.Text(m.Month.String()), table.Text(m.State), table.Text(strings.Join(m.History(at), " "))}
	})}
}

func statementsTable(statements []books.Issued) table.Table {
	columns := []string{"statement", "month", "project", "withdrawn", "unit", "charged", "money", "currency"}
	return table.Table{Name: "Statements", Columns: columns, Rows: table.Several(statements, func(st books.Issued) []table.Row {
		names := table.Row{table.Count(st.Number), table.Text(st.Closing.Month.String()), table.Text(st.Code), table.YesNo(st.Closing.Reopening != nil)}
		if len(st.Totals) == 0 {
			return []table.Row{names}
		}
		return job.Each(st.Totals, func(t statement.Total) table.Row {
			return slices.Concat(names, table.Row{table.Text(t.Unit), table.Amount(t.Charged), table.AmountIf(t.Money, t.Currency != ""), table.Text(t.Currency)})
		})
	})}
}
