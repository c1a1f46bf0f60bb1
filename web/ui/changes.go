package ui

import (
	"gpuportal/internal/audit"
	"gpuportal/internal/table"
)

// ChangesFile has the whole of a record of changes, which read gives from a place on in pages of a size.
func ChangesFile(read func(before int64, most int) (audit.Page, error)) table.Table {
	const pageSize = 1000
	events := func(before int64) ([]audit.Event, int64, error) {
		page, err := read(before, pageSize)
		return page.Events, page.Next, err
	}
	columns := []string{"at", "by", "site", "project", "kind", "change", "reason"}
	return table.Table{Name: "Changes", Columns: columns, Rows: table.Paged(events, func(e audit.Event) table.Row {
		return table.Row{
			table.Time(e.At.UTC()), table.Text(e.Who.Name), table.Text(e.Site), table.Text(e.ProjectCode), table.Text(e.Kind),
			table.Text(e.Summary), table.Text(e.Reason),
		}
	})}
}
