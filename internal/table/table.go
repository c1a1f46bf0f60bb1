// Package table writes rows of typed cells as CSV or as a workbook. Text is never a formula, and amounts keep every digit.
package table

import (
	"io"
	"time"

	"gpuportal/internal/job"
	"gpuportal/internal/usage"
)

// Table is what one file holds.
type Table struct {
	// Name is that of a workbook's sheet: a few fixed words.
	Name    string
	Columns []string
	Rows    Rows
	// Notes are paragraphs for a sheet of their own. CSV has no place for them.
	Notes []string
}

func (t Table) titles() Row { return job.Each(t.Columns, Text[string]) }

// Row has a cell for each column. Those that it leaves off its end are empty.
type Row []Cell

// Rows hands each row to write as it is read, and stops at the first error.
type Rows func(write func(Row) error) error

// Each gives a row for each item.
func Each[T any](items []T, row func(T) Row) Rows {
	return func(write func(Row) error) error {
		for _, item := range items {
			if err := write(row(item)); err != nil {
				return err
			}
		}
		return nil
	}
}

// Paged is Each for items that are read a page at a time. The first page is at the zero place, and the last leads back to it.
func Paged[T any, Place comparable](read func(Place) ([]T, Place, error), row func(T) Row) Rows {
	return func(write func(Row) error) error {
		var start, at Place
		for {
			items, next, err := read(at)
			if err != nil {
				return err
			}
			if err := Each(items, row)(write); err != nil || next == start {
				return err
			}
			at = next
		}
	}
}

// Several is Each for items that have any number of rows, such as one for each unit.
func Several[T any](items []T, rows func(T) []Row) Rows {
	return func(write func(Row) error) error {
		for _, item := range items {
			if err := Given(rows(item))(write); err != nil {
				return err
			}
		}
		return nil
	}
}

// Given hands over rows that are made already.
func Given(rows []Row) Rows { return Each(rows, func(row Row) Row { return row }) }

// Format is a kind of file, and its extension.
type Format string

// The formats.
const (
	CSV  Format = "csv"
	XLSX Format = "xlsx"
)

// MediaType is what HTTP calls the format.
func (f Format) MediaType() string {
	if f == XLSX {
		return "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
	}
	return "text/csv; charset=utf-8"
}

// Write writes the whole table.
func (t Table) Write(w io.Writer, f Format) error {
	if f == XLSX {
		return t.writeXLSX(w, sheetRows)
	}
	return t.writeCSV(w)
}

// Cell holds text, a number or a date. The zero cell is empty.
type Cell struct {
	text   string
	number job.Optional[job.Amount]
	day    usage.Day
}

// Text is a cell that stays text, whatever it looks like.
func Text[T ~string](text T) Cell { return Cell{text: string(text)} }

// Amount is a cell with every digit of a number.
func Amount(a job.Amount) Cell { return AmountIf(a, true) }

// AmountIf is Amount, or an empty cell where the amount is not known.
func AmountIf(a job.Amount, known bool) Cell {
	return Cell{number: job.Optional[job.Amount]{Value: a, Set: known}}
}

// Count is a cell with a whole number.
func Count[N ~int | ~int32 | ~int64](n N) Cell { return Amount(job.Whole(int64(n))) }

// Day is a cell with a date. The zero day leaves it empty.
func Day(day usage.Day) Cell { return Cell{day: day} }

// Time is a cell with a moment and its zone, which a spreadsheet's own times cannot hold. The zero time leaves it empty.
func Time(t time.Time) Cell {
	if t.IsZero() {
		return Cell{}
	}
	return Text(t.Format(time.RFC3339))
}

// YesNo is a cell that says yes or no.
func YesNo(yes bool) Cell {
	if yes {
		return Text("yes")
	}
	return Text("no")
}

// String is what the cell shows.
func (c Cell) String() string {
	switch {
	case c.number.Set:
		return c.number.Value.String()
	case c.day != 0:
		return c.day.String()
	}
	return c.text
}
