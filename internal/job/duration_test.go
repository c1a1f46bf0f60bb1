package job

import (
	"testing"
	"time"
)

var typedDurations = map[string]time.Duration{
	"8h": 8 * time.Hour, "8 Hours": 8 * time.Hour, "8:00:00": 8 * time.Hour, "120:00:00": 120 * time.Hour,
	"90 min": 90 * time.Minute, "1h30m": 90 * time.Minute, "1h30": 90 * time.Minute, "1,5 h": 90 * time.Minute,
	"1 hour and 30 minutes": 90 * time.Minute, "0:90:00": 90 * time.Minute, "1 h, 30 min": 90 * time.Minute,
	"1-12": 36 * time.Hour, "1-12:30": 36*time.Hour + 30*time.Minute, "1-00:00:05": 24*time.Hour + 5*time.Second,
	"1d12": 36 * time.Hour, "2 days": 48 * time.Hour, "1 week": 168 * time.Hour, "0.5s": time.Second,
}

func TestTimesAreReadAsPeopleTypeThem(t *testing.T) {
	for text, want := range typedDurations {
		if got, err := ParseDuration(text); got != want || err != nil {
			t.Errorf("ParseDuration(%q) = %v, %v; want %v", text, got, err, want)
		}
	}
}

func TestABadTimeIsRefusedWithItsCause(t *testing.T) {
	for text, cause := range map[string]string{
		"8":                         "could be hours or minutes",
		"8:00":                      "could be hours or minutes",
		"":                          "is not a time",
		"-1h":                       "is not a time",
		"8 months":                  "is not a time",
		"1:2:3:4":                   "is not a time",
		"5s3":                       "is not a time",
		"1,500 h":                   "could mean 1500 or 1.5:",
		"3651 days":                 "limit of 3650 days",
		"3650d 1s":                  "limit of 3650 days",
		"99999999999999999999:00:0": "limit of 3650 days",
	} {
		_, err := ParseDuration(text)
		wantCause(t, text, err, cause)
	}
}

func TestAFieldOfHoursTakesBareNumbers(t *testing.T) {
	for text, want := range map[string]time.Duration{"8": 8 * time.Hour, "8:30": 510 * time.Minute, "0,5": 30 * time.Minute} {
		if got, err := ParseHours(text); got != want || err != nil {
			t.Errorf("ParseHours(%q) = %v, %v; want %v", text, got, err, want)
		}
	}
}

func TestTimesAreWrittenForPeopleAndForSchedulers(t *testing.T) {
	for d, want := range map[time.Duration][2]string{
		0:                           {"0 s", "00:00:00"},
		90 * time.Minute:            {"1 h 30 min", "01:30:00"},
		72 * time.Hour:              {"72 h", "72:00:00"},
		120 * time.Hour:             {"5 days", "120:00:00"},
		100*time.Hour + time.Second: {"100 h 1 s", "100:00:01"},
	} {
		if got := [2]string{FormatDuration(d), FormatClock(d)}; got != want {
			t.Errorf("%v is written %q, want %q", d, got, want)
		}
	}
}

func FuzzParseHours(f *testing.F) {
	for text := range typedDurations {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		d, err := ParseHours(text)
		if err != nil {
			wantShortAndPrintable(t, err)
			return
		}
		for _, written := range []string{FormatDuration(d), FormatClock(d)} {
			if back, err := ParseDuration(written); d < 0 || d > MaxWalltime || back != d || err != nil {
				t.Errorf("%q is %v, and %q reads back as %v, %v", text, d, written, back, err)
			}
		}
	})
}
