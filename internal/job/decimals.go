package job

import "cmp"

// Decimals reads a row of amounts that were stored as text, and keeps the first error.
type Decimals struct{ Err error }

// Read returns one amount.
func (d *Decimals) Read(text string) Amount {
	amount, err := ParseAmount(text)
	d.Err = cmp.Or(d.Err, err)
	return amount
}
