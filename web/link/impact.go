package link

import (
	"net/url"
	"strconv"

	"gpuportal/internal/policy/impact"
)

// Impact is what a site's draft would do to real jobs.
func Impact(siteID string) string { return Policy(siteID) + "/impact" }

// ImpactOf is Impact for as long as the draft has that ETag.
func ImpactOf(siteID, etag string) string {
	return withQuery(Impact(siteID), url.Values{"mark": {etag}})
}

// ImpactJobs lists the runs behind a row of a replay's result.
func ImpactJobs(siteID string, f impact.Filter) string {
	query := url.Values{}
	for key, n := range map[string]int64{"replay": f.Replay, "limit": int64(f.Limit), "before": f.Before} {
		if n != 0 {
			query.Set(key, strconv.FormatInt(n, 10))
		}
	}
	setUnlessEmpty(query, "effect", string(f.Effect))
	if f.Project.Set {
		query.Set("project", f.Project.Value)
	}
	return withQuery(Impact(siteID)+"/jobs", query)
}

// Reprice charges a past period of a site by another revision.
func Reprice(siteID string) string { return Policy(siteID) + "/reprice" }
