package job

import (
	"encoding/json"
	"math/rand/v2"
	"strings"
	"testing"
)

var typedAmounts = map[string]string{
	"37.86": "37.86", "37,86": "37.86", ".5": "0.5", "5.": "5", " 007 ": "7", "1.50": "1.5",
	"1.234,5": "1234.5", "1.234.567": "1234567", "1'234.125": "1234.125", "1 234,125": "1234.125", "1234.125": "1234.125",
	"40.000,00": "40000", "40,000.00": "40000", "9.4650": "9.465", "9,4650": "9.465", "0.125": "0.125",
	"1 500": "1500", "1\u202f500": "1500", "1,234,567.89": "1234567.89", "0,125": "0.125",
}

func TestAmountsAreReadAsPeopleTypeThem(t *testing.T) {
	for text, want := range typedAmounts {
		if got, err := ParseTypedAmount(text); got.String() != want || err != nil {
			t.Errorf("ParseTypedAmount(%q) = %s, %v; want %s", text, got, err, want)
		}
	}
	for _, text := range []string{"", ".", "-1", "1e3", "1.2.3", "1,23,456", "NaN", strings.Repeat("9", 1000)} {
		_, err := ParseTypedAmount(text)
		wantCause(t, text, err, "is not a")
	}
}

func TestAnAmountWithTwoMeaningsSaysHowToWriteEach(t *testing.T) {
	for text, question := range map[string]string{
		"40.000":  "could mean 40000 or 40: write one of those",
		"1,500":   "could mean 1500 or 1.5: write one of those",
		"-1.000":  "could mean -1000 or -1: write one of those",
		"(1,200)": "could mean -1200 or -1.2: write one of those",
		"9.465":   "could mean 9465 or 9.465: write 9465 for the first, or 9.4650 for the second",
	} {
		_, err := ParseSignedAmount(text)
		wantCause(t, text, err, question)
	}
	_, err := ParseSizeIn("64.000 MB", GiB)
	wantCause(t, "64.000 MB", err, "could mean 64000 or 64")
}

func TestWhatThePortalPutsInAFormReadsBackAsItself(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 5000 {
		digits, scale := Whole(random.Int64N(2_000_000)-1_000_000), Whole([]int64{1, 100, 1000, 1_000_000}[random.IntN(4)])
		want := digits.Div(scale)
		if got, err := ParseSignedAmount(want.Typed()); !got.Equal(want) || err != nil {
			t.Fatalf("%s is written %s, which reads as %s, %v", want, want.Typed(), got, err)
		}
	}
}

func TestCountsAreWholeAndBounded(t *testing.T) {
	for text, want := range map[string]int{"1": 1, "4.0": 4, "1.000": 1000, "100,000": 100_000} {
		if got, err := ParseCount(text, 1); got != want || err != nil {
			t.Errorf("ParseCount(%q) = %d, %v; want %d", text, got, err, want)
		}
	}
	for text, cause := range map[string]string{"0": "the least is 1", "1.5": "whole number", "two": "whole number", "999999999": "limit of 100,000"} {
		_, err := ParseCount(text, 1)
		wantCause(t, text, err, cause)
	}
}

func TestArithmeticIsExact(t *testing.T) {
	for want, got := range map[string]Amount{
		"0.3":      amount(t, "0.1").Add(amount(t, "0.2")),
		"9.465":    amount(t, "37.86").Div(Whole(4)),
		"0.666667": Whole(2).Div(Whole(3)).Round(ChargePlaces),
		"0.000003": amount(t, "0.0000025").Round(ChargePlaces),
		"0.000002": amount(t, "0.00000249").Round(ChargePlaces),
		"-2":       amount(t, "0.5").Sub(Whole(2)).Floor(),
		// Past 128 bits.
		"1" + strings.Repeat("0", 54): Whole(1e18).Mul(Whole(1e18)).Mul(Whole(1e18)),
	} {
		if got.String() != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestAmountsAreShownToThreePlacesAndNeverAsAFalseZero(t *testing.T) {
	for text, want := range map[string]string{
		"1234567.8915": "1,234,567.892", "-123456": "-123,456", "302.880": "302.88", "0": "0", "0.0004": "0.0004",
	} {
		if got := amount(t, text).Display(); got != want {
			t.Errorf("%s is shown as %s, want %s", text, got, want)
		}
	}
}

func TestMoneyIsShownAsItsCurrencyIsWritten(t *testing.T) {
	for name, c := range map[string]struct{ amount, unit, shown, rate, exact string }{
		"dollars have cents":              {"73142.784", "USD", "73,142.78", "73,142.784", "73,142.784"},
		"a trailing zero is kept":         {"1523.8", "USD", "1,523.80", "1,523.80", "1,523.80"},
		"whole euros have cents too":      {"40", "EUR", "40.00", "40.00", "40.00"},
		"half a cent rounds up":           {"-999.995", "USD", "-1,000.00", "-999.995", "-999.995"},
		"nothing is 0.00":                 {"0", "USD", "0.00", "0.00", "0.00"},
		"yen have no places":              {"1234.5", "JPY", "1,235", "1,234.5", "1,234.5"},
		"dinars have three":               {"2.5", "KWD", "2.500", "2.500", "2.500"},
		"under half a cent is not 0.00":   {"0.004", "USD", "0.004", "0.004", "0.004"},
		"under half a yen is not 0":       {"0.4", "JPY", "0.4", "0.4", "0.4"},
		"under a charge's last place":     {"0.00000004", "USD", "0.00000004", "0.00000004", "0.00000004"},
		"a rate keeps a charge's places":  {"0.01234567", "USD", "0.01", "0.012346", "0.01234567"},
		"three letters make no currency":  {"302.8805", "SBU", "302.881", "302.881", "302.8805"},
		"other units drop trailing zeros": {"40.10", "GPU-hours", "40.1", "40.1", "40.1"},
	} {
		a := amount(t, c.amount)
		got := [...]string{a.DisplayIn(c.unit), a.RateIn(c.unit), a.ExactIn(c.unit)}
		if want := [...]string{c.shown + " " + c.unit, c.rate + " " + c.unit, c.exact + " " + c.unit}; got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func TestOneHourHasNoPlural(t *testing.T) {
	got := []string{Whole(1).DisplayIn("GPU-hours"), Whole(11).DisplayIn("GPU-hours"), Whole(1).DisplayIn("SUs")}
	if want := "1 GPU-hour, 11 GPU-hours, 1 SUs"; strings.Join(got, ", ") != want {
		t.Errorf("got %q, want %s", got, want)
	}
}

func TestJSONHoldsAnAmountAsAString(t *testing.T) {
	data, err := json.Marshal(amount(t, "37.860"))
	if string(data) != `"37.86"` || err != nil {
		t.Errorf("got %s, %v", data, err)
	}
	var back Amount
	if err := json.Unmarshal(data, &back); err != nil || back.String() != "37.86" {
		t.Errorf("read back as %s, %v", back, err)
	}
}

func FuzzParseTypedAmount(f *testing.F) {
	for text := range typedAmounts {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		a, err := ParseTypedAmount(text)
		if err != nil {
			wantShortAndPrintable(t, err)
			return
		}
		if back, err := ParseAmount(a.String()); a.Sign() < 0 || !back.Equal(a) || err != nil {
			t.Errorf("%q is %s, which reads back as %s, %v", text, a, back, err)
		}
		if n, err := ParseCount(text, 0); err == nil && !Whole(int64(n)).Equal(a) {
			t.Errorf("%q is the amount %s and the count %d", text, a, n)
		}
	})
}

func amount(t *testing.T, text string) Amount {
	t.Helper()
	a, err := ParseAmount(text)
	if err != nil {
		t.Fatal(err)
	}
	return a
}
