package ledger

import (
	"strings"

	"gpuportal/internal/books"
	"gpuportal/internal/site"
	"gpuportal/internal/table"
)

func monthsTable(at *site.Site, months []books.MonthStatus) table.Table {
	return table.Table{Name: "Months", Columns: []string{"month", "state", "history"}, Rows: table.Each(months, func(m books.MonthStatus) table.Row {
		return table.Row{table.Text(m.Month.String()), table.Text(m.State), table.Text(strings.Join(m.History(at), " "))}
	})}
}

func statementsTable(statements []books.Issued) table.Table {
	columns := []string{"statement", "month", "project", "withdrawn"}
	return table.Table{Name: "Statements", Columns: columns, Rows: table.Each(statements, func(st books.Issued) table.Row {
		return table.Row{table.Count(st.Number), table.Text(st.Closing.Month.String()), table.Text(st.Code), table.YesNo(st.Closing.Reopening != nil)}
	})}
}
