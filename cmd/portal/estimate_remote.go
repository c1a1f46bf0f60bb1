package main

import (
	"context"
	"errors"
	"unicode/utf8"

	"gpuportal/internal/cluster"
	"gpuportal/internal/estimate"
)

// askPortal has a running portal answer the query.
func askPortal(ctx context.Context, portal remote, siteID string, query estimate.Query) (cluster.Report, error) {
	if query.Fix && !utf8.ValidString(query.Script) {
		return cluster.Report{}, errors.New("the script is not UTF-8, so a portal would not send it back intact: save it as UTF-8, or go without " + portal.setting)
	}
	report, err := postRemote[cluster.Report](ctx, portal, portal.siteRoute(siteID, "estimate"), query)
	if err == nil && report.Site == "" {
		err = portal.errNoPortal("with no estimate")
	}
	return report, err
}
