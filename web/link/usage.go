package link

import "gpuportal/internal/usage"

// UsageBy is a site's use in a filter's days, under one grouping or two.
func UsageBy(f usage.Filter, by, thenBy usage.Grouping) string {
	query := daysQuery(f.From, f.To)
	query.Set("site", f.Site)
	setUnlessEmpty(query, "by", string(by))
	setUnlessEmpty(query, "then_by", string(thenBy))
	return withQuery(Usage, query)
}
