package link

import (
	"strconv"

	"gpuportal/internal/allocation"
	"gpuportal/internal/books"
)

// Months lists a site's months, and SiteExport is its export. Each takes ForSite.
const (
	Months     = Usage + "/months"
	SiteExport = Usage + "/export"
)

// Month is one month's checklist or statements. Its forms go to the actions "/close" and "/reopen".
func Month(siteID string, month books.Month, action string) string {
	return ForSite(Months+"/"+month.String()+action, siteID)
}

// ExportOf is a site's export of some days. It takes File.
func ExportOf(siteID string, span allocation.Span, by books.Grouping) string {
	query := daysQuery(span.First, span.Last)
	query.Set("site", siteID)
	query.Set("by", string(by))
	return withQuery(SiteExport, query)
}

// NumberedStatement is the page of one of a project's numbered statements, withdrawn or not.
func NumberedStatement(project int64, number int) string {
	return Statement(project) + "?number=" + strconv.Itoa(number)
}
