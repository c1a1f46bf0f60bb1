package spend

import (
	"gpuportal/internal/allocation/statement"
	"gpuportal/internal/usage"
	"gpuportal/web/jobs"
)

// Worth words the money that spend in a unit comes to. It is empty where that would add nothing.
func Worth(money usage.Charged, unit string) string {
	if len(money) == 0 || len(money) == 1 && money[0].Unit == unit {
		return ""
	}
	return "worth " + jobs.Amounts(money)
}

// Charge reads "1,250 SBU, worth 25.00 GBP".
func Charge(t statement.Total) string {
	worth := Worth(t.Worth(), t.Unit)
	if worth == "" {
		return t.Charged.ExactIn(t.Unit)
	}
	return t.Charged.ExactIn(t.Unit) + ", " + worth
}
