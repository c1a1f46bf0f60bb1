package statement

import (
	"context"
	"encoding/csv"
	"io"
	"strings"

	"gpuportal/internal/job"
)

// WriteCSV writes every line of the statement as it is read from the ledger.
func (st *Statement) WriteCSV(ctx context.Context, w io.Writer) error {
	out := csv.NewWriter(w)
	record := job.Each(columns, func(c column) string { return c.title })
	if err := out.Write(record); err != nil {
		return err
	}
	err := st.eachLine(ctx, func(l line) error {
		for i, c := range st.cells(l) {
			record[i] = c.inCSV()
		}
		return out.Write(record)
	})
	if err != nil {
		return err
	}
	out.Flush()
	return out.Error()
}

// inCSV puts an apostrophe before text that a spreadsheet would take for a formula.
func (c cell) inCSV() string {
	switch {
	case c.number != nil:
		return c.number.String()
	case c.day != 0:
		return c.day.String()
	case strings.IndexAny(strings.TrimSpace(c.text), "=+-@") == 0:
		return "'" + c.text
	}
	return c.text
}
