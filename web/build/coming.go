package build

import "gpuportal/internal/estimate"

// comingChange says what the site's scheduled revision does to the job, if it changes its price or would refuse it.
func (v *view) comingChange() string {
	if v.coming.Site == nil || !v.priced() {
		return ""
	}
	now, then := v.Estimate, estimate.Request(v.coming.Site, v.Estimate.Request, v.coming.From)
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
