package books

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"gpuportal/internal/job"
	"gpuportal/internal/table"
)

// File returns the export as a file. A closed month's is the one that was written at closing.
func (e Export) File(format table.Format) ([]byte, error) {
	if e.files != nil {
		return e.files[format], nil
	}
	var file bytes.Buffer
	err := e.Table().Write(&file, format)
	return file.Bytes(), err
}

// Table lays its lines out in columns.
func (e Export) Table() table.Table {
	var member []string
	if e.By == ByMember {
		member = []string{"member", "user"}
	}
	columns := slices.Concat([]string{"project", "title", "cost_centre", "grant_reference"}, member,
		[]string{"unit", "charged", "late", "prepaid", "money", "currency", "runs", "gpu_hours", "statement", "from", "to", "note"})
	return table.Table{Name: "Charges by " + string(e.By), Columns: columns, Rows: table.Each(e.Lines, e.row)}
}

// FileName is what to save it as.
func (e Export) FileName(format table.Format) string {
	return e.Site + "_" + e.Span.First.String() + "_" + e.Span.Last.String() + "_by_" + string(e.By) + "." + string(format)
}

func (e Export) row(l Line) table.Row {
	p := l.Project
	row := table.Row{table.Text(p.Code), table.Text(p.Title), table.Text(p.CostCentre), table.Text(p.GrantReference)}
	if e.By == ByMember {
		row = append(row, table.Text(l.Member.Name), table.Text(strings.Join(l.Member.Users, " ")))
	}
	var note string
	if p.ID == 0 {
		note = "no project"
	}
	return append(row, table.Text(l.Unit), table.Amount(l.Charged), table.Amount(l.Late), table.Amount(l.Prepaid),
		table.AmountIf(l.Money, l.Currency != ""), table.Text(l.Currency), table.Count(l.Runs), table.Amount(l.GPUHours()),
		table.Text(strings.Join(job.Each(l.Statements, strconv.Itoa), " ")), table.Day(e.Span.First), table.Day(e.Span.Last), table.Text(note))
}

// GPUHours returns the GPU time that its runs held.
func (l Line) GPUHours() job.Amount { return job.GPUHours(l.GPUSeconds).Round(job.ChargePlaces) }
