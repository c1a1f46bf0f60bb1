package build

import (
	"fmt"

	"gpuportal/internal/accuracy"
	"gpuportal/internal/job"
)

// accuracyLine gives the site's share of exact estimates, or nothing where too few runs were judged.
func accuracyLine(store *accuracy.Store, siteID string) string {
	counts, telling := store.Figure(siteID)
	if !telling {
		return ""
	}
	return fmt.Sprintf("Estimates here were exact for %d%% of the %s that could be checked.", counts.Percent(), job.Count(counts.Judged(), "recent job"))
}
