package job

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

var (
	typedDecimal = regexp.MustCompile(`^(\d+([.,]\d*)?|[.,]\d+)$`)
	// pointNumber groups its thousands with one separator, so in 1 234,567 the comma can only be the decimal one.
	pointNumber    = regexp.MustCompile(`^((\d+|[1-9]\d{0,2}((,\d{3})+|( \d{3})+))(\.\d*)?|\.\d+)$`)
	apostrophes    = strings.NewReplacer("'", " ", "’", " ")
	swapSeparators = strings.NewReplacer(",", ".", ".", ",")
	dropSeparators = strings.NewReplacer(",", "", " ", "")
)

// Numeral is what a typed number means where decimals follow a point, and where they follow a comma.
// Forms and spreadsheets read every number through it.
type Numeral struct{ Point, Comma Optional[Amount] }

// ReadNumeral reads a number with no sign, whose thousands may be grouped by the other separator, spaces or apostrophes.
func ReadNumeral(text string) Numeral {
	if IsDigits(text) { // Most numbers need no pattern.
		amount, err := ParseAmount(text)
		whole := Optional[Amount]{Value: amount, Set: err == nil}
		return Numeral{whole, whole}
	}
	text = apostrophes.Replace(tidyTyped(text))
	return Numeral{Point: readWithPoint(text), Comma: readWithPoint(swapSeparators.Replace(text))}
}

// ReadSignedNumeral also takes a sign, or the brackets in which accountants write what is below zero.
func ReadSignedNumeral(text string) Numeral {
	digits, negative := cutSign(strings.TrimSpace(text))
	n := ReadNumeral(digits)
	if negative {
		n.Point.Value, n.Comma.Value = n.Point.Value.Neg(), n.Comma.Value.Neg()
	}
	return n
}

func cutSign(text string) (digits string, negative bool) {
	if strings.HasPrefix(text, "(") && strings.HasSuffix(text, ")") {
		return text[1 : len(text)-1], true
	}
	if strings.HasPrefix(text, "+") {
		return text[1:], false
	}
	return strings.CutPrefix(strings.Replace(text, "−", "-", 1), "-")
}

func readWithPoint(text string) Optional[Amount] {
	if !pointNumber.MatchString(text) {
		return Optional[Amount]{}
	}
	amount, err := ParseAmount(strings.TrimSuffix("0"+dropSeparators.Replace(text), "."))
	return Optional[Amount]{Value: amount, Set: err == nil}
}

// ambiguous holds for one separator before exactly three digits, as in 40.000 and 1,500.
func (n Numeral) ambiguous() bool {
	return n.Point.Set && n.Comma.Set && !n.Point.Value.Equal(n.Comma.Value)
}

// meanings returns what an ambiguous numeral is if its separator groups thousands, and if decimals follow it.
func (n Numeral) meanings() (grouped, decimal Amount) {
	grouped, decimal = n.Point.Value, n.Comma.Value
	if grouped.Cmp(decimal) != grouped.Sign() {
		return decimal, grouped
	}
	return grouped, decimal
}

// only returns the numeral's one meaning. Where it has two, the error says how to write each.
func (n Numeral) only(text string) (Amount, error) {
	if !n.Point.Set && !n.Comma.Set {
		return Amount{}, fmt.Errorf("%s is not a number such as 50000 or 12.5", Quote(text))
	}
	if !n.ambiguous() {
		return n.Point.Or(n.Comma.Value), nil
	}
	grouped, decimal := n.meanings()
	if decimal.Typed() == decimal.String() {
		return Amount{}, fmt.Errorf("%s could mean %s or %s: write one of those", Quote(text), grouped, decimal)
	}
	return Amount{}, fmt.Errorf("%s could mean %s or %s: write %[2]s for the first, or %[4]s for the second", Quote(text), grouped, decimal, decimal.Typed())
}

// ParseTypedAmount reads an amount of zero or more as people type it, and never guesses at one that has two meanings.
func ParseTypedAmount(text string) (Amount, error) { return ReadNumeral(text).only(text) }

// ParseSignedAmount is ParseTypedAmount for an amount that may be below zero.
func ParseSignedAmount(text string) (Amount, error) { return ReadSignedNumeral(text).only(text) }

// Typed writes a for a field of a form, so that it reads back as itself: 9.465 would have two meanings, and 9.4650 has one.
func (a Amount) Typed() string {
	if ReadSignedNumeral(a.String()).ambiguous() {
		return a.String() + "0"
	}
	return a.String()
}

// parseScaled reads the number in front of a unit and returns it in base units, rounded up, unless that passes most.
func parseScaled(number string, unit, most int64) (scaled int64, tooLarge bool, err error) {
	n := ReadNumeral(number)
	if n.ambiguous() && strings.Contains(number, ".") && !strings.HasSuffix(number, ".000") {
		n.Comma.Set = false // Sizes such as 1.125 GB are usual, and the portal writes them so itself.
	}
	amount, err := n.only(number)
	if err != nil {
		return 0, false, err
	}
	product := amount.Mul(Whole(unit))
	if product.Cmp(Whole(most)) > 0 {
		return 0, true, nil
	}
	scaled, err = product.value.Ceil().Int64()
	return scaled, false, err
}

// Whole returns the whole number that n stands for. That has no decimals, so in 1,000 and 1.000 the separator groups thousands.
func (n Numeral) Whole() (whole Amount, isWhole bool) {
	whole = n.Point.Or(n.Comma.Value)
	if n.ambiguous() {
		whole, _ = n.meanings()
	}
	return whole, (n.Point.Set || n.Comma.Set) && whole.Equal(whole.Floor())
}

// ParseCount reads a whole number, from least up to MaxCount, as people type it.
func ParseCount(text string, least int) (int, error) {
	amount, isWhole := ReadNumeral(text).Whole()
	switch {
	case !isWhole:
		return 0, fmt.Errorf("%s is not a whole number of %d or more", Quote(text), least)
	case amount.Cmp(Whole(MaxCount)) > 0:
		return 0, fmt.Errorf("%s is over the portal's limit of %s", Quote(text), Number(MaxCount))
	case amount.Cmp(Whole(int64(least))) < 0:
		return 0, fmt.Errorf("%s is too few: the least is %d", Quote(text), least)
	}
	return strconv.Atoi(amount.String())
}

// IsDigits reports whether text is one or more of 0 to 9, and nothing else.
func IsDigits(text string) bool {
	return text != "" && !strings.ContainsFunc(text, func(r rune) bool { return r < '0' || r > '9' })
}

// tidyTyped lowers the case and reduces every run of blanks, no-break spaces included, to one space.
func tidyTyped(text string) string { return strings.ToLower(strings.Join(strings.Fields(text), " ")) }
