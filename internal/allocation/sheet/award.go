package sheet

import (
	"fmt"
	"slices"
	"strings"

	"gpuportal/internal/allocation"
	"gpuportal/internal/job"
)

// NoAward is the choice that no column of a file holds the award.
const NoAward = "-"

// amountColumn is a column that holds an amount, or might.
type amountColumn struct {
	at      int
	heading string
	// unit is what the heading names, as in "Award (SBU)". It need not be one of the site's.
	unit  string
	claim claim
}

// claim is how strongly a heading says that its column is the award.
type claim int

const (
	noClaim claim = iota
	// A funder's column holds the number of a grant or its money, unless nothing else could be the award.
	funders
	// A quantity, such as Hours, is in some unit and may or may not be what was awarded.
	quantity
	certain
)

var (
	awardWords    = strings.Fields("awarded award allocation allocated amount betrag zuteilung kontingent montant attribution importe importo")
	funderWords   = strings.Fields("grant funding förderung subvention")
	quantityWords = strings.Fields("budget quota credits hours sus su serviceunits stunden heures horas")
)

// awardColumnOf reads a heading such as Award, SBUs, Awarded GPU-hours or Grant (USD).
func awardColumnOf(at int, heading string, units []string) amountColumn {
	name, bracketed := cutBrackets(heading)
	c := amountColumn{at: at, heading: strings.Join(strings.Fields(heading), " "), unit: bracketed}
	folded := allocation.Fold(name)
	for _, word := range slices.Concat(awardWords, funderWords, []string{""}) {
		unit := allocation.UnitNamed(strings.TrimPrefix(strings.TrimSuffix(folded, word), word), units)
		if unit != "" && bracketed == "" {
			c.unit, c.claim = unit, certain
			return c
		}
	}
	switch {
	case slices.Contains(awardWords, folded):
		c.claim = certain
	case slices.Contains(funderWords, folded):
		c.claim = funders
	case slices.Contains(quantityWords, folded) || strings.HasSuffix(folded, "hours"):
		c.claim = quantity
	default:
		return c
	}
	if allocation.UnitNamed(bracketed, units) != "" {
		c.claim = certain
	} else if bracketed != "" {
		c.claim = min(c.claim, quantity)
	}
	return c
}

// plainAwards returns the columns that are the award beyond doubt: a single one, or one for each unit.
func plainAwards(candidates []amountColumn, units []string) []amountColumn {
	awards := slices.DeleteFunc(slices.Clone(candidates), func(c amountColumn) bool { return c.claim == funders })
	var named []string
	for _, c := range awards {
		unit := allocation.UnitNamed(c.unit, units)
		if c.claim != certain || len(awards) > 1 && (unit == "" || slices.Contains(named, unit)) {
			return nil
		}
		named = append(named, unit)
	}
	return awards
}

// chooseAwards keeps the columns that hold awards, and counts the other candidates as unread.
// Where the headings leave a doubt, it returns those to choose among.
func (h *header) chooseAwards(chosen string, units []string) (choices []string, err error) {
	candidates := h.awards
	h.awards = plainAwards(candidates, units)
	if len(h.awards) == 0 {
		choices = headingsOf(candidates)
	}
	at := slices.Index(choices, chosen)
	switch {
	case at >= 0:
		h.awards = candidates[at : at+1]
	case len(choices) == 0 || chosen == NoAward:
	case len(choices) == 1:
		err = fmt.Errorf("the column %s could hold the award, or something else such as a funder's number; say whether it is the award", job.Quote(choices[0]))
	default:
		err = fmt.Errorf("the award could be under %s; say which", job.List(quoted(choices), "or"))
	}
	for _, c := range candidates {
		if !slices.Contains(h.awards, c) {
			h.unread = append(h.unread, c.heading)
		}
	}
	return choices, err
}

func headingsOf(columns []amountColumn) []string {
	return job.Each(columns, func(c amountColumn) string { return c.heading })
}

func quoted(texts []string) []string { return job.Each(texts, job.Quote) }
