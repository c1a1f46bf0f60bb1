package sreport

import (
	"slices"
	"strings"
)

var errNoHeadings = refuse(InReport, "the report has no headings, and its rows are not those of sreport's AccountUtilizationByUser "+
	"or UserUtilizationByAccount with their usual columns; make it with -P and without -n")

// Where the first four of the usual columns lie, without -p or -P.
var (
	fixedByAccount = [][]int{{0, 9}, {10, 25}, {26, 35}, {36, 51}}
	fixedByUser    = [][]int{{0, 9}, {10, 19}, {20, 35}, {36, 51}}
)

// readBare reads a report made with -n, which has six columns unless format= chose others.
func readBare(lines []line) (t table, err error) {
	if len(lines) == 0 {
		return t, refuse(InReport, "the report is empty")
	}
	first := lines[0].text
	split := splitterOf(first)
	switch {
	case split != nil:
	case splitFixed(fixedByUser)(first) != nil && first[fixedByUser[1][1]-1] != ' ':
		t.order, split = byUser, splitBare(fixedByUser)
	default:
		t.order, split = byAccount, splitBare(fixedByAccount)
	}
	const columns = 6
	cells := split(first)
	// -p ends each row with a separator.
	if len(cells) < columns || strings.Join(cells[columns:], "") != "" {
		return t, errNoHeadings
	}
	if t.rows, err = splitRows(lines, split, len(cells)); err != nil {
		return t, err
	}
	if t.order == "" {
		t.order = orderOf(t.rows)
	}
	switch t.order {
	case byAccount:
		t.columns = []column{cluster, account, login, proper, tresName, used}
	case byUser:
		t.columns = []column{cluster, login, proper, account, tresName, used}
	default:
		return t, errNoHeadings
	}
	if strings.IndexAny(t.cell(t.rows[0], tresName), "0123456789") == 0 {
		t.columns[4], t.columns[5] = used, energy
	}
	return t, nil
}

// splitBare splits the last two columns at blanks, since sreport widens them to fit.
func splitBare(names [][]int) func(string) []string {
	return func(text string) []string {
		cells := splitFixed(names)(text)
		if cells == nil {
			return nil
		}
		return append(cells, strings.Fields(text[names[len(names)-1][1]:])...)
	}
}

// orderOf finds the column of proper names, which unlike an account may be empty or hold capitals and blanks.
func orderOf(rows []row) order {
	holdsProperName := func(at int) bool {
		return slices.ContainsFunc(rows, func(r row) bool {
			name := r.cells[at]
			return name == "" || name != strings.ToLower(name) || strings.Contains(name, " ")
		})
	}
	switch {
	case holdsProperName(3):
		return byAccount
	case holdsProperName(2):
		return byUser
	}
	return ""
}
