package allocation_test

import (
	"fmt"
	"strings"
	"testing"

	"gpuportal/internal/allocation"
	"gpuportal/internal/allocation/sheet"
	"gpuportal/internal/site/builtin"
)

func TestAFieldAndACellReadAnAmountAlike(t *testing.T) {
	aws := must(builtin.Load("aws-pcs"))
	// A refused amount has the words of its cause.
	for text, want := range map[string]string{
		"$63,999.94": "63999.94", "63.999,94\u00a0$": "63999.94", "500 usd": "500", "USD 500": "500", "500USD": "500", "$5 USD": "5",
		"-$5": "-5", "$-5": "-5", "($5)": "-5", "(5 USD)": "-5",
		"€5": "not in “€”", "500 SBU": "not in “SBU”", "$5 CAD": "not in “CAD”", "5k": "not in “k”", "$40.000": "could mean",
		"12$50": "not a number", "$": "not a number", "USD": "not a number", "six thousand": "not a number",
	} {
		typed, err := allocation.ParseAmountIn(text, "USD")
		row := must(sheet.Read([]byte("Project;Start;End;Award\np;2026-10-01;2027-09-30;"+text), aws, sheet.Options{})).Rows[0]
		taken := err == nil && len(row.Faults) == 0 && typed.String() == want && row.Awards["USD"].String() == want
		refused := err != nil && strings.Contains(err.Error(), want) && strings.Contains(fmt.Sprint(row.Faults), want)
		if !taken && !refused {
			t.Errorf("%q is %s, %v in a field, and %s, %q in a cell; want %s", text, typed, err, row.Awards, row.Faults, want)
		}
	}
}

func TestAnAmountMayNameAnyKindOfUnit(t *testing.T) {
	for text, unit := range map[string]string{"¥5": "JPY", "£5": "GBP", "$5": "AUD", "5 SBUs": "SBU", "5 gpu hours": "GPU-hours", "5 A100-hours": "A100-hours"} {
		got, err := allocation.ParseAmountIn(text, unit)
		if err != nil || got.String() != "5" {
			t.Errorf("%q in %s is %s, %v", text, unit, got, err)
		}
	}
}
