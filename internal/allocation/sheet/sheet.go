// Package sheet reads projects, members and awards from a CSV or XLSX file, as people keep them.
package sheet

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gpuportal/internal/allocation"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// The limits of a file.
const (
	MaxSize  = 1 * job.MiB
	MaxRows  = 5_000
	MaxNames = 10_000

	maxColumns = 100
)

// Options settle what a file leaves ambiguous. Left zero, the file's other cells must settle it.
type Options struct {
	// Dates is DayFirst, MonthFirst or YearFirst, and Decimals is Point or Comma.
	Dates, Decimals Convention
	// Award is one of the sheet's AwardChoices, or NoAward.
	Award string
}

// Sheet is a file that has been read.
type Sheet struct {
	Rows []allocation.Row
	// Notes say what of the file is not read, and which of its cells settled what others left ambiguous.
	Notes []string
	// AwardChoices are the headings that the award could be under, where that is in doubt.
	AwardChoices []string
}

// cell is text as a spreadsheet shows it.
type cell struct {
	text string
	// number is set where a workbook holds one, which no convention then affects. asDate is that number as a date.
	number, asDate string
}

type record struct {
	line  int
	cells []cell
	// overlong says that a line of a CSV file has more cells than the header.
	overlong bool
}

func recordOf(line int, texts []string) record {
	return record{line: line, cells: job.Each(texts, func(text string) cell { return cell{text: tidy(text)} })}
}

// cell is empty where the record ends before that place.
func (r record) cell(at int) cell {
	if at >= len(r.cells) {
		return cell{}
	}
	return r.cells[at]
}

func (r record) filled() (cells int) {
	for _, c := range r.cells {
		if c.text != "" {
			cells++
		}
	}
	return cells
}

func (r record) empty() bool { return r.filled() == 0 }

// table is a header and the records under it.
type table struct {
	header  header
	records []record
}

// Read reads a file for a site. Its error is a fault of the whole file, in words for its sender; each row has its own.
// An error that comes with AwardChoices is settled by choosing one.
func Read(content []byte, at *site.Site, options Options) (Sheet, error) {
	t, err := readTable(content, at.Units())
	if err != nil {
		return Sheet{}, err
	}
	if err := t.header.check(); err != nil {
		return Sheet{}, err
	}
	t.records = slices.DeleteFunc(t.records, func(r record) bool { return r.empty() || t.header.repeatedBy(r) })
	if len(t.records) > MaxRows {
		return Sheet{}, errTooManyRows
	}
	var s Sheet
	if s.AwardChoices, err = t.chooseColumns(options.Award, at.Units()); err != nil {
		return s, err
	}
	s.Notes = t.header.notes()
	s.addRows(newRowReader(t, at, options), t.records)
	names := 0
	for _, row := range s.Rows {
		names += len(row.Members)
	}
	switch {
	case names > MaxNames:
		return Sheet{}, fmt.Errorf("the file names more than %s members; split it", job.Number(MaxNames))
	case len(s.Rows) == 0:
		return Sheet{}, errors.New("the file has no rows under its header")
	}
	return s, nil
}

// addRows leaves out the records that are no project's, and names them in a note.
func (s *Sheet) addRows(reader *rowReader, records []record) {
	var above tally
	var totals, remarks []string
	for _, r := range records {
		row := reader.read(r)
		switch reader.kindOf(row, &above) {
		case totalRow:
			totals = append(totals, strconv.Itoa(r.line))
			above.sinceTotal = runningSum{}
		case remarkRow:
			remarks = append(remarks, strconv.Itoa(r.line))
		case doubtfulRow:
			row.Faults = []string{"the row could be a project, or a heading or a total; delete it, or name its PI"}
			s.Rows = append(s.Rows, row)
		case projectRow:
			above.add(row)
			s.Rows = append(s.Rows, row)
		}
	}
	s.noteUnread(totals, "total")
	s.noteUnread(remarks, "remark")
	s.Notes = slices.Concat(s.Notes, reader.numbers.notes(), reader.dates.notes())
}

func (s *Sheet) noteUnread(lines []string, noun string) {
	if len(lines) == 1 {
		s.Notes = append(s.Notes, fmt.Sprintf("Row %s is a %s, and is not read.", lines[0], noun))
	} else if len(lines) > 1 {
		s.Notes = append(s.Notes, fmt.Sprintf("Rows %s are %ss, and are not read.", job.List(lines, "and"), noun))
	}
}

var errTooManyRows = fmt.Errorf("the file has more than %s rows; split it", job.Number(MaxRows))

func readTable(content []byte, units []string) (table, error) {
	switch {
	case job.Size(len(content)) > MaxSize:
		return table{}, fmt.Errorf("the file is larger than %s; split it", MaxSize)
	case len(bytes.TrimSpace(content)) == 0:
		return table{}, errors.New("the file is empty")
	case bytes.HasPrefix(content, []byte("PK\x03\x04")):
		return readWorkbook(content, units)
	case bytes.HasPrefix(content, []byte("\xd0\xcf\x11\xe0")):
		return table{}, errors.New("this is an old .xls workbook, or one with a password; save it as a plain .xlsx or as CSV")
	}
	return readCSV(content, units)
}

var invisible = strings.NewReplacer("\u200b", "", "\ufeff", "", "\u200e", "", "\u200f", "")

// tidy drops the blanks and the invisible marks that pasting leaves in a cell.
func tidy(text string) string { return strings.TrimSpace(invisible.Replace(text)) }
