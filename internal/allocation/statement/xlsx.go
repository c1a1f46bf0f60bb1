package statement

import (
	"archive/zip"
	"context"
	"errors"
	"io"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"

	"gpuportal/internal/job"
)

// exactDigits is how many significant digits a spreadsheet's number keeps.
const exactDigits = 15

// WriteXLSX writes every line of the statement as a workbook, whose rows wait in a temporary file and not in memory.
// Lines that one sheet cannot hold go on to the next.
func (st *Statement) WriteXLSX(ctx context.Context, w io.Writer) error {
	return st.writeXLSX(ctx, w, excelize.TotalRows)
}

func (st *Statement) writeXLSX(ctx context.Context, w io.Writer, sheetRows int) (err error) {
	b := &book{File: excelize.NewFile()}
	defer func() { err = errors.Join(err, b.Close()) }()
	if err := b.begin(); err != nil {
		return err
	}
	err = st.eachLine(ctx, func(l line) error {
		if b.rows == sheetRows {
			if err := b.nextSheet(); err != nil {
				return err
			}
		}
		return b.addRow(job.Each(st.cells(l), b.value))
	})
	if err != nil {
		return err
	}
	if err := b.sheet.Flush(); err != nil {
		return err
	}
	// Left to itself, excelize gathers the whole archive in memory first.
	b.SetZipWriter(func(io.Writer) excelize.ZipWriter { return zip.NewWriter(w) })
	return b.Write(io.Discard)
}

type book struct {
	*excelize.File
	sheet                *excelize.StreamWriter
	rows                 int
	titleStyle, dayStyle int
}

const sheetName = "Statement"

func (b *book) begin() error {
	var titleErr, dayErr error
	b.titleStyle, titleErr = b.NewStyle(&excelize.Style{Font: &excelize.Font{Bold: true}})
	b.dayStyle, dayErr = b.NewStyle(&excelize.Style{CustomNumFmt: new("yyyy-mm-dd")})
	if err := errors.Join(titleErr, dayErr, b.SetSheetName(b.GetSheetName(0), sheetName)); err != nil {
		return err
	}
	return b.openSheet(sheetName)
}

func (b *book) nextSheet() error {
	if err := b.sheet.Flush(); err != nil {
		return err
	}
	name := sheetName + " " + strconv.Itoa(b.SheetCount+1)
	if _, err := b.NewSheet(name); err != nil {
		return err
	}
	return b.openSheet(name)
}

func (b *book) openSheet(name string) (err error) {
	if b.sheet, err = b.NewStreamWriter(name); err != nil {
		return err
	}
	titles := make([]any, len(columns))
	for i, c := range columns {
		titles[i] = excelize.Cell{StyleID: b.titleStyle, Value: c.title}
		if err := b.sheet.SetColWidth(i+1, i+1, c.width); err != nil {
			return err
		}
	}
	if err := b.sheet.SetPanes(&excelize.Panes{Freeze: true, YSplit: 1, TopLeftCell: "A2", ActivePane: "bottomLeft"}); err != nil {
		return err
	}
	b.rows = 0
	return b.addRow(titles)
}

func (b *book) addRow(values []any) error {
	b.rows++
	return b.sheet.SetRow("A"+strconv.Itoa(b.rows), values)
}

// value gives an amount as a number if that keeps every digit, and otherwise as text. Text is never a formula.
func (b *book) value(c cell) any {
	switch {
	case c.number != nil:
		text := c.number.String()
		number, err := strconv.ParseFloat(text, 64)
		if digits := strings.TrimLeft(strings.Replace(text, ".", "", 1), "-0"); err != nil || len(digits) > exactDigits {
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
