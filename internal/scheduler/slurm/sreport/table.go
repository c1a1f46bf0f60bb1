package sreport

import (
	"encoding/csv"
	"regexp"
	"slices"
	"strings"

	"gpuportal/internal/job"
)

// column is a heading, in lower case.
type column string

const (
	cluster  column = "cluster"
	account  column = "account"
	login    column = "login"
	proper   column = "proper name"
	tresName column = "tres name"
	used     column = "used"
	energy   column = "energy"
)

type table struct {
	// order is empty if neither a banner nor the columns tell it.
	order   order
	columns []column
	rows    []row
}

type row struct {
	line  int
	cells []string
}

func (t table) has(c column) bool { return slices.Contains(t.columns, c) }

// cell is empty for a column that the report lacks.
func (t table) cell(r row, c column) string {
	at := slices.Index(t.columns, c)
	if at < 0 {
		return ""
	}
	return r.cells[at]
}

var (
	headingLine = regexp.MustCompile(`(?i)\baccount\b.*\bused\b|\bused\b.*\baccount\b`)
	dashes      = regexp.MustCompile(`-+`)
)

// isRule is true of a line of dashes, of a Markdown fence, and of what a spreadsheet makes of an empty row.
func isRule(l line) bool { return strings.Trim(l.text, "- \t,;|\"`") == "" }

func readTable(lines []line, o order) (t table, err error) {
	at := slices.IndexFunc(lines, func(l line) bool { return headingLine.MatchString(l.text) })
	if at < 0 {
		return readBare(slices.DeleteFunc(lines, isRule))
	}
	heading := lines[at].text
	split := splitterOf(heading)
	switch {
	case split != nil:
	case at+1 < len(lines) && isRule(lines[at+1]):
		split = splitFixed(dashes.FindAllStringIndex(lines[at+1].text, -1))
	default:
		return t, refuse(InReport, "line %d has headings whose columns cannot be told apart; make the report with -P", lines[at].number)
	}
	t.order = o
	t.columns = job.Each(split(heading), func(name string) column { return column(strings.ToLower(strings.TrimSpace(name))) })
	if !t.has(account) || !t.has(used) {
		return t, refuse(InReport, "line %d lacks the column Account or Used; make the report with -P and without format=", lines[at].number)
	}
	t.rows, err = splitRows(slices.DeleteFunc(lines[at+1:], isRule), split, len(t.columns))
	return t, err
}

func splitRows(lines []line, split func(string) []string, columns int) ([]row, error) {
	rows := make([]row, len(lines))
	for i, l := range lines {
		rows[i] = row{l.number, job.Each(split(l.text), strings.TrimSpace)}
		if len(rows[i].cells) != columns {
			return nil, refuse(InReport, "line %d is not a row of %s: %s", l.number, job.Count(columns, "column"), job.Quote(l.text))
		}
	}
	return rows, nil
}

// splitterOf finds the separator in a line, and is nil if there is none.
func splitterOf(text string) func(string) []string {
	at := strings.IndexAny(text, "\t,;")
	switch {
	case strings.Contains(text, "|"):
		return func(text string) []string { return strings.Split(strings.TrimSpace(text), "|") }
	case at >= 0:
		return splitCSV(rune(text[at]))
	}
	return nil
}

// splitCSV reads a report that has been through a spreadsheet.
func splitCSV(separator rune) func(string) []string {
	return func(text string) []string {
		reader := csv.NewReader(strings.NewReader(text))
		reader.Comma = separator
		cells, _ := reader.Read() // A row that cannot be read has too few cells.
		return cells
	}
}

// splitFixed returns nothing for a line that does not fit the columns. sreport counts their widths in bytes.
func splitFixed(columns [][]int) func(string) []string {
	return func(text string) (cells []string) {
		text += " "
		for _, c := range columns {
			if c[1] >= len(text) || text[c[1]] != ' ' {
				return nil
			}
			cells = append(cells, text[c[0]:c[1]])
		}
		return cells
	}
}
