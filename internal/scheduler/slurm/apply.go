package slurm

import (
	"errors"
	"slices"
	"strings"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/directive"
)

// apply puts options into the request. A later one replaces an earlier one.
func (r *reader) apply(uses []use) {
	for _, u := range uses {
		u = r.joinLoose(u)
		if r.unfilled(u) {
			continue
		}
		if u.read != nil {
			if err := u.read(&r.Request, u.value); err != nil && !r.readMeant(&u, err) {
				continue
			}
		}
		i := slices.IndexFunc(r.inForce, func(earlier use) bool { return earlier.name == u.name })
		if i < 0 {
			r.inForce = append(r.inForce, u)
			continue
		}
		if earlier := r.inForce[i]; u.field != "" && u.name != "mail-type" && earlier.span.In == u.span.In && earlier.variable == "" && earlier.value != u.value {
			r.report(job.Warnf(job.CodeRepeatedOption, u.field, "--%s is given again, and the last one wins: %s replaces %s.",
				u.name, job.Quote(u.value), job.Quote(earlier.value)).OnLine(earlier.span.Line).
				WithEdits("Remove the earlier one", directive.Remove(r.source.Script, earlier.span)))
		}
		if u.name == "mail-type" {
			u.value = r.inForce[i].value + "," + u.value
		}
		r.inForce[i] = u
	}
}

// joinLoose reads past a blank inside a value, as in "--mem=4 G" or "--job-name=my job".
func (r *reader) joinLoose(u use) use {
	if len(u.loose) == 0 {
		return u
	}
	whole := u
	for _, word := range u.loose {
		whole.value, whole.span = whole.value+" "+word.Text, whole.span.Through(word.Span)
	}
	switch next := u.loose[0].Text; {
	case u.takes != requiredValue:
	case strings.ContainsAny(u.value[:min(1, len(u.value))], "[<{$") && !strings.ContainsAny(u.value, "]>})"):
		// A placeholder or a command substitution of several words.
		return whole
	case u.name == "job-name", u.name == "comment":
		r.report(job.Errorf(job.CodeStrayWord, u.field, "Without quotes, the blank ends the value and sbatch refuses %s.", job.Quote(next)).
			OnLine(u.span.Line).WithEdits("Quote it", whole.with(whole.value)))
		return whole
	case isUnit(next) || strings.HasSuffix(u.value, ",") || strings.ContainsAny(next[:min(1, len(next))], "&|,%"):
		whole.value = strings.ReplaceAll(whole.value, " ", "")
		if !u.accepts(whole.value) && u.meant != nil {
			whole.value = u.meant(whole.value)
		}
		if whole.value != "" && u.accepts(whole.value) {
			r.report(job.Errorf(job.CodeStraySpace, u.field, "A blank splits the value of --%s. Write %s.", u.name, job.Quote(whole.value)).
				OnLine(u.span.Line).WithEdits("Write "+job.Quote(whole.value), whole.with(whole.value)))
			return whole
		}
	}
	r.stray(u.loose)
	return u
}

func (o *option) accepts(value string) bool {
	return o.read == nil || o.read(&job.Request{}, value) == nil
}

// unfilled reports a variable or a placeholder where it matters, and whether that keeps the value from being read.
func (r *reader) unfilled(u use) bool {
	f, found := directive.Unfilled(u.value, u.span, u.field)
	switch {
	case !found, u.field == job.FieldArray && u.accepts(u.value), u.field == job.FieldHardware && u.accepts(u.value):
		return false
	case u.priced():
		r.refuse(f)
		return true
	case u.span.In == job.InCommand && f.Code == job.CodeUnexpandedVariable:
		// The shell will fill it in, and the price does not depend on it.
		return !u.accepts(u.value)
	case u.field == job.FieldProject || !u.accepts(u.value):
		r.report(f)
		return !u.accepts(u.value)
	case f.Code == job.CodeUnexpandedVariable && u.span.In == job.InDirective && slices.Contains([]string{"output", "error", "input", "chdir", "mail-user"}, u.name):
		f.Severity = job.Warning
		r.report(f)
	}
	return false
}

// readMeant reports a value that sbatch refuses, and reads what it plainly stands for if anything.
func (r *reader) readMeant(u *use, err error) bool {
	if errors.As(err, new(limitError)) {
		r.refuse(job.Errorf(job.CodeTooLarge, u.field, "--%s=%s is over %v.", u.name, job.Quote(u.value), err).OnLine(u.span.Line))
		return false
	}
	f := job.Errorf(job.CodeInvalidValue, u.field, "--%s takes %v, and not %s.", u.name, err, job.Quote(u.value)).OnLine(u.span.Line)
	if u.meant != nil {
		if meant := u.meant(strings.Trim(u.value, "“”‘’")); meant != "" && u.read(&r.Request, meant) == nil {
			r.report(f.WithEdits("Write "+meant, u.with(meant)))
			u.value = meant
			return true
		}
	}
	r.Incomplete = r.Incomplete || u.priced()
	r.report(f)
	return false
}
