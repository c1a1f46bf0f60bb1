package table

import (
	"archive/zip"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/xuri/excelize/v2"

	"gpuportal/internal/job"
)

const (
	// exactDigits is how many significant digits a spreadsheet's number keeps.
	exactDigits = 15
	sheetRows   = excelize.TotalRows
	// The widths of columns come before the rows in a sheet, so they are fitted to the first few.
	measuredRows      = 200
	narrowest, widest = 12, 60
)

// writeXLSX keeps the rows in a temporary file and not in memory. Those that one sheet cannot hold go on to the next.
func (t Table) writeXLSX(w io.Writer, sheetRows int) (err error) {
	b := &book{File: excelize.NewFile(), table: t, sheetRows: sheetRows}
	defer func() { err = errors.Join(err, b.Close()) }()
	var titleErr, dayErr error
	b.titleStyle, titleErr = b.NewStyle(&excelize.Style{Font: &excelize.Font{Bold: true}})
	b.dayStyle, dayErr = b.NewStyle(&excelize.Style{CustomNumFmt: new("yyyy-mm-dd")})
	if err := errors.Join(titleErr, dayErr, b.SetSheetName(b.GetSheetName(0), t.Name)); err != nil {
		return err
	}
	if err := t.Rows(b.add); err != nil {
		return err
	}
	if b.sheet == nil {
		if err := b.begin(); err != nil {
			return err
		}
	}
	if err := b.sheet.Flush(); err != nil {
		return err
	}
	if err := b.addNotes(); err != nil {
		return err
	}
	// Left to itself, excelize gathers the whole archive in memory first.
	b.SetZipWriter(func(io.Writer) excelize.ZipWriter { return zip.NewWriter(w) })
	return b.Write(io.Discard)
}

type book struct {
	*excelize.File
	table                Table
	titleStyle, dayStyle int
	// first holds the rows that are measured. Until then, sheet is nil.
	first           []Row
	sheet           *excelize.StreamWriter
	rows, sheetRows int
}

func (b *book) add(row Row) error {
	if b.sheet == nil {
		b.first = append(b.first, slices.Clone(row))
		if len(b.first) < measuredRows {
			return nil
		}
		return b.begin()
	}
	if b.rows == b.sheetRows {
		if err := b.nextSheet(); err != nil {
			return err
		}
	}
	return b.setRow(job.Each(row, b.value))
}

func (b *book) begin() error {
	if err := b.openSheet(b.table.Name); err != nil {
		return err
	}
	return Given(b.first)(b.add)
}

func (b *book) nextSheet() error {
	if err := b.sheet.Flush(); err != nil {
		return err
	}
	name := b.table.Name + " " + strconv.Itoa(b.SheetCount+1)
	if _, err := b.NewSheet(name); err != nil {
		return err
	}
	return b.openSheet(name)
}

func (b *book) openSheet(name string) (err error) {
	if b.sheet, err = b.NewStreamWriter(name); err != nil {
		return err
	}
	titles := make([]any, len(b.table.Columns))
	for i, title := range b.table.Columns {
		titles[i] = excelize.Cell{StyleID: b.titleStyle, Value: title}
		if err := b.sheet.SetColWidth(i+1, i+1, b.width(i)); err != nil {
			return err
		}
	}
	if err := b.sheet.SetPanes(&excelize.Panes{Freeze: true, YSplit: 1, TopLeftCell: "A2", ActivePane: "bottomLeft"}); err != nil {
		return err
	}
	b.rows = 0
	return b.setRow(titles)
}

func (b *book) addNotes() error {
	const sheet = "Notes"
	if b.table.Notes == nil {
		return nil
	}
	_, sheetErr := b.NewSheet(sheet)
	wrapped, styleErr := b.NewStyle(&excelize.Style{Alignment: &excelize.Alignment{WrapText: true, Vertical: "top"}})
	return errors.Join(sheetErr, styleErr, b.SetColWidth(sheet, "A", "A", 2*widest), b.SetColStyle(sheet, "A", wrapped), b.SetSheetCol(sheet, "A1", &b.table.Notes))
}

func (b *book) width(column int) float64 {
	const margin = 2
	longest := utf8.RuneCountInString(b.table.Columns[column])
	for _, row := range b.first {
		if column < len(row) {
			longest = max(longest, utf8.RuneCountInString(row[column].String()))
		}
	}
	return float64(min(max(longest+margin, narrowest), widest))
}

func (b *book) setRow(values []any) error {
	b.rows++
	return b.sheet.SetRow("A"+strconv.Itoa(b.rows), values)
}

// value gives an amount as a number if that keeps every digit, and otherwise as text. Text is never a formula.
func (b *book) value(c Cell) any {
	switch {
	case c.number.Set:
		text := c.String()
		number, err := strconv.ParseFloat(text, 64)
		digits := strings.TrimLeft(strings.Replace(text, ".", "", 1), "-0")
		if err != nil || len(digits) > exactDigits {
			return text
		}
		return number
	case c.day != 0:
		return excelize.Cell{StyleID: b.dayStyle, Value: c.day.Time()}
	case c.text == "":
		return nil
	}
	return c.text
}
