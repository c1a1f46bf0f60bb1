package job

import (
	"strings"
	"testing"
)

var typedSizes = map[string]Size{
	"60G": 60 << 30, "60 GB": 60 << 30, "60gib": 60 << 30, " 60\u00a0Gb ": 60 << 30, "60 gigs": 60 << 30,
	"0,5 TB": 512 << 30, "0.5TB": 512 << 30, ".5t": 512 << 30, "1.5 GB": 1536 << 20, "0,500 GB": 512 << 20,
	"512 MB": 512 << 20, "1,024.5 MB": 1024<<20 + 512<<10, "385 180 MB": 385180 << 20, "4k": 4096,
	"30 bytes": 30, "0.1 KB": 103, "0 GB": 0, "1024 TB": 1 << 50,
}

func TestSizesAreReadAsPeopleTypeThem(t *testing.T) {
	for text, want := range typedSizes {
		if got, err := ParseSize(text); got != want || err != nil {
			t.Errorf("ParseSize(%q) = %d, %v; want %d", text, got, err, want)
		}
	}
}

func TestABadSizeIsRefusedWithItsCause(t *testing.T) {
	for text, cause := range map[string]string{
		"":                      "is not a size",
		"60":                    "is not a size",
		"60s":                   "is not a size",
		"GB":                    "is not a size",
		"60 parsecs":            "is not a size",
		"-1 GB":                 "is not a number",
		"1e3 GB":                "is not a number",
		"1,500 GB":              "could mean 1500 or 1.5:",
		"1025 TB":               "limit of 1024 TB",
		"99999999999999999999G": "limit of 1024 TB",
	} {
		_, err := ParseSize(text)
		wantCause(t, text, err, cause)
	}
}

func TestABareNumberCountsInTheFieldsUnit(t *testing.T) {
	for text, want := range map[string]Size{"60": 60 << 30, "60 MB": 60 << 20} {
		if got, err := ParseSizeIn(text, GiB); got != want || err != nil {
			t.Errorf("ParseSizeIn(%q) = %d, %v; want %d", text, got, err, want)
		}
	}
	_, err := ParseSizeIn("60s", GiB)
	wantCause(t, "60s", err, "is not a size")
}

func TestASizeIsWrittenInTheLargestUnitThatDividesIt(t *testing.T) {
	for size, want := range map[Size]string{0: "0 bytes", 1: "1 byte", 1025: "1025 bytes", 1536 << 20: "1536 MB", 1 << 40: "1 TB"} {
		if got := size.String(); got != want {
			t.Errorf("%d is written %q, want %q", size, got, want)
		}
	}
}

func FuzzParseSize(f *testing.F) {
	for text := range typedSizes {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		size, err := ParseSizeIn(text, GiB)
		if err != nil {
			wantShortAndPrintable(t, err)
			return
		}
		if back, err := ParseSize(size.String()); size < 0 || size > MaxSize || back != size || err != nil {
			t.Errorf("%q is %d, which reads back as %d, %v", text, size, back, err)
		}
	})
}

func wantCause(t *testing.T, text string, err error, cause string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), cause) {
		t.Errorf("%q gives the error %v, want one that says %q", text, err, cause)
	}
}

func wantShortAndPrintable(t *testing.T, err error) {
	t.Helper()
	if message := err.Error(); len(message) > 1000 || strings.ContainsAny(message, "\x00\x1b\r\n\u009b") {
		t.Errorf("the message is not fit to show: %q", message)
	}
}
