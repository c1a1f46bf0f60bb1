package job

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

// Size is an amount of memory in bytes. Every unit is binary, as it is for both schedulers, so GB means GiB.
type Size int64

// The units of Size.
const (
	KiB Size = 1 << (10 * (iota + 1))
	MiB
	GiB
	TiB
)

// ParseSize reads a size with its unit as people type it: 60G, 60 GB, 60GiB, 0,5 TB.
func ParseSize(text string) (Size, error) { return ParseSizeIn(text, 0) }

// ParseSizeIn is ParseSize for a field in which a bare number counts in the given unit.
func ParseSizeIn(text string, bare Size) (Size, error) {
	tidy := tidyTyped(text)
	number := strings.TrimRightFunc(tidy, unicode.IsLetter)
	unit := sizeUnit(tidy[len(number):], bare)
	number = strings.TrimSpace(number)
	if unit == 0 || number == "" {
		return 0, fmt.Errorf("%s is not a size such as 60 GB, 512 MB or 0.5 TB", Quote(text))
	}
	bytes, tooLarge, err := parseScaled(number, int64(unit), int64(MaxSize))
	if tooLarge {
		return 0, fmt.Errorf("%s is over the portal's limit of %s", Quote(text), MaxSize)
	}
	return Size(bytes), err
}

func sizeUnit(name string, bare Size) Size {
	if name == "" {
		return bare
	}
	switch strings.TrimSuffix(name, "s") {
	case "b", "byte":
		return 1
	case "k", "kb", "ki", "kib":
		return KiB
	case "m", "mb", "mi", "mib", "meg", "megabyte":
		return MiB
	case "g", "gb", "gi", "gib", "gig", "gigabyte":
		return GiB
	case "t", "tb", "ti", "tib", "terabyte":
		return TiB
	}
	return 0
}

// In returns how many of unit hold s, rounded up.
func (s Size) In(unit Size) int64 { return int64((s + unit - 1) / unit) }

// RoundUp returns s in whole units.
func (s Size) RoundUp(unit Size) Size { return Size(s.In(unit)) * unit }

// String writes s exactly, in the largest unit that divides it. ParseSize reads it back.
func (s Size) String() string {
	for _, unit := range [...]struct {
		size Size
		name string
	}{{TiB, " TB"}, {GiB, " GB"}, {MiB, " MB"}, {KiB, " KB"}} {
		if s != 0 && s%unit.size == 0 {
			return strconv.FormatInt(int64(s/unit.size), 10) + unit.name
		}
	}
	if s == 1 {
		return "1 byte"
	}
	return strconv.FormatInt(int64(s), 10) + " bytes"
}

// Display words a size in GB where MB would be too many to take in.
func (s Size) Display() string {
	switch {
	case s%GiB == 0:
		return Number(int(s/GiB)) + " GB"
	case s < 10*GiB:
		return s.String()
	}
	return "about " + Number(int((s+GiB/2)/GiB)) + " GB"
}

// MarshalText writes the form that site files hold.
func (s Size) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText reads any form that ParseSize does.
func (s *Size) UnmarshalText(text []byte) (err error) {
	*s, err = ParseSize(string(text))
	return err
}
