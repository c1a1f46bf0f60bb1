package sheet

import (
	"slices"
	"strings"
	"unicode"

	"gpuportal/internal/allocation"
	"gpuportal/internal/job"
)

// grantColumn finds a column headed just Grant, which may hold a funder's numbers, a funder's money or the award.
// It reports whether any of its cells could be an amount, and whether any is written as only an amount would be.
func (t table) grantColumn() (grant amountColumn, amounts, money bool) {
	at := slices.IndexFunc(t.header.awards, func(c amountColumn) bool { return allocation.Fold(c.heading) == "grant" && c.claim == funders })
	if at < 0 || t.header.has(colGrant) {
		return amountColumn{}, false, false
	}
	grant = t.header.awards[at]
	for _, r := range t.records {
		c := r.cell(grant.at)
		if len(readNumber(c)) == 0 {
			continue
		}
		number, _ := allocation.CutUnits(c.text)
		amounts = true
		money = money || !job.IsDigits(number) || strings.ContainsFunc(c.text, func(r rune) bool { return unicode.Is(unicode.Sc, r) })
	}
	return grant, amounts, money
}

// chooseColumns settles which columns hold awards, and reads one headed Grant as the grant reference unless it holds amounts.
func (t *table) chooseColumns(chosen string, units []string) (choices []string, err error) {
	h := &t.header
	grant, amounts, money := t.grantColumn()
	if !amounts {
		h.awards = slices.DeleteFunc(h.awards, func(c amountColumn) bool { return c == grant })
	}
	choices, err = h.chooseAwards(chosen, units)
	if grant.claim == funders && !money && !slices.Contains(h.awards, grant) {
		h.at[colGrant] = grant.at
		h.unread = slices.DeleteFunc(h.unread, func(heading string) bool { return heading == grant.heading })
	}
	return choices, err
}
