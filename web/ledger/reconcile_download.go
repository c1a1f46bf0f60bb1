package ledger

import (
	"gpuportal/internal/job"
	"gpuportal/internal/table"
	"gpuportal/internal/usage/reconcile"
)

// reconciliationFile has a row for each account, and a column for each cause.
func reconciliationFile(r reconcile.Reconciliation) table.Table {
	causes := reconcile.Causes()
	columns := []string{"account", "start", "end", "tres", "unit", "scheduler", "ledger", "difference"}
	columns = append(columns, job.Each(causes, func(c reconcile.Cause) string { return string(c) })...)
	return table.Table{Name: "Reconciliation", Columns: columns, Rows: table.Each(r.Accounts, func(a reconcile.AccountDifference) table.Row {
		row := table.Row{
			table.Text(a.Account), table.Time(r.Start), table.Time(r.End), table.Text(r.TRES), table.Text(r.Unit),
			table.Amount(a.Scheduler), table.Amount(a.Ledger), table.Amount(a.Difference),
		}
		for _, cause := range causes {
			part, found := job.First(a.Parts, func(p reconcile.DifferencePart) bool { return p.Cause == cause })
			row = append(row, table.AmountIf(part.Amount, found))
		}
		return row
	})}
}
