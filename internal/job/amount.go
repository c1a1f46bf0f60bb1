package job

import (
	"fmt"
	"strings"

	"github.com/quagmt/udecimal"
	"golang.org/x/text/currency"
)

// Decimal places that a charge keeps, and that a page shows of a unit that is no currency.
const (
	ChargePlaces  = 6
	DisplayPlaces = 3
)

// Amount is an exact decimal: a price, a charge or a factor.
type Amount struct{ value udecimal.Decimal }

// ParseAmount reads a plain decimal such as 37.86.
func ParseAmount(text string) (Amount, error) {
	value, err := udecimal.Parse(text)
	if err != nil {
		return Amount{}, fmt.Errorf("%s is not a decimal number such as 37.86", Quote(text))
	}
	return Amount{value}, nil
}

// Whole returns n as an Amount.
func Whole(n int64) Amount { return Amount{udecimal.MustFromInt64(n, 0)} }

// Add returns a + b.
func (a Amount) Add(b Amount) Amount { return Amount{a.value.Add(b.value)} }

// Sub returns a − b.
func (a Amount) Sub(b Amount) Amount { return Amount{a.value.Sub(b.value)} }

// Neg returns −a.
func (a Amount) Neg() Amount { return Amount{}.Sub(a) }

// Mul returns a × b.
func (a Amount) Mul(b Amount) Amount { return Amount{a.value.Mul(b.value)} }

// Div returns a ÷ b cut off at 19 places, which leaves Round and Floor exact. Like integer division, it panics on zero.
func (a Amount) Div(b Amount) Amount {
	quotient, err := a.value.Div(b.value)
	if err != nil {
		panic(err)
	}
	return Amount{quotient}
}

// Round rounds halves away from zero.
func (a Amount) Round(places uint8) Amount { return Amount{a.value.RoundHAZ(places)} }

// Floor returns the greatest whole number that is not above a.
func (a Amount) Floor() Amount { return Amount{a.value.Floor()} }

// Abs returns a without its sign.
func (a Amount) Abs() Amount { return Amount{a.value.Abs()} }

// Cmp returns -1, 0 or 1 as a is below, equal to or above b.
func (a Amount) Cmp(b Amount) int { return a.value.Cmp(b.value) }

// Equal compares by value, so 1.50 equals 1.5.
func (a Amount) Equal(b Amount) bool { return a.Cmp(b) == 0 }

// Sign returns -1, 0 or 1.
func (a Amount) Sign() int { return a.value.Sign() }

// IsZero reports whether a is 0.
func (a Amount) IsZero() bool { return a.value.IsZero() }

// String writes every digit and no trailing zeros.
func (a Amount) String() string { return a.value.String() }

// Display writes a number that has no unit of charge, such as hours or a percentage.
func (a Amount) Display() string { return a.Figure("") }

// Figure writes an amount of a unit for people: a currency to its own places, and anything else to three at most.
// What is not zero never reads as 0.
func (a Amount) Figure(unit string) string {
	places, isCurrency := currencyPlaces(unit)
	if !isCurrency {
		places = DisplayPlaces
	}
	return a.roundShortOfZero(places).ExactFigure(unit)
}

// RateFigure is Figure for a price per hour. Hours multiply it, so it keeps the fractions of a cent.
func (a Amount) RateFigure(unit string) string {
	_, isCurrency := currencyPlaces(unit)
	if !isCurrency {
		return a.Figure(unit)
	}
	return a.roundShortOfZero(ChargePlaces).ExactFigure(unit)
}

// ExactFigure is Figure with every digit, as the ledger holds it.
func (a Amount) ExactFigure(unit string) string {
	places, _ := currencyPlaces(unit)
	return groupThousands(a.value.StringFixed(places))
}

// DisplayIn is Figure followed by the unit.
func (a Amount) DisplayIn(unit string) string { return withUnit(a.Figure(unit), unit) }

// RateIn is RateFigure followed by the unit.
func (a Amount) RateIn(unit string) string { return withUnit(a.RateFigure(unit), unit) }

// ExactIn is ExactFigure followed by the unit.
func (a Amount) ExactIn(unit string) string { return withUnit(a.ExactFigure(unit), unit) }

// withUnit drops the unit's plural for exactly one: "1 GPU-hour".
func withUnit(figure, unit string) string {
	if figure == "1" && strings.HasSuffix(unit, "-hours") {
		unit = strings.TrimSuffix(unit, "s")
	}
	return figure + " " + unit
}

// currencyPlaces gives the decimal places of a unit that is an ISO 4217 code: 2 for USD, and 0 for JPY.
func currencyPlaces(unit string) (places uint8, isCurrency bool) {
	code, err := currency.ParseISO(unit)
	if err != nil {
		return 0, false
	}
	scale, _ := currency.Standard.Rounding(code)
	return uint8(scale), true //nolint:gosec // No currency has more than 4.
}

// roundShortOfZero keeps more places where so few would leave nothing.
func (a Amount) roundShortOfZero(places uint8) Amount {
	for _, kept := range [...]uint8{places, ChargePlaces} {
		rounded := a.Round(kept)
		if !rounded.IsZero() {
			return rounded
		}
	}
	return a
}

// MarshalText writes the decimal string that JSON and site files hold.
func (a Amount) MarshalText() ([]byte, error) { return []byte(a.String()), nil }

// UnmarshalText reads what MarshalText writes.
func (a *Amount) UnmarshalText(text []byte) (err error) {
	*a, err = ParseAmount(string(text))
	return err
}
