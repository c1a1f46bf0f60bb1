package pbs

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"time"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/pbs/acctlog"
)

// Size reads a size as the server keeps it, in whole kilobytes. Past job.MaxSize it gives some larger size.
func Size(text string) (job.Size, bool) {
	size, ok := acctlog.Size(text)
	return size.RoundUp(job.KiB), ok
}

// FormatSize writes a size for PBS.
func FormatSize(size job.Size) string {
	n, unit := size.In(job.KiB), 0
	for ; unit < 2 && n%1024 == 0; unit++ {
		n /= 1024
	}
	return strconv.FormatInt(n, 10) + [...]string{"kb", "mb", "gb"}[unit]
}

func (r *reader) readSize(p part) job.Optional[job.Size] {
	size, ok := Size(p.text)
	switch {
	case !ok:
		f := job.Errorf(job.CodeInvalidValue, job.FieldMemory, "PBS takes a size as a whole number with kb, mb, gb or tb, not %s.", job.Quote(p.text))
		meant, err := job.ParseSize(p.text)
		if err != nil {
			r.unreadable(*p.setting, p.text, job.FieldMemory, f)
			return job.Optional[job.Size]{}
		}
		size = meant.RoundUp(job.MiB)
		r.report(f.OnLine(p.span.Line).WithEdits("Write "+FormatSize(size), p.replaced(FormatSize(size))))
	case size > job.MaxSize:
		r.giveUp(job.Errorf(job.CodeTooLarge, job.FieldMemory, "%s is over the portal's limit of %s.", job.Quote(p.text), job.MaxSize).OnLine(p.span.Line))
		return job.Optional[job.Size]{}
	case job.IsDigits(p.text) && size > 0 && size < job.MiB:
		meant := p.text + "mb"
		if size <= job.KiB {
			meant = p.text + "gb"
		}
		r.report(job.Warnf(job.CodeTinyMemory, job.FieldMemory, "PBS counts a size with no unit in bytes, so mem=%s asks for %s.", p.text, size).
			OnLine(p.span.Line).WithEdits("Write "+meant, p.replaced(meant)))
	}
	return job.Some(size)
}

// Walltime reads [[H:]M:]S[.fraction] as PBS does. Past job.MaxWalltime it gives some longer time.
func Walltime(text string) (walltime time.Duration, ok bool) {
	clock, fraction, _ := strings.Cut(text, ".")
	if clock == "" || clock[0] == ':' || strings.Contains(clock, "::") || strings.Count(clock, ":") > 2 || afterDigits(fraction) != "" {
		return 0, false
	}
	const longest = int64(job.MaxWalltime / time.Second)
	var seconds int64
	for field := range strings.SplitSeq(clock, ":") {
		if afterDigits(field) != "" {
			return 0, false
		}
		n, _ := strconv.ParseInt(cmp.Or(field, "0"), 10, 64) // Too many digits give the largest number.
		seconds = min(seconds*60+min(n, longest+1), longest+1)
	}
	if fraction >= "5" {
		seconds++
	}
	return time.Duration(seconds) * time.Second, true
}

func (r *reader) readWalltime(s setting) {
	walltime, ok := Walltime(s.value)
	switch {
	case !ok:
		f := job.Errorf(job.CodeInvalidValue, job.FieldWalltime, "PBS takes a walltime as hours:minutes:seconds, with no days or units, not %s.", job.Quote(s.value))
		walltime, ok = meantWalltime(s.value)
		if !ok {
			r.unreadable(s, s.value, job.FieldWalltime, f)
			return
		}
		r.report(f.OnLine(s.span.Line).WithEdits("Write "+job.FormatClock(walltime), s.withValue(job.FormatClock(walltime))))
	case walltime > job.MaxWalltime:
		r.giveUp(job.Errorf(job.CodeTooLarge, job.FieldWalltime, "%s is over the portal's limit of %s.", job.Quote(s.value), job.FormatDuration(job.MaxWalltime)).OnLine(s.span.Line))
		return
	default:
		r.checkShortWalltime(s, walltime)
	}
	r.Request.Walltime = job.Some(walltime)
}

// meantWalltime reads a time that is written for people or for another scheduler.
func meantWalltime(text string) (time.Duration, bool) {
	const longest = 40
	if len(text) > longest {
		return 0, false
	}
	daysInFront := regexp.MustCompile(`^(\d+):(\d+:\d+:\d+)$`)
	walltime, err := job.ParseDuration(daysInFront.ReplaceAllString(text, "$1-$2"))
	return walltime, err == nil
}

// checkShortWalltime warns of a walltime whose first number may have been meant as hours.
func (r *reader) checkShortWalltime(s setting, walltime time.Duration) {
	const (
		mostHoursMeant = 7 * 24 * time.Hour
		// From here up, people do ask for minutes.
		usefulTime = 10 * time.Minute
	)
	colons := strings.Count(s.value, ":")
	if colons == 2 && walltime > 0 {
		return
	}
	f := job.Warnf(job.CodeShortWalltime, job.FieldWalltime, "PBS reads walltime=%s as %s.", s.value, job.FormatDuration(walltime)).OnLine(s.span.Line)
	switch meant, err := job.ParseHours(s.value); {
	case walltime == 0:
		f.Message = "A walltime of 0 asks for no time at all, so the price of 0 says nothing. Ask for the time that the job needs."
		r.report(f)
	case err == nil && meant <= mostHoursMeant:
		f.Message += " For " + job.FormatDuration(meant) + ", write " + job.FormatClock(meant) + "."
		// A bare 30 or 90 may as well have meant minutes.
		guess := walltime >= usefulTime || colons == 0 && meant > 8*time.Hour
		r.report(f.WithFix(job.Fix{Label: "Ask for " + job.FormatDuration(meant), Edits: []job.Edit{s.withValue(job.FormatClock(meant))}, Optional: guess}))
	}
}

func afterDigits(text string) string {
	return strings.TrimLeftFunc(text, func(r rune) bool { return '0' <= r && r <= '9' })
}
