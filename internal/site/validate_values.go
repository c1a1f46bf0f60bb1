package site

import (
	"cmp"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"gpuportal/internal/job"
)

// The portal's ceilings on any text and any list in a site.
const (
	LongestText = 2_000
	LongestList = 1_000
	longestName = 64
)

// spelling is what a kind of name may hold, so that it can stand unquoted in addresses and scripts.
type spelling struct {
	pattern *regexp.Regexp
	advice  string
}

var (
	idSpelling       = spelling{regexp.MustCompile(`^[a-z0-9][a-z0-9-]*$`), "lower-case letters, digits and -"}
	nameSpelling     = spelling{regexp.MustCompile(`^\w[\w.-]*$`), "letters, digits and _ . -"}
	gpuSpelling      = spelling{regexp.MustCompile(`^\w[\w.+-]*$`), "letters, digits and _ . + -"}
	moduleSpelling   = spelling{regexp.MustCompile(`^\w[\w./+@-]*$`), "letters, digits and _ . / + @ -"}
	optionSpelling   = spelling{regexp.MustCompile(`^[a-z][a-z-]*$`), "sbatch's long name in lower case, without the leading --"}
	pluginSpelling   = spelling{regexp.MustCompile(`^\w[\w-]*=?$`), "its long name without the leading --, and with = at the end if it takes a value"}
	variableSpelling = spelling{regexp.MustCompile(`^[A-Za-z_]\w*$`), "letters, digits and _, with no digit first"}
	featuresSpelling = spelling{regexp.MustCompile(`^\w[\w.-]*([&|]\w[\w.-]*)*$`), "feature names joined by & or |"}
)

// IsID reports whether text can be the ID of a site.
func IsID(text string) bool {
	return len(text) <= longestName && idSpelling.pattern.MatchString(text)
}

// IsName reports whether text can name a server, model, queue, QoS, project or feature.
func IsName(text string) bool {
	return len(text) <= longestName && nameSpelling.pattern.MatchString(text)
}

// spell checks a name, unless it is empty. The field is what a problem is reported at.
func (v *validator) spell(field any, name string, as spelling) {
	switch {
	case name == "" || as.pattern == nil:
	case len(name) > longestName:
		v.report(field, "%s is longer than %d characters", job.Quote(name), longestName)
	case !as.pattern.MatchString(name):
		v.report(field, "%s is not safe in an address or a script: use %s", job.Quote(name), as.advice)
	}
}

// printable allows the joiners that Persian, Indic scripts and emoji are spelt with.
func printable(text string) bool {
	return utf8.ValidString(text) &&
		!strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsGraphic(r) && !unicode.Is(unicode.Join_Control, r) })
}

// values holds every field to what its type and its description allow, so a new field is covered without a rule of its own.
func (v *validator) values() {
	for _, f := range v.fields {
		v.otherSchedulers(f)
		switch field := f.Value.Addr().Interface().(type) {
		case *int:
			v.count(field, f)
		case *job.Size:
			v.size(field, f.Optional)
		case *time.Duration:
			if *field < 0 || *field > job.MaxWalltime || *field%time.Second != 0 {
				v.report(field, "must be whole seconds, from 0 to %s", job.FormatDuration(job.MaxWalltime))
			}
		case *job.Amount:
			v.amount(field, *field, f)
		case **job.Amount:
			if *field != nil {
				v.amount(field, **field, f)
			}
		case *WeekTime:
			if *field < 0 || *field >= MinutesPerWeek {
				v.report(field, "is not a time of the week")
			}
		default:
			if f.Value.Kind() == reflect.Slice {
				v.list(field, f)
			} else if f.Value.Kind() == reflect.String {
				v.text(field, f)
				v.spell(field, f.Value.String(), f.spelling)
				v.choice(field, f)
			}
		}
	}
}

// lacks reports whether the field belongs to a scheduler that the site is known not to run.
func (v *validator) lacks(f Field) bool {
	return f.Only == PBS && v.site.Scheduler == Slurm || f.Only == Slurm && v.site.Scheduler == PBS
}

// otherSchedulers reports a setting of the other scheduler, which would otherwise be ignored in silence.
func (v *validator) otherSchedulers(f Field) {
	if v.lacks(f) && f.Choices == nil && IsSet(f.Value) {
		v.report(f.Value.Addr().Interface(), "is a setting for %s, and this site runs %s", f.Only.Title(), v.site.Scheduler.Title())
	}
}

// choice allows a scheduler that lacks the field only its first choice, which is what leaving it out means.
func (v *validator) choice(field any, f Field) {
	allowed := job.Each(f.Choices, func(c Choice) string { return c.Value })
	if len(allowed) == 0 || f.Value.IsZero() {
		return
	}
	if v.lacks(f) {
		allowed = allowed[:1]
	}
	if !slices.Contains(allowed, f.Value.String()) {
		v.report(field, "%s", notOneOf(f.Value.String(), allowed...))
	}
}

// references reports each name of a part that the site lacks. Any unit may be named, and options have a rule of their own.
func (v *validator) references() {
	for _, kind := range []Reference{ToServer, ToGPUType, ToModel, ToQueue, ToQoS} {
		known := v.site.Names(kind)
		for _, name := range mentions(slices.Values(v.fields), kind) {
			if *name != "" && !v.full() && !slices.Contains(known, *name) {
				v.report(name, "the site has no %s %s%s", kind, job.Quote(*name), hint(*name, known))
			}
		}
	}
}

// amount keeps a price times a factor within the 19 places that an Amount multiplies exactly.
func (v *validator) amount(field any, a job.Amount, f Field) {
	const largest = 1_000_000_000
	places := cmp.Or(f.places, job.ChargePlaces)
	switch {
	case a.Sign() < 0:
		v.report(field, "%s is below zero", a)
	case a.Cmp(job.Whole(largest)) > 0:
		v.report(field, "is over the portal's limit of %s", job.Number(largest))
	case !a.Round(places).Equal(a):
		v.report(field, "%s has more than %d decimal places", a, places)
	}
}

func (v *validator) count(n *int, f Field) {
	least, most := f.Bounds()
	if *n < least {
		v.report(n, "must be at least %s, not %s", job.Number(least), job.Number(*n))
	}
	v.atMost(n, most)
}

func (v *validator) atMost(n *int, most int) {
	if *n > most {
		v.report(n, "%s is over the portal's limit of %s", job.Number(*n), job.Number(most))
	}
}

// LargestSize times job.MaxCount nodes still fits in a job.Size.
const LargestSize = 64 * job.TiB

func (v *validator) size(size *job.Size, optional bool) {
	switch {
	case *size > LargestSize:
		v.report(size, "%s is over the portal's limit of %s", *size, LargestSize)
	case *size < job.MiB && (*size != 0 || !optional):
		v.report(size, "must be at least 1 MB, not %s", *size)
	}
}

func (v *validator) list(field any, f Field) {
	switch n := f.Value.Len(); {
	case n == 0 && !f.Optional:
		v.report(field, "needs at least one entry")
	case n > LongestList:
		v.report(field, "has %s entries, and the portal's limit is %s", job.Number(n), job.Number(LongestList))
	}
	if !f.namesakes {
		v.listedTwice(f.Value, itemNames(f.Value))
	}
}

func (v *validator) text(field any, f Field) {
	switch text := f.Value.String(); {
	case strings.TrimSpace(text) == "" && !f.Optional:
		v.report(field, "needs a value")
	case len(text) > LongestText:
		v.report(field, "is longer than the portal's limit of %s bytes", job.Number(LongestText))
	case !printable(text):
		v.report(field, "%s holds a line break or another unprintable character", job.Quote(text))
	}
}
