package link

import "gpuportal/internal/allocation"

// Report is the centre's report. It takes ForSite.
const Report = "/admin/report"

// ReportOf is a site's report of a span.
func ReportOf(siteID string, span allocation.Span) string {
	query := daysQuery(span.First, span.Last)
	query.Set("site", siteID)
	return withQuery(Report, query)
}
