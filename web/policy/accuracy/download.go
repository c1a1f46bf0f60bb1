package accuracy

import (
	"strings"

	"gpuportal/internal/accuracy"
	"gpuportal/internal/job"
	"gpuportal/internal/table"
	"gpuportal/internal/usage/backtest"
)

// file has a row for each verdict, and then one for each cause.
func file(r *accuracy.Reading) table.Table {
	var rows []table.Row
	for _, share := range r.Shares() {
		rows = append(rows, table.Row{table.Text("verdict"), table.Text(share.Verdict.Title()), table.Count(share.Runs), table.Text(share.Meaning)})
	}
	for _, c := range r.Causes {
		examples := job.Each(c.Examples, func(e backtest.Example) string { return e.Job })
		rows = append(rows, table.Row{
			table.Text("cause"), table.Text(c.Verdict.Title()), table.Count(c.Runs), table.Text(c.Summary), table.Text(c.Setting), table.Text(strings.Join(examples, "; ")),
		})
	}
	return table.Table{Name: "Accuracy", Columns: []string{"kind", "estimate", "runs", "meaning", "setting", "example_jobs"}, Rows: table.Given(rows)}
}
