package table

import (
	"encoding/csv"
	"io"
	"strings"
)

func (t Table) writeCSV(w io.Writer) error {
	out := csv.NewWriter(w)
	record := make([]string, len(t.Columns))
	write := func(row Row) error {
		clear(record)
		for i, c := range row {
			record[i] = c.inCSV()
		}
		return out.Write(record)
	}
	if err := write(t.titles()); err != nil {
		return err
	}
	if err := t.Rows(write); err != nil {
		return err
	}
	out.Flush()
	return out.Error()
}

// inCSV puts an apostrophe before text that a spreadsheet would take for a formula.
func (c Cell) inCSV() string {
	if strings.IndexAny(strings.TrimSpace(c.text), "=+-@") == 0 {
		return "'" + c.text
	}
	return c.String()
}
