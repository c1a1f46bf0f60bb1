package sheet

import (
	"cmp"
	"slices"
	"strings"

	"gpuportal/internal/allocation"
	"gpuportal/internal/job"
)

var (
	unitInCell = job.NewPattern(`[$€£]|^\pL+[\s\p{Zs}]|\pL[\pL -]*$`)
	scientific = job.NewPattern(`^-?[\d.,]+[eE][+-]?\d+$`)
	currencies = map[string]string{"$": "USD", "€": "EUR", "£": "GBP"}
)

func numberDialect() dialect {
	return dialect{
		possible: []Convention{Point, Comma}, read: readNumber,
		example: "a number such as 50000 or 12.5", advice: "say which mark this file's decimals have",
	}
}

// cutUnit takes apart an amount such as 500 SBU or $1,200.50.
func cutUnit(text string) (number, unit string) {
	unit = unitInCell().FindString(text)
	return strings.Replace(text, unit, "", 1), strings.TrimSpace(unit)
}

func readNumber(c cell) readings {
	if c.number != "" {
		return readings{Point: c.number, Comma: c.number}
	}
	number, _ := cutUnit(c.text)
	numeral, found := job.ReadSignedNumeral(number), readings{}
	if numeral.Point.Set {
		found[Point] = numeral.Point.Value.String()
	}
	if numeral.Comma.Set {
		found[Comma] = numeral.Comma.Value.String()
	}
	return found
}

// unitNamed returns the one of a site's units that a text names, in any case and number, or else nothing.
func unitNamed(text string, units []string) string {
	singular := func(name string) string { return strings.TrimSuffix(allocation.Fold(name), "s") }
	text = singular(cmp.Or(currencies[text], text))
	at := slices.IndexFunc(units, func(unit string) bool { return singular(unit) == text })
	if at < 0 || text == "" {
		return ""
	}
	return units[at]
}

func (r *rowReader) amount(col column, from amountColumn) job.Amount {
	c := r.record.cell(from.at)
	if c.number == "" && scientific().MatchString(c.text) {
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
	_, inCell := cutUnit(r.record.cell(from.at).text)
	for _, text := range [...]string{r.text(colUnit), from.unit, inCell} {
		named := unitNamed(text, units)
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
