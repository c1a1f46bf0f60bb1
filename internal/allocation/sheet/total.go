package sheet

import (
	"slices"
	"strings"
	"unicode"

	"gpuportal/internal/allocation"
	"gpuportal/internal/job"
)

var totalWords = strings.Fields(`
	total totals subtotal subtotals grandtotal sum average
	summe zwischensumme gesamtsumme gesamt insgesamt ergebnis teilergebnis gesamtergebnis somme totaux soustotal
	suma soma totale subtotale totaal subtotaal eindtotaal summa totalt yhteensä razem celkem итого всего 合计 总计 小计 合計 総計 小計 합계 σ`)

// saysTotal looks at a label's first and last word, since spreadsheets write both "Total s1001" and "s1001 Total".
func saysTotal(label string) bool {
	words := strings.Fields(label)
	return len(words) > 0 && (isTotalWord(words[0]) || isTotalWord(words[len(words)-1]))
}

func isTotalWord(word string) bool { return slices.Contains(totalWords, allocation.Fold(word)) }

// tally adds up the awards of the rows so far, by which a total is known in any language.
type tally struct{ all, sinceTotal runningSum }

type runningSum struct {
	rows  int
	total job.Amount
}

func sumOf(row allocation.Row) (sum job.Amount) {
	for _, amount := range row.Awards {
		sum = sum.Add(amount)
	}
	return sum
}

func (t *tally) add(row allocation.Row) {
	for _, sum := range [...]*runningSum{&t.all, &t.sinceTotal} {
		sum.rows, sum.total = sum.rows+1, sum.total.Add(sumOf(row))
	}
}

// rowsSummedBy returns how many of the rows above add up to a row's award.
func (t *tally) rowsSummedBy(row allocation.Row) int {
	for _, sum := range [...]runningSum{t.all, t.sinceTotal} {
		if !sum.total.IsZero() && sum.total.Equal(sumOf(row)) {
			return sum.rows
		}
	}
	return 0
}

// kind is what a row of a sheet is there for.
type kind int

const (
	projectRow kind = iota
	totalRow
	remarkRow
	// doubtfulRow could be a project, or a total or a heading among them.
	doubtfulRow
)

// kindOf judges the record that has just been read as a row.
func (r *rowReader) kindOf(row allocation.Row, above *tally) kind {
	named := slices.ContainsFunc(row.Members, func(n allocation.RowMember) bool {
		return !allocation.IsPlaceholder(n.User) && !job.IsDigits(n.User)
	})
	dated := r.text(colStart) != ""
	summed := above.rowsSummedBy(row)
	labelled := saysTotal(row.Code) || row.Code == "" && slices.ContainsFunc(r.record.cells, func(c cell) bool { return saysTotal(c.text) })
	switch {
	case labelled && summed > 0 && (!named || !dated):
		return totalRow
	case saysTotal(row.Title) && summed > 0 && !named && !dated:
		return totalRow
	case named:
		return projectRow
	case labelled && dated:
		return doubtfulRow
	case labelled, summed > 1 && !dated && !hasDigit(row.Code):
		return totalRow
	case r.record.filled() > 1 || r.onlyCodes:
		return projectRow
	case allocation.Fold(row.Code) == "" || strings.ContainsFunc(row.Code, unicode.IsSpace):
		return remarkRow
	case isNameWords(row.Code) && (r.numberedCodes || row.Code != strings.ToLower(row.Code)):
		return doubtfulRow
	}
	return projectRow
}

func hasDigit(text string) bool { return strings.ContainsFunc(text, unicode.IsDigit) }
