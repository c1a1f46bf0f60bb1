package sheet

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/xuri/excelize/v2"

	"gpuportal/internal/job"
)

const (
	maxUnpacked = 16 * job.MiB
	// lastRow allows for rows that are formatted but empty.
	lastRow = 10 * MaxRows
)

// readWorkbook reads the one visible sheet that has a header.
func readWorkbook(content []byte, units []string) (table, error) {
	book, err := excelize.OpenReader(bytes.NewReader(content), excelize.Options{UnzipSizeLimit: int64(maxUnpacked), UnzipXMLSizeLimit: int64(maxUnpacked)})
	if err != nil || book.SheetCount == 0 {
		return table{}, fmt.Errorf("the file is not an .xlsx workbook, is damaged, or unpacks to more than %s", maxUnpacked)
	}
	defer book.Close()
	var found table
	var names []string
	for _, name := range book.GetSheetList() {
		if visible, err := book.GetSheetVisible(name); err != nil || !visible {
			continue
		}
		records, err := shownCells(book, name)
		h, at := findHeader(records, units)
		// A sheet of notes may have the word in a cell of its own.
		if h.size() > 1 {
			if err != nil {
				return table{}, err
			}
			found, names = table{h, records[at+1:]}, append(names, name)
		}
	}
	switch len(names) {
	case 0:
		return table{}, errNoHeader
	case 1:
		return found, addNumbers(book, names[0], found)
	}
	return table{}, fmt.Errorf("the sheets %s and %s both list projects; load one at a time", job.Quote(names[0]), job.Quote(names[1]))
}

// shownCells also returns the records that come before a fault.
func shownCells(book *excelize.File, name string) (records []record, err error) {
	rows, err := book.Rows(name)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for line := 1; rows.Next(); line++ {
		texts, err := rows.Columns()
		switch {
		case err != nil:
			return records, fmt.Errorf("row %d is damaged: %w", line, err)
		case line > lastRow:
			return records, errTooManyRows
		case len(texts) > maxColumns:
			return records, fmt.Errorf("row %d has more than %d columns", line, maxColumns)
		}
		r := recordOf(line, texts)
		if !r.empty() {
			records = append(records, r)
		}
	}
	return records, rows.Error()
}

// addNumbers looks behind the format of each date and amount, which may round it or write it ambiguously.
func addNumbers(book *excelize.File, name string, t table) error {
	props, err := book.GetWorkbookProps()
	if err != nil {
		return err
	}
	from1904 := props.Date1904 != nil && *props.Date1904
	places := append(t.header.datePlaces(), t.header.amountPlaces()...)
	for _, r := range t.records {
		for _, at := range places {
			if at < len(r.cells) {
				if err := r.cells[at].addNumber(book, name, at+1, r.line, from1904); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (c *cell) addNumber(book *excelize.File, name string, col, row int, from1904 bool) error {
	place, placeErr := excelize.CoordinatesToCellName(col, row)
	kind, kindErr := book.GetCellType(name, place)
	raw, rawErr := book.GetCellValue(name, place, excelize.Options{RawCellValue: true})
	formula, formulaErr := book.GetCellFormula(name, place)
	if err := errors.Join(placeErr, kindErr, rawErr, formulaErr); err != nil {
		return fmt.Errorf("the cell %s is damaged: %w", place, err)
	}
	if raw == "" && formula != "" {
		if result, err := book.CalcCellValue(name, place); err != nil || result != "" {
			return fmt.Errorf("the formula in %s has no saved result; open the file in a spreadsheet program and save it", place)
		}
	}
	if kind == excelize.CellTypeDate {
		c.text = raw
	}
	if value, err := strconv.ParseFloat(raw, 64); err == nil && (kind == excelize.CellTypeNumber || kind == excelize.CellTypeUnset) {
		// A spreadsheet's own arithmetic leaves noise past 15 digits.
		value, _ = strconv.ParseFloat(strconv.FormatFloat(value, 'g', 15, 64), 64)
		c.number = strconv.FormatFloat(value, 'f', -1, 64)
		if date, err := excelize.ExcelDateToTime(value, from1904); err == nil {
			c.asDate = date.Format(time.DateOnly)
		}
	}
	return nil
}
