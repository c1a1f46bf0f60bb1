package pbs

import (
	"strings"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/directive"
	"gpuportal/internal/site"
)

// resourceKey names the option that gives a job-wide resource.
func resourceKey(name string) string { return "-l " + name }

// pricedResource returns the site's spelling of a resource that chooses a price factor, or "".
func (s Scheduler) pricedResource(name string) string {
	priced, _ := job.First(s.site.PriceFactors, func(f site.PriceFactor) bool { return strings.EqualFold(f.Resource, name) })
	return priced.Resource
}

// readChoice reads a resource that chooses a price factor, such as -l job_priority=premium.
func (r *reader) readChoice(s setting) {
	choice := job.Label{Name: r.pricedResource(s.name), Value: strings.Trim(s.value, `"'`)}
	if r.site.PriceFactor(choice) != nil {
		r.Request.PBS.Choices = r.Request.PBS.Choices.With(choice)
		r.given(resourceKey(choice.Name), s)
		return
	}
	if unfilled, is := directive.Unfilled(s.value, s.span, ""); is {
		r.giveUp(unfilled)
		return
	}
	values := job.Each(r.site.PriceFactorsOf(choice.Name), func(f *site.PriceFactor) string { return f.Value })
	f := job.Errorf(job.CodeInvalidValue, "", "%s at %s is %s, not %s.", choice.Name, r.site.Name, job.List(values, "or"), job.Quote(choice.Value))
	if meant, miscased := job.First(values, func(value string) bool { return strings.EqualFold(value, choice.Value) }); miscased {
		f = f.WithEdits("Use "+meant, s.withValue(meant))
	}
	r.giveUp(f.OnLine(s.span.Line).WithFix(r.choiceToRemove(s)))
}
