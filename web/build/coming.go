package build

import (
	"strings"

	"gpuportal/internal/estimate"
	"gpuportal/internal/job"
	"gpuportal/internal/site/revise"
)

// comingChange says what the site's scheduled revision does to the job, if it renames what the script names,
// changes its price or would refuse it.
func (v *view) comingChange() string {
	if v.coming.Site == nil || !v.priced() {
		return ""
	}
	return strings.TrimSpace(v.comingNames() + " " + v.comingTerms())
}

func (v *view) comingNames() string {
	renames := job.Each(v.coming.Renames.NamedBy(v.coming.Site, v.Estimate.Request), func(r revise.Rename) string { return r.From + " becomes " + r.To })
	if renames == nil {
		return ""
	}
	return "On " + v.Site.Moment(v.coming.From) + ", " + job.List(renames, "and") + ". A script that is submitted from then on must use the new name."
}

// comingTerms judges the job under the new names.
func (v *view) comingTerms() string {
	request := v.coming.Renames.Request(v.coming.Site, v.Estimate.Request)
	now, then := v.Estimate, estimate.Request(v.coming.Site, request, v.coming.From)
	when := v.Site.Moment(v.coming.From)
	switch {
	case now.OK() && !then.OK():
		return "The rules change on " + when + ", and this job will then not run. " + then.Findings[0].Message
	case then.Cost == nil || then.Cost.Unit == now.Cost.Unit && then.Cost.Total.Equal(now.Cost.Total):
		return ""
	}
	price := then.Cost.Total.DisplayIn(then.Cost.Unit)
	if then.Cost.Varies() {
		price += " (" + then.Cost.Min.Figure(then.Cost.Unit) + " to " + then.Cost.Max.Figure(then.Cost.Unit) + " on a busy cluster)"
	}
	return "Prices change on " + when + ". If this job starts then or later, it costs " + price + "."
}
