package job

import "strings"

// IsCurrency reports whether a unit is an ISO 4217 code, such as USD.
func IsCurrency(unit string) bool {
	_, isCurrency := currencyPlaces(unit)
	return isCurrency && unit == strings.ToUpper(unit)
}
