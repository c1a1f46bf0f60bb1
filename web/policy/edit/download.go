package edit

import (
	"gpuportal/internal/site"
	"gpuportal/internal/table"
	"gpuportal/web/policy/edit/parts"
)

// settingsFile has a row for each field that is set.
func settingsFile(s *site.Site) table.Table {
	columns := []string{"kind", "name", "setting", "value", "status"}
	return table.Table{Name: "Settings", Columns: columns, Rows: table.Several(parts.Kinds, func(kind *parts.Kind) (rows []table.Row) {
		for _, part := range kind.Parts(s) {
			for _, f := range part.Fields() {
				if f.Words() != "" {
					rows = append(rows, table.Row{
						table.Text(kind.Title), table.Text(part.Name()), table.Text(f.Label), table.Text(f.Words()), table.Text(s.Statuses.At(part.PathOf(f))),
					})
				}
			}
		}
		return rows
	})}
}
