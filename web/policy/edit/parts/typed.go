package parts

import (
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"time"
	"unicode"

	"gpuportal/internal/allocation"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// typed is a field of one line, which is empty for the zero value.
func typed[T comparable](at *T, show func(T) string, read func(string) (T, error)) Field {
	var zero T
	return Field{
		get: func() Value {
			if *at == zero {
				return nil
			}
			return Value{show(*at)}
		},
		set: func(v Value) (err error) {
			*at = zero
			if len(v) > 0 {
				*at, err = read(strings.TrimSpace(v[0]))
			}
			return err
		},
	}
}

// aboveZero refuses a typed 0, which a site would take for "left out".
func aboveZero[T ~int | ~int64](read func(string) (T, error)) func(string) (T, error) {
	return func(text string) (T, error) {
		n, err := read(text)
		if err == nil && n <= 0 {
			err = errors.New("must be above zero; where there is none, leave the field empty")
		}
		return n, err
	}
}

var oneLine = strings.NewReplacer("\r\n", " ", "\n", " ", "\r", " ", "\t", " ")

// text takes a value of any type that is a string underneath.
func text(value reflect.Value) Field {
	at, _ := reflect.TypeAssert[*string](value.Addr().Convert(reflect.TypeFor[*string]()))
	return typed(at, func(text string) string { return text }, func(text string) (string, error) { return oneLine.Replace(text), nil })
}

func readWhole(text string) (int, error) {
	amount, isWhole := job.ReadSignedNumeral(text).Whole()
	if !isWhole {
		return 0, fmt.Errorf("%s is not a whole number such as 4 or 1,200", job.Quote(text))
	}
	n, err := strconv.Atoi(amount.String())
	if err != nil {
		return 0, fmt.Errorf("%s is far too large", job.Quote(text))
	}
	return n, nil
}

func size(at *job.Size) Field {
	f := typed(at, job.Size.String, aboveZero(func(text string) (job.Size, error) { return job.ParseSizeIn(text, job.GiB) }))
	f.Help = "Such as 512 GB or 385180 MB; a bare number is GB."
	return f
}

func duration(at *time.Duration) Field {
	f := typed(at, job.FormatDuration, aboveZero(job.ParseHours))
	f.Help = "Such as 24 h, 90 min or 4 days; a bare number is hours."
	return f
}

// price shows its zero, which is a price like any other.
func price(at *job.Amount, unit string) Field {
	f := typed(at, job.Amount.Typed, func(text string) (job.Amount, error) {
		amount, err := allocation.ParseAmountIn(text, unit)
		if err == nil && amount.Sign() < 0 {
			err = errors.New("a price cannot be below zero")
		}
		return amount, err
	})
	f.get = func() Value { return Value{at.Typed()} }
	f.words = func() string { return at.ExactIn(unit) }
	return f
}

func factor(at **job.Amount) Field {
	f := typed(at, (*job.Amount).Typed, func(text string) (*job.Amount, error) {
		amount, err := job.ParseTypedAmount(text)
		return &amount, err
	})
	f.words = func() string {
		if *at == nil {
			return ""
		}
		return (*at).String()
	}
	return f
}

// zone shows its zero, which is UTC.
func zone(at *site.Zone) Field {
	return Field{
		get: func() Value { return Value{at.String()} },
		set: func(v Value) error { return at.UnmarshalText([]byte(strings.TrimSpace(v.First()))) },
	}
}

func timeOfDay(at *site.TimeOfDay) Field {
	return typed(at, site.TimeOfDay.String, func(text string) (site.TimeOfDay, error) {
		minutes, err := readClock(text)
		return site.TimeOfDay(minutes % site.MinutesPerDay), err
	})
}

// names is a list of words that hold no space or comma.
func names(at *[]string) Field {
	return Field{
		get: func() Value { return Value{strings.Join(*at, ", ")} },
		set: func(v Value) error {
			*at = strings.FieldsFunc(v.First(), func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
			return nil
		},
	}
}

// readClock reads a time of day as minutes. 24:00 is the midnight that ends a day.
func readClock(text string) (int, error) {
	tidy := strings.ToLower(strings.Join(strings.Fields(text), ""))
	if tidy == "24:00" {
		return site.MinutesPerDay, nil
	}
	for _, layout := range [...]string{"15:04", "15.04", "15", "3:04pm", "3pm"} {
		if clock, err := time.Parse(layout, tidy); err == nil {
			return clock.Hour()*60 + clock.Minute(), nil
		}
	}
	return 0, fmt.Errorf("%s is not a time of day such as 07:00 or 19:30", job.Quote(text))
}
