package sheet

import (
	"fmt"
	"slices"
	"strings"

	"gpuportal/internal/allocation"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
	"gpuportal/internal/usage"
)

type rowReader struct {
	header header
	site   *site.Site

	// These are the habits of the whole file.
	dates, numbers dialect
	commaLists     bool
	// onlyCodes says that no row has more than a code, and numberedCodes that the codes of fuller rows have digits.
	onlyCodes, numberedCodes bool

	record        record
	faults, notes []string
}

func newRowReader(t table, at *site.Site, options Options) *rowReader {
	r := &rowReader{header: t.header, site: at, dates: dateDialect(), numbers: numberDialect(), onlyCodes: true}
	cellsAt := func(places []int) (cells []placedCell) {
		for _, record := range t.records {
			for _, place := range places {
				cells = append(cells, placedCell{record.cell(place), record.line})
			}
		}
		return slices.DeleteFunc(cells, func(c placedCell) bool { return c.cell == cell{} })
	}
	r.dates.learn(options.Dates, cellsAt(t.header.datePlaces()))
	r.numbers.learn(options.Decimals, cellsAt(t.header.amountPlaces()))
	r.commaLists = listsWithCommas(cellsAt(t.header.places(colPI, colManagers, colMembers)))
	for _, record := range t.records {
		if record.filled() > 1 {
			r.onlyCodes = false
			r.numberedCodes = r.numberedCodes || hasDigit(t.header.cell(record, colProject).text)
		}
	}
	return r
}

// text is empty for a placeholder.
func (r *rowReader) text(col column) string {
	text := r.header.cell(r.record, col).text
	if allocation.IsPlaceholder(text) {
		return ""
	}
	return text
}

func (r *rowReader) fault(col column, format string, args ...any) {
	fault := string(col) + ": " + fmt.Sprintf(format, args...)
	if !slices.Contains(r.faults, fault) {
		r.faults = append(r.faults, fault)
	}
}

func (r *rowReader) read(record record) allocation.Row {
	r.record, r.faults, r.notes = record, nil, nil
	row := allocation.Row{Line: record.line, Code: r.header.cell(record, colProject).text, Title: r.text(colTitle)}
	row.CostCentre, row.GrantReference = r.text(colCentre), r.text(colGrant)
	if record.overlong {
		row.Faults = []string{"the row has more cells than the header; put a cell that holds the separator in quotes"}
		return row
	}
	if r.text(colProject) == "" {
		r.fault(colProject, "every row needs its project's code")
	}
	named := r.text(colSite)
	if named != "" && !strings.EqualFold(named, r.site.ID) && !strings.EqualFold(named, r.site.Name) {
		r.fault(colSite, "the row is for %s, and you are loading into %s", job.Quote(named), r.site.Name)
	}
	row.Members = r.members()
	row.Span = allocation.Span{First: r.day(colStart), Last: r.day(colEnd)}
	row.Awards, row.Openings = r.amounts()
	funded := len(row.Awards)+len(row.Openings) > 0
	for _, col := range [...]column{colStart, colEnd} {
		if r.text(col) == "" && (funded || row.Span != allocation.Span{}) {
			r.fault(col, "a period needs its first and its last day")
		}
	}
	row.Faults, row.Notes = r.faults, r.notes
	return row
}

func (r *rowReader) plain(col column, c cell, d *dialect) string {
	if c == (cell{}) {
		return ""
	}
	if c.number == "" && allocation.IsPlaceholder(c.text) {
		r.notes = append(r.notes, fmt.Sprintf("%s: %s is read as empty", col, job.Quote(c.text)))
		return ""
	}
	text, err := d.plain(placedCell{c, r.record.line})
	if err != nil {
		r.fault(col, "%v", err)
	}
	return text
}

func (r *rowReader) day(col column) usage.Day {
	text := r.plain(col, r.header.cell(r.record, col), &r.dates)
	day, err := usage.ParseDay(text)
	if text != "" && (err != nil || day <= 0) {
		r.fault(col, "%s is not a date of this century", job.Quote(r.text(col)))
	}
	return day
}
