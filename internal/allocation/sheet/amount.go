package sheet

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"gpuportal/internal/allocation"
	"gpuportal/internal/job"
)

var (
	scientific   = regexp.MustCompile(`^-?[\d.,]+[eE][+-]?\d+$`)
	decimalMarks = map[Convention]string{Point: ".", Comma: ","}
)

func numberDialect() dialect {
	return dialect{
		all: []Convention{Point, Comma}, read: readNumber, mayMix: true,
		noun: "amount", example: "a number such as 50000 or 12.5",
		advice: func(found readings) string {
			return fmt.Sprintf("under Decimal mark, choose Point for %s or Comma for %s", found[Point], found[Comma])
		},
		// Whoever types 40.000 seldom means 40, however the other rows are written.
		unlikely: func(c cell, convention Convention) bool { return strings.Contains(c.text, decimalMarks[convention]) },
	}
}

func readNumber(c cell) readings {
	if c.number != "" {
		return readings{Point: c.number, Comma: c.number}
	}
	number, _ := allocation.CutUnits(c.text)
	numeral, found := job.ReadSignedNumeral(number), readings{}
	if numeral.Point.Set {
		found[Point] = numeral.Point.Value.String()
	}
	if numeral.Comma.Set {
		found[Comma] = numeral.Comma.Value.String()
	}
	return found
}

func (r *rowReader) amount(col column, from amountColumn) job.Amount {
	c := r.record.cell(from.at)
	if c.number == "" && scientific.MatchString(c.text) {
		r.fault(col, "%s may have lost digits; format the column as plain numbers, and save the file again", job.Quote(c.text))
		return job.Amount{}
	}
	amount, err := job.ParseAmount(cmp.Or(r.plain(col, c, &r.numbers), "0"))
	if err != nil {
		r.fault(col, "%s has too many digits", job.Quote(c.text))
	}
	return amount
}

// amounts reads a row's awards and its opening balance, each under its unit.
func (r *rowReader) amounts() (awards, opening allocation.Amounts) {
	read := func(col column, columns []amountColumn) (amounts allocation.Amounts) {
		for _, from := range columns {
			amount := r.amount(col, from)
			if amount.IsZero() {
				continue
			}
			if amounts == nil {
				amounts = allocation.Amounts{}
			}
			amounts[r.unit(from)] = amount
		}
		return amounts
	}
	return read(colAward, r.header.awards), read(colOpening, r.header.opening())
}

// unit takes the row's own, the heading's and the cell's, which must agree.
func (r *rowReader) unit(from amountColumn) (unit string) {
	units := r.site.Units()
	_, inCell := allocation.CutUnits(r.record.cell(from.at).text)
	for _, text := range append([]string{r.text(colUnit), from.unit}, inCell...) {
		named := allocation.UnitNamed(text, units)
		switch {
		case text == "":
		case named == "":
			r.fault(colUnit, "%s counts in %s, and not in %s", r.site.Name, job.List(units, "and"), job.Quote(text))
			return ""
		case unit != "" && unit != named:
			r.fault(colUnit, "the row and its headings name both %s and %s", unit, named)
		default:
			unit = named
		}
	}
	if unit == "" && len(units) > 1 {
		r.fault(colUnit, "say whether the amount is in %s", job.List(units, "or"))
	}
	return cmp.Or(unit, units[0])
}
