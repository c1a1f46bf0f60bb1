package allocation

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/currency"

	"gpuportal/internal/job"
)

// amountParts are a sign or bracket, a unit, the number, a unit again, and the closing bracket.
// It has no ^, which would make it costlier to compile at every start.
var amountParts = regexp.MustCompile(`([-−+(]?)(\p{Sc}|\pL+[\s\p{Zs}])?([^\pL\p{Sc}]*\d[^\pL\p{Sc}]*)(\p{Sc}|\pL[\pL -]*|\s\pL.*?)?(\)?)$`)

// CutUnits takes apart an amount such as 500 SBU or $1,200.50 USD. Forms and spreadsheets both read amounts through it.
func CutUnits(text string) (number string, units []string) {
	parts := amountParts.FindStringSubmatch(text)
	if parts == nil || parts[0] != text {
		return text, nil
	}
	units = []string{strings.TrimSpace(parts[2]), strings.TrimSpace(parts[4])}
	return strings.TrimSpace(parts[1] + parts[3] + parts[5]), slices.DeleteFunc(units, func(unit string) bool { return unit == "" })
}

// UnitNamed returns the one of some units that a text names, in any case and number or by its currency sign, or else nothing.
func UnitNamed(text string, units []string) string {
	singular := func(name string) string { return strings.TrimSuffix(Fold(name), "s") }
	for _, unit := range units {
		if singular(text) != "" && singular(text) == singular(unit) || isSignOf(text, unit) {
			return unit
		}
	}
	return ""
}

func isSignOf(text, unit string) bool {
	code, err := currency.ParseISO(unit)
	return err == nil && text == fmt.Sprint(currency.NarrowSymbol(code))
}

// ParseAmountIn reads an amount of either sign, which may name its unit and no other.
func ParseAmountIn(text, unit string) (job.Amount, error) {
	number, named := CutUnits(text)
	for _, name := range named {
		if UnitNamed(name, []string{unit}) == "" {
			return job.Amount{}, fmt.Errorf("this amount is counted in %s, and not in %s", unit, job.Quote(name))
		}
	}
	return job.ParseSignedAmount(number)
}
